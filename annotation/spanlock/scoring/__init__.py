"""Score a system's predictions, and explain the score. spaCy is loaded on first need."""

from spanlock.scoring.benchmark import Benchmark, score
from spanlock.scoring.report import Report
from spanlock.scoring.resampling import Difference, compare
from spanlock.scoring.results import CaseResult
from spanlock.scoring.settings import Settings, signature

__all__ = [
    "Benchmark",
    "CaseResult",
    "Difference",
    "Report",
    "Settings",
    "compare",
    "render_html",
    "score",
    "signature",
]


def render_html(report: Report, title: str) -> str:
    """`report` as one page headed `title`. It shows sources and predictions, but no target."""
    from spanlock.reporting.html import report_page  # noqa: PLC0415 - scoring needs no templates

    return report_page(report, title)
