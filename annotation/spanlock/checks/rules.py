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
from spanlock.messages import _, ngettext
from spanlock.perturbations.neighbours import parted

# Control characters and lone surrogates: JSON can carry them, databases and text files cannot.
_UNSTORABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")

_NOT_ALLOWED = {
    Action.REPLACE: _("This project does not let you replace words."),
    Action.INSERT: _("This project does not let you insert words."),
    Action.DELETE: _("This project does not let you delete words."),
}
_EXTRA_EDIT = _(
    "This variant would need a correction that the original does not need. Change other words."
)


@dataclass(frozen=True, slots=True)
class Limits:
    """What a project asks of a case. None limits nothing.

    `variants` is how many the case must have, and `actions` are the allowed kinds of edit.
    `max_edits` and `max_tokens` apply to each variant. An edit changes as many tokens as its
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
    """Every reason to refuse some variants of one original.

    `tokens` and `locks` are the original's. `perturbations` has the edits of each variant, which
    need not be trusted. A finding names its variant by its index there. `limits` are the project's,
    and `language` is the original's.
    """
    findings = list(wrong_count(len(perturbations), limits))
    sources: dict[int, Tokens] = {}
    for variant, perturbation in enumerate(perturbations):
        found = list(_malformed(tokens, perturbation))
        if not found:
            sources[variant] = apply(tokens, perturbation)
            found = [
                *broken_locks(tokens, locks, perturbation, language),
                *excesses(tokens, perturbation, limits, language),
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
    """The refusal, unless the edits that ERRANT `found` in the variant pair are the original's.

    `locks` are the original's. `variant` is the index that the finding is to have.
    """
    if keeps_edits(locks, perturbation, found):
        return None
    edits = {(lock.reference, lock.edit) for lock in found}
    for lock, moved in zip(locks, shifted(locks, perturbation), strict=True):
        if lock.is_corrected and (lock.reference, moved.edit) not in edits:
            span = Span(lock.start, lock.end)
            return Finding("edits_differ", _scored_differently(lock, language), variant, span)
    return Finding("edits_differ", _EXTRA_EDIT, variant)


def edits_differ_details(locks: Sequence[Lock], language: Language) -> list[str]:
    """Every detail that `edits_differ` can give for an original with these `locks`."""
    return [_EXTRA_EDIT, *(_scored_differently(lock, language) for lock in locks)]


def _scored_differently(lock: Lock, language: Language) -> str:
    if not lock.correction:
        return _(
            "In this variant, deleting the locked word would be scored as a different edit."
            " Change words that are further from it."
        )
    return _(
        "In this variant, the correction “%(correction)s” would be scored as a different edit."
        " Change words that are further from it.",
        correction=language.show(lock.correction),
    )


def in_order(findings: Sequence[Finding]) -> list[Finding]:
    """Those about the whole case first, then variant by variant."""
    return sorted(findings, key=lambda finding: -1 if finding.variant is None else finding.variant)


def wrong_count(count: int, limits: Limits) -> Iterator[Finding]:
    if limits.variants is not None and count != limits.variants:
        detail = ngettext(
            "Write %(count)s variant, not %(given)s.",
            "Write %(count)s variants, not %(given)s.",
            limits.variants,
            given=count,
        )
        yield Finding("wrong_count", detail)


def repeats(tokens: Sequence[str], sources: dict[int, Tokens]) -> Iterator[Finding]:
    """The variants, by number, whose source is empty, the original's or an earlier variant's."""
    original = _as_seen(tokens)
    first: dict[Tokens, int] = {}
    for variant, source in sources.items():
        seen = _as_seen(source)
        if seen == original:
            detail = _("This is the same as the original. Change at least one word.")
            yield Finding("unchanged", detail, variant)
        elif not seen:
            detail = _("The whole sentence is deleted. Keep at least one word.")
            yield Finding("empty_source", detail, variant)
        elif first.setdefault(seen, variant) != variant:
            detail = _("This is the same as variant %(number)s.", number=first[seen] + 1)
            yield Finding("duplicate", detail, variant)


def broken_locks(
    tokens: Sequence[str],
    locks: Sequence[Lock],
    perturbation: Sequence[Edit],
    language: Language = ENGLISH,
) -> Iterator[Finding]:
    """The locks that edits change, and the locked gaps that words beside them fill."""
    for edit in perturbation:
        if lock := touched(edit, locks):
            detail = _why_locked(tokens, lock, language)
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
            detail = _(
                "The missing “%(missing)s” is a locked error, and adding “%(added)s” here would"
                " correct it. Use other words.",
                missing=language.show(gap.correction),
                added=language.show(filler),
            )
            yield Finding("touches_lock", detail, span=Span(gap.start, gap.end))


def _why_locked(tokens: Sequence[str], lock: Lock, language: Language) -> str:
    if not lock.is_gap:
        words = language.show(" ".join(tokens[lock.start : lock.end]))
        return _("“%(words)s” is a locked error. Leave it as it is.", words=words)
    if not lock.correction:
        return _("A missing word here is a locked error. Leave the gap as it is.")
    return _(
        "The missing “%(missing)s” is a locked error. Leave the gap as it is.",
        missing=language.show(lock.correction),
    )


def excesses(
    tokens: Sequence[str], perturbation: Sequence[Edit], limits: Limits, language: Language
) -> Iterator[Finding]:
    """The ways in which a perturbation of the original's `tokens` goes beyond the `limits`."""
    for edit in perturbation:
        if edit.action not in limits.actions:
            span = Span(edit.start, edit.end)
            yield Finding("action_not_allowed", _NOT_ALLOWED[edit.action], span=span)
    _neighbours, inside = parted(tokens, perturbation)
    size = sum(edit.size for edit in inside)
    if limits.max_edits is not None and len(perturbation) > limits.max_edits:
        detail = ngettext(
            "Make at most %(count)s edit. This variant has %(made)s.",
            "Make at most %(count)s edits. This variant has %(made)s.",
            limits.max_edits,
            made=len(perturbation),
        )
        yield Finding("too_much_change", detail)
    elif limits.max_tokens is not None and size > limits.max_tokens:
        yield Finding("too_much_change", _too_many_tokens(size, limits.max_tokens, language))


