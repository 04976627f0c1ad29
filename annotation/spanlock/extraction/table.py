"""ERRANT's table of costs, for sentences that are far apart or hold a long transposition."""

from collections.abc import Sequence
from math import inf

from rapidfuzz.distance import Indel

from spanlock.extraction.steps import (
    DELETE,
    INSERT,
    MATCH,
    SUBSTITUTE,
    Step,
    TagCost,
    running_hashes,
)


def fill(old: Sequence[str], new: Sequence[str], tag_cost: TagCost, *, whole: bool) -> list[Step]:
    """The steps up to the table's edge, which are ERRANT's if the table is `whole`.

    Otherwise only a band is filled, which holds every way that is cheap enough: to stray from the
    diagonal costs a step out and one back. Whether ERRANT sees a transposition can depend on cells
    beyond, so a band admits all that it might see.
    """
    old_lower, new_lower = [word.lower() for word in old], [word.lower() for word in new]
    old_sums, new_sums = running_hashes(old_lower), running_hashes(new_lower)
    width, growth = len(new), len(new) - len(old)
    slack = len(old) + width if whole else (Indel.distance(old, new) - abs(growth)) // 2
    left, right = min(growth, 0) - slack, max(growth, 0) + slack
    costs: list[list[float]] = [list(range(width + 1))]
    moves = [[INSERT] * (width + 1)]
    # For each diagonal, the rows at which a transposition may start, by difference of sums.
    openings: dict[int, dict[int, int]] = {}
    for i, word in enumerate(old):
        above, row, row_moves = costs[i], [i + 1, *[inf] * width], [DELETE] * (width + 1)
        for j in range(max(i + left, 0), min(i + right + 1, width)):
            before = above[j]
            if word == new[j]:
                row[j + 1], row_moves[j + 1] = before, MATCH
                openings.pop(j - i, None)
                continue
            swap, substitute, insert, delete = inf, before, row[j] + 1, above[j + 1] + 1
            if old_lower[i] != new_lower[j]:
                substitute += tag_cost(i, j) + Indel.normalized_distance(word, new[j])
            starts = openings.setdefault(j - i, {})
            reach = i - starts.get(old_sums[i + 1] - new_sums[j + 1], i)
            if reach:
                swap = costs[i - reach][j - reach] + reach
            # Ties go to the first of these, as in ERRANT.
            row[j + 1] = cost = min(swap, substitute, insert, delete)
            if cost == swap:
                row_moves[j + 1] = ("T", reach + 1, reach + 1)
            elif cost == substitute:
                row_moves[j + 1] = SUBSTITUTE
            elif cost == insert:
                row_moves[j + 1] = INSERT
            # ERRANT looks back along a diagonal only for as long as the cost keeps changing.
            if whole and cost == before:
                starts.clear()
            else:
                starts[old_sums[i] - new_sums[j]] = i
        costs.append(row)
        moves.append(row_moves)
    steps = []
    i, j = len(old), width
    while i and j:
        op, taken, given = moves[i][j]
        if op != "M":
            steps.append(Step(op, i - taken, i, j - given, j))
        i, j = i - taken, j - given
    return steps[::-1]
