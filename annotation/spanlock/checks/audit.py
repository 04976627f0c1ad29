"""Run the checks over a finished benchmark, whose variants may be known only as text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice

from spanlock.cases import Case, Pair, Variant
from spanlock.checks import Limits, refusals, rules, warnings_of_each
from spanlock.checks.registry import Finding, Level
from spanlock.checks.rules import edits_differ
from spanlock.cleaned import without_variants
from spanlock.edits import Edit, Tokens, diff
from spanlock.errors import InputError, Problem
from spanlock.extraction.workers import batches, in_order
from spanlock.languages import Language, get_language
from spanlock.locks import Lock, touched
from spanlock.perturbations import perturbed, recover

NO_LIMITS = Limits()
SENTENCES_AT_ONCE = 300

_STRAY_QUOTES = re.compile("[‘’]’")


@dataclass(frozen=True, slots=True)
class VariantAudit:
    """`perturbation` is None where no edits outside the locks give this source and target."""

    perturbation: tuple[Edit, ...] | None
    findings: tuple[Finding, ...]

    @property
    def is_clean(self) -> bool:
        """Whether nothing refuses the variant. It may have warnings."""
        return all(finding.level is Level.WARNING for finding in self.findings)


@dataclass(frozen=True, slots=True)
class CaseAudit:
    """`findings` are about the original or the case as a whole. Each variant has its own."""

    locks: tuple[Lock, ...]
    variants: tuple[VariantAudit, ...]
    findings: tuple[Finding, ...]


@dataclass(frozen=True, slots=True)
class Cleaning:
    """The `cases` that are left, and how many variants and whole cases are not."""

    cases: list[Case]
    variants_left_out: int
    cases_left_out: int

    @property
    def summary(self) -> str:
        """What is left out and what stays, for people."""
        kept = sum(len(case.variants) for case in self.cases)
        return (
            f"Variants left out for a finding of the audit: {self.variants_left_out:,}."
            f" Cases left out because no variant remains: {self.cases_left_out:,}."
            f" Cases kept: {len(self.cases):,}. Variants kept: {kept:,}."
        )

    def description(self, warn: bool) -> str:
        """For a release's card. `warn` is what the audit was given."""
        counted = "Refusals and warnings both counted" if warn else "Only refusals counted"
        return (
            f"This benchmark is cleaned. {self.summary} {counted} as findings. Predictions for the"
            " whole benchmark can be scored on it, but figures on the two are not comparable."
        )


def clean(cases: Sequence[Case], audits: Sequence[CaseAudit]) -> Cleaning:
    """`cases` without the variants that have a finding in `audits`, which has one for each case.

    Ids are kept, and predictions for `cases` can be scored on the result. If no variant would
    remain, an InputError says so.
    """
    kept = [[not variant.findings for variant in result.variants] for result in audits]
    if not any(map(any, kept)):
        detail = "Every variant has a finding, so nothing would be left. Fix the variants first."
        raise InputError(Problem("nothing_left", detail))
    left = without_variants(cases, kept)
    return Cleaning(left, sum(flags.count(False) for flags in kept), len(cases) - len(left))


def audit(
    cases: Sequence[Case], limits: Limits = NO_LIMITS, *, warn: bool = True, jobs: int = 1
) -> Iterator[CaseAudit]:
    """The audit of each case, in order. Without `warn` there are only refusals.

    `limits` bound the number and the size of variants, and `jobs` is the number of processes.
    Locks and perturbations that a case stores are used; ERRANT and `recover` supply the others.
    """
    parts = (
        part
        for _, alike in groupby(cases, key=lambda case: case.language)
        for part in batches(alike, lambda case: len(case.samples), SENTENCES_AT_ONCE)
    )
    for audits in in_order(partial(_audit, limits=limits, warn=warn), parts, jobs):
        yield from audits


def _audit(cases: Sequence[Case], limits: Limits, warn: bool) -> list[CaseAudit]:
    """The cases are few enough that each step finds the parses of the one before."""
    language = get_language(cases[0].language)
    own = language.extract(case.original for case in cases if case.locks is None)
    locks = [next(own) if case.locks is None else case.locks for case in cases]
    # A variant's edits are compared without their types.
    edits = language.extract((it for case in cases for it in case.variants), typed=False)
    audits = [
        _refuse(case, its, list(islice(edits, len(case.variants))), limits)
        for case, its in zip(cases, locks, strict=True)
    ]
    return list(_with_warnings(cases, audits, language)) if warn else audits


