"""The one table that is written as LaTeX, Markdown and CSV. Users' text stays text in each."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from spanlock.files.spreadsheets import write_csv

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&#~$!@]")
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # After `\\`, a row that began with one of these would be read as its argument.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "†": r"$\dagger$",
        "‡": r"$\ddagger$",
        "±": r"$\pm$",
        "→": r"$\rightarrow$",
        "“": "``",
        "”": "''",
        "Δ": r"$\Delta$",
    }
)


class Marked(NamedTuple):
    """A cell with emphasis. `mark` is a sign such as †, and `aside` follows in small print."""

    text: str
    bold: bool = False
    italic: bool = False
    mark: str = ""
    aside: str = ""


class Table(NamedTuple):
    """Cells in rows. The first `labels` columns name a row; the others are figures.

    A cell is text, a number, `Marked`, or None if it is empty. In LaTeX, a rule is drawn above each
    row whose index is in `rules`. A page shows `note` under the table, to explain it.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1
    rules: Sequence[int] = (0,)
    note: str = ""


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def markdown_table(table: Table) -> str:
    header, *rows = (
        f"| {' | '.join(map(_markdown_cell, row))} |" for row in (table.header, *table.rows)
    )
    rule = "|" + "---|" * table.labels + "--:|" * (len(table.header) - table.labels)
    return "\n".join([header, rule, *rows])


def latex_table(table: Table, columns: str = "") -> str:
    """It needs the package booktabs. `columns` replaces the usual ones of `tabular`."""
    header, *rows = (
        " & ".join(map(_latex_cell, row)) + r" \\" for row in (table.header, *table.rows)
    )
    columns = columns or ("l" * table.labels).ljust(len(table.header), "r")
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header]
    for index, row in enumerate(rows):
        lines += [r"\midrule", row] if index in table.rules else [row]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def latex_float(tabular: str, caption: str, label: str) -> list[str]:
    """The lines of a table across a paper's page. An empty `label` is left out."""
    return [
        r"\begin{table*}[tp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        tabular,
        rf"\caption{{{latex_text(caption)}}}",
        *([rf"\label{{tab:{label}}}"] if label else []),
        r"\end{table*}",
    ]


def csv_table(table: Table) -> bytes:
    rows = (
        [cell if isinstance(cell, int | float | Decimal) else _marked(cell).text for cell in row]
        for row in (table.header, *table.rows)
    )
    return b"".join(write_csv(rows))


def rounded(value: float | None, places: int = 2) -> Decimal | None:
    """A cell that is a number, and always shows these decimal `places`."""
    return None if value is None else Decimal(f"{value:.{places}f}")


def _marked(cell: object) -> Marked:
    return cell if isinstance(cell, Marked) else Marked("" if cell is None else str(cell))


def _markdown_cell(value: object) -> str:
    cell = _marked(value)
    stars = "**" * cell.bold + "*" * cell.italic
    text = f"{stars}{markdown_text(cell.text)}{stars}{cell.mark}"
    return f"{text} ({markdown_text(cell.aside)})" if cell.aside else text


def _latex_cell(value: object) -> str:
    cell = _marked(value)
    text = latex_text(cell.text)
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    if cell.italic:
        text = rf"\textit{{{text}}}"
    if cell.mark:
        text += rf"\rlap{{\textsuperscript{{{latex_text(cell.mark)}}}}}"
    if cell.aside:
        text += rf" \raisebox{{0.6ex}}{{\tiny {latex_text(cell.aside)}}}"
    return text
