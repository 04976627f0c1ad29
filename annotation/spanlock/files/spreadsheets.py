"""CSV in which a spreadsheet takes text for text, and runs no cell as a formula."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from io import StringIO

from spanlock.files.text import BOM, Lines, unpacked

Rows = Iterable[Sequence[str]]
Cell = str | int | float | Decimal

_FORMULA = re.compile(r"\s*'*[=+\-@]")
_GUARD = re.compile(r"'+[=+\-@]")
_QUOTED_HEADER = re.compile(r'"[^"]*"(?:[,\t]?"[^"]*")+')


def write_csv(rows: Iterable[Sequence[Cell]], delimiter: str = ",") -> Iterator[bytes]:
    """With a byte-order mark, without which Excel does not take a file for UTF-8."""
    yield BOM.encode()
    for row in rows:
        yield csv_line(row, delimiter)


def csv_line(row: Sequence[Cell], delimiter: str = ",") -> bytes:
    """Text that could run as a formula gets an apostrophe, which `unguarded` takes off again.

    All text is quoted, so none is cut in two where a spreadsheet expects semicolons. Pass a figure
    as a number: as text, a negative one would get the apostrophe too.
    """
    cells = [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
    line = StringIO()
    csv.writer(line, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return line.getvalue().encode()


def is_own_csv(lines: Lines) -> bool:
    """Whether the text opens as `write_csv` opens it: a byte-order mark, then every name quoted.

    Spreadsheet programs quote no plain name. In their files an opening apostrophe is text.
    """
    with unpacked(lines.file) as stream:
        has_mark = stream.read(3) == BOM.encode()
    return has_mark and bool(_QUOTED_HEADER.fullmatch(next(lines.raw())))


def unguarded(cell: str) -> str:
    """The text that `csv_line` was given for this `cell`."""
    return cell[1:] if _GUARD.match(cell) else cell
