"""The lines that a file of predictions may answer: a benchmark's, or those before its cleaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from spanlock.cases import Case, Pair
from spanlock.cleaned import lines_before, places
from spanlock.formats.para import label
from spanlock.formats.spacing import shown

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Input:
    """An `input.txt` of `size` lines, of which `lines` are the benchmark's `samples`.

    `ids` name the samples as they were named before any cleaning, and `ids_in_turn` count each
    case's variants from 1 without a gap. `sizes_before` are those of all inputs before cleaning.
    `may_be_cleaned` says that the cases look cleaned, but come from a format that keeps no record.
    """

    size: int
    lines: Sequence[int]
    samples: Sequence[Pair]
    ids: Sequence[str]
    ids_in_turn: Sequence[str]
    sizes_before: Sequence[int]
    may_be_cleaned: bool

    def spread(self, texts: Sequence[str]) -> list[str]:
        """`texts`, one for each sample, on their lines. The other lines are empty."""
        found = dict(zip(self.lines, texts, strict=True))
        return [found.get(line, "") for line in range(self.size)]

    def picked(self, items: Sequence[_T]) -> list[_T]:
        """Of `items`, one for each line, those of the samples."""
        return [items[line] for line in self.lines]


def inputs_of(cases: Sequence[tuple[int, Case]]) -> list[Input]:
    """The benchmark's own input first. Each case comes with the number that stands for its id."""
    samples = [sample for _, case in cases for sample in shown(case).samples]
    ids = [f"{it.id or n}-{label(index)}" for n, it in cases for index in places(it).numbers]
    in_turn = [f"{it.id or n}-{label(i)}" for n, it in cases for i in range(len(it.samples))]
    before = lines_before([case for _, case in cases])
    before.pop(len(samples), None)
    found = {len(samples): range(len(samples)), **before}
    is_uneven = len({len(case.variants) for _, case in cases}) > 1
    may_be_cleaned = is_uneven and not any(case.id for _, case in cases)
    return [
        Input(size, it, samples, ids, in_turn, list(before), may_be_cleaned)
        for size, it in found.items()
    ]
