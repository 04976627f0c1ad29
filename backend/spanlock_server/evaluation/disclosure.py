"""Scores for those who may not see a single case: a figure about very few is no aggregate."""

import re
from collections.abc import Collection, Mapping, Sequence
from math import ceil
from typing import Any

from spanlock.scoring.provenance import caveat

FEWEST_CASES = 5
_COUNT = re.compile(
    r"(?:.*: )?([\d,]+ predictions? (?:is|are) .*|The reply was .*"
    r"|The predictions were (?:read|taken) .*)"  # Stored scores may have either word.
)


def aggregates(scores: Mapping[str, Any]) -> dict[str, Any]:
    """The scores without the subsets, buckets and error types that are too small.

    `withheld` says for each table what it lacks, and why.
    """
    shown, withheld = dict(scores), {}
    subsets = scores["subsets"]
    sizes = {name: subset["cases"] for name, subset in subsets.items()}
    # A subset's flips may be few, and so may those that it leaves of the total.
    shown["subsets"] = {
        name: {key: figure for key, figure in subsets[name].items() if key != "flips"}
        for name in _large(sizes, total=scores["cases"])
    }
    withheld["subsets"] = _explanation(sizes, shown["subsets"], FEWEST_CASES, "cases")
    fewest = FEWEST_CASES * ceil(scores.get("variants", 0) / scores["cases"])
    if "flips" in scores and 0 < scores["causes"]["flip"] < fewest:
        del shown["flips"]
        withheld["flips"] = (
            f"There are fewer than {fewest} flips, so they are not divided into harmful and"
            " helpful."
        )
    if "breakdowns" in scores:
        shown["breakdowns"] = {}
        for name, buckets in scores["breakdowns"].items():
            sizes = {bucket["label"]: bucket["variants"] for bucket in buckets}
            labels = _large(sizes, fewest)
            shown["breakdowns"][name] = [
                _without_few_active(it, fewest) for it in buckets if it["label"] in labels
            ]
            withheld[name] = _explanation(sizes, labels, fewest, "variants")
    if "error_types" in scores:
        types = scores["error_types"]
        sizes = {name: counts["tp"] + counts["fn"] for name, counts in types.items()}
        shown["error_types"] = {name: types[name] for name in _large(sizes)}
        withheld["error_types"] = _explanation(sizes, shown["error_types"], FEWEST_CASES, "errors")
    shown["withheld"] = {table: why for table, why in withheld.items() if why}
    return shown


def _without_few_active(bucket: Mapping[str, Any], fewest: int) -> dict[str, Any]:
    if 0 < bucket.get("active_variants", 0) < fewest:
        return {**bucket, "active_variants": None, "active_p_crs": None}
    return dict(bucket)


def _explanation(sizes: Mapping[str, int], shown: Collection[str], fewest: int, unit: str) -> str:
    """Only a large group is named: the name of a small one would tell of a single case's error."""
    large = [name for name, size in sizes.items() if size >= fewest and name not in shown]
    if len(shown) == len(sizes):
        return ""
    why = f"Groups of fewer than {fewest} {unit} are left out."
    if large:
        why += (
            f" “{large[0]}” is left out too, because otherwise their figures could be calculated"
            " from the total."
        )
    return why


def _large(sizes: Mapping[str, int], fewest: int = FEWEST_CASES, total: int = 0) -> list[str]:
    """The parts to show. What they leave out is large too, or subtraction would give it away."""
    shown = [name for name, size in sizes.items() if size >= fewest]
    left_out = max(total, sum(sizes.values())) - sum(sizes[name] for name in shown)
    if shown and 0 < left_out < fewest:
        shown.remove(min(shown, key=sizes.__getitem__))
    return shown


def without_file_names(warnings: Sequence[str]) -> list[str]:
    """The notes that count variants or predictions. Others, and files' names, are the owner's."""
    counts = [count[1] for warning in warnings if (count := _COUNT.fullmatch(warning))]
    return list(filter(None, [caveat(warnings), *counts]))
