"""A report reduced to what a bundle needs, so that many systems fit in memory at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanlock.reporting import examples
from spanlock.reporting.display import fix_tables
from spanlock.reporting.markup import Table
from spanlock.scoring import CaseResult, Report
from spanlock.scoring.tallies import Integers, Tallies


class Part(NamedTuple):
    """The cases of a subset, or all of them. `places` are theirs in the whole benchmark.

    `wanted_rate` is the references' edits per 100 originals.
    """

    places: Integers
    tallies: Tallies
    wanted_rate: float


class Variants(NamedTuple):
    """Arrays with an item for each variant. `buckets` indexes them, by breakdown and label."""

    case: Integers
    is_consistent: NDArray[np.bool_]
    is_active: NDArray[np.bool_]
    buckets: Mapping[tuple[str, str], Integers]


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class Condensed(Report):
    """A report without `results`. `parts` has each subset, and the whole benchmark under None.

    `answers` has a hash of the prediction for each original. `examples` and `fixes` hold the few
    sentences that a bundle quotes.
    """

    parts: Mapping[str | None, Part]
    variants: Variants
    answers: NDArray[np.int64]
    examples: Sequence[Sequence[str]]
    fixes: Sequence[Table]


def condense(report: Report) -> Condensed:
    """What a bundle needs of an explained `report`."""
    kept = {field.name: getattr(report, field.name) for field in fields(Report)}
    kept |= {"results": (), "beside": report.beside and condense(report.beside)}
    return Condensed(
        **kept,
        parts={subset: _part(report, subset) for subset in (None, *report.subsets)},
        variants=_variants(report.results),
        answers=np.array([hash(result.original.prediction) for result in report.results]),
        examples=list(examples.rows_of(report)),
        fixes=list(fix_tables(report)),
    )


def _part(report: Report, subset: str | None) -> Part:
    places = [at for at, result in enumerate(report.results) if subset in (None, result.subset)]
    results = [report.results[at] for at in places]
    wanted = fmean(sum(edit.is_corrected for edit in it.original.reference) for it in results)
    return Part(np.array(places, np.int32), Tallies.of(results, report.settings.beta), 100 * wanted)


def _variants(results: Sequence[CaseResult]) -> Variants:
    case: list[int] = []
    is_consistent, is_active, buckets = [], [], defaultdict(list)
    for place, result in enumerate(results):
        for variant in result.variants:
            for name, labels in variant.traits.items():
                for label in labels:
                    buckets[name, label].append(len(case))
            case.append(place)
            is_consistent.append(variant.is_consistent)
            is_active.append(bool(result.original.edit_count or variant.edit_count))
    return Variants(
        np.array(case, np.int32),
        np.array(is_consistent, np.bool_),
        np.array(is_active, np.bool_),
        {key: np.array(found, np.int32) for key, found in buckets.items()},
    )
