"""Tables in which a spreadsheet takes text for text, and runs no cell as a formula."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from io import StringIO
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from xlsxwriter import Workbook

from spanlock.errors import InputError, Problem
from spanlock.files.problems import quoted
from spanlock.files.text import BOM, Lines, unpacked
from spanlock.files.workbooks import MAX_ROWS

Rows = Iterable[Sequence[str]]
Cell = str | int | float | Decimal

MAX_CELL_CHARACTERS = 32_767  # Excel's own.

_FORMULA = re.compile(r"\s*'*[=+\-@]")
_GUARD = re.compile(r"'+[=+\-@]")
_QUOTED_HEADER = re.compile(r'"[^"]*"(?:[,\t]?"[^"]*")+')
# XlsxWriter would stamp the present time, and equal rows should give equal bytes.
_CREATED = datetime(1980, 1, 1, tzinfo=UTC)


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


def write_xlsx(rows: Rows) -> Iterator[bytes]:
    """A workbook of one sheet, in pieces. The first of `rows` is the header."""
    with TemporaryDirectory() as folder, TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
            book.set_properties({"created": _CREATED})
            # The format "Text", so that a cell stays text even after someone edits it.
            as_text = book.add_format({"num_format": "@"})
            sheet = book.add_worksheet("Sentences")
            sheet.freeze_panes(1, 0)
            for number, row in enumerate(rows):
                if number == MAX_ROWS:
                    raise _too_much(
                        f"There are too many rows: a sheet can have at most {MAX_ROWS:,}."
                    )
                for column, text in enumerate(row):
                    if number == 0:
                        width = 70 if text in ("source", "target") else 14
                        sheet.set_column(column, column, width, as_text)
                    _write_cell(sheet, number, column, text, as_text)
        file.seek(0)
        yield from iter(partial(file.read, 2**16), b"")


def _write_cell(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    # Excel counts an emoji as two, and XlsxWriter would cut the text short.
    if 2 * len(text) > MAX_CELL_CHARACTERS < len(text.encode("utf-16-le")) // 2:
        raise _too_much(
            f"{quoted(text)} is too long: a cell can have at most {MAX_CELL_CHARACTERS:,}"
            " characters."
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    elif text:
        sheet.write_string(row, column, text, style)


def _too_much(cause: str) -> InputError:
    return InputError(Problem("not_xlsx", f"{cause} Export CSV or JSONL instead."))
