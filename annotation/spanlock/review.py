"""The rules of review."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import comb
from random import Random

# Each measure is judged on this many of a reviewer's latest variants, so that a long good record
# does not hide someone who has stopped reading.
RECENT = 20
# A reviewer is clearly under the threshold when one who is exactly at it would do as badly no more
# often than this, and they have made at least this many mistakes.
CHANCE, MISTAKES = 0.01, 4
# Until a reviewer has caught this many bad variants in a row, each review without a planted fault
# raises the chance of one by this many points.
CAUGHT_IN_A_ROW, CHANCE_STEP = 2, 35
# A reviewer's first reviews hold no planted fault, so a trial of a few cases goes as expected.
FIRST_REVIEWS = 5


@dataclass(frozen=True, slots=True)
class Verdict:
    correct: bool
    faithful: bool

    @property
    def passes(self) -> bool:
        return self.correct and self.faithful


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    DISPUTED = "disputed"
    RETURNED = "returned"


def outcome(verdicts: Sequence[Verdict]) -> Outcome:
    """What a full set of verdicts means for a variant. Rejections agree, whatever their grounds."""
    passes = {verdict.passes for verdict in verdicts}
    if len(passes) > 1:
        return Outcome.DISPUTED
    return Outcome.ACCEPTED if passes.pop() else Outcome.RETURNED


def is_drawn(seed: str, percent: int) -> bool:
    """A random draw that is true `percent` times in a hundred, and the same for one `seed`."""
    return Random(seed).random() * 100 < percent


def fails_gold(right: int, judged: int, *, threshold: int, minimum: int) -> bool:
    """Whether `right` of `judged` verdicts is under `threshold` %, of at least `minimum`."""
    return judged >= minimum and 100 * right < threshold * judged


@dataclass(frozen=True, slots=True)
class Accuracy:
    """How someone, a person or a model, judged variants whose right verdict is known.

    `caught` says for each bad variant whether they rejected it, and `passed` for each good one
    whether they passed it. Both are oldest first.
    """

    caught: tuple[bool, ...] = ()
    passed: tuple[bool, ...] = ()

    @classmethod
    def of(cls, results: Iterable[tuple[bool, bool]]) -> "Accuracy":
        """From whether each variant is valid, and whether they passed it."""
        given = list(results)
        caught = tuple(not passes for is_valid, passes in given if not is_valid)
        return cls(caught, tuple(passes for is_valid, passes in given if is_valid))


def pause_reason(
    accuracy: Accuracy, *, threshold: int, minimum: int, was_paused: bool = False
) -> str | None:
    """Why a reviewer with this `accuracy` should be paused, if they should.

    Either measure pauses them once it is clearly under `threshold` % of late. So do the two
    together, once their whole record is under it, on `minimum` variants. Someone who `was_paused`
    before the record began is paused again if they miss its first bad variant. A `threshold` of 0
    pauses nobody.
    """
    if was_paused and threshold and accuracy.caught[:1] == (False,):
        return "They missed the first bad variant after their last pause."
    measures = {"Bad variants caught": accuracy.caught, "Good variants passed": accuracy.passed}
    both = accuracy.caught + accuracy.passed
    if fails_gold(sum(both), len(both), threshold=threshold, minimum=minimum):
        return " ".join(f"{name}: {sum(it)} of {len(it)}." for name, it in measures.items() if it)
    for name, results in measures.items():
        if _is_clearly_under(recent := results[-RECENT:], threshold):
            latest = "the latest " if len(recent) < len(results) else ""
            return f"{name}: {sum(recent)} of {latest}{len(recent)}."
    return None


def _is_clearly_under(results: Sequence[bool], threshold: int) -> bool:
    """A one-sided binomial test."""
    judged, right, rate = len(results), sum(results), threshold / 100
    if judged - right < MISTAKES:
        return False
    tail = (comb(judged, k) * rate**k * (1 - rate) ** (judged - k) for k in range(right + 1))
    return sum(tail) <= CHANCE


def rejects_most(passes: Sequence[bool]) -> bool:
    """Whether a reviewer's `RECENT` latest verdicts passed under a quarter of their variants."""
    return len(passes) >= RECENT and 4 * sum(passes) < len(passes)


def fault_chance(caught: Sequence[bool], reviews_without: int, share: int) -> int:
    """The chance, in percent, that a reviewer's next review holds a planted fault.

    `caught` is as in `Accuracy`, and `reviews_without` counts their reviews since the last fault,
    or else since their `FIRST_REVIEWS`. It is `share`, but rises for someone who is new or has
    missed one of late. Right after a miss, a fault is certain.
    """
    latest = caught[-CAUGHT_IN_A_ROW:]
    if not share or (len(latest) == CAUGHT_IN_A_ROW and all(latest)):
        return share
    if latest and not latest[-1]:
        return 100
    return min(max(share, CHANCE_STEP * reviews_without), 100)
