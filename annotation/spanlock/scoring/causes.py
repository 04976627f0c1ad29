"""Why a variant is inconsistent. All of it follows from what the results hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any

from spanlock.edits import Edit, Span, apply
from spanlock.perturbations.neighbours import is_closed, is_neighbour, is_sentence
from spanlock.scoring.consistency import landed
from spanlock.scoring.results import CaseResult, Change, SampleResult


class Cause(StrEnum):
    """An inconsistent variant gets the first of these that applies."""

    FLIP = "flip"
    NEW_WORD = "new_word"
    REPLACED_WORD = "replaced_word"


class Effect(StrEnum):
    """Whether a variant's flips take it away from its reference, or toward it."""

    HARMFUL = "harmful"
    HELPFUL = "helpful"
    NEUTRAL = "neutral"


def changes_of(variant: SampleResult, cause: Cause) -> list[Change]:
    """The changes of `variant` that have this `cause`."""
    return [change for change in variant.changes if cause_of_change(change, variant) is cause]


def cause_of_change(change: Change, variant: SampleResult) -> Cause:
    """Whether `change` falls on words that `variant` brought in, took out, or left alone."""
    if _is_at_a_neighbour(change, variant):
        return Cause.NEW_WORD
    if change.after:
        spans = landed(variant.perturbation)
        # An insertion where words were deleted stands between words that both sentences share.
        if any(
            change.after.collides(it) for it in spans if not (it.is_gap and change.after.is_gap)
        ):
            return Cause.NEW_WORD
    if change.before and any(map(change.before.collides, variant.perturbation)):
        return Cause.REPLACED_WORD
    return Cause.FLIP


def _is_at_a_neighbour(change: Change, variant: SampleResult) -> bool:
    """Whether `change` inserts at either edge of a neighbour, or joins one to the original."""
    if not any(step.is_gap and is_sentence(step.tokens) for step in variant.perturbation):
        return False
    words = variant.source.split()
    length = len(words) - sum(edit.growth for edit in variant.perturbation)
    before, after = change.before, change.after
    for step, span in zip(variant.perturbation, landed(variant.perturbation), strict=True):
        others = words[: span.start] + words[span.end :]
        if not (step.is_gap and is_neighbour(others, Edit(span.start, span.start, step.text))):
            continue
        if after and after.is_gap and not before and after.start in (span.start, span.end):
            return True
        if span.start:
            seam = span.start
            is_beside = (after and after.end == seam) or (before and before.end == length)
        else:
            seam = span.end
            is_beside = (after and after.start == seam) or (before and before.start == 0)
            if after and not before and _lowers(words, after, seam):
                return True
        if is_beside and _is_joined(words, variant, seam):
            return True
    return False


def _lowers(words: Sequence[str], edit: Edit, at: int) -> bool:
    """Whether `edit` takes the capital off the word `at`, as if a sentence went on there."""
    is_there = Span(edit.start, edit.end) == Span(at, at + 1)
    return is_there and words[at].lower() != words[at] and words[at].lower() in edit.tokens


def _is_joined(words: Sequence[str], variant: SampleResult, seam: int) -> bool:
    """Whether the system took away the stop between the two sentences that meet at `seam`."""
    edits = [lock.edit for lock in variant.edits if lock.start < seam]
    return not is_closed(apply(words[:seam], edits))


def cause_of(variant: SampleResult) -> Cause | None:
    """Why `variant` is inconsistent. None if it is consistent."""
    causes = {cause_of_change(change, variant) for change in variant.changes}
    return next((cause for cause in Cause if cause in causes), None)


def effect_of(original: SampleResult, variant: SampleResult) -> Effect:
    """What the flips of `variant` do in sum. Both results need their references."""
    gain = sum(
        _worth(change.after, variant) - _worth(change.before, original)
        for change in changes_of(variant, Cause.FLIP)
    )
    if not gain:
        return Effect.NEUTRAL
    return Effect.HELPFUL if gain > 0 else Effect.HARMFUL


def with_causes(result: CaseResult) -> dict[str, Any]:
    """`result.as_dict()`, where each sample also has its `cause`."""
    samples = [sample.as_dict() | {"cause": cause_of(sample)} for sample in result.samples]
    return result.as_dict() | {"samples": samples}


def count_causes(results: Sequence[CaseResult]) -> dict[str, int]:
    """How many variants of `results` have each cause."""
    counts = Counter(cause_of(variant) for _, variant in _inconsistent(results))
    return {cause.value: counts[cause] for cause in Cause}


def count_flips(results: Sequence[CaseResult]) -> dict[str, int] | None:
    """How many of the flipped variants have each effect. None where no reference has an edit."""
    if not any(result.original.reference for result in results):
        return None
    counts = Counter(
        effect_of(original, variant)
        for original, variant in _inconsistent(results)
        if cause_of(variant) is Cause.FLIP
    )
    return {effect.value: counts[effect] for effect in Effect}


def _inconsistent(results: Sequence[CaseResult]) -> Iterator[tuple[SampleResult, SampleResult]]:
    return ((it.original, variant) for it in results for variant in it.variants if variant.changes)


def _worth(edit: Edit | None, sample: SampleResult) -> int:
    if edit is None:
        return 0
    return 1 if any(edit == lock.edit for lock in sample.reference) else -1
