"""Reports and comparisons as a terminal shows them."""

import re
import sys
from collections.abc import Mapping, Sequence
from io import TextIOWrapper

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from spanlock.languages import Language, get_language
from spanlock.reporting import display, markup
from spanlock.scoring import CaseResult, Difference, Report

# Brackets as in `git diff --word-diff`, so that the marks survive a pipe.
_MARKS = {
    "plain": ("{}", ""),
    "perturbed": ("«{}»", "yellow"),
    "removed": ("[-{}-]", "red"),
    "added": ("{{+{}+}}", "green"),
}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def print_report(report: Report, unstable_shown: int) -> None:
    terminal, scores = Terminal(), report.overall.scores
    if scores.robustness:
        terminal.line(f"{scores.cases:,} cases, {scores.variants:,} variants")
    else:
        terminal.line(f"{scores.cases:,} sentences")
    for table in display.tables(report):
        terminal.table(table)
    if report.overall.causes:
        terminal.line(f"\n{display.CAUSES_HELP}")
    for table in display.fix_tables(report, display.FIXES_SHOWN if report.breakdowns else 3):
        terminal.table(table)
    for name, buckets in report.breakdowns.items():
        if buckets:
            terminal.table(display.breakdown_table(name, buckets))
    if unstable := report.unstable:
        shown = unstable[:unstable_shown]
        hint = "See them with --explain, --show N or --html FILE."
        if shown:
            hint = f"Here are {len(shown):,}: «perturbed», [-removed-] and {{+added+}} words."
        terminal.line(f"\nUnstable cases: {len(unstable):,}. {hint}")
        for result in shown:
            terminal.case(result, get_language(report.settings.language))
    terminal.ending(report.warnings, *report.signatures)


def print_comparison(
    by_metric: Mapping[str, Mapping[str, Difference]],
    names: list[str],
    reports: Sequence[Report],
    warnings: Sequence[str] = (),
) -> None:
    report, other = reports
    terminal, figures = Terminal(), display.figure_names(report.settings.beta)
    terminal.line(f"A: {names[0]}")
    terminal.line(f"B: {names[1]}")
    rows = [
        [
            f"{metric} {figures[key]}".strip(),
            *display.difference_cells(each),
            f"{each.p_value:.2g}{' *' if each.p_value < 0.05 else '  '}",
        ]
        for metric, differences in by_metric.items()
        for key, each in differences.items()
    ]
    title = f"Paired test on {report.overall.scores.cases:,} cases"
    terminal.table(markup.Table(title, ["", "A", "B", "B − A", "95% interval", "p"], rows))
    terminal.line("* p < 0.05, two-sided, and not corrected for testing several figures.")
    if report.overall.causes:
        terminal.table(display.causes_table({"A": report.overall, "B": other.overall}))
    terminal.ending(warnings, *report.signatures)


class Terminal:
    def __init__(self) -> None:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # Not every terminal or pipe takes Δ.
        self._console = Console(markup=False, emoji=False, highlight=False)

    def line(self, text: str) -> None:
        self._console.print("\n".join(map(_safe, text.split("\n"))), soft_wrap=True)

    def ending(self, notes: Sequence[str], *signatures: str) -> None:
        for note in notes:
            self.line(f"\nNote: {note}")
        self.line("".join(f"\nSignature: {signature}" for signature in signatures))

    def table(self, data: markup.Table) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for index, name in enumerate(data.header):
            is_label = index < data.labels
            table.add_column(name, justify="left" if is_label else "right", overflow="fold")
        for row in data.rows:
            table.add_row(*(Text(_safe(str(cell))) for cell in row))
        self._console.print(f"\n{data.title}", style="bold")
        self._console.print(table)

    def case(self, result: CaseResult, language: Language, remark: str = "") -> None:
        self._console.print(f"\nCase {_safe(result.id)}{remark}", style="bold")
        grid = Table.grid(padding=(0, 1))
        grid.add_column(style="dim")
        grid.add_column(overflow="fold")
        for index, line in enumerate(display.lines(result, language)):
            if index == 0 or line.changes:
                pieces = (
                    Text(_MARKS[kind][0].format(_safe(text)), _MARKS[kind][1])
                    for text, kind in line.pieces
                )
                grid.add_row(line.label, Text("" if language.by_character else " ").join(pieces))
            for change in line.changes and [f"cause: {line.cause}", *line.changes]:
                grid.add_row("", Padding(Text(_safe(change), "italic"), (0, 0, 0, 2)))
        self._console.print(grid)


def _safe(text: str) -> str:
    """Users' text without the characters that a terminal would obey."""
    return _CONTROL.sub("�", text)
