"""Every cheapest alignment of two sentences, under two costs for a substitution, as one graph.

A node (i, j) stands after i tokens of the source and j of the prediction. The nodes with one i are
a row, and a row's steps are kept as bit masks over j. So a long prediction costs little more than
a short one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import or_
from typing import NamedTuple


class Row(NamedTuple):
    """The steps that end in a row. Bit j of a mask says that such a step ends at (i, j)."""

    inserts: int
    deletes: int = 0
    replaces: int = 0
    keeps: int = 0


def lattice(source: Sequence[str], prediction: Sequence[str]) -> list[Row]:
    """A row for each place in `source`, its end included."""
    places: dict[str, int] = defaultdict(int)
    for j, token in enumerate(prediction, 1):
        places[token] |= 1 << j
    equal = [places.get(token, 0) for token in source]
    end = 1 << len(prediction)
    tokens = 2 * end - 2
    one, two = (
        _leading_to(end, list(rows(equal, tokens))) for rows in (_substitution_1, _substitution_2)
    )
    return [Row(*map(or_, *both)) for both in zip(one, two, strict=True)]


def _substitution_1(equal: Sequence[int], tokens: int) -> Iterator[Row]:
    """The steps that are a cheapest way to their node, by Myers's (1999) bit-parallel distance.

    `rises` and `falls` mark where the distance changes along a row, `grows` and `shrinks` where it
    changes from the row before.
    """
    rises, falls = tokens, 0
    yield Row(rises)
    for same in equal:
        level = ((((same & rises) + rises) ^ rises) | same | falls) & tokens
        grows = falls | (tokens & ~(level | rises)) | 1
        shrinks = rises & level
        rises = (shrinks << 1 | ~(level | grows << 1)) & tokens
        falls = grows << 1 & level
        yield Row(rises, grows, tokens & ~level, same)


def _substitution_2(equal: Sequence[int], tokens: int) -> Iterator[Row]:
    """The same where a substitution costs two, so that only the tokens kept matter.

    `flat` marks where a row keeps no more tokens than at the place before (Hyyrö, 2004), and
    `gains` where it keeps one more than the row before.
    """
    flat = tokens
    yield Row(flat)
    for same in equal:
        kept = flat & same
        total = flat + kept
        gains = (total ^ flat ^ kept) >> 1 & tokens
        replaces = flat & ~gains & ~same
        flat = (total | flat - kept) & tokens
        yield Row(flat, tokens & ~gains | 1, replaces, same)


def _leading_to(end: int, rows: Sequence[Row]) -> list[Row]:
    """Of the steps in `rows`, those from which the last row's node `end` can be reached."""
    found, nodes = [], end
    for inserts, deletes, replaces, keeps in reversed(rows):
        stride, runs = 1, inserts
        while nodes & runs:  # Back along runs of insertions, twice as far each time.
            nodes |= (nodes & runs) >> stride
            runs &= runs << stride
            stride *= 2
        row = Row(inserts & nodes, deletes & nodes, replaces & nodes, keeps & nodes)
        found.append(row)
        nodes = row.deletes | (row.replaces | row.keeps) >> 1
    return found[::-1]
