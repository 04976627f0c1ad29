"""A score with all that explains it, gathered from the results of each case."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, overload

from spanlock.languages import ENGLISH
from spanlock.scoring import frames
from spanlock.scoring.breakdowns import Bucket, breakdowns
from spanlock.scoring.causes import count_causes, count_flips
from spanlock.scoring.counts import Counts, count_by_type, percent
from spanlock.scoring.metrics import Scores, summarise, tally
from spanlock.scoring.provenance import caveat
from spanlock.scoring.resampling import RESAMPLES, SEED, intervals
from spanlock.scoring.results import CaseResult
from spanlock.scoring.settings import Metric, Settings, signature


@dataclass(frozen=True, slots=True)
class Summary:
    """The figures of a benchmark or a subset, and the 95% interval of each.

    `causes` counts the inconsistent variants by `Cause`, and `flips` the flipped ones by `Effect`.
    Both are None without variants, and `flips` also without references.
    """

    scores: Scores
    intervals: Mapping[str, tuple[float, float]]
    causes: Mapping[str, int] | None = None
    flips: Mapping[str, int] | None = None

    def as_dict(self) -> dict[str, Any]:
        bounds = {name: list(interval) for name, interval in self.intervals.items()}
        counts = {"causes": self.causes, "flips": self.flips}
        given = {name: dict(it) for name, it in counts.items() if it}
        return self.scores.as_dict() | given | {"intervals": bounds}


@dataclass(frozen=True, slots=True)
class _Figure:
    """An attribute of a report that gives one of its `figures`, or None."""

    name: str

    @overload
    def __get__(self, report: None, owner: type) -> Self: ...
    @overload
    def __get__(self, report: "Report", owner: type) -> float | None: ...
    def __get__(self, report: "Report | None", owner: type) -> Self | float | None:
        return self if report is None else report.figures.get(self.name)


@dataclass(frozen=True, slots=True, repr=False)
class Report:
    """The scores of one system on one benchmark, as `score` returns them.

    Each figure is an attribute, from 0 to 100. Without variants, only `precision`, `recall` and `f`
    have a value, and the others are None. `active_p_crs` is also None if the system made no edit.

    - `results`: the result of each case.
    - `overall`, `subsets`: the figures for all cases, and for each subset.
    - `breakdowns`, `error_types`, `gleu`: stability by kind of perturbation, counts by error type
      and the GLEU score, if they were asked for.
    - `settings`, `signature`: how the predictions were scored, as an object and as a line to cite.
    - `resamples`, `seed`: the number of bootstrap samples for the intervals, and their random seed.
    - `respaced`: whether spaces were added to the predictions to match their sources.
    - `warnings`: what a reader of the figures must know.

    For an M2 file, `beside` is a second report, by MaxMatch. `maxmatch_leads` says that MaxMatch is
    the file's own metric. The figures are then MaxMatch's, as in the command's first table. If only
    MaxMatch was computed, this report is that one. `maxmatch` gives it in both cases.
    """

    settings: Settings
    signature: str
    overall: Summary
    subsets: Mapping[str, Summary]
    breakdowns: Mapping[str, Sequence[Bucket]]
    error_types: Mapping[str, Counts]
    resamples: int
    seed: int
    respaced: bool
    warnings: tuple[str, ...]
    results: tuple[CaseResult, ...] = field(repr=False)
    gleu: float | None = None
    beside: "Report | None" = field(default=None, repr=False)
    maxmatch_leads: bool = False

    precision = _Figure("precision")
    recall = _Figure("recall")
    f = _Figure("f")
    upper_f = _Figure("upper_f")
    lower_f = _Figure("lower_f")
    delta_f = _Figure("delta_f")
    crs = _Figure("crs")
    p_crs = _Figure("p_crs")
    strict_crs = _Figure("strict_crs")
    strict_p_crs = _Figure("strict_p_crs")
    active_p_crs = _Figure("active_p_crs")

    @property
    def leading(self) -> "Report":
        """The report by the metric that comes first: this one, unless `maxmatch_leads`."""
        return self.beside if self.beside and self.maxmatch_leads else self

    @property
    def figures(self) -> dict[str, float]:
        """Each figure that is defined, by the name of its attribute."""
        return self.leading.overall.scores.figures()

    @property
    def intervals(self) -> Mapping[str, tuple[float, float]]:
        """The 95% interval of each of `figures`."""
        return self.leading.overall.intervals

    @property
    def causes(self) -> Mapping[str, int] | None:
        """How many inconsistent variants have each cause."""
        return self.overall.causes

    def __repr__(self) -> str:
        scores, figures = self.overall.scores, self.figures
        names = [name for name in ("precision", "recall", "f", "strict_crs") if name in figures]
        parts = [f"{scores.cases:,} cases", *(f"{name}={figures[name]:.2f}" for name in names)]
        parts += [f"by {metric}" for metric in list(self.by_metric)[:1] if metric]
        parts += [f"warnings: {len(self.warnings):,}"] if self.warnings else []
        return f"<Report: {', '.join(parts)}>"

    @property
    def maxmatch(self) -> "Report | None":
        return self if self.settings.metric is Metric.MAXMATCH else self.beside

    @property
    def by_metric(self) -> dict[str, "Report"]:
        """This report and its `maxmatch`, by name, the leading one first. One alone has no name."""
        if self.maxmatch is self:
            return {"MaxMatch": self}
        if not self.beside:
            return {"": self}
        name = "ERRANT" if self.settings.language == ENGLISH.code else "Exact spans"
        both = [(name, replace(self, beside=None)), ("MaxMatch", self.beside)]
        return dict(both[::-1] if self.maxmatch_leads else both)

    @property
    def unstable(self) -> list[CaseResult]:
        """The cases with a variant on which the system's corrections differ."""
        return [result for result in self.results if not result.is_consistent]

    @property
    def caveat(self) -> str:
        """The one of `warnings` that says the variants are synthetic or unreviewed, if any does."""
        return caveat(self.warnings)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each variant. Its buckets need `explain=True`."""
        return frames.frame(frames.result_rows(self.results, self.settings.beta))

    def _repr_html_(self) -> str:
        from spanlock.reporting.notebooks import show_report  # noqa: PLC0415 - only Jupyter asks

        return show_report(self)

    @property
    def signatures(self) -> list[str]:
        """One for each metric."""
        return [each.signature for each in self.by_metric.values()]

    def as_dict(self) -> dict[str, Any]:
        """The JSON of `spanlock score --json`. It holds no sentence."""
        data = self.overall.as_dict() | {
            "subsets": {name: subset.as_dict() for name, subset in self.subsets.items()},
            "bootstrap": {"resamples": self.resamples, "seed": self.seed},
            "signature": self.signature,
            "respaced": self.respaced,
            "warnings": list(self.warnings),
        }
        if self.gleu is not None:
            data["gleu"] = self.gleu
        if self.breakdowns:
            data["breakdowns"] = {
                name: [bucket.as_dict() for bucket in buckets]
                for name, buckets in self.breakdowns.items()
            }
        if self.maxmatch:
            data["maxmatch"] = self.maxmatch.as_maxmatch()
        if self.maxmatch is self:
            del data["original"], data["intervals"]  # Those names are for errant_compare's figures.
        elif self.error_types:
            data["error_types"] = {
                name: counts.as_dict(self.settings.beta)
                for name, counts in self.error_types.items()
            }
        return data

    def as_maxmatch(self) -> dict[str, Any]:
        """For a report by MaxMatch: what the JSON has under `maxmatch`."""
        summary = self.overall.as_dict()
        types = {
            name: {"tp": it.tp, "fn": it.fn, "recall": percent(it.recall)}
            for name, it in self.error_types.items()
        }
        details = {"intervals": summary["intervals"], "signature": self.signature}
        return {**summary["original"], **details, "error_types": types}


def build_report(
    results: Sequence[CaseResult],
    settings: Settings,
    *,
    type_tier: int | None = None,
    resamples: int = RESAMPLES,
    seed: int = SEED,
    respaced: bool = False,
    warnings: Sequence[str] = (),
) -> Report:
    """Sum up the `results` of cases that were scored with `settings`.

    A subset gets the figures that it would get if it were scored alone, except that each case keeps
    the reference that was chosen for the whole benchmark. `type_tier` adds counts by error type, as
    `--types` does. The other arguments become the fields of the `Report`.
    """

    def summary(cases: Sequence[CaseResult]) -> Summary:
        tallies = list(tally(cases, settings.beta))
        bounds = intervals(tallies, settings.beta, resamples, seed)
        scores = summarise(tallies, settings.beta)
        if not scores.robustness:
            return Summary(scores, bounds)
        return Summary(scores, bounds, count_causes(cases), count_flips(cases))

    groups = defaultdict(list)
    for result in results:
        groups[result.subset].append(result)
    overall = summary(results)
    originals = ((result.original.edits, result.original.reference) for result in results)
    return Report(
        settings=settings,
        signature=signature(settings),
        overall=overall,
        subsets={
            name: summary(cases) if len(groups) > 1 else overall
            for name, cases in groups.items()
            if name
        },
        breakdowns=breakdowns(results, settings.beta),
        error_types=count_by_type(originals, settings, type_tier) if type_tier else {},
        resamples=resamples,
        seed=seed,
        respaced=respaced,
        warnings=(*warnings, *_idle_filters(results, settings)),
        results=tuple(results),
    )


def _idle_filters(results: Sequence[CaseResult], settings: Settings) -> Iterator[str]:
    for name in settings.ignore:
        samples = (sample for result in results for sample in result.samples)
        if not any(edit.type == name for s in samples for edit in (*s.edits, *s.reference)):
            yield f"No edit has the ignored type {name}. Types are written in full, as in R:SPELL."