def _too_many_tokens(size: int, most: int, language: Language) -> str:
    if language.by_character:
        return ngettext(
            "Change at most %(count)s character. This variant changes %(size)s.",
            "Change at most %(count)s characters. This variant changes %(size)s.",
            most,
            size=size,
        )
    return ngettext(
        "Change at most %(count)s word or punctuation mark. This variant changes %(size)s.",
        "Change at most %(count)s words or punctuation marks. This variant changes %(size)s.",
        most,
        size=size,
    )


def _malformed(tokens: Sequence[str], perturbation: Sequence[Edit]) -> Iterator[Finding]:
    """Faults that leave a perturbation with no one meaning, so that nothing else can be checked."""
    if not all(0 <= edit.start <= edit.end <= len(tokens) for edit in perturbation):
        detail = _(
            "An edit is outside the sentence. Every edit needs 0 ≤ start ≤ end ≤ %(length)s.",
            length=len(tokens),
        )
        yield Finding("out_of_range", detail)
        return
    for before, after in pairwise(sorted(perturbation, key=position)):
        if before.collides(after):
            detail = _("Two edits change the same place. Join them into one.")
            yield Finding("overlapping_edits", detail, span=Span(after.start, after.end))
            break
    for edit in perturbation:
        if match := _UNSTORABLE.search("".join(edit.tokens)):
            code = f"U+{ord(match[0]):04X}"
            detail = _("Remove the character %(code)s, which is not text.", code=code)
            yield Finding("invalid_text", detail, span=Span(edit.start, edit.end))


def _oversize(
    tokens: Sequence[str], locks: Sequence[Lock], perturbation: Sequence[Edit]
) -> Iterator[Finding]:
    """Whatever a project allows, its releases must stay readable."""
    references = {lock.reference for lock in locks}
    targets = (derive_target(tokens, locks, perturbation, at) for at in references)
    sides = apply(tokens, perturbation), *targets
    if any(too_long(" ".join(side)) for side in sides):
        yield Finding("too_much_change", _("This variant is too long. Make it shorter."))


def _as_seen(tokens: Sequence[str]) -> Tokens:
    """A sentence without the differences that no reader could see."""
    return tuple(unicodedata.normalize("NFC", _INVISIBLE.sub("", " ".join(tokens))).split())
