"""The note that a score gets when its variants are synthetic or unreviewed."""

import re
from collections import Counter
from collections.abc import Iterable

from spanlock.cases import MACHINES, Approval, Case, Origin

_OPENING = "Variants that may be faulty:"
_ENDING = "Compare these figures only with others on the same variants."
_NOTE = re.compile(rf"{_OPENING} [\w ,-]+\. {_ENDING}")
_WITHOUT_PEOPLE = {
    Approval.UNREVIEWED: "unreviewed",
    Approval.DEMO: "unreviewed",
    Approval.MODEL: "reviewed only by a model",
}


def provenance_notes(cases: Iterable[Case]) -> list[str]:
    """The note for `cases`, if they need one. A format without provenance gives none."""
    variants = [variant.provenance for case in cases for variant in case.variants]
    counts: Counter[str] = Counter()
    for made in filter(None, variants):
        review = _WITHOUT_PEOPLE.get(made.approval)
        if made.origin in MACHINES:
            counts[f"{made.origin} and {review or 'reviewed'}"] += 1
        elif review:
            is_imported = made.origin is Origin.IMPORTED
            counts[f"imported and {review} since" if is_imported else review] += 1
    listed = ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))
    return [f"{_OPENING} {listed}, of {len(variants):,}. {_ENDING}"] if counts else []


def caveat(notes: Iterable[str]) -> str:
    """That note, from among a report's `notes`. It is empty if there is none."""
    return next(filter(_NOTE.fullmatch, notes), "")
