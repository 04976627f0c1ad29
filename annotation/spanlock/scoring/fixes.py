"""What to fix first: the corrections that flip most, and the words that draw false alarms."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from spanlock.edits import Edit
from spanlock.scoring.causes import Cause, changes_of
from spanlock.scoring.results import CaseResult, Change, SampleResult


class Fix(NamedTuple):
    """`words` that the system turns into `correction`, in how many cases and variants.

    The first example is `change`, in the variant of `result` that has this `number`, from 1.
    """

    words: str
    correction: str
    cases: int
    variants: int
    result: CaseResult
    number: int
    change: Change

    def as_dict(self) -> dict[str, str | int]:
        counts = {
            name: getattr(self, name) for name in ("words", "correction", "cases", "variants")
        }
        return counts | {"case": self.result.id, "variant": self.number}


def flipping(results: Sequence[CaseResult]) -> list[Fix]:
    """The corrections that come and go with the context. Those in most cases are first."""
    return _ranked(results, lambda variant: changes_of(variant, Cause.FLIP))


def false_alarms(results: Sequence[CaseResult]) -> list[Fix]:
    """The edits on new words that the reference does not make. Those in most cases are first."""

    def unwanted(variant: SampleResult) -> list[Change]:
        wanted = [lock.edit for lock in variant.reference]
        found = changes_of(variant, Cause.NEW_WORD)
        return [it for it in found if it.after and it.after not in wanted]

    return _ranked(results, unwanted)


def place_of(change: Change, original: SampleResult, variant: SampleResult) -> tuple[Edit, str]:
    """The edit that stands for `change`, and the source that it is on."""
    sides = ((change.before, original.source), (change.after, variant.source))
    return next((edit, source) for edit, source in sides if edit)


def _ranked(
    results: Sequence[CaseResult], pick: Callable[[SampleResult], list[Change]]
) -> list[Fix]:
    found: dict[tuple[str, str], dict[tuple[int, int], Change]] = defaultdict(dict)
    for index, result in enumerate(results):
        for number, variant in enumerate(result.variants, 1):
            for change in pick(variant):
                edit, source = place_of(change, result.original, variant)
                words = " ".join(source.split()[edit.start : edit.end])
                found[words, edit.text].setdefault((index, number), change)
    fixes = []
    for key, places in found.items():
        (index, number), change = next(iter(places.items()))
        cases = len({case for case, _ in places})
        fixes.append(Fix(*key, cases, len(places), results[index], number, change))
    return sorted(fixes, key=lambda fix: (-fix.cases, -fix.variants))
