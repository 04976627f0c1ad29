"""The refusals: rules that a perturbation keeps or breaks, with no grammar to judge."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from spanlock.checks.gaps import supplied
from spanlock.checks.registry import Finding
from spanlock.edits import Action, Edit, Span, Tokens, apply, position
from spanlock.files.limits import too_long
from spanlock.languages import ENGLISH, Language
from spanlock.locks import Lock, derive_target, keeps_edits, shifted, touched
from spanlock.perturbations.neighbours import parted

# Control characters and lone surrogates: JSON can carry them, databases and text files cannot.
_UNSTORABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


@dataclass(frozen=True, slots=True)
class Limits:
    """What a project asks of a case. None limits nothing.

    `max_edits` and `max_tokens` hold for each variant. An edit changes as many tokens as its
    longer side has, and `max_tokens` bounds their sum. A neighbouring sentence is an edit, but
    its tokens do not count.
    """

    variants: int | None = None
    actions: frozenset[Action] = frozenset(Action)
    max_edits: int | None = None
    max_tokens: int | None = None


def refusals(
    tokens: Sequence[str],
    locks: Sequence[Lock],
    perturbations: Sequence[Sequence[Edit]],
    limits: Limits,
    language: Language = ENGLISH,
) -> list[Finding]:
    """Every reason to refuse these variants of one original. The edits need not be trusted."""
    findings = list(wrong_count(len(perturbations), limits))
    sources: dict[int, Tokens] = {}
    for variant, perturbation in enumerate(perturbations):
        found = list(_malformed(tokens, perturbation))
        if not found:
            sources[variant] = apply(tokens, perturbation)
            found = [
                *broken_locks(tokens, locks, perturbation, language),
                *excesses(tokens, perturbation, limits),
            ]
            found = found or list(_oversize(tokens, locks, perturbation))
        findings += [replace(finding, variant=variant) for finding in found]
    findings += repeats(tokens, sources)
    return in_order(findings)


def edits_differ(
    locks: Sequence[Lock],
    perturbation: Sequence[Edit],
    found: Sequence[Lock],
    variant: int | None = None,
    language: Language = ENGLISH,
) -> Finding | None:
    """The refusal, unless the edits that ERRANT `found` in the variant pair are the original's."""
    if keeps_edits(locks, perturbation, found):
        return None
    edits = {(lock.reference, lock.edit) for lock in found}
    for lock, moved in zip(locks, shifted(locks, perturbation), strict=True):
        if lock.is_corrected and (lock.reference, moved.edit) not in edits:
            name = (
                f"correction “{language.show(lock.correction)}”" if lock.correction else "deletion"
            )
            detail = (
                f"In this context the locked {name} would be scored as another edit. "
                "Change different words, or words further from it."
            )
            return Finding("edits_differ", detail, variant, Span(lock.start, lock.end))
    return Finding("edits_differ", "The variant has an edit that the original lacks.", variant)


def in_order(findings: Sequence[Finding]) -> list[Finding]:
    """Those about the whole case first, then variant by variant."""
    return sorted(findings, key=lambda finding: -1 if finding.variant is None else finding.variant)


def wrong_count(count: int, limits: Limits) -> Iterator[Finding]:
    if limits.variants is not None and count != limits.variants:
        yield Finding("wrong_count", f"Write {_count(limits.variants, 'variant')}, not {count}.")


def repeats(tokens: Sequence[str], sources: dict[int, Tokens]) -> Iterator[Finding]:
    """The variants, by number, whose source is empty, the original's or an earlier variant's."""
    original = _as_seen(tokens)
    first: dict[Tokens, int] = {}
    for variant, source in sources.items():
        seen = _as_seen(source)
        if seen == original:
            yield Finding("unchanged", "This is still the original. Change a word.", variant)
        elif not seen:
            yield Finding("empty_source", "Nothing is left of the sentence.", variant)
        elif first.setdefault(seen, variant) != variant:
            yield Finding("duplicate", f"This is the same as variant {first[seen] + 1}.", variant)


