"""A grid laid out as the tables of a paper, of a README and of a spreadsheet."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from spanlock.reporting import markup
from spanlock.reporting.grids import ALL, UNRANKED, Cell, Grid, Rows
from spanlock.reporting.markup import Marked, Table, markdown_text, rounded
from spanlock.scoring.resampling import outward

# What fits on a page of two columns, beside the names and the repeated columns.
COLUMNS_ACROSS = 6
LINES_DOWN = 48
# Stability means little without these, so each part of the main table has them.
REPEATED = ("f", "edit_rate")
NONE = "–"
FEW_EDITS = "‡ marks a system that makes very few edits, and is therefore not ranked for stability."
MEANS = "For a system with several runs, the table gives their mean ± their standard deviation."


def caption(grid: Grid) -> str:
    return " ".join(filter(None, [grid.caption, *_legend(grid), grid.note]))


def _legend(grid: Grid) -> list[str]:
    cells = [cell for rows in grid.blocks.values() for it in rows.values() for cell in it.values()]
    has_few_edits, has_runs = (
        any(it.barely_edits for it in cells),
        any(it.spread is not None for it in cells),
    )
    return [MEANS] * has_runs + [FEW_EDITS] * has_few_edits


def shown(grid: Grid, cell: Cell) -> Marked:
    if cell.value is None:
        return Marked(NONE)
    text = f"{cell.value:,}" if isinstance(cell.value, int) else f"{cell.value:.2f}"
    mark = "‡" if cell.barely_edits else "†" * cell.is_worse
    aside = " ".join(_small_print(grid, cell)).strip()
    return Marked(text, bold=cell.is_best, mark=mark, aside=aside)


def _small_print(grid: Grid, cell: Cell) -> tuple[str, str]:
    """Its two lines: the spread; and the interval, with the number of active variants."""
    spread = "" if cell.spread is None else f"±{cell.spread:.2f}"
    interval = "{:.1f}–{:.1f}".format(*outward(cell.interval, 1)) if cell.interval else ""
    count = f" n={cell.count:,}" if cell.count and grid.measure != "strict_p_crs" else ""
    return spread, interval + count


def sizes(grid: Grid, rows: Rows) -> dict[str, str]:
    """The number of variants in each column of a block, where all systems have the same."""
    first = next(iter(rows.values())) if grid.measure == "strict_p_crs" else {}
    return {key: f"{cell.count:,}" for key, cell in first.items()}


def latex(grid: Grid) -> str:
    """As many tables as it takes to fit each on a page."""
    label = grid.name.replace("_", "-")
    continued = " ".join([f"{grid.title}, continued.", *_legend(grid), grid.note])
    lines = [r"% Needs \usepackage{booktabs}"]
    for at, (keys, blocks) in enumerate(product(_across(grid), _down(grid))):
        tabular = markup.latex_table(_in_blocks(grid, keys, blocks))
        lines += markup.latex_float(tabular, *((continued, "") if at else (caption(grid), label)))
    return "\n".join([*lines, ""])


def _across(grid: Grid) -> Iterator[list[str]]:
    others = [key for key in grid.columns if key not in REPEATED]
    for start in range(0, len(others), COLUMNS_ACROSS):
        wanted = {*REPEATED, *others[start : start + COLUMNS_ACROSS]}
        yield [key for key in grid.columns if key in wanted]


def _down(grid: Grid) -> list[dict[str, Rows]]:
    pages: list[dict[str, Rows]] = []
    left = 0
    for label, rows in grid.blocks.items():
        lines = len(_in_blocks(grid, list(grid.columns), {label: rows}).rows)
        if lines > left:
            pages.append({})
            left = LINES_DOWN
        pages[-1][label] = rows
        left -= lines
    return pages


def _in_blocks(grid: Grid, keys: Sequence[str], blocks: Mapping[str, Rows]) -> Table:
    """A block's name and sizes go above its systems, and the small print under each."""
    rows: list[Sequence[object]] = []
    rules = []
    for name, systems in blocks.items():
        rules.append(len(rows))
        label = Marked(name, italic=True) if has_labels(grid) else ""
        counts = sizes(grid, systems)
        if label or counts:
            rows.append([label, *(f"n = {counts[key]}" if counts else "" for key in keys)])
        for system, row in systems.items():
            cells = [row[key] for key in keys]
            rows.append([system, *(shown(grid, cell)._replace(aside="") for cell in cells)])
            for line in zip(*(_small_print(grid, cell) for cell in cells), strict=True):
                if any(line):
                    rows.append(["", *(Marked("", aside=text) for text in line)])
    return Table(grid.title, ["System", *(grid.columns[key] for key in keys)], rows, rules=rules)


def has_labels(grid: Grid) -> bool:
    return list(grid.blocks) != [ALL]


def markdown(grid: Grid) -> str:
    labels = [grid.blocks_are] * has_labels(grid)
    rows: list[list[object]] = []
    for block, systems in grid.blocks.items():
        label = [block] * len(labels)
        if counts := sizes(grid, systems):
            rows.append([*label, Marked("Variants", italic=True), *counts.values()])
        for name, cells in systems.items():
            rows.append([*label, name, *(shown(grid, cells[key]) for key in grid.columns)])
    table = Table(grid.title, [*labels, "System", *grid.columns.values()], rows, len(labels) + 1)
    return f"{markup.markdown_table(table)}\n\n{markdown_text(caption(grid))}\n"


def csv(grid: Grid) -> bytes:
    """A row for each block and system; in a breakdown, for each bucket too."""
    records: list[dict[str, object]] = []
    for block, rows in grid.blocks.items():
        for system, cells in rows.items():
            found = _long(grid, cells) if grid.measure else [_wide(grid, cells)]
            names = {"system": system, grid.blocks_are.lower(): block}
            barely_edits = any(cell.barely_edits for cell in cells.values())
            note = " ".join(filter(None, ["This system barely edits." * barely_edits, grid.note]))
            records += (names | record | {"note": note} for record in found)
    return markup.csv_table(Table(grid.title, list(records[0]), [[*it.values()] for it in records]))


def _long(grid: Grid, cells: Mapping[str, Cell]) -> Iterator[dict[str, object]]:
    for key, cell in cells.items():
        value, low, high = map(rounded, (cell.value, *(cell.interval or (None, None))))
        yield {"bucket": key, "variants": cell.count, grid.measure: value, "low": low, "high": high}


def _wide(grid: Grid, cells: Mapping[str, Cell]) -> dict[str, object]:
    record: dict[str, object] = {
        key: cell.value if isinstance(cell.value, int) else rounded(cell.value)
        for key, cell in cells.items()
    }
    if "active_p_crs" in cells:
        record["active_variants"] = cells["active_p_crs"].count
    for key in (key for key in cells if grid.name == "main" and key not in UNRANKED):
        record[f"{key}_low"], record[f"{key}_high"] = map(
            rounded, cells[key].interval or [None] * 2
        )
        record[f"{key}_p"] = rounded(cells[key].p_value, 4)
    if MEANS in _legend(grid):
        record |= {f"{key}_sd": rounded(cell.spread) for key, cell in cells.items()}
    return record
