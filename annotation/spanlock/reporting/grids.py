"""The figures of several systems, laid out in tables that know no file format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from statistics import fmean, stdev

import numpy as np

from spanlock.reporting.display import CAUSE_NAMES, CAUSES_HELP, figure_names
from spanlock.reporting.runs import (
    Runs,
    Systems,
    barely_editing,
    first_of,
    noise,
    noise_remarks,
)
from spanlock.scoring import Report
from spanlock.scoring.breakdowns import BREAKDOWNS
from spanlock.scoring.causes import Effect
from spanlock.scoring.counts import Counts, percent
from spanlock.scoring.report import Summary
from spanlock.scoring.resampling import RESAMPLES, compare_tallies, share_intervals

ALL = "All"
ALPHA = 0.05
LOWER_IS_BETTER = {"delta_f"}
STABILITY = {"delta_f", "crs", "p_crs", "strict_crs", "strict_p_crs", "active_p_crs"}
UNRANKED = {"gleu", "edit_rate"}


@dataclass(frozen=True, slots=True)
class Cell:
    """`p_value` is against the best of its column, and is corrected. `count` is of variants.

    `spread` is the standard deviation between runs. `barely_edits` marks the stability of a
    system that edits too little to be ranked for it.
    """

    value: float | None
    interval: tuple[float, float] | None = None
    count: int | None = None
    spread: float | None = None
    is_best: bool = False
    p_value: float | None = None
    barely_edits: bool = False

    @property
    def is_worse(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA


Rows = Mapping[str, Mapping[str, Cell]]


@dataclass(frozen=True, slots=True)
class Grid:
    """`blocks` has each system's cells, for each subset or whatever else `blocks_are`.

    `columns` gives each key its heading. `measure` is the one figure in all cells of a breakdown.
    `note` is what every form of the table must say.
    """

    name: str
    title: str
    caption: str
    columns: Mapping[str, str]
    blocks: Mapping[str, Rows]
    measure: str = ""
    blocks_are: str = "Subset"
    note: str = ""


def main_grid(systems: Systems) -> Grid:
    first = first_of(systems)
    f = f"F{first.settings.beta:g}"
    columns = {"precision": "P", "recall": "R", "f": f, "gleu": "GLEU", "edit_rate": "Edits"}
    caption = f"Precision, recall, {f} and GLEU on the originals; edits per 100 sentences"
    if first.overall.scores.robustness:
        columns |= {"upper_f": "Upper", "lower_f": "Lower", "delta_f": f"Δ{f}", "crs": "CRS"}
        columns |= {"p_crs": "P-CRS", "strict_crs": "S-CRS", "strict_p_crs": "S-P-CRS"}
        columns |= {"active_p_crs": "A-P-CRS"}
        caption += (
            f"; the upper and lower bounds of {f} and their difference; and stability. S- means"
            " strict. A- means strict, counting only the n variants where the system edits the"
            " variant or its original"
        )
    caption += (
        ". Ranges are 95% intervals. The best figure is in bold. † marks a figure that is worse"
        " than the"
        f" best in a paired test (p < {ALPHA}, Holm-corrected within its column and subset)."
    )
    blocks = {label: _tested(systems, subset, columns) for label, subset in _scopes(first)}
    return Grid("main", "Main results", caption, columns, blocks)


def _scopes(report: Report) -> list[tuple[str, str | None]]:
    """Each block's label and subset. None is the whole benchmark."""
    is_whole = [it.scores.cases for it in report.subsets.values()] == [report.overall.scores.cases]
    subsets = [] if is_whole else list(report.subsets)
    label = f"{ALL} subsets" if ALL in subsets else ALL
    return [*zip(subsets, subsets, strict=True), (label, None)]


def _summary(report: Report, subset: str | None) -> Summary:
    return report.overall if subset is None else report.subsets[subset]


def _mean(values: Sequence[float | None]) -> Cell:
    """The mean and the spread over the runs that have a value."""
    given = [value for value in values if value is not None]
    if len(given) < 2:
        return Cell(given[0] if given else None)
    return Cell(round(fmean(given), 2), spread=stdev(given))


