"""A grid laid out as the tables of a paper, of a README and of a spreadsheet."""

from collections.abc import Mapping, Sequence

from spanlock.reporting import markup
from spanlock.reporting.grids import Cell, Grid
from spanlock.reporting.markup import Marked, Table, latex_text, markdown_text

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
            markup.latex_table(_in_blocks(grid, keys[start : start + size])),
            rf"\caption{{{caption}}}",
            *([] if start else [rf"\label{{tab:{grid.name.replace('_', '-')}}}"]),
            r"\end{table*}",
        ]
    return "\n".join([*lines, ""])


def _in_blocks(grid: Grid, keys: Sequence[str]) -> Table:
    """Each subset's name, and its number of variants, stand in a row above its systems."""
    rows: list[list[object]] = []
    rules = []
    for subset, systems in grid.blocks.items():
        rules.append(len(rows))
        label = Marked(subset, italic=True) if len(grid.blocks) > 1 else ""
        counts = sizes(grid, systems)
        if label or counts:
            rows.append([label, *(f"n = {counts[key]}" if counts else "" for key in keys)])
        rows += ([name, *(_shown(grid, it[key]) for key in keys)] for name, it in systems.items())
    return Table(grid.title, ["System", *(grid.columns[key] for key in keys)], rows, rules=rules)


def markdown(grid: Grid) -> str:
    labels = ["Subset"] * (len(grid.blocks) > 1)
    rows: list[list[object]] = []
    for subset, systems in grid.blocks.items():
        label = [subset] * len(labels)
        if counts := sizes(grid, systems):
            rows.append([*label, Marked("Variants", italic=True), *counts.values()])
        for name, cells in systems.items():
            rows.append([*label, name, *(_shown(grid, cells[key]) for key in grid.columns)])
    table = Table(grid.title, [*labels, "System", *grid.columns.values()], rows, len(labels) + 1)
    return f"{markup.markdown_table(table)}\n\n{markdown_text(grid.caption)}\n"


def _shown(grid: Grid, cell: Cell) -> Marked:
    aside = interval(cell) if grid.shows_intervals else ""
    return Marked(number(cell), bold=cell.is_best, dagger=cell.is_worse, aside=aside)


def csv(grid: Grid) -> bytes:
    """The main table has a row for each subset and system, and a breakdown for each bucket too."""
    keys = list(grid.columns)
    lines = [(subset, *it) for subset, rows in grid.blocks.items() for it in rows.items()]
    rows: list[list[object]] = []
    if grid.shows_intervals:
        header = ["system", "subset", "bucket", "variants", "strict_p_crs", "low", "high"]
        rows += (
            [system, subset, key, cell.count or 0, *_numbers(cell)[:3]]
            for subset, system, cells in lines
            for key, cell in cells.items()
        )
    else:
        active = ["active_variants"] * ("active_p_crs" in keys)
        more = [f"{key}_{end}" for key in keys for end in ("low", "high", "p")]
        header = ["system", "subset", *keys, *active, *more]
        for subset, system, cells in lines:
            numbers = [_numbers(cells[key]) for key in keys]
            counts = [cells["active_p_crs"].count or 0] if active else []
            rest = [value for it in numbers for value in it[1:]]
            rows.append([system, subset, *(it[0] for it in numbers), *counts, *rest])
    return markup.csv_table(Table(grid.title, header, rows))


def _numbers(cell: Cell) -> list[object]:
    """The value, its interval and its p-value."""
    values = (cell.value, *(cell.interval or (None, None)), cell.p_value)
    return list(map(markup.rounded, values, (2, 2, 2, 4)))
