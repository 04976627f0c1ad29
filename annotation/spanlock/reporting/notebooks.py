"""What Jupyter shows for each result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spanlock.languages import ENGLISH, Language, get_language
from spanlock.locks import of_reference, shifted
from spanlock.reporting import display
from spanlock.reporting.html import render
from spanlock.reporting.markup import Table
from spanlock.scoring import Benchmark, CaseResult, Report
from spanlock.scoring.frames import described
from spanlock.scoring.resampling import Comparison
from spanlock.systems import Answers

CASES_SHOWN = 5


def show(
    summary: str,
    tables: Sequence[Table] = (),
    *,
    notes: Sequence[str] = (),
    heading: str = "",
    results: Sequence[CaseResult] = (),
    language: Language = ENGLISH,
    in_full: bool = False,
) -> str:
    """The HTML of a cell: `summary`, `notes`, `tables`, then the cases `results` under `heading`.

    Consistent variants are shown only with `in_full`.
    """
    return render(
        "notebook.html",
        summary=summary,
        tables=tables,
        notes=notes,
        heading=heading,
        results=results,
        language=language,
        in_full=in_full,
    )


def unstable_cases(unstable: Sequence[CaseResult], language: Language) -> dict[str, Any]:
    """The arguments of `show` for the first few."""
    heading = f"Unstable cases: {len(unstable[:CASES_SHOWN])} of {len(unstable):,}"
    return {"heading": heading, "results": unstable[:CASES_SHOWN], "language": language}


def show_report(report: Report) -> str:
    breakdowns = (display.breakdown_table(*it) for it in report.breakdowns.items() if it[1])
    return show(
        "",
        [*display.tables(report), *display.fix_tables(report), *breakdowns],
        notes=report.warnings,
        **unstable_cases(report.unstable, get_language(report.settings.language)),
    )


def show_comparison(comparison: Comparison) -> str:
    rows = [
        [name, *display.difference_cells(it), f"{it.p_value:.2g}"]
        for name, it in comparison.items()
    ]
    header = ["", "First", "Second", "Difference", "95% interval", "p"]
    return show("", [Table("Comparison", header, rows)], notes=comparison.warnings)


def show_answers(answers: Answers) -> str:
    rows = [[str(number), it.line] for number, it in enumerate(answers[:CASES_SHOWN], 1)]
    return show(repr(answers)[1:-1], [Table("The first answers", ["", "Answer"], rows, 2)])


def show_benchmark(benchmark: Benchmark) -> str:
    """The number of its cases, and the first few with their corrections."""
    cases = benchmark.cases
    sizes, variants = Counter(case.subset for case in cases), Counter[str]()
    for case in cases:
        variants[case.subset] += len(case.variants)
    rows = [[name or "All", f"{n:,}", f"{variants[name]:,}"] for name, n in sizes.items()]
    results = []
    for result in described(cases[:CASES_SHOWN]):
        locks = of_reference(result.original.reference)
        samples = (replace(it, edits=shifted(locks, it.perturbation)) for it in result.samples)
        results.append(replace(result, samples=tuple(samples)))
    left_out = (
        f"Sentences left out because they have too few variants: {len(benchmark.left_out):,}."
    )
    return show(
        left_out if benchmark.left_out else "",
        [Table("Benchmark", ["", "Cases", "Variants"], rows)],
        notes=benchmark.notes,
        heading="The first cases",
        results=results,
        language=benchmark.language,
        in_full=True,
    )