def _refuse(
    case: Case, locks: tuple[Lock, ...], edits: Sequence[tuple[Lock, ...]], limits: Limits
) -> CaseAudit:
    """`edits` are what ERRANT finds in each of the case's variants."""
    tokens, language = _tokens(case.original), get_language(case.language)
    repeats = list(rules.repeats(tokens, dict(enumerate(map(_tokens, case.variants)))))
    audits = []
    for number, (variant, found) in enumerate(zip(case.variants, edits, strict=True)):
        findings = [finding for finding in repeats if finding.variant == number]
        perturbation = _perturbation(case.original, locks, variant)
        if perturbation is None:
            findings += _why_no_perturbation(case.original, locks, variant, found, language)
        else:
            findings += rules.broken_locks(tokens, locks, perturbation, language)
            findings += rules.excesses(tokens, perturbation, limits, language)
            findings += filter(None, [edits_differ(locks, perturbation, found, None, language)])
        numbered = tuple(replace(finding, variant=number) for finding in findings)
        audits.append(VariantAudit(perturbation, numbered))
    return CaseAudit(locks, tuple(audits), tuple(rules.wrong_count(len(audits), limits)))


def _perturbation(
    original: Pair, locks: Sequence[Lock], variant: Variant
) -> tuple[Edit, ...] | None:
    tokens, stored = _tokens(original), variant.perturbation
    is_outside = stored and not any(touched(edit, locks) for edit in stored)
    if stored and is_outside and not refusals(tokens, (), [stored], NO_LIMITS):
        replayed = perturbed(original, locks, stored)
        if (replayed.source, replayed.targets) == (variant.source, variant.targets):
            return stored
    return recover(original, locks, variant)


def _why_no_perturbation(
    original: Pair, locks: Sequence[Lock], variant: Pair, found: Sequence[Lock], language: Language
) -> Iterator[Finding]:
    """What is wrong with a variant that no perturbation gives."""
    tokens, source = _tokens(original), _tokens(variant)
    changes = diff(tokens, source)
    if broken := next(rules.broken_locks(tokens, locks, changes, language), None):
        yield broken
    else:
        derived = perturbed(original, locks, changes).targets
        at = next((at for at, it in enumerate(derived) if variant.targets[at : at + 1] != (it,)), 0)
        name = f"target of reference {at}" if original.other_targets else "target"
        target = language.show(derived[at])
        yield Finding(
            "wrong_target", f"The {name} does not match the source. It should be: {target}"
        )
    if _corrections(tokens, locks) != _corrections(source, found):
        yield Finding("edits_differ", "The variant needs other corrections than the original.")


def _corrections(tokens: Tokens, locks: Sequence[Lock]) -> list[tuple[Tokens, str]]:
    return [(tokens[lock.start : lock.end], lock.correction) for lock in locks if lock.is_corrected]


def _with_warnings(
    cases: Sequence[Case], audits: Sequence[CaseAudit], language: Language
) -> Iterator[CaseAudit]:
    drafts = (
        (_tokens(case.original), result.locks, variant.perturbation)
        for case, result in zip(cases, audits, strict=True)
        for variant in result.variants
        if variant.perturbation
    )
    found = warnings_of_each(drafts, language)
    for case, result in zip(cases, audits, strict=True):
        variants = []
        for number, (pair, variant) in enumerate(zip(case.variants, result.variants, strict=True)):
            added = [*(next(found) if variant.perturbation else ()), *_text_faults(pair)]
            numbered = (replace(finding, variant=number) for finding in added)
            variants.append(replace(variant, findings=(*variant.findings, *numbered)))
        findings = (*result.findings, *_text_faults(case.original))
        yield CaseAudit(result.locks, tuple(variants), findings)


def _text_faults(pair: Pair) -> Iterator[Finding]:
    """Faults of the text itself, whoever brought them in."""
    for side, text in (("source", pair.source), ("target", pair.target)):
        if stray := _STRAY_QUOTES.search(text):
            yield Finding("stray_quote", f"The {side} has an extra quotation mark: {stray[0]}")
    if not pair.target:
        yield Finding(
            "empty_target", "The target is empty, so the correction deletes the whole sentence."
        )


def _tokens(pair: Pair) -> Tokens:
    return tuple(pair.source.split())
