"""The table that describes a data set."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import Any

from spanlock.cases import Case
from spanlock.locks import of_reference
from spanlock.reporting.markup import Table
from spanlock.scoring import CaseResult
from spanlock.scoring.breakdowns import breakdowns
from spanlock.scoring.frames import described

Json = dict[str, Any]

SIZES = {"cases": "Cases", "variants": "Variants", "errors": "Errors"}
SIZES |= {"error_free": "Originals without an error"}
COUNTS = {
    "tokens": "Tokens per original",
    "error_types": "Errors by type",
    "action": "Variants by action",
    "part_of_speech": "Variants by part of speech",
    "distance": "Variants by distance to the nearest error (tokens)",
    "frequency": "Variants by frequency of the new word",
    "origin": "Variants by how they were written",
    "approval": "Variants by how they were accepted",
}
UNKNOWN = "not recorded"


def statistics(cases: Sequence[Case], jobs: int = 1) -> Json:
    """The JSON of `spanlock stats --json`. Errors are those of each case's first reference."""
    pairs = list(zip(cases, described(cases, jobs), strict=True))
    names = [name for name in dict.fromkeys(case.subset for case in cases) if name]
    subsets = {name: _of([pair for pair in pairs if pair[0].subset == name]) for name in names}
    return _of(pairs) | {"subsets": subsets}


def _of(pairs: Sequence[tuple[Case, CaseResult]]) -> Json:
    results = [result for _, result in pairs]
    lengths = [result.original.source.count(" ") + 1 for result in results]
    errors = [of_reference(result.original.reference) for result in results]
    made = [variant.provenance for case, _ in pairs for variant in case.variants]
    buckets = breakdowns(results, beta=1)
    return {
        "cases": len(pairs),
        "variants": len(made),
        "errors": sum(map(len, errors)),
        "error_free": errors.count(()),
        "tokens": {
            "mean": round(fmean(lengths), 1),
            "median": median(lengths),
            "least": min(lengths),
            "most": max(lengths),
        },
        "error_types": _counted(lock.type.split(":", 1)[-1] for it in errors for lock in it),
        **{
            name: {bucket.label: bucket.variants for bucket in buckets.get(name, ())}
            for name in ("action", "part_of_speech", "distance", "frequency")
        },
        "origin": _counted(it.origin.value if it else UNKNOWN for it in made),
        "approval": _counted(it.approval.value if it else UNKNOWN for it in made),
    }


def _counted(labels: Iterable[str]) -> dict[str, int]:
    return dict(Counter(labels).most_common())


def tables(data: Json) -> list[Table]:
    """With a column for each subset, if there are several, and one for all."""
    subsets = list(data["subsets"].items()) if len(data["subsets"]) > 1 else []
    names, columns = zip(*subsets, ("All", data), strict=True)
    header = ["", *names]
    found = [
        Table("Size", header, [[v, *(f"{it[k]:,}" for it in columns)] for k, v in SIZES.items()])
    ]
    for key, title in COUNTS.items():
        rows = [[label, *(f"{it[key].get(label, 0):,}" for it in columns)] for label in data[key]]
        found += [Table(title, header, rows)] if rows else []
    return found
