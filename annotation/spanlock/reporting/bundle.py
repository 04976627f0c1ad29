"""All the files of a report on several systems. The command and the leaderboard both use it."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec

from spanlock.errors import SpanlockError
from spanlock.reporting import grids, writing
from spanlock.reporting.html import asset, render
from spanlock.reporting.markup import markdown_text
from spanlock.scoring import Report
from spanlock.scoring.rates import FAR_APART, edit_count, edit_rate

NO_FIGURES = "There are no figures, since they need an extra: pip install '.[plot]'"


def can_plot() -> bool:
    return find_spec("matplotlib") is not None


def bundle(
    reports: Mapping[str, Report], title: str, *, by_subset: bool = True, split: str = ""
) -> dict[str, bytes]:
    """The files by name, from each system's explained report. They hold no sentence.

    Without `by_subset`, the breakdowns are only of the whole benchmark. If the reports are on one
    `split` of it, the title, the tables' captions and the method say so.
    """
    if len({report.signature for report in reports.values()}) != 1:
        raise SpanlockError("A report needs systems that were scored with one signature.")
    scope = f" All figures are on the {split} split." if split else ""
    main, *breakdowns = (
        replace(grid, caption=grid.caption + scope)
        for grid in (grids.main_grid(reports), *grids.breakdown_grids(reports, by_subset))
    )
    files = {}
    for grid in (main, *breakdowns):
        files[f"{grid.name}.tex"] = writing.latex(grid).encode()
        files[f"{grid.name}.md"] = writing.markdown(grid).encode()
        files[f"{grid.name}.csv"] = writing.csv(grid)
    remarks = list(_remarks(reports))
    files["main.tex"] += "".join(f"% Note: {' '.join(it.split())}\n" for it in remarks).encode()
    files["main.md"] += "".join(f"\nNote: {markdown_text(it)}\n" for it in remarks).encode()
    shown = []
    if can_plot():
        from spanlock.reporting.figures import figures  # noqa: PLC0415 - an extra

        wholes = [grid for grid in breakdowns if not grid.name.endswith("-by-subset")]
        for drawn in figures(main, wholes):
            files |= {f"{drawn.name}.pdf": drawn.pdf, f"{drawn.name}.svg": drawn.svg}
            shown.append((drawn, b64encode(drawn.svg).decode()))
    first = next(iter(reports.values()))
    files["references.bib"] = asset("references.bib").encode()
    files["index.html"] = render(
        "bundle.html",
        title=f"{title}, {split} split" if split else title,
        main=main,
        breakdowns=breakdowns,
        figures=shown,
        notes=list(notes(reports)),
        method=method(first) + scope,
        signature=first.signature,
        writing=writing,
    ).encode()
    return files


def notes(reports: Mapping[str, Report]) -> Iterator[str]:
    """What a reader should know of the figures, and of the files."""
    yield from _remarks(reports)
    if not can_plot():
        yield NO_FIGURES


def _remarks(reports: Mapping[str, Report]) -> Iterator[str]:
    for name, report in reports.items():
        yield from (f"{name}: {warning}" for warning in report.warnings)
    counts = [edit_count(report.results) for report in reports.values()]
    if max(counts) > FAR_APART * min(counts):
        rates = ", ".join(f"{name} {edit_rate(it.results):.1f}" for name, it in reports.items())
        yield (
            "The systems edit at very different rates, and editing less raises stability by itself."
            f" Edits in 100 sentences: {rates}."
        )


def method(report: Report) -> str:
    """A paragraph for a paper."""
    scores, f = report.overall.scores, f"F{report.settings.beta:g}"
    edits = "ERRANT (Bryant et al., 2017)" if "errant:" in report.signature else "its own alignment"
    text = (
        f"We scored {scores.cases:,} cases with Spanlock {version('spanlock')}, which finds edits"
        f" with {edits}. Precision, recall and {f} are over the original sentences."
    )
    if scores.robustness:
        text += (
            f" The cases have {scores.variants:,} variants, in which words away from the errors"
            f" were changed. The bounds of {f}, their difference, CRS and P-CRS follow RobustGEC"
            " (Zhang et al., 2023). A variant is consistent if the system makes the same edits on"
            " it as on its original. Strict CRS is the share of cases whose variants are all"
            " consistent, strict P-CRS the share of consistent variants, and active P-CRS that"
            " share where the system edits the variant or its original."
        )
    return (
        f"{text} Intervals are 95% percentile intervals from {report.resamples:,} resamples of the"
        " cases. Each system is compared with the best by a two-sided paired approximate"
        " randomisation test, with Holm's correction within each figure and subset."
    )
