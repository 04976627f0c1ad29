"""All the files of a report on several systems. The command and the leaderboard both use it."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from typing import cast

from spanlock.errors import SpanlockError
from spanlock.reporting import examples, grids, writing
from spanlock.reporting.condensed import Condensed
from spanlock.reporting.display import titled
from spanlock.reporting.html import asset, render
from spanlock.reporting.markup import markdown_text
from spanlock.reporting.runs import Systems, first_of, remarks
from spanlock.scoring import Report


def bundle(
    systems: Systems, title: str, *, in_full: bool = True, split: str = ""
) -> dict[str, bytes]:
    """The files by name, from the condensed report of each run of each of `systems`.

    Without `in_full` they hold no sentence, and no group that the reports do not sum up themselves.
    If the reports are on one `split` of a benchmark, the `title` and every file say so.
    """
    from spanlock.reporting.figures import figures  # noqa: PLC0415 - matplotlib is slow to import

    if len({run.signature for runs in systems.values() for run in runs}) != 1:
        raise SpanlockError("A report needs systems that were scored with one signature.")
    first, on_predictions = first_of(systems), list(_on_predictions(systems))
    (metric, systems), *other_metrics = _by_metric(systems).items()
    scope = f"All figures are on the {split} split." if split else ""
    note = f"{first.caveat} {scope}".strip()
    main, *others = (
        replace(grid, note=note) for grid in _grids(metric, systems, in_full, suffix="")
    )
    for metric, theirs in other_metrics:
        suffix = "-maxmatch" if first_of(theirs).maxmatch else "-errant"
        others += [replace(grid, note=note) for grid in _grids(metric, theirs, in_full, suffix)]
    breakdowns = [replace(grid, note=note) for grid in grids.breakdown_grids(systems, in_full)]
    files = {}
    for grid in (main, *others, *breakdowns):
        files[f"{grid.name}.tex"] = writing.latex(grid).encode()
        files[f"{grid.name}.md"] = writing.markdown(grid).encode()
        files[f"{grid.name}.csv"] = writing.csv(grid)
    more = [*remarks(systems), *on_predictions]
    files["main.tex"] += "".join(f"% Note: {' '.join(it.split())}\n" for it in more).encode()
    files["main.md"] += "".join(f"\nNote: {markdown_text(it)}\n" for it in more).encode()
    quoted = {name: runs[0] for name, runs in systems.items() if in_full}
    sentences = examples.table_of({name: run.examples for name, run in quoted.items()})
    if sentences.rows:
        files |= examples.files(sentences, note)
    shown = []
    for drawn in figures(main, [it for it in breakdowns if not it.name.endswith("-by-subset")]):
        files |= {f"{drawn.name}.pdf": drawn.pdf, f"{drawn.name}.svg": drawn.svg}
        shown.append((drawn, b64encode(drawn.svg).decode()))
    files["references.bib"] = (f"% {note}\n\n" * bool(note) + asset("references.bib")).encode()
    files["index.html"] = render(
        "bundle.html",
        title=f"{title}, {split} split" if split else title,
        main=main,
        beta=first.settings.beta,
        others=others,
        breakdowns=breakdowns,
        examples=sentences,
        examples_caption=f"{examples.CAPTION} {note}",
        fixes={name: run.fixes for name, run in quoted.items()},
        figures=shown,
        notes=[*filter(None, [first.caveat]), *remarks(systems)],
        on_predictions=on_predictions,
        method=f"{method(first)} {note}",
        signature=" and ".join(first.signatures),
        writing=writing,
    ).encode()
    return files


def _by_metric(systems: Systems) -> dict[str, Systems]:
    """The systems' reports by each metric, the leading one first. GLEU is the same for all."""
    return {
        metric: {
            name: [replace(cast(Condensed, run.by_metric[metric]), gleu=run.gleu) for run in runs]
            for name, runs in systems.items()
        }
        for metric in first_of(systems).by_metric
    }


def _grids(metric: str, systems: Systems, in_full: bool, suffix: str) -> Iterator[grids.Grid]:
    """The main table and the others. Each names its `metric`, and its file's name has `suffix`."""
    for grid in (grids.main_grid(systems), *grids.other_grids(systems, in_full)):
        caption = f"{metric}. {grid.caption}" if metric else grid.caption
        title = titled(grid.title, metric)
        yield replace(grid, name=grid.name + suffix, title=title, caption=caption)


def notes(systems: Systems) -> list[str]:
    """What a reader should know of the figures."""
    return [*_on_predictions(systems), *filter(None, [first_of(systems).caveat]), *remarks(systems)]


def _on_predictions(systems: Systems) -> Iterator[str]:
    """A note that several runs all have is about the benchmark, and is given once."""
    first, *others = (run for runs in systems.values() for run in runs)
    shared = [it for it in first.warnings if others and all(it in run.warnings for run in others)]
    yield from (it for it in shared if it != first.caveat)
    for name, runs in systems.items():
        for number, run in enumerate(runs, 1):
            whose = f"{name}, run {number}" if len(runs) > 1 else name
            yield from (f"{whose}: {it}" for it in run.warnings if it not in (run.caveat, *shared))


def method(report: Report) -> str:
    """A paragraph for a paper."""
    scores, f = report.overall.scores, f"F{report.settings.beta:g}"
    edits = "ERRANT (Bryant et al., 2017)" if "errant:" in report.signature else "its own alignment"
    if report.maxmatch:
        maxmatch = "MaxMatch (Dahlmeier and Ng, 2012)"
        edits = (
            f"{edits} and, for the figures so named, with {maxmatch}" if report.beside else maxmatch
        )
    text = (
        f"We scored {scores.cases:,} cases with Spanlock {version('spanlock')}, which finds edits"
        f" with {edits}. Precision, recall, {f} and GLEU (Napoles et al., 2016) are over the"
        " original sentences."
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