def _figures(runs: Runs, subset: str | None, columns: Mapping[str, str]) -> dict[str, Cell]:
    summaries = [_summary(run, subset) for run in runs]
    figures = [
        summary.scores.figures()
        | {"edit_rate": run.parts[subset].tallies.edit_rate, "gleu": None if subset else run.gleu}
        for run, summary in zip(runs, summaries, strict=True)
    ]
    cells = {}
    for key in columns:
        cells[key] = _mean([it.get(key) for it in figures])
        if bounds := [it.intervals[key] for it in summaries if key in it.intervals]:
            low, high = map(fmean, zip(*bounds, strict=True))
            cells[key] = replace(cells[key], interval=(low, high))
    if "active_p_crs" in columns:
        active = fmean(run.parts[subset].tallies.active_variants for run in runs)
        cells["active_p_crs"] = replace(cells["active_p_crs"], count=round(active))
    # A system that edits nothing has a precision of 100 by convention, which is no merit.
    if not all(it.scores.original.tp or it.scores.original.fp for it in summaries):
        cells["precision"] = Cell(None)
    return cells


def _tested(systems: Systems, subset: str | None, columns: Mapping[str, str]) -> Rows:
    first = first_of(systems)
    beta = first.settings.beta
    tallies = {name: [run.parts[subset].tallies for run in runs] for name, runs in systems.items()}
    # Enough that the smallest p-value is still significant after its correction.
    resamples = max(first.resamples, RESAMPLES, round(4 * len(systems) / ALPHA))

    @cache
    def p_values(one: str, other: str) -> dict[str, float]:
        """Each run must differ from each of the other system's, and in the same direction."""
        pairs = product(tallies[one], tallies[other])
        found = [compare_tallies(*pair, beta, resamples, first.seed) for pair in pairs]
        return {
            key: max(it[key].p_value for it in found)
            for key in set(columns).intersection(*found)
            if len({it[key].difference > 0 for it in found}) == 1
        }

    rows = {name: _figures(runs, subset, columns) for name, runs in systems.items()}
    for name, key in product(barely_editing(systems, subset), STABILITY & columns.keys()):
        rows[name][key] = replace(rows[name][key], barely_edits=True)
    for key in columns.keys() - UNRANKED:
        cells = {name: row[key] for name, row in rows.items() if not row[key].barely_edits}
        values = {name: cell.value for name, cell in cells.items() if cell.value is not None}
        if len(values) > 1 and (key in STABILITY or any(values.values())):
            best = (min if key in LOWER_IS_BETTER else max)(values, key=values.__getitem__)
            others = [name for name in values if name != best]
            corrected = holm([p_values(*sorted((best, name))).get(key, 1) for name in others])
            rows[best][key] = replace(rows[best][key], is_best=True)
            for name, p_value in zip(others, corrected, strict=True):
                is_tied = values[name] == values[best]
                rows[name][key] = replace(rows[name][key], is_best=is_tied, p_value=p_value)
    return rows


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction for the number of tests."""
    corrected, floor = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[at] = floor = min(max(floor, (len(p_values) - rank) * p_values[at]), 1.0)
    return corrected


def other_grids(systems: Systems, in_full: bool) -> Iterator[Grid]:
    """The runs if a system has several, the causes if there are variants, and the error types."""
    first = first_of(systems)
    if repeated := {name: runs for name, runs in systems.items() if len(runs) > 1}:
        rows = {
            name: {"runs": Cell(len(runs)), "noise": Cell(noise(runs))}
            for name, runs in repeated.items()
        }
        caption = "Noise is the percentage of originals on which two runs give different answers."
        caption = " ".join([caption, *noise_remarks(repeated)])
        yield Grid("runs", "Runs", caption, {"runs": "Runs", "noise": "Noise"}, {ALL: rows})
    if first.overall.causes:
        yield _causes(systems)
    # Unless the reports are in full, a type that one lacks may be withheld, and not zero.
    types = [set(run.error_types) for runs in systems.values() for run in runs]
    if labels := sorted(set.union(*types) if in_full else set.intersection(*types)):
        yield _error_types(systems, labels)


def _causes(systems: Systems) -> Grid:
    first = first_of(systems)
    columns = {str(cause): name for cause, name in CAUSE_NAMES.items()}
    if any(runs[0].overall.flips for runs in systems.values()):
        columns |= {effect.value: f"{effect.capitalize()} flip" for effect in Effect}

    def row(runs: Runs, subset: str | None, barely_edits: bool) -> dict[str, Cell]:
        summaries = [_summary(run, subset) for run in runs]
        counts = [{**(it.causes or {}), **(it.flips or {})} for it in summaries]
        cells = {key: _mean([it.get(key) for it in counts]) for key in columns}
        return {key: replace(cell, barely_edits=barely_edits) for key, cell in cells.items()}

    blocks = {}
    for label, subset in _scopes(first):
        idle = barely_editing(systems, subset)
        blocks[label] = {name: row(runs, subset, name in idle) for name, runs in systems.items()}
    caption = f"Inconsistent variants by cause. {CAUSES_HELP}"
    return Grid("causes", "Causes of instability", caption, columns, blocks)


def _error_types(systems: Systems, labels: Sequence[str]) -> Grid:
    beta = first_of(systems).settings.beta
    columns = {"tp": "TP", "fp": "FP", "fn": "FN", "precision": "P", "recall": "R"}
    columns |= {"f": f"F{beta:g}"}
    caption = (
        "Edits on the originals, by error type. A false positive is counted under the type of the"
        " system's edit."
    )
    if first_of(systems).maxmatch:
        columns = {key: columns[key] for key in ("tp", "fn", "recall")}
        caption = "Recall by the file's own error types. A false positive has no type."

    def row(runs: Runs, label: str) -> dict[str, Cell]:
        counts = [run.error_types.get(label, Counts()) for run in runs]
        figures: list[dict[str, float | None]] = [{**it.as_dict(beta)} for it in counts]
        for it, shown in zip(counts, figures, strict=True):
            shown |= {} if it.tp or it.fp else {"precision": None}
            shown |= {} if it.tp or it.fn else {"recall": None, "f": None}
        return {key: _mean([it[key] for it in figures]) for key in columns}

    blocks = {it: {name: row(runs, it) for name, runs in systems.items()} for it in labels}
    return Grid("edits-by-type", "Edits by error type", caption, columns, blocks, blocks_are="Type")


def breakdown_grids(systems: Systems, in_full: bool) -> Iterator[Grid]:
    """Only the buckets that the first report's `breakdowns` have are shown.

    `in_full` adds each breakdown by subset, and over active variants. Those groups may be small.
    """
    first = first_of(systems)
    *subsets, whole = _scopes(first)
    idle = {subset: barely_editing(systems, subset) for _, subset in (*subsets, whole)}
    forms = [("", "", "strict_p_crs", [whole])]
    if in_full:
        forms += [
            ("-active", ", over active variants", "active_p_crs", [whole]),
            ("-by-subset", ", by subset", "strict_p_crs", subsets),
            ("-active-by-subset", ", over active variants, by subset", "active_p_crs", subsets),
        ]
    for (name, buckets), (suffix, more, measure, scopes) in product(
        first.breakdowns.items(), forms
    ):
        if not (buckets and scopes):
            continue
        columns = {bucket.label: bucket.label for bucket in buckets}
        blocks = {
            label: {
                system: _buckets(runs, subset, name, list(columns), measure, system in idle[subset])
                for system, runs in systems.items()
            }
            for label, subset in scopes
        }
        caption = f"{BREAKDOWNS[name]}: {figure_names(1)[measure]}, with 95% intervals."
        if measure == "active_p_crs":
            caption += " A variant is active if the system edits it or its original."
        yield Grid(name + suffix, BREAKDOWNS[name] + more, caption, columns, blocks, measure)


def _buckets(
    runs: Runs,
    subset: str | None,
    name: str,
    labels: Sequence[str],
    measure: str,
    barely_edits: bool,
) -> dict[str, Cell]:
    """A case's variants are pooled over the runs."""
    consistent, variants = np.zeros((2, len(runs[0].answers), len(labels)))
    for run, (column, label) in product(runs, enumerate(labels)):
        found = run.variants.buckets.get((name, label), np.empty(0, np.int32))
        if measure == "active_p_crs":
            found = found[run.variants.is_active[found]]
        cases = run.variants.case[found]
        np.add.at(variants[:, column], cases, 1 / len(runs))
        np.add.at(consistent[:, column], cases, run.variants.is_consistent[found] / len(runs))
    places = runs[0].parts[subset].places
    consistent, variants = consistent[places], variants[places]
    bounds = share_intervals(consistent, variants, runs[0].resamples, runs[0].seed)
    totals = zip(labels, consistent.sum(0).tolist(), variants.sum(0).tolist(), bounds, strict=True)
    return {
        label: Cell(
            percent(part, whole) if whole else None, ends, round(whole), barely_edits=barely_edits
        )
        for label, part, whole, ends in totals
    }
