"""False alarms that show without a reference."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from spanlock.edits import Edit
from spanlock.languages import Language
from spanlock.scoring.causes import Cause, changes_of
from spanlock.scoring.results import CaseResult, SampleResult

# A word under this Zipf frequency counts as no word: "reallys", "becauses".
RAREST_WORD = 1.5


class Alarm(NamedTuple):
    words: str
    correction: str

    @classmethod
    def of(cls, edit: Edit, sample: SampleResult) -> "Alarm":
        return cls(" ".join(sample.source.split()[edit.start : edit.end]), edit.text)

    def __str__(self) -> str:
        return f"“{self.words}” → “{self.correction}”"


def alarms(
    results: Sequence[CaseResult], controls: Sequence[CaseResult], language: Language
) -> list[list[Alarm]]:
    """The false alarms in each of `results`, and then in each of `controls`, which are correct."""
    found = [list(_doubted(result, language)) for result in results]
    correct = (result.original for result in controls)
    return found + [[Alarm.of(lock.edit, it) for lock in it.edits] for it in correct]


def without(known: Container[Alarm], result: CaseResult) -> CaseResult:
    """`result` less the edits of its original that repeat a `known` false alarm on some words."""
    original = result.original
    edits = (it for it in original.edits if it.is_gap or Alarm.of(it.edit, original) not in known)
    return replace(result, samples=(replace(original, edits=tuple(edits)), *result.variants))


def _doubted(result: CaseResult, language: Language) -> Iterator[Alarm]:
    """Edits on a variant's new words, and edits that write no word, unless a reference agrees."""
    for variant in result.variants:
        for change in changes_of(variant, Cause.NEW_WORD):
            if change.after and change.after not in (lock.edit for lock in variant.reference):
                yield Alarm.of(change.after, variant)
    original = result.original
    tokens, wanted = original.source.lower().split(), {lock.edit for lock in original.reference}
    for lock in original.edits:
        words = [it for it in lock.correction.lower().split() if it.isalpha() and it not in tokens]
        frequency = language.frequency(words) if words else None
        if frequency is not None and frequency < RAREST_WORD and lock.edit not in wanted:
            yield Alarm.of(lock.edit, original)
