"""Stored scores as the scorer's own report again, for its tables and charts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spanlock.scoring import Report, Settings
from spanlock.scoring.breakdowns import Bucket
from spanlock.scoring.counts import Counts
from spanlock.scoring.metrics import Robustness, Scores
from spanlock.scoring.report import Summary
from spanlock_server.evaluation.models import Analysis, Submission

SETTINGS = Settings()


def report_of(scores: Mapping[str, Any]) -> Report:
    """The inverse of `Report.as_dict`, and so without the results of single cases."""
    return Report(
        settings=SETTINGS,
        signature=scores["signature"],
        overall=_summary(scores),
        subsets={name: _summary(subset) for name, subset in sorted(scores["subsets"].items())},
        breakdowns={
            name: [_bucket(bucket) for bucket in buckets]
            for name, buckets in scores.get("breakdowns", {}).items()
        },
        error_types={
            name: _counts(counts) for name, counts in sorted(scores.get("error_types", {}).items())
        },
        resamples=scores["bootstrap"]["resamples"],
        seed=scores["bootstrap"]["seed"],
        respaced=scores["respaced"],
        warnings=tuple(scores["warnings"]),
        results=(),
    )


def analyse(submission: Submission, split: str) -> Analysis:
    """The analysis, unsaved, of a submission that an earlier version stored without one."""
    report = replace(
        report_of(submission.scores_on(split) or {}),
        settings=Settings(language=submission.release.language.code),
        results=submission.results(split),
    )
    return Analysis.of(submission, split, report)


def _summary(data: Mapping[str, Any]) -> Summary:
    robustness = None
    if "crs" in data:
        shares = {name: data[name] for name in ("crs", "p_crs", "strict_crs", "strict_p_crs")}
        shares |= {name: data.get(name) for name in ("active_p_crs", "active_variants")}
        robustness = Robustness(_counts(data["upper"]), _counts(data["lower"]), **shares)
    original = _counts(data["original"])
    scores = Scores(SETTINGS.beta, data["cases"], data.get("variants", 0), original, robustness)
    intervals = {name: tuple(bounds) for name, bounds in data["intervals"].items()}
    return Summary(scores, intervals, data.get("causes"), data.get("flips"))


def _counts(data: Mapping[str, Any]) -> Counts:
    return Counts(data["tp"], data["fp"], data["fn"])


def _bucket(data: Mapping[str, Any]) -> Bucket:
    consistent, same_f = (
        round(data[share] * data["variants"] / 100) for share in ("strict_p_crs", "p_crs")
    )
    return Bucket(data["label"], data["variants"], consistent, same_f, data.get("active_variants"))
