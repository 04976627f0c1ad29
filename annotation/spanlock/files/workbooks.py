"""The rows of an XLSX workbook, every cell as the text that it shows."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, time
from pathlib import PurePosixPath
from typing import IO, Any

from spanlock.errors import InputError
from spanlock.files import limits
from spanlock.files.delimited import Row
from spanlock.files.inputs import InputFile
from spanlock.files.text import BOM, check_unpacked, is_storable
from spanlock.files.zips import is_zip, read_members

MAX_ROWS, MAX_COLUMNS = 2**20, 2**14  # Excel's own.

_SHARED_TEXT = re.compile(rb't="s"[^<>]{0,99}>\s*<v>(\d{1,9})<')


class Uncalculated(str):
    """The text of a formula with no stored result, or the 0 that some writers store for one."""

    __slots__ = ()


def is_workbook(file: InputFile) -> bool:
    """Whether `file` is an XLSX workbook, whatever its name."""
    return is_zip(file) and PurePosixPath("xl/workbook.xml") in read_members(file)


def sheet_names(file: InputFile) -> list[str]:
    """Visible sheets first."""
    with _workbook(file) as workbook:
        sheets = sorted(workbook.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        return [sheet.title for sheet in sheets]


def check_length(file: InputFile) -> None:
    """Refuse too many rows or too much text from the sheets' bytes, as parsing takes minutes.

    A workbook stores a text once, however many cells show it.
    """
    members, lengths = read_members(file), {}
    if strings := members.get(PurePosixPath("xl/sharedStrings.xml")):
        with strings.open() as stream:
            lengths = dict(enumerate(map(len, _pieces(stream, b"</si>"))))
    for path, member in members.items():
        if path.parent.name == "worksheets":
            filled = size = 0
            with member.open() as stream:
                for row in _pieces(stream, b"</row>"):
                    filled += b"</v>" in row or b"</is>" in row
                    size += sum(lengths.get(int(at), 0) for at in _SHARED_TEXT.findall(row))
            limits.check_count(filled - 1, file.name)
            check_unpacked(file, size, file.size())


def _pieces(stream: IO[bytes], end: bytes) -> Iterator[bytes]:
    rest = b""
    while block := stream.read(2**20):
        *pieces, rest = (rest[-(2**20) :] + block).split(end)
        yield from pieces


def read_sheet(file: InputFile, name: str) -> Iterator[Row]:
    """The filled rows, without their last empty cells. A formula gives its stored result."""
    from openpyxl.utils.escape import unescape  # noqa: PLC0415

    with ExitStack() as stack:
        results, size, packed = None, 0, file.size()
        for line, row in _rows(stack.enter_context(_workbook(file)), name, values_only=True):
            if line > MAX_ROWS:
                raise file.error("too_many_lines", f"The sheet has more than {MAX_ROWS:,} rows.")
            values = _trimmed(row)
            # `check_length` sees only the usual spelling of the XML.
            size += sum(len(value) for value in values if isinstance(value, str))
            check_unpacked(file, size, packed)
            texts = [unescape(_text(value)).replace(BOM, "") for value in values]
            if formulas := [index for index, text in enumerate(texts) if text.startswith("=")]:
                # openpyxl gives formulas or results, never both, so a second reader follows.
                results = results or _rows(stack.enter_context(_workbook(file, True)), name)
                stored = next(cells for number, cells in results if number == line)
                for index in formulas:
                    cell = stored[index]
                    texts[index] = unescape(_text(cell.value)).replace(BOM, "")
                    if cell.data_type == "n" and not cell.value:
                        texts[index] = Uncalculated(texts[index] or _text(values[index]))
            if not all(map(is_storable, texts)):
                detail = (
                    "The row contains a NUL or an incomplete Unicode character, which is not valid"
                    " text. Remove it."
                )
                raise file.error("nul_character", detail, line)
            if texts:
                yield Row(line, texts)


def cell_name(column: int, line: int) -> str:
    """`B7` for the column with index 1 on line 7."""
    from openpyxl.utils import get_column_letter  # noqa: PLC0415

    return f"{get_column_letter(column % MAX_COLUMNS + 1)}{line}"


def _rows(workbook: Any, name: str, values_only: bool = False) -> Iterator[tuple[int, Any]]:
    sheet = workbook[name]
    sheet.reset_dimensions()  # Some writers state too small a size, and rows would be lost.
    return enumerate(sheet.iter_rows(values_only=values_only), 1)


def _trimmed(row: Sequence[object]) -> Sequence[object]:
    """A cell that is only formatted may stand in the last of 16,384 columns."""
    filled, width = len(row) - row.count(None), 0
    while filled:
        filled -= row[width] is not None
        width += 1
    return row[:width]


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    elif hasattr(value, "ref"):  # The formula of an array or of a data table.
        value = getattr(value, "text", None) or "="
    return "" if value is None else str(value)


@contextmanager
def _workbook(file: InputFile, results: bool = False) -> Iterator[Any]:
    # Imported here because it takes a fifth of a second, and most files are text.
    from openpyxl import load_workbook  # noqa: PLC0415

    warnings.filterwarnings("ignore", module="openpyxl")  # About styles, which are not read.
    with file.open() as stream:
        try:
            yield load_workbook(stream, read_only=True, data_only=results, keep_links=False)
        except InputError:
            raise
        except Exception as error:  # openpyxl lets through whatever its parsers raise.
            detail = "The workbook is damaged. Open it in a spreadsheet program and save it again."
            raise file.error("damaged_file", detail) from error
