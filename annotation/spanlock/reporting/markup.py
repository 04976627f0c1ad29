"""Users' text in Markdown and LaTeX, where it must stay text."""

import re
from collections.abc import Iterable

from spanlock.reporting.display import Table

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
        "†": r"$\dagger$",
        "Δ": r"$\Delta$",
    }
)


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def markdown_row(cells: Iterable[str]) -> str:
    """`cells` are Markdown already."""
    return f"| {' | '.join(cells)} |"


def markdown_table(table: Table) -> str:
    header, *rows = (markdown_row(map(markdown_text, row)) for row in (table.header, *table.rows))
    return "\n".join([header, "|---|" + "--:|" * (len(table.header) - 1), *rows])


def latex_table(table: Table) -> str:
    """It needs the package booktabs."""
    header, *rows = (
        " & ".join(map(latex_text, row)) + r" \\" for row in (table.header, *table.rows)
    )
    begin = rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}"
    return "\n".join(
        [begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    )
