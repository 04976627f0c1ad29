"""The figures of several systems, laid out in tables that know no file format."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from spanlock.scoring import CaseResult, Report
from spanlock.scoring.breakdowns import BREAKDOWNS
from spanlock.scoring.counts import percent
from spanlock.scoring.metrics import tally
from spanlock.scoring.resampling import RESAMPLES, compare_tallies, share_intervals

ALL = "All"
ALPHA = 0.05
LOWER_IS_BETTER = {"delta_f"}


@dataclass(frozen=True, slots=True)
class Cell:
    """`p_value` is against the best of its column, and is corrected. `count` is of variants."""

    value: float | None
    interval: tuple[float, float] | None = None
    count: int | None = None
    is_best: bool = False
    p_value: float | None = None

    @property
    def is_worse(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA


@dataclass(frozen=True, slots=True)
class Grid:
    """`blocks` has, for each subset, each system's cells. `columns` gives each key its heading."""

    name: str
    title: str
    caption: str
    columns: Mapping[str, str]
    blocks: Mapping[str, Mapping[str, Mapping[str, Cell]]]
    shows_intervals: bool


def main_grid(reports: Mapping[str, Report]) -> Grid:
    first = next(iter(reports.values()))
    f = f"F{first.settings.beta:g}"
    columns = {"precision": "P", "recall": "R", "f": f}
    caption = f"Precision, recall and {f} on the originals"
    if first.overall.scores.robustness:
        columns |= {"upper_f": "Upper", "lower_f": "Lower", "delta_f": f"Δ{f}", "crs": "CRS"}
        columns |= {"p_crs": "P-CRS", "strict_crs": "S-CRS", "strict_p_crs": "S-P-CRS"}
        columns |= {"active_p_crs": "A-P-CRS"}
        caption += (
            f"; the bounds of {f} and their difference; and stability. S- is strict, and A- is"
            " strict over the variants where the system edits"
        )
    caption += (
        ". The best is in bold. † marks a figure that is worse than the best in a paired test"
        f" (p < {ALPHA}, Holm-corrected within its column and subset)."
    )
    blocks = {label: _tested(reports, subset, columns) for label, subset in _scopes(first)}
    return Grid("main", "Main results", caption, columns, blocks, shows_intervals=False)


def _scopes(report: Report) -> list[tuple[str, str | None]]:
    """Each block's label and subset. None is the whole benchmark."""
    is_whole = [it.scores.cases for it in report.subsets.values()] == [report.overall.scores.cases]
    subsets = [] if is_whole else list(report.subsets)
    label = f"{ALL} subsets" if ALL in subsets else ALL
    return [*zip(subsets, subsets, strict=True), (label, None)]


def _of(report: Report, subset: str | None) -> list[CaseResult]:
    return [result for result in report.results if subset in (None, result.subset)]


def _tested(
    reports: Mapping[str, Report], subset: str | None, columns: Mapping[str, str]
) -> dict[str, dict[str, Cell]]:
    first = next(iter(reports.values()))
    beta = first.settings.beta
    tallies = {name: list(tally(_of(it, subset), beta)) for name, it in reports.items()}
    # Enough that the smallest p-value is still significant after its correction.
    resamples = max(first.resamples, RESAMPLES, round(4 * len(reports) / ALPHA))

    @cache
    def p_values(one: str, other: str) -> dict[str, float]:
        found = compare_tallies(tallies[one], tallies[other], beta, resamples, first.seed)
        return {key: difference.p_value for key, difference in found.items()}

    rows: dict[str, dict[str, Cell]] = {}
    for name, report in reports.items():
        summary = report.overall if subset is None else report.subsets[subset]
        figures = summary.scores.figures()
        rows[name] = {key: Cell(figures.get(key), summary.intervals.get(key)) for key in columns}
        if "active_p_crs" in columns:
            active = sum(it.active for it in tallies[name])
            rows[name]["active_p_crs"] = replace(rows[name]["active_p_crs"], count=active)
        # A system that edits nothing has a precision of 100 by convention, which is no merit.
        if not (summary.scores.original.tp or summary.scores.original.fp):
            rows[name]["precision"] = Cell(None)
    for key in columns:
        values = {name: it for name, row in rows.items() if (it := row[key].value) is not None}
        if len(values) > 1:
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


def breakdown_grids(reports: Mapping[str, Report], by_subset: bool) -> Iterator[Grid]:
    """Only the buckets that the first report's `breakdowns` have are shown."""
    first = next(iter(reports.values()))
    *subsets, whole = _scopes(first)
    for name, buckets in first.breakdowns.items():
        if not (labels := [bucket.label for bucket in buckets]):
            continue
        title = BREAKDOWNS[name]
        caption = f"{title}: strict P-CRS, with 95% intervals."
        for suffix, scopes in (("", [whole]), ("-by-subset", subsets if by_subset else [])):
            blocks = {
                label: {
                    system: _buckets(report, _of(report, subset), name, labels)
                    for system, report in reports.items()
                }
                for label, subset in scopes
            }
            if blocks:
                columns = dict(zip(labels, labels, strict=True))
                heading = f"{title}, by subset" if suffix else title
                yield Grid(name + suffix, heading, caption, columns, blocks, shows_intervals=True)


def _buckets(
    report: Report, results: Sequence[CaseResult], name: str, labels: Sequence[str]
) -> dict[str, Cell]:
    places = {label: at for at, label in enumerate(labels)}
    consistent, variants = np.zeros((2, len(results), len(labels)))
    for row, result in enumerate(results):
        for variant in result.variants:
            for label in places.keys() & variant.traits.get(name, ()):
                variants[row, places[label]] += 1
                consistent[row, places[label]] += variant.is_consistent
    bounds = share_intervals(consistent, variants, report.resamples, report.seed)
    totals = zip(labels, consistent.sum(axis=0), variants.sum(axis=0), bounds, strict=True)
    return {
        label: Cell(percent(int(part), int(whole)) if whole else None, interval, int(whole))
        for label, part, whole, interval in totals
    }
