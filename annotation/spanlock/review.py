"""The rules of review."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from random import Random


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
    """A lot that comes up `percent` times in a hundred, and always the same for one seed."""
    return Random(seed).random() * 100 < percent


def fails_gold(right: int, judged: int, *, threshold: int, minimum: int) -> bool:
    """Whether enough gold variants were judged to say that accuracy is under `threshold` %."""
    return judged >= minimum and 100 * right < threshold * judged
