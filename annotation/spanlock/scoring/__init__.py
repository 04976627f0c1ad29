"""Score a system's predictions, and explain the score. spaCy is loaded on first need."""

from spanlock.scoring.breakdowns import BREAKDOWNS
from spanlock.scoring.counts import Counts
from spanlock.scoring.files import Benchmark
from spanlock.scoring.report import Report
from spanlock.scoring.resampling import Difference, compare
from spanlock.scoring.results import CaseResult, Change, SampleResult
from spanlock.scoring.scorer import score
from spanlock.scoring.settings import Mode, Respace, Settings, Size, Tokenize, signature

__all__ = [
    "BREAKDOWNS",
    "Benchmark",
    "CaseResult",
    "Change",
    "Counts",
    "Difference",
    "Mode",
    "Report",
    "Respace",
    "SampleResult",
    "Settings",
    "Size",
    "Tokenize",
    "compare",
    "render_html",
    "score",
    "signature",
]


def render_html(report: Report, title: str) -> str:
    """`report` as one page headed `title`. It shows sources and predictions, but no target."""
    from spanlock.reporting.html import report_page  # noqa: PLC0415 - scoring needs no templates

    return report_page(report, title)
