"""How many of a corpus's sentences a selection will take, without running ERRANT on them all."""

from fractions import Fraction
from math import floor
from typing import NamedTuple

from spanlock.formats.corpus.sampling import Reservoir, Selection, with_locks
from spanlock.formats.corpus.sentences import Sentence

SAMPLE_SIZE = 300


class Taken(NamedTuple):
    sentences: int
    is_estimate: bool


class Forecast:
    """Takes each sentence, then says how many `selection` takes."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._free, self._others = 0, Reservoir(SAMPLE_SIZE)

    def add(self, sentence: Sentence) -> None:
        if not self._selection.accepts_length(sentence):
            return
        if {sentence.source} == set(sentence.targets) and not sentence.marks:
            self._free += 1
        else:
            self._others.add(sentence)

    def taken(self) -> Taken:
        """Exact, unless a filter needs the errors of more sentences than the sample holds."""
        selection, free, others = self._selection, self._free, self._others.count
        sample = self._others.sentences
        is_estimate = False
        if others and (
            selection.error_types or selection.min_errors > 1 or selection.max_errors is not None
        ):
            passed = sum(map(selection.accepts_errors, with_locks(sample)))
            is_estimate = others > len(sample)
            others = round(others * passed / len(sample))
        if not selection.accepts_errors(Sentence("", "", locks=())):
            free = 0
        size = selection.size or free + others
        if selection.error_free_share is not None:
            share = Fraction(selection.error_free_share).limit_denominator(10_000)
            if selection.size:
                free = min(free, floor(size * share))
                others = min(others, size - free)
            if share < 1:
                free = min(free, floor(others * share / (1 - share)))
        return Taken(min(free + others, size), is_estimate)
