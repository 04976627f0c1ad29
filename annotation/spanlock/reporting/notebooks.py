"""What Jupyter shows for a report and a benchmark."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from spanlock.cases import Case
from spanlock.languages import get_language
from spanlock.locks import of_reference, shifted
from spanlock.reporting import display
from spanlock.reporting.html import render
from spanlock.reporting.markup import Table
from spanlock.scoring.frames import described
from spanlock.scoring.report import Report

CASES_SHOWN = 5


def show_report(report: Report) -> str:
    breakdowns = (display.breakdown_table(*it) for it in report.breakdowns.items() if it[1])
    unstable = report.unstable
    return render(
        "notebook.html",
        tables=[*display.tables(report), *display.fix_tables(report), *breakdowns],
        notes=report.warnings,
        heading=f"Unstable cases: {len(unstable[:CASES_SHOWN])} of {len(unstable):,}",
        results=unstable[:CASES_SHOWN],
        language=get_language(report.settings.language),
        in_full=False,
    )


def show_cases(cases: Sequence[Case]) -> str:
    """Their number, and the first few with their corrections."""
    sizes, variants = Counter(case.subset for case in cases), Counter[str]()
    for case in cases:
        variants[case.subset] += len(case.variants)
    rows = [[name or "All", f"{n:,}", f"{variants[name]:,}"] for name, n in sizes.items()]
    results = []
    for result in described(cases[:CASES_SHOWN]):
        locks = of_reference(result.original.reference)
        samples = (replace(it, edits=shifted(locks, it.perturbation)) for it in result.samples)
        results.append(replace(result, samples=tuple(samples)))
    return render(
        "notebook.html",
        tables=[Table("Benchmark", ["", "Cases", "Variants"], rows)],
        notes=(),
        heading="The first cases",
        results=results,
        language=get_language(cases[0].language),
        in_full=True,
    )
