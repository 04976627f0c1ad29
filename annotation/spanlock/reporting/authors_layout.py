"""A report in the layout of the RobustGEC authors' scorer, which existing scripts read."""

from collections.abc import Iterator, Sequence

from spanlock.cases import Case
from spanlock.formats.para import label
from spanlock.scoring.counts import Counts, count_by_type, total
from spanlock.scoring.metrics import tally
from spanlock.scoring.report import Report
from spanlock.scoring.results import SampleResult
from spanlock.scoring.settings import Mode, Settings

_TITLES = {
    Mode.TOKEN_DETECTION: " Token-Based Detection ",
    Mode.SPAN_DETECTION: " Span-Based Detection ",
    Mode.CORRECTION: " Span-Based Correction ",
    Mode.TYPED_CORRECTION: " Span-Based Correction + Classification ",
}


def summary(report: Report, type_tier: int | None) -> Iterator[str]:
    """The lines of standard output."""
    tallies = list(tally(report.results, report.settings.beta))
    cases = list(zip(report.results, tallies, strict=True))
    size = len(report.results[0].samples)
    picks = {
        "Original Result:": [result.original for result, _ in cases],
        f"Best Result (Sample Num {size}):": [result.samples[t.best] for result, t in cases],
        f"Worst Result (Sample Num {size}):": [result.samples[t.worst] for result, t in cases],
    }
    for heading, samples in picks.items():
        yield heading
        yield from _tables(samples, report.settings, type_tier)
    stable = sum(case.best == case.worst for case in tallies)
    same = sum(case.same_f / case.variants for case in tallies)
    yield f"CRS: {stable} ({stable / len(tallies) * 100}%)"
    yield f"P-CRS: {same} ({same / len(tallies) * 100}%)"
    yield from (f"Note: {warning}" for warning in report.warnings)


def evaluation_log(report: Report, cases: Sequence[Case]) -> Iterator[str]:
    """The lines of `-evallog`: each sample's score, and the picks for the two bounds."""
    beta = report.settings.beta
    upper = lower = Counts()
    rows = zip(cases, report.results, tally(report.results, beta), strict=True)
    for number, (case, result, picks) in enumerate(rows):
        yield f"Sent ID: {number}"
        for index, (pair, sample) in enumerate(zip(case.samples, result.samples, strict=True)):
            for side, text in zip(
                "STP", (pair.source, pair.target, sample.prediction), strict=True
            ):
                yield f"{label(index)}-{side} {text}"
            p, r, f = _percentages(sample.counts, beta)
            yield f"Local Precision: {p}, Local Recall: {r}, Local F_{beta:.1f}: {f}"
        upper, lower = upper.plus(picks.upper), lower.plus(picks.lower)
        yield f"Selected Sample ID for higher F-value: {picks.best}"
        yield f"Highest P/R/F-value Till Now: {'/'.join(_percentages(upper, beta))}"
        yield f"Selected Sample ID for lower F-value: {picks.worst}"
        yield f"Lowest P/R/F-value Till Now: {'/'.join(_percentages(lower, beta))}"
        yield ""


def _tables(samples: Sequence[SampleResult], settings: Settings, tier: int | None) -> Iterator[str]:
    title, beta = _TITLES[settings.mode], settings.beta
    if tier:
        table = count_by_type(((s.edits, s.reference) for s in samples), settings, tier)
        rows: list[tuple[object, ...]] = [("Category", "TP", "FP", "FN", "P", "R", f"F{beta}")]
        rows += [(name, *counts, *_shares(counts, beta)) for name, counts in table.items()]
        yield from ("", f"{title:=^66}")
        yield from ("{:<14} {:<8} {:<8} {:<8} {:<8} {:<8} {}".format(*row) for row in rows)
    counts = total(sample.counts for sample in samples)
    yield from ("", f"{title:=^46}", f"TP\tFP\tFN\tPrec\tRec\tF{beta}")
    yield "\t".join([*map(str, counts), *_percentages(counts, beta)])
    yield from ("=" * 46, "")


def _shares(counts: Counts, beta: float) -> tuple[float, float, float]:
    return round(counts.precision, 4), round(counts.recall, 4), counts.f(beta)


def _percentages(counts: Counts, beta: float) -> list[str]:
    return [f"{100 * share:.2f}" for share in _shares(counts, beta)]
