"""CSV, TSV and XLSX as people save them: find the delimiter, the sheet and the header."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile, islice

from spanlock.errors import InputError, Problem
from spanlock.files import delimited, limits, spreadsheets, workbooks
from spanlock.files.delimited import Row
from spanlock.files.inputs import InputFile, unpacked_name
from spanlock.files.options import JsonOptions, option
from spanlock.files.problems import ProblemHandler, first, quoted
from spanlock.files.text import read_lines, tidy

NO_HEADER = 0

_ROWS_TO_JUDGE = 50
_EMPTY_ROW = r'(?:[,;|"]|[^\S\n])*+(?![^\n])'

_Rows = Callable[[], Iterator[Row]]


@dataclass(frozen=True, slots=True, kw_only=True)
class TableOptions(JsonOptions):
    """Corrections to the guesses about a table. None asks for a guess."""

    encoding: str | None = option(
        None,
        "Character encoding",
        description="Read the text in this character encoding, such as utf-8 or windows-1252.",
        metavar="NAME",
    )
    delimiter: str | None = option(
        None,
        "Column separator",
        choices={",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Vertical bar (|)"},
        description="Split a table's rows into cells at this character: a comma, a semicolon, | or"
        " the word tab.",
        metavar="MARK",
    )
    quoted: bool | None = option(
        None,
        "Cells are in quotation marks",
        "Only for TSV files. If they are not, quotation marks are read as part of the text.",
        off_flag="--unquoted",
        description="Say whether quotation marks in a TSV file enclose its cells, or are part of"
        " the text.",
    )
    sheet: str | None = option(
        None, "Sheet", description="Read this sheet of an XLSX file.", metavar="NAME"
    )
    header_line: int | None = option(
        None,
        "Header line",
        "The number of the line with the column names. Enter 0 if there is none.",
        least=0,
        most=limits.MAX_LINES,
        description="Read the column names from this line. Give 0 if there are none.",
        metavar="N",
    )


@dataclass(frozen=True, slots=True)
class Table:
    """`options` holds what was given or guessed. A column without a name is `column N`.

    `doubt` refuses the rows of a table where a guess would leave out data. It can still be shown.
    """

    file: InputFile
    options: TableOptions
    columns: tuple[str, ...]
    sheets: tuple[str, ...]
    all_rows: _Rows
    doubt: Problem | None = None

    def records(self, refuse: ProblemHandler) -> Iterator[tuple[int, dict[str, str]]]:
        """Each filled row below the header, by column. A short line lacks its last keys."""
        if self.doubt:
            raise InputError(self.doubt)
        header, width = self.options.header_line or NO_HEADER, len(self.columns)
        for line, cells in self.all_rows():
            if line <= header:
                continue
            if any(cells[width:]):
                detail = (
                    f"The row has {_width(cells)} cells, but the table has {width} columns. If a"
                    " cell contains the column separator, put that cell in quotation marks. If"
                    " there is an extra column, give it a name."
                )
                refuse(Problem("too_many_cells", detail, self.file.name, line))
            else:
                # A sheet does not store the empty cells at the end of a row.
                empty = [""] * (width - len(cells)) if self.sheets else []
                yield line, dict(zip(self.columns, cells + empty, strict=False))

    def check_length(self) -> None:
        """Refuse a text with more rows than the limit of sentences, sooner than reading would."""
        most, header = limits.MAX_SENTENCES, self.options.header_line or NO_HEADER
        if not self.sheets and read_lines(self.file, self.options.encoding).most_lines > most:
            rows = (row for row in self.all_rows() if row.line > header)
            limits.check_count(sum(1 for _ in islice(rows, most + 1)), self.file.name)


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation: `Source_Text` is `sourcetext`."""
    return "".join(filter(str.isalnum, name.casefold()))


def read_table(
    file: InputFile, is_known: Callable[[str], bool], options: TableOptions | None = None
) -> Table:
    """The table in `file`. What `options` leaves open is guessed.

    `is_known` says whether a column's name is one that the caller expects. The delimiter or sheet
    whose header has most such names wins; failing that, the one with the most regular rows.
    """
    options = options or TableOptions()
    if workbooks.is_workbook(file):
        workbooks.check_length(file)
        sheets = tuple(workbooks.sheet_names(file))
        readings = _sheet_readings(file, options, sheets)
    else:
        sheets, readings = (), _text_readings(file, options)
    best, best_rank = None, (-1, False)
    for choice, rows in readings:
        start = _first_rows(rows, options.header_line)
        if not start:
            continue
        header = _header(start, is_known, options.header_line)
        known = sum(map(is_known, header.cells)) if header else 0
        body = [row for row in start if not header or row.line >= header.line]
        is_regular = len({len(row.cells) for row in body}) == 1 and len(body[0].cells) > 1
        if (rank := (known, is_regular and not sheets)) > best_rank:
            width = max((len(row.cells) for row in body), default=0)
            columns = _names(header.cells if header else [], width if sheets or not header else 0)
            choice = replace(choice, header_line=header.line if header else NO_HEADER)
            doubt = None if options.header_line else _rows_above(file, start, header, len(columns))
            best, best_rank = (
                Table(file, choice, columns, sheets, partial(_filled, rows), doubt),
                rank,
            )
        elif best and sheets and known and rank == best_rank and len(body) > 1:
            detail = (
                f"The sheets {quoted(best.options.sheet or '')} and {quoted(choice.sheet or '')}"
                " both contain sentences. Choose one with --sheet."
            )
            best = replace(best, doubt=Problem("sheet_needed", detail, file.name))
    if best is None:
        for _, rows in readings:
            next(_filled(rows), None)  # Says why not even one row could be read.
        raise file.error("empty_file", "The table is empty.")
    if options.header_line and best.options.header_line != options.header_line:
        raise file.error(
            "no_header", "This line is empty, so it cannot be the header.", options.header_line
        )
    return best


