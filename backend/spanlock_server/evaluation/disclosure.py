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
    shown["subsets"] = {name: subsets[name] for name in _large(sizes, total=scores["cases"])}
    if "breakdowns" in scores:
        fewest = FEWEST_CASES * ceil(scores["variants"] / scores["cases"])
        shown["breakdowns"] = {}
        for name, buckets in scores["breakdowns"].items():
            labels = _large({bucket["label"]: bucket["variants"] for bucket in buckets}, fewest)
            shown["breakdowns"][name] = [bucket for bucket in buckets if bucket["label"] in labels]
    if "error_types" in scores:
        types = scores["error_types"]
        sizes = {name: counts["tp"] + counts["fn"] for name, counts in types.items()}
        shown["error_types"] = {name: types[name] for name in _large(sizes)}
    return shown


def _large(sizes: Mapping[str, int], fewest: int = FEWEST_CASES, total: int = 0) -> list[str]:
    """The parts to show. What they leave out is large too, or subtraction would give it away."""
    shown = [name for name, size in sizes.items() if size >= fewest]
    left_out = max(total, sum(sizes.values())) - sum(sizes[name] for name in shown)
    if shown and 0 < left_out < fewest:
        shown.remove(min(shown, key=sizes.__getitem__))
    return shown