def broken_locks(
    tokens: Sequence[str],
    locks: Sequence[Lock],
    perturbation: Sequence[Edit],
    language: Language = ENGLISH,
) -> Iterator[Finding]:
    """The locks that edits change, and the locked gaps that words beside them fill."""
    for edit in perturbation:
        if lock := touched(edit, locks):
            if lock.is_gap:
                missing = f"“{language.show(lock.correction)}”" if lock.correction else "a word"
                detail = f"The gap where {missing} is missing is locked: that error must stay."
            else:
                words = language.show(" ".join(tokens[lock.start : lock.end]))
                detail = f"“{words}” is locked: that error must stay as it is."
            yield Finding("touches_lock", detail, span=Span(lock.start, lock.end))
    filled = set()  # Several references may lock one gap.
    for gap in locks:
        if (
            not gap.is_gap
            or gap.start in filled
            or any(edit.collides(gap) for edit in perturbation)
        ):
            continue
        if filler := supplied(tokens, gap, perturbation, language):
            filled.add(gap.start)
            detail = (
                f"The gap where “{language.show(gap.correction)}” is missing is locked, and "
                f"“{language.show(filler)}” beside it would fill it. Use other words."
            )
            yield Finding("touches_lock", detail, span=Span(gap.start, gap.end))


def excesses(
    tokens: Sequence[str], perturbation: Sequence[Edit], limits: Limits
) -> Iterator[Finding]:
    for edit in perturbation:
        if edit.action not in limits.actions:
            detail = f"This project does not let you {edit.action} words."
            yield Finding("action_not_allowed", detail, span=Span(edit.start, edit.end))
    _, inside = parted(tokens, perturbation)
    size = sum(edit.size for edit in inside)
    if limits.max_edits is not None and len(perturbation) > limits.max_edits:
        detail = f"Make at most {_count(limits.max_edits, 'edit')}, not {len(perturbation)}."
        yield Finding("too_much_change", detail)
    elif limits.max_tokens is not None and size > limits.max_tokens:
        detail = f"Change at most {_count(limits.max_tokens, 'token')}, not {size}."
        yield Finding("too_much_change", detail)


def _malformed(tokens: Sequence[str], perturbation: Sequence[Edit]) -> Iterator[Finding]:
    """Faults that leave a perturbation with no one meaning, so that nothing else can be checked."""
    if not all(0 <= edit.start <= edit.end <= len(tokens) for edit in perturbation):
        yield Finding("out_of_range", f"Every edit needs 0 ≤ start ≤ end ≤ {len(tokens)}.")
        return
    for before, after in pairwise(sorted(perturbation, key=position)):
        if before.collides(after):
            detail = "Two edits change the same place. Join them into one."
            yield Finding("overlapping_edits", detail, span=Span(after.start, after.end))
            break
    for edit in perturbation:
        if match := _UNSTORABLE.search("".join(edit.tokens)):
            detail = f"Remove the character U+{ord(match[0]):04X}, which is not text."
            yield Finding("invalid_text", detail, span=Span(edit.start, edit.end))


def _oversize(
    tokens: Sequence[str], locks: Sequence[Lock], perturbation: Sequence[Edit]
) -> Iterator[Finding]:
    """Whatever a project allows, its releases must stay readable."""
    references = {lock.reference for lock in locks}
    targets = (derive_target(tokens, locks, perturbation, at) for at in references)
    sides = apply(tokens, perturbation), *targets
    if any(too_long(" ".join(side)) for side in sides):
        yield Finding("too_much_change", "The variant is longer than a benchmark file can hold.")


def _as_seen(tokens: Sequence[str]) -> Tokens:
    """A sentence without the differences that no reader could see."""
    return tuple(unicodedata.normalize("NFC", _INVISIBLE.sub("", " ".join(tokens))).split())


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