def _sheet_readings(
    file: InputFile, options: TableOptions, sheets: tuple[str, ...]
) -> list[tuple[TableOptions, _Rows]]:
    if options.sheet is not None and options.sheet not in sheets:
        detail = (
            f"There is no sheet {quoted(options.sheet)}. The file has"
            f" {', '.join(map(quoted, sheets))}."
        )
        raise file.error("unknown_sheet", detail)
    return [
        (TableOptions(sheet=sheet), partial(workbooks.read_sheet, file, sheet))
        for sheet in ([options.sheet] if options.sheet else sheets[:_ROWS_TO_JUDGE])
    ]


def _text_readings(file: InputFile, options: TableOptions) -> list[tuple[TableOptions, _Rows]]:
    lines = read_lines(file, options.encoding)
    if lines.most_lines > limits.MAX_EMPTY_ROWS < lines.count(_EMPTY_ROW):
        detail = f"The table has more than {limits.MAX_EMPTY_ROWS:,} empty rows. Remove them."
        raise file.error("too_many_lines", detail)
    hint = delimited.hinted_delimiter(lines)
    given = options.delimiter or hint
    if given and given not in delimited.DELIMITERS:
        detail = (
            "The column separator must be a comma, a semicolon, a tab or a vertical bar, not"
            f" {quoted(given)}."
        )
        raise file.error("unknown_delimiter", detail)
    delimiters = [given] if given else list(delimited.DELIMITERS)
    if unpacked_name(file.name).endswith(".csv"):
        delimiters.sort(key=lambda delimiter: delimiter != ",")
    is_guarded = spreadsheets.is_own_csv(lines)
    readings: list[tuple[TableOptions, _Rows]] = []
    for delimiter in delimiters:
        choice = TableOptions(encoding=lines.encoding, delimiter=delimiter)
        if delimiter == "\t":
            is_quoted = delimited.seems_quoted(lines) if options.quoted is None else options.quoted
            choice = replace(choice, quoted=is_quoted)
            rows = partial(delimited.read_tsv, lines, is_quoted)
        else:
            rows = partial(delimited.read_csv, lines, delimiter)
        readings.append((choice, partial(_text_rows, rows, 1 if hint else 0, is_guarded)))
    return readings


def _text_rows(rows: _Rows, skipped: int, is_guarded: bool) -> Iterator[Row]:
    for line, cells in islice(rows(), skipped, None):
        yield Row(line, list(map(spreadsheets.unguarded, cells)) if is_guarded else cells)


def _filled(rows: _Rows) -> Iterator[Row]:
    for line, cells in rows():
        cells = [x if isinstance(x, workbooks.Uncalculated) else x.strip() for x in cells]
        if any(cells):
            yield Row(line, cells)


def _first_rows(rows: _Rows, header_line: int | None) -> list[Row]:
    """As many as can be read: the wrong delimiter soon runs into quotes that make no sense."""
    rest = _filled(rows)
    start = first(rest, _ROWS_TO_JUDGE)
    if header_line:
        start += first(dropwhile(lambda row: row.line < header_line, rest), _ROWS_TO_JUDGE)
    return start


def _header(start: list[Row], is_known: Callable[[str], bool], line: int | None) -> Row | None:
    if line is not None:
        return next((row for row in start if row.line == line), None)
    filled = Counter(map(_count_filled, start))
    usual = max(filled, key=lambda count: (filled[count], count))

    def rank(row: Row) -> tuple[int, bool]:
        # “Wrong .” and “Correct !” are sentences.
        names = [cell for cell in row.cells if not cell.endswith((".", "!", "?"))]
        return min(sum(map(is_known, names)), 2), _count_filled(row) >= usual

    return max(start, key=rank)


def _rows_above(
    file: InputFile, start: list[Row], header: Row | None, width: int
) -> Problem | None:
    """A row that fills as many cells as the header below it is no title."""
    for row in start:
        if header and row.line < header.line and _count_filled(row) >= width > 1:
            detail = (
                f"Line {header.line} seems to be the header, but this row of data is above it. Move"
                f" the row below the header, or skip it with --header-line {header.line}."
            )
            return Problem("rows_above_header", detail, file.name, row.line)
    return None


def _count_filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _names(cells: list[str], width: int) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells + [""] * (width - len(cells)), 1):
        name = tidy(cell) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return tuple(names)


def _width(cells: list[str]) -> int:
    return max(number for number, cell in enumerate(cells, 1) if cell)
