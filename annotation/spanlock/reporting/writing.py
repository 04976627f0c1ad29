"""A grid as booktabs LaTeX, Markdown and CSV."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from spanlock.files.spreadsheets import Cell as Value
from spanlock.files.spreadsheets import write_csv
from spanlock.reporting.grids import Cell, Grid
from spanlock.reporting.markup import latex_text, markdown_row, markdown_text

# With intervals, this many columns fit across a page of two columns.
COLUMNS_ACROSS = 5
NONE = "–"


def number(cell: Cell) -> str:
    return NONE if cell.value is None else f"{cell.value:.2f}"


def interval(cell: Cell) -> str:
    return "{:.1f}–{:.1f}".format(*cell.interval) if cell.interval else ""


def sizes(grid: Grid, rows: Mapping[str, Mapping[str, Cell]]) -> dict[str, str]:
    """The number of variants in each column of a breakdown's block. It is empty for others."""
    first = next(iter(rows.values())) if grid.shows_intervals else {}
    return {key: f"{cell.count:,}" for key, cell in first.items()}


def latex(grid: Grid) -> str:
    keys = list(grid.columns)
    size = COLUMNS_ACROSS if grid.shows_intervals else len(keys)
    lines = [r"% Needs \usepackage{booktabs}"]
    for start in range(0, len(keys), size):
        caption = latex_text(f"{grid.title}, continued." if start else grid.caption)
        lines += [
            r"\begin{table*}[tp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            *_tabular(grid, keys[start : start + size]),
            rf"\caption{{{caption}}}",
            *([] if start else [rf"\label{{tab:{grid.name.replace('_', '-')}}}"]),
            r"\end{table*}",
        ]
    return "\n".join([*lines, ""])


def _tabular(grid: Grid, keys: Sequence[str]) -> Iterator[str]:
    def row(*cells: str) -> str:
        return " & ".join(cells) + r" \\"

    yield rf"\begin{{tabular}}{{l{'r' * len(keys)}}}"
    yield r"\toprule"
    yield row("System", *(latex_text(grid.columns[key]) for key in keys))
    for subset, rows in grid.blocks.items():
        yield r"\midrule"
        label = rf"\textit{{{latex_text(subset)}}}" if len(grid.blocks) > 1 else ""
        if counts := sizes(grid, rows):
            yield row(label, *(f"$n$ = {counts[key]}" for key in keys))
        elif label:
            yield row(rf"\multicolumn{{{len(keys) + 1}}}{{l}}{{{label}}}")
        for system, cells in rows.items():
            yield row(latex_text(system), *(_latex_cell(grid, cells[key]) for key in keys))
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _latex_cell(grid: Grid, cell: Cell) -> str:
    text = rf"\textbf{{{number(cell)}}}" if cell.is_best else number(cell)
    if cell.is_worse:
        text += r"\rlap{$^\dagger$}"
    if grid.shows_intervals and cell.interval:
        text += rf" {{\tiny {interval(cell)}}}"
    return text.replace("–", "--")


def markdown(grid: Grid) -> str:
    labels = ["Subset"] * (len(grid.blocks) > 1)
    lines = [
        markdown_row([*labels, "System", *map(markdown_text, grid.columns.values())]),
        "|---" * (len(labels) + 1) + "|" + "--:|" * len(grid.columns),
    ]
    for subset, rows in grid.blocks.items():
        label = [markdown_text(subset)] * len(labels)
        if counts := sizes(grid, rows):
            lines.append(markdown_row([*label, "*Variants*", *counts.values()]))
        for system, cells in rows.items():
            shown = (_markdown_cell(grid, cells[key]) for key in grid.columns)
            lines.append(markdown_row([*label, markdown_text(system), *shown]))
    return "\n".join([*lines, "", markdown_text(grid.caption), ""])


def _markdown_cell(grid: Grid, cell: Cell) -> str:
    text = (f"**{number(cell)}**" if cell.is_best else number(cell)) + "†" * cell.is_worse
    return f"{text} ({interval(cell)})" if grid.shows_intervals and cell.interval else text


def csv(grid: Grid) -> bytes:
    """The main table has a row for each subset and system, and a breakdown for each bucket too."""
    keys = list(grid.columns)
    lines = [(subset, *it) for subset, rows in grid.blocks.items() for it in rows.items()]
    table: list[list[Value]]
    if grid.shows_intervals:
        table = [["system", "subset", "bucket", "variants", "strict_p_crs", "low", "high"]]
        table += (
            [system, subset, key, cell.count or 0, *_numbers(cell)[:3]]
            for subset, system, cells in lines
            for key, cell in cells.items()
        )
    else:
        active = ["active_variants"] * ("active_p_crs" in keys)
        more = [f"{key}_{end}" for key in keys for end in ("low", "high", "p")]
        table = [["system", "subset", *keys, *active, *more]]
        for subset, system, cells in lines:
            numbers = [_numbers(cells[key]) for key in keys]
            counts = [cells["active_p_crs"].count or 0] if active else []
            rest = [value for it in numbers for value in it[1:]]
            table.append([system, subset, *(it[0] for it in numbers), *counts, *rest])
    return b"".join(write_csv(table))


def _numbers(cell: Cell) -> list[Value]:
    """The value, its interval and its p-value."""
    values = (cell.value, *(cell.interval or (None, None)), cell.p_value)
    return [
        "" if value is None else Decimal(f"{value:.{places}f}")
        for value, places in zip(values, (2, 2, 2, 4), strict=True)
    ]
