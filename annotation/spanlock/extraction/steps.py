"""The steps of an alignment, and the part of two sentences that needs aligning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

LEMMA_COST = 0.499
POS_COST = 0.5
# Far more than rounding can add up to, and far less than any real difference of costs.
MARGIN = 1e-6

# A kind of step, and how many tokens it takes from the source and from the target.
Move = tuple[str, int, int]
MATCH, SUBSTITUTE, INSERT, DELETE = ("M", 1, 1), ("S", 1, 1), ("I", 0, 1), ("D", 1, 0)
# What lemma and part of speech add to the substitution of `old[i]` by `new[j]`.
TagCost = Callable[[int, int], float]


class Step(NamedTuple):
    """A substitution (S), insertion (I), deletion (D) or transposition (T), in ERRANT's layout."""

    op: str
    start: int
    end: int
    target_start: int
    target_end: int


@dataclass(frozen=True, slots=True)
class Core:
    """Two sentences, and what remains of each between their shared prefix and suffix.

    ERRANT's path runs straight through a shared suffix. Along a shared prefix every cell costs its
    distance from the diagonal, just as at the edge of a table. So only the core needs aligning.
    """

    source: Sequence[str]
    target: Sequence[str]
    offset: int
    old: tuple[str, ...]
    new: tuple[str, ...]

    @classmethod
    def of(cls, source: Sequence[str], target: Sequence[str]) -> "Core":
        end, target_end = len(source), len(target)
        while end and target_end and source[end - 1] == target[target_end - 1]:
            end, target_end = end - 1, target_end - 1
        start, limit = 0, min(end, target_end)
        while start < limit and source[start] == target[start]:
            start += 1
        return cls(source, target, start, tuple(source[start:end]), tuple(target[start:target_end]))

    def placed(self, steps: Sequence[Step]) -> list[Step]:
        """All steps in the sentences' positions, given the core's up to the edge of its table.

        What remains at the edge is insertions or deletions, which may slide into the prefix.
        """
        offset = self.offset
        found = [
            Step(op, start + offset, end + offset, first + offset, last + offset)
            for op, start, end, first, last in steps
        ]
        growth = len(self.new) - len(self.old)
        growth -= sum(s.target_end - s.target_start - s.end + s.start for s in steps)
        i, j = offset + max(-growth, 0), offset + max(growth, 0)
        while i != j:
            if i and j and self.source[i - 1].lower() == self.target[j - 1].lower():
                op, taken, given = MATCH if self.source[i - 1] == self.target[j - 1] else SUBSTITUTE
            else:
                op, taken, given = INSERT if j > i else DELETE
            if op != "M":
                found.insert(0, Step(op, i - taken, i, j - given, j))
            i, j = i - taken, j - given
        return found


def running_hashes(words: Sequence[str]) -> list[int]:
    """Two stretches hold the same words, in any order, if these sums grow alike over them."""
    return list(accumulate(map(hash, words), initial=0))


def runs(steps: Sequence[Step]) -> list[list[Step]]:
    """Steps with no match between them, which the merger takes together. A T stands alone."""
    groups: list[list[Step]] = []
    last = None
    for step in steps:
        follows = last and (last.end, last.target_end) == (step.start, step.target_start)
        if last and follows and "T" not in (last.op, step.op):
            groups[-1].append(step)
        else:
            groups.append([step])
        last = step
    return groups
