"""A paper's table of examples: the one table of a bundle that holds sentences."""

from collections.abc import Iterator, Mapping, Sequence

from spanlock.languages import get_language
from spanlock.reporting import markup
from spanlock.reporting.display import CAUSE_NAMES, describe_change
from spanlock.reporting.markup import Table
from spanlock.scoring import Report
from spanlock.scoring.causes import Cause, cause_of, changes_of
from spanlock.scoring.results import SampleResult

HEADER = ["System", "Cause", "Original", "Variant", "Correction"]
CAPTION = (
    "One short inconsistent variant for each system and cause, and how the system's correction"
    " changed. If a system has several runs, the first is shown."
)
ROWS_DOWN = 9
WIDTHS = (0.12, 0.09, 0.26, 0.26, 0.19)


def table_of(systems: Mapping[str, Sequence[Sequence[str]]]) -> Table:
    """The table of what `rows_of` gave for each of `systems`."""
    rows = [[name, *row] for name, theirs in systems.items() for row in theirs]
    return Table("Examples", HEADER, rows, labels=len(HEADER))


def rows_of(report: Report) -> Iterator[list[str]]:
    language = get_language(report.settings.language)
    pairs = [(it.original, each) for it in report.results for each in it.variants if each.changes]

    def place(original: SampleResult, variant: SampleResult) -> tuple[bool, bool, int, int]:
        """Best is a short, whole sentence with one change, in characters that pdfLaTeX has."""
        text = original.source + original.prediction + variant.source + variant.prediction
        is_fragment = min(it.source.count(" ") for it in (original, variant)) < 5
        return not text.isascii(), is_fragment, len(variant.changes), len(text)

    for cause in Cause:
        if found := [pair for pair in pairs if cause_of(pair[1]) is cause]:
            original, variant = min(found, key=lambda pair: place(*pair))
            sources = original.source, variant.source
            change = describe_change(changes_of(variant, cause)[0], *sources, language)
            yield [CAUSE_NAMES[cause], *map(language.show, sources), change]


def files(table: Table, note: str) -> dict[str, bytes]:
    caption = f"{CAPTION} {note}".strip()
    columns = "".join(rf"p{{{it}\textwidth}}" for it in WIDTHS)
    lines = [r"% Needs \usepackage{booktabs}, and XeLaTeX or LuaLaTeX for scripts other than Latin"]
    for start in range(0, len(table.rows), ROWS_DOWN):
        part = table._replace(rows=table.rows[start : start + ROWS_DOWN], rules=range(ROWS_DOWN))
        label = "" if start else "examples"
        lines += markup.latex_float(markup.latex_table(part, columns), caption, label)
    noted = table._replace(
        header=[*map(str.lower, HEADER), "note"], rows=[[*row, note] for row in table.rows]
    )
    markdown = f"{markup.markdown_table(table)}\n\n{markup.markdown_text(caption)}\n"
    return {
        "examples.tex": "\n".join([*lines, ""]).encode(),
        "examples.md": markdown.encode(),
        "examples.csv": markup.csv_table(noted),
    }
