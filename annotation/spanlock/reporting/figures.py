"""Figures for one column of an ACL paper. They use shapes and greys, and no colour."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from io import BytesIO
from itertools import cycle
from textwrap import wrap
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spanlock.reporting.display import figure_names
from spanlock.reporting.grids import Cell, Grid, Rows

WIDTH = 7.7 / 2.54  # In inches.
LONGEST_NAME = 22
MOST_BUCKETS = 8
# More systems than this crowd a dot plot, and get a shaded table.
MOST_DOTS = 4
FEW_EDITS = "‡ This system makes very few edits, which by itself makes it look stable."
AXES = {
    "action": "Action",
    "distance": "Distance to an error (tokens)",
    "frequency": "Word frequency",
    "part_of_speech": "Part of speech",
    "error_type": "Error type",
}
STYLE: Any = {
    "font.size": 7,
    "legend.fontsize": 6.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "text.parse_math": False,
    "pdf.fonttype": 42,  # ACL refuses Type 3 fonts.
    "svg.hashsalt": "spanlock",
}


class Drawn(NamedTuple):
    name: str
    caption: str
    pdf: bytes
    svg: bytes


def figures(main: Grid, breakdowns: Sequence[Grid]) -> Iterator[Drawn]:
    f = main.columns["f"]
    if "strict_crs" in main.columns:
        caption = f"Strict CRS against {f}, with 95% intervals."
        yield _drawn("stability", caption, main, (2.2, 0.07), partial(_stability, f=f))
        caption = f"{f} on the originals (dot), between its lower and upper bound."
        yield _drawn("bounds", caption, main, (0.6, 0.18), partial(_bounds, f=f))
    yield from map(_breakdown, breakdowns)


def _drawn(
    name: str,
    caption: str,
    grid: Grid,
    size: tuple[float, float],
    draw: Callable[[Axes, Rows], None],
) -> Drawn:
    """`size` is a height, and what each system adds. Notes go inside, since figures get copied."""
    *_, rows = grid.blocks.values()
    notes = [FEW_EDITS] * any(map(_barely_edits, rows.values())) + [grid.note] * bool(grid.note)
    lines = [line for note in notes for line in wrap(note, 70)]
    height = size[0] + size[1] * len(rows) + 0.1 * len(lines)
    caption = " ".join([caption, *notes])
    pdf, svg = BytesIO(), BytesIO()
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((WIDTH, height), layout="constrained")
        draw(figure.subplots(), rows)
        if lines:
            figure.suptitle("\n".join(lines), size=5.5, x=0.01, ha="left")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Subject": caption})
        figure.set_layout_engine("none")  # Once is enough, and it is slow.
        figure.savefig(svg, format="svg", metadata={"Date": None, "Description": caption})
    return Drawn(name, caption, pdf.getvalue(), svg.getvalue())


def _stability(axes: Axes, rows: Rows, f: str) -> None:
    dots = []
    for cells, look in zip(rows.values(), _looks(), strict=False):
        x, y = cells["strict_crs"], cells["f"]
        axes.plot(x.interval or [], [y.value or 0] * len(x.interval or ()), color="0.6", lw=0.7)
        axes.plot([x.value or 0] * len(y.interval or ()), y.interval or [], color="0.6", lw=0.7)
        dots += axes.plot(x.value or 0, y.value or 0, zorder=3, **look)
    axes.set(xlabel="Strict CRS (%)", ylabel=f"{f} on the originals")
    axes.margins(0.08)
    axes.grid()
    _legend(axes, dots, rows)


def _bounds(axes: Axes, rows: Rows, f: str) -> None:
    for y, cells in enumerate(rows.values()):
        low, middle, high = (cells[key].value or 0 for key in ("lower_f", "f", "upper_f"))
        axes.plot([low, high], [y, y], color="0.7", linewidth=5, solid_capstyle="butt")
        axes.plot(middle, y, "o", color="black", markersize=3.5)
    axes.set_yticks(range(len(rows)), _names(rows))
    axes.set(xlabel=f"{f}, and its bounds", ylabel="System", ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x")


def _breakdown(grid: Grid) -> Drawn:
    (rows,) = grid.blocks.values()
    keys, measure = list(grid.columns)[:MOST_BUCKETS], figure_names(1)[grid.measure]
    caption = f"{grid.title}: {measure}"
    if len(keys) < len(grid.columns):
        caption += f" in the {MOST_BUCKETS} largest groups"
    if len(rows) > MOST_DOTS:
        draw, size = _shaded, (1.15, 0.16)
    else:
        draw, size = _dotted, (0.85 + 0.1 * max(len(keys), 6), 0.06 * len(keys))
        caption += ", with 95% intervals"
    titles = f"{measure} (%)", AXES[grid.name.partition("-")[0]]
    return _drawn(grid.name, f"{caption}.", grid, size, partial(draw, keys=keys, titles=titles))


def _dotted(axes: Axes, rows: Rows, keys: Sequence[str], titles: tuple[str, str]) -> None:
    dots = []
    for at, (cells, look) in enumerate(zip(rows.values(), _looks(), strict=False)):
        ys = [y + (at - (len(rows) - 1) / 2) * 0.7 / len(rows) for y in range(len(keys))]
        for y, key in zip(ys, keys, strict=True):
            if bounds := cells[key].interval:
                axes.plot(bounds, [y, y], color="0.5", linewidth=0.7)
        dots += axes.plot([_value(cells[key]) for key in keys], ys, zorder=3, **look)
    axes.set_yticks(range(len(keys)), [_with_count(key, rows) for key in keys])
    axes.set(xlabel=titles[0], ylabel=titles[1], ylim=(len(keys) - 0.5, -0.5))
    axes.grid(axis="x")
    _legend(axes, dots, rows)


def _with_count(key: str, rows: Rows) -> str:
    """Systems differ in how many of their variants are active."""
    counts = {cells[key].count for cells in rows.values()}
    return f"{key} ({counts.pop():,})" if len(counts) == 1 else key


def _shaded(axes: Axes, rows: Rows, keys: Sequence[str], titles: tuple[str, str]) -> None:
    """The more stable, the darker. A system that barely edits gets no shade."""
    values = np.array([[_value(cells[key]) for key in keys] for cells in rows.values()])
    shades = np.where([[_barely_edits(cells)] for cells in rows.values()], np.nan, values)
    least = np.nanmin(shades, initial=99)
    axes.pcolormesh(shades, cmap="Greys", vmin=least - 0.2 * (100 - least), vmax=100)
    for (y, x), value in np.ndenumerate(values):
        color = "white" if shades[y, x] > least + 0.5 * (100 - least) else "black"
        text = "–" if np.isnan(value) else f"{value:.{0 if len(keys) > 5 else 1}f}"
        axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", size=6, color=color)
    is_long = max(map(len, keys)) * len(keys) > 28
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_long else {}
    axes.set_xticks([x + 0.5 for x in range(len(keys))], keys, **slant)
    axes.set_yticks([y + 0.5 for y in range(len(rows))], _names(rows))
    axes.invert_yaxis()
    axes.set_title(titles[0], size=7)
    axes.set(xlabel=titles[1], ylabel="System")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _looks() -> Iterator[dict[str, Any]]:
    """Seven shapes and three fills tell 21 systems apart."""
    for marker, fill in zip(cycle("os^DvPX"), cycle(["black", "white", "0.6"])):
        yield {"marker": marker, "mfc": fill, "mec": "black", "mew": 0.6, "ms": 4.5, "ls": "none"}


def _legend(axes: Axes, dots: Sequence[Any], rows: Rows) -> None:
    axes.figure.legend(dots, _names(rows), loc="outside lower center", ncols=2, columnspacing=0.8)


def _value(cell: Cell) -> float:
    return float("nan") if cell.value is None else cell.value


def _barely_edits(cells: Mapping[str, Cell]) -> bool:
    return any(cell.barely_edits for cell in cells.values())


def _names(rows: Rows) -> list[str]:
    return [_short(name) + " ‡" * _barely_edits(cells) for name, cells in rows.items()]


def _short(name: str) -> str:
    """Names often differ only at their end."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}…{name[-8:]}"
