"""The edits of a prediction that suit one annotator best.

Of the paths through the `lattice`, it takes the one with the most edits that equal a gold edit,
then the fewest other steps, then the fewest other edits. An edit is a stretch of the path that
changes something, and keeps at most two tokens.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanlock.edits import Tokens
from spanlock.scoring.maxmatch.lattice import Row

MOST_KEPT = 2

# A path's cost is one number, in which each of these outweighs any amount of the next. Its last
# two bits count the tokens that the latest edit has kept, up to `_CLOSED`, when no change can join
# that edit. One path for each node is enough, since an open edit saves one edit at most.
_MATCH, _STEP, _EDIT, _CLOSED = -(1 << 44), 1 << 22, 4, MOST_KEPT + 1


class Gold(NamedTuple):
    """An annotator's edit, with each correction that they allow."""

    start: int
    end: int
    corrections: tuple[Tokens, ...]
    type: str = ""


class Found(NamedTuple):
    """An edit from node (start, first) to node (end, last). It equals `gold[match]`, if any."""

    start: int
    first: int
    end: int
    last: int
    match: int | None = None


# The changes on a path, latest first. Each has the four numbers of `Found`, then its `match`,
# whether it joins the edit before it, and the changes before it.
_Trail = tuple[int, int, int, int, int | None, bool, "_Trail"] | None
# The best path to each node of a row, by j, as its cost and its trail.
_Paths = dict[int, tuple[int, _Trail]]


def best_edits(
    rows: Sequence[Row], source: Tokens, prediction: Tokens, gold: Sequence[Gold]
) -> list[Found]:
    """The edits on the best path through `rows`, the lattice of `source` and `prediction`."""
    ending = defaultdict(list)
    for index, edit in sorted(enumerate(gold), key=lambda item: item[1].start):
        ending[edit.end].append(index)
    best: list[_Paths] = []
    for i, row in enumerate(rows):
        here: _Paths = _from_above(best[-1], row, i) if i else {0: (_CLOSED, None)}
        best.append(here)
        for index in ending.get(i, ()):
            start, _, corrections, _ = gold[index]
            if start == i:
                _along(here, row, i)
            # A copy, so that an insertion cannot follow itself and match twice.
            for j, (cost, trail) in list(best[start].items()):
                for words in corrections:
                    k = j + len(words)
                    is_made = prediction[j:k] == words != source[start:i]
                    if is_made and _is_one_edit(rows[start : i + 1], j, k):
                        step = start, j, i, k, index, False, trail
                        _offer(here, k, (cost + _MATCH) | _CLOSED, step)
        _along(here, row, i)
    return _edits(best[-1][len(prediction)][1])


def _from_above(above: _Paths, row: Row, i: int) -> _Paths:
    """The best paths that enter row `i` by keeping, deleting or replacing a token."""
    here: _Paths = {}
    _, deletes, replaces, keeps = row
    for j, (cost, trail) in above.items():
        is_open = cost & _CLOSED != _CLOSED
        if keeps >> j & 2:
            _offer(here, j + 1, cost + _STEP + is_open, trail)
        changed = cost + _STEP if is_open else cost + _STEP + _EDIT - _CLOSED
        if deletes >> j & 1:
            _offer(here, j, changed, (i - 1, j, i, j, None, is_open, trail))
        if replaces >> j & 2:
            _offer(here, j + 1, changed, (i - 1, j, i, j + 1, None, is_open, trail))
    return here


def _along(paths: _Paths, row: Row, i: int) -> None:
    """Extend the `paths` in row `i` by insertions."""
    for j in _bits(row.inserts):
        cost, trail = paths[j - 1]
        is_open = cost & _CLOSED != _CLOSED
        changed = cost + _STEP if is_open else cost + _STEP + _EDIT - _CLOSED
        _offer(paths, j, changed, (i, j - 1, i, j, None, is_open, trail))


def _offer(paths: _Paths, j: int, cost: int, trail: _Trail) -> None:
    if j not in paths or cost < paths[j][0]:
        paths[j] = cost, trail


def _bits(mask: int) -> Iterator[int]:
    return (j for j, bit in enumerate(f"{mask:b}"[::-1]) if bit == "1") if mask else iter(())


def _is_one_edit(rows: Sequence[Row], j: int, k: int) -> bool:
    """Whether a path from `j` in the first of `rows` to `k` in the last keeps few enough tokens."""
    reached = [1 << j] * (MOST_KEPT + 1)  # By the most tokens that may be kept.
    for at, row in enumerate(rows):
        if at:
            reached = [
                nodes & row.deletes | nodes << 1 & row.replaces | with_fewer << 1 & row.keeps
                for with_fewer, nodes in zip([0, *reached], reached, strict=False)
            ]
        for _ in range(k - j):
            reached = [nodes | nodes << 1 & row.inserts for nodes in reached]
    return bool(reached[-1] >> k & 1)


def _edits(trail: _Trail) -> list[Found]:
    edits: list[Found] = []
    is_unfinished = False
    while trail:
        start, first, end, last, match, joins, trail = trail
        if is_unfinished:
            edits[-1] = edits[-1]._replace(start=start, first=first)
        else:
            edits.append(Found(start, first, end, last, match))
        is_unfinished = joins
    return edits[::-1]
