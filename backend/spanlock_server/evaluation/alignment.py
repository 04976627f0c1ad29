"""A case's outputs in columns, so that each word of the original has its fates beneath it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanlock.reporting.display import Piece
from spanlock.scoring.results import SampleResult

BAND_CHARACTERS = 150
# What a cell's padding takes, in characters.
_PADDING = 1

Cell = list[Piece]


class _Word(NamedTuple):
    """A token of a sample. Column 2i is the gap before the original's token i, 2i + 1 the token."""

    column: int
    piece: Piece


def bands(samples: Sequence[SampleResult], width: int = BAND_CHARACTERS) -> list[list[list[Cell]]]:
    """For each stretch that fits the width, a row of cells for each sample of one case."""
    rows = list(map(_cells, samples))
    stretches: list[list[int]] = [[]]
    used = 0
    for column in sorted({column for row in rows for column in row}):
        size = max(sum(len(piece.text) + _PADDING for piece in row[column]) for row in rows)
        if used and used + size > width:
            stretches.append([])
            used = 0
        stretches[-1].append(column)
        used += size
    return [[[row[column] for column in stretch] for row in rows] for stretch in stretches]


def _cells(sample: SampleResult) -> defaultdict[int, Cell]:
    words = list(_words(sample))
    added: dict[int, list[Piece]] = defaultdict(list)
    cells: defaultdict[int, Cell] = defaultdict(list)
    for edit in sample.edits:
        for index in range(edit.start, edit.end):
            column, piece = words[index]
            words[index] = _Word(column, Piece(piece.text, "removed"))
        if not edit.correction:
            continue
        correction = Piece(edit.correction, "added")
        if edit.is_gap and (gap := _free_gap(words, edit.start)) is not None:
            cells[gap].append(correction)
        else:
            added[edit.end - 1].append(correction)
    for index, (column, piece) in enumerate(words):
        cells[column] += [piece, *added[index]]
    for step in sample.perturbation:
        if not step.text:
            cells[2 * step.start + 1].append(Piece("∅", "perturbed"))
    return cells


def _free_gap(words: Sequence[_Word], index: int) -> int | None:
    """The gap's column for an insertion before this word, unless it joins the word before."""
    if not index:
        return 0
    before = words[index - 1].column
    is_inside = index < len(words) and words[index].column == before
    return None if is_inside or before % 2 == 0 else before + 1


def _words(sample: SampleResult) -> Iterator[_Word]:
    tokens = iter(sample.source.split())
    position = 0
    for step in sample.perturbation:
        for index in range(position, step.start):
            yield _Word(2 * index + 1, Piece(next(tokens), "plain"))
        for offset in range(len(step.tokens)):
            under = min(step.start + offset, step.end - 1)
            column = 2 * step.start if step.is_gap else 2 * under + 1
            yield _Word(column, Piece(next(tokens), "perturbed"))
        position = step.end
    for index, token in enumerate(tokens, position):
        yield _Word(2 * index + 1, Piece(token, "plain"))
