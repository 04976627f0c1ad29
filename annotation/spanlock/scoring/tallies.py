"""A system's results as numbers alone: all that a paired test needs, in little memory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from spanlock.scoring.causes import count_causes
from spanlock.scoring.metrics import Tally, summarise, tally
from spanlock.scoring.results import CaseResult

Integers = NDArray[np.int32]

# Places in a row of `counts_of`.
SAME_F, VARIANTS, ACTIVE = 11, 13, 15


@dataclass(frozen=True)
class Tallies:
    """`counts` has a row for each case. The other fields are about all cases together."""

    counts: Integers
    figures: dict[str, float]
    causes: dict[str, int]
    edits: int
    sentences: int

    @classmethod
    def of(cls, results: Sequence[CaseResult], beta: float) -> Self:
        tallies = list(tally(results, beta))
        return cls(
            counts_of(tallies),
            summarise(tallies, beta).figures(),
            count_causes(results),
            edits=sum(sample.edit_count for result in results for sample in result.samples),
            sentences=sum(len(result.samples) for result in results),
        )

    @property
    def edit_rate(self) -> float:
        """Edits in 100 sentences, originals and variants alike."""
        return round(100 * self.edits / self.sentences, 2)

    @property
    def active_variants(self) -> int:
        return int(self.counts[:, ACTIVE].sum())

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"counts": self.counts.tolist()}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "counts": np.array(data["counts"], dtype=np.int32)})


def counts_of(tallies: Iterable[Tally]) -> Integers:
    """One row a case: three sets of counts, then its stability. Servers store these rows."""

    def stability(case: Tally) -> tuple[int, ...]:
        if not case.variants:
            return (0,) * 8
        return (
            1,
            case.best == case.worst,
            case.same_f,
            case.consistent == case.variants,
            case.variants,
            case.consistent,
            case.active,
            case.active_consistent,
        )

    rows = [(*case.original, *case.upper, *case.lower, *stability(case)) for case in tallies]
    return np.array(rows, dtype=np.int32)
