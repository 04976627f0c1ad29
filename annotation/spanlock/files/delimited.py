"""The rows of CSV and TSV text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, count, islice, tee
from typing import NamedTuple

from spanlock.files.text import Lines

DELIMITERS = ("\t", ",", ";", "|")

_HINT = re.compile(r'\s*"?sep=(.)"?\s*')
_QUOTED_NAMES = re.compile(r'"\w+"(?:\t"(?:[^"]|"")*+")+')
_LINES_IN_A_CELL = 50
_LINES_TO_JUDGE = 1_000


class Row(NamedTuple):
    line: int
    cells: list[str]


def hinted_delimiter(lines: Lines) -> str | None:
    """The delimiter named by a first line such as `sep=;`, which Excel understands."""
    hint = _HINT.fullmatch(next(lines.raw()))
    return hint[1] if hint else None


def read_csv(lines: Lines, delimiter: str) -> Iterator[Row]:
    """The rows of `lines`, quoted as spreadsheets quote them. Bad quoting is refused."""
    line = 1
    try:
        for cells, last_line in _parse(lines.raw(), delimiter):
            yield Row(line, cells)
            line = last_line + 1
    except csv.Error:
        detail = (
            "A cell starts with a quotation mark, but does not end with one. Put the whole cell in"
            ' quotation marks and double those inside it (""), as spreadsheets do.'
        )
        raise lines.file.error("bad_quotes", detail, line) from None


def read_tsv(lines: Lines, quoted: bool) -> Iterator[Row]:
    """Spreadsheets quote TSV cells. Scripts don't, and a sentence may open with a quotation.

    So a row is unquoted only where that leaves it whole. `quoted` settles the one case that reads
    both ways: a cell that is nothing but a quotation.
    """
    if quoted and _QUOTED_NAMES.fullmatch(next(lines.raw())):
        return read_csv(lines, "\t")  # Who quotes a plain name quotes whatever needs it.
    return _read_loose_tsv(lines, quoted)


def _read_loose_tsv(lines: Lines, quoted: bool) -> Iterator[Row]:
    width = _usual_width(lines)
    end = 0
    for number, line, (unquoted, length) in _with_unquoted(lines.raw()):
        if number <= end:
            continue
        cells = line.split("\t")
        is_escaped = length > 1 or '""' in line or len(cells) != width
        if unquoted and len(unquoted) in (width, len(cells)) and (quoted or is_escaped):
            cells, end = unquoted, number + length - 1
        yield Row(number, cells)


def seems_quoted(lines: Lines) -> bool:
    """Whether a TSV file's writer quoted cells, by the first row that tells."""
    has_comma = False
    filled = (row for row in _with_unquoted(lines.raw()) if row[1])
    for index, (_, line, (cells, length)) in enumerate(islice(filled, _LINES_TO_JUDGE)):
        if '"' not in line:
            continue
        if not cells:
            return False
        is_header = index == 0 and (" " not in "".join(cells) or _QUOTED_NAMES.match(line))
        if length > 1 or '""' in line or is_header:
            return True
        # Excel also quotes a cell for its comma. A tokeniser leaves a space inside a quotation.
        has_comma |= "," in line and not re.search(r'(?:^|\t)" ', line)
    return has_comma


def _usual_width(lines: Lines) -> int:
    widths = Counter(line.count("\t") + 1 for line in islice(lines.raw(), 100) if '"' not in line)
    return max(widths, key=lambda width: (width > 1, widths[width]), default=2)


def _with_unquoted(lines: Iterator[str]) -> Iterator[tuple[int, str, tuple[list[str], int]]]:
    """Each line's number and text, and the quoted TSV row that starts there, with its length."""
    for number in count(1):
        if (line := next(lines, None)) is None:
            return
        if '"' not in line:
            yield number, line, ([], 1)
        else:
            lines, ahead = tee(lines)
            yield number, line, _unquoted(chain([line], islice(ahead, _LINES_IN_A_CELL)))


def _unquoted(lines: Iterator[str]) -> tuple[list[str], int]:
    """The first row and its count of lines. No cells, if no writer that quotes could make it."""
    lines, copy = tee(lines)
    try:
        cells, length = next(_parse(lines, "\t"))
    except csv.Error:
        return [], 1
    record = "\n".join(islice(copy, length))
    has_bare_quote = any('"' in cell and cell.replace('"', '""') not in record for cell in cells)
    # More likely two rows that each hold one stray quotation mark.
    spans_rows = any("\t" in cell and "\n" in cell for cell in cells)
    return ([], 1) if has_bare_quote or spans_rows else (cells, length)


def _parse(lines: Iterator[str], delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each row, and the number of its last line.

    Strict mode refuses a harmless space after a closing quote, and lenient mode drops stray quotes
    in silence. So the lenient reader gives the cells, and a strict one checks them without spaces.
    """
    reader = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    given, copy = tee(line + "\n" for line in lines)
    rows = reader(given)
    bare = (delimiter.join(map(str.rstrip, line.split(delimiter))) + "\n" for line in copy)
    for _, cells in zip(reader(bare, strict=True), rows, strict=False):
        yield cells, rows.line_num
