"""Scores for those who may not see a single case: a figure about very few is no aggregate."""

from collections.abc import Mapping
from math import ceil
from typing import Any

FEWEST_CASES = 5


def aggregates(scores: Mapping[str, Any]) -> dict[str, Any]:
    """The scores without the subsets, buckets and error types that are too small."""
    shown = dict(scores)
    subsets = scores["subsets"]
    sizes = {name: subset["cases"] for name, subset in subsets.items()}
    shown["subsets"] = {name: subsets[name] for name in _large(sizes, scores["cases"])}
    if "breakdowns" in scores:
        fewest = FEWEST_CASES * ceil(scores["variants"] / scores["cases"])
        shown["breakdowns"] = {
            name: [bucket for bucket in buckets if bucket["variants"] >= fewest]
            for name, buckets in scores["breakdowns"].items()
        }
    if "error_types" in scores:
        shown["error_types"] = {
            name: counts
            for name, counts in scores["error_types"].items()
            if counts["tp"] + counts["fn"] >= FEWEST_CASES
        }
    return shown


def _large(sizes: Mapping[str, int], total: int) -> list[str]:
    """The subsets to show. What they leave out is large too, or subtraction would give it away."""
    shown = [name for name, size in sizes.items() if size >= FEWEST_CASES]
    if shown and 0 < total - sum(sizes[name] for name in shown) < FEWEST_CASES:
        shown.remove(min(shown, key=sizes.__getitem__))
    return shown
