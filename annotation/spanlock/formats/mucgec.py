"""MuCGEC's files: an id, a source and its corrections on each line, set apart by tabs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spanlock.errors import Problem
from spanlock.files.problems import ProblemHandler
from spanlock.files.text import Lines, tidy

NO_ERROR = "没有错误"
CANNOT_BE_ANNOTATED = "无法标注"

_LINES_TO_JUDGE = 20
_LINE = re.compile(r"\d+\t[^\t]*[\u4e00-\u9fff][^\t]*(?:\t|$)")


class Row(NamedTuple):
    """`corrections` has the source for “no error”, and nothing for “cannot be annotated”."""

    line: int
    id: str
    source: str
    corrections: tuple[str, ...]
    is_unannotated: bool


def looks_like_mucgec(lines: Lines) -> bool:
    """Whether most of the first lines are a number and Chinese text, and the very first is."""
    start = [line for line in lines.start().split("\n")[:_LINES_TO_JUDGE] if line.strip()]
    fits = [bool(_LINE.match(line)) and line.count("\t") > 1 for line in start]
    return bool(fits) and fits[0] and 2 * sum(fits) > len(fits)


def read_rows(lines: Lines, refuse: ProblemHandler) -> Iterator[Row]:
    """Each line that has an id and a source."""
    for number, line in enumerate(lines.raw(), 1):
        if not line.strip():
            continue
        if "\t" not in line:
            detail = "A line needs an id, a source and its corrections, with tabs between them."
            refuse(Problem("missing_source", detail, lines.file.name, number))
            continue
        id, source, *cells = map(tidy, line.split("\t"))
        given = [source if cell == NO_ERROR else cell for cell in cells if cell]
        corrections = tuple(cell for cell in given if cell != CANNOT_BE_ANNOTATED)
        yield Row(number, id, source, corrections, bool(given) and not corrections)
