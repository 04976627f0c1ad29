"""ERRANT's way through its table of costs, found without filling the table.

Equal tokens always match, so from the last cell only a few others can be reached cheaply. An A*
search goes back from there, and gathers every cell that can lie on a cheapest way. Their costs are
then added up from the start, in ERRANT's order, because rounding decides its ties.
"""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush
from math import inf

from rapidfuzz.distance import Indel

from spanlock.extraction.steps import (
    DELETE,
    INSERT,
    MARGIN,
    SUBSTITUTE,
    Move,
    Step,
    TagCost,
    running_hashes,
)

# How many tokens of each side are aligned.
Cell = tuple[int, int]
# A move into a cell, its cost, and the last cell before it that is no match.
Edge = tuple[Move, float, Cell]


class Search:
    """Alignments of `old` with `new`. `penalties` adds a cost to one kind of step into a cell."""

    def __init__(
        self,
        old: Sequence[str],
        new: Sequence[str],
        tag_cost: TagCost,
        penalties: Mapping[Cell, tuple[str, float]] | None = None,
    ) -> None:
        self._old, self._new, self._tag_cost = old, new, tag_cost
        self._penalties = penalties or {}
        self._old_lower, self._new_lower = list(map(str.lower, old)), list(map(str.lower, new))
        self._shared = set(self._old_lower).intersection(self._new_lower)
        self._old_sums = running_hashes(self._old_lower)
        self._new_sums = running_hashes(self._new_lower)
        self._edges: dict[Cell, list[Edge]] = {}

    def steps(self) -> list[Step] | None:
        """ERRANT's steps up to the table's edge; None where only the whole table can tell."""
        cell = self._unmatched(len(self._old), len(self._new))
        _, chosen = self._cheapest(cell)
        steps = []
        while cell in chosen:
            (i, j), ((op, taken, given), _, cell) = cell, chosen[cell]
            steps.append(Step(op, i - taken, i, j - given, j))
        return steps[::-1] if all(self._is_seen(step) for step in steps if step.op == "T") else None

    def _is_seen(self, swap: Step) -> bool:
        """ERRANT sees a transposition only if the cost changes on each token but its last."""
        if swap.end - swap.start > 2:
            return False
        before, _ = self._cheapest(self._unmatched(swap.start, swap.target_start))
        after, _ = self._cheapest((swap.start + 1, swap.target_start + 1))
        return after > before + MARGIN * (len(self._penalties) + 1)

    def _cheapest(self, goal: Cell) -> tuple[float, dict[Cell, Edge]]:
        """The cost of `goal`, and the last step of the way to each cell that matters."""
        costs: dict[Cell, float] = {}
        chosen = {}
        for cell in sorted(self._near_cheapest(goal)):
            least: float = inf if all(cell) else max(cell)
            for edge in self._edges.get(cell, ()):
                if (cost := costs.get(edge[2], inf) + edge[1]) < least:
                    least, chosen[cell] = cost, edge
            costs[cell] = least
        return costs[goal], chosen

    def _near_cheapest(self, goal: Cell) -> set[Cell]:
        """A cell costs at least its distance from the diagonal, and at the edge no more."""
        found: set[Cell] = set()
        waiting, limit = [(0.0, 0.0, goal)], inf
        while waiting:
            least, spent, cell = heappop(waiting)
            if least > limit:
                break
            if cell in found:
                continue
            found.add(cell)
            if not all(cell):
                limit = min(limit, least + MARGIN)
                continue
            edges = self._edges[cell] = self._edges.get(cell) or self._into(*cell)
            for _, cost, before in edges:
                cost += spent
                heappush(waiting, (cost + abs(before[0] - before[1]), cost, before))
        return found

    def _into(self, i: int, j: int) -> list[Edge]:
        """The moves into a cell, in the order in which ERRANT breaks ties."""
        unmatched, word, other = self._unmatched, self._old_lower[i - 1], self._new_lower[j - 1]
        cost = 0.0
        if word != other:
            letters = Indel.normalized_distance(self._old[i - 1], self._new[j - 1])
            cost = self._tag_cost(i - 1, j - 1) + letters
        edges: list[Edge] = [
            (SUBSTITUTE, cost, unmatched(i - 1, j - 1)),
            (INSERT, 1, unmatched(i, j - 1)),
            (DELETE, 1, unmatched(i - 1, j)),
        ]
        if word in self._shared and other in self._shared and (size := self._transposed(i, j)):
            edges.insert(0, (("T", size, size), size - 1, unmatched(i - size, j - size)))
        if (i, j) in self._penalties:
            op, penalty = self._penalties[i, j]
            return [
                (move, cost + penalty * (move[0] == op), before) for move, cost, before in edges
            ]
        return edges

    def _transposed(self, i: int, j: int) -> int:
        """How few tokens before a cell, none of them a match, are the same on both sides; or 0."""
        old, new, old_sums, new_sums = self._old, self._new, self._old_sums, self._new_sums
        difference = old_sums[i] - new_sums[j]
        for size in range(2, min(i, j) + 1):
            if old[i - size] == new[j - size]:
                break
            if old_sums[i - size] - new_sums[j - size] == difference:
                return size
        return 0

    def _unmatched(self, i: int, j: int) -> Cell:
        old, new = self._old, self._new
        while i and j and old[i - 1] == new[j - 1]:
            i, j = i - 1, j - 1
        return i, j
