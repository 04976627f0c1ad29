"""What an import will take and leave free to edit, without running ERRANT on every sentence."""

from math import floor
from random import Random
from typing import NamedTuple

import numpy as np

from spanlock.formats.corpus.sampling import Selection, mixed, with_locks
from spanlock.formats.corpus.sentences import Sentence

SAMPLE_SIZE = 300  # Someone waits while ERRANT reads them.


class Taken(NamedTuple):
    sentences: int
    is_estimate: bool


class Editable(NamedTuple):
    """`tokens` is the share that no lock covers, and `sentences` the share with such a word."""

    tokens: float
    sentences: float
    is_estimate: bool


class Forecast:
    """Takes each sentence, then says how many `selection` takes, and how much is editable."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._all, self._with_errors = _Reservoir(), _Reservoir()
        self._error_free, self._most_references = 0, 1

    def add(self, sentence: Sentence) -> None:
        self._all.add(sentence)
        self._most_references = max(self._most_references, len(sentence.targets))
        if not self._selection.accepts_length(sentence):
            return
        if sentence.is_error_free:
            self._error_free += 1
        else:
            self._with_errors.add(sentence)

    def taken(self) -> Taken:
        """Exact, unless a filter needs the errors of more sentences than the sample holds."""
        selection, free, others = self._selection, self._error_free, self._with_errors.count
        sample = self._with_errors.sentences
        is_estimate = False
        if others and (
            selection.error_types or selection.min_errors > 1 or selection.max_errors is not None
        ):
            passed = sum(map(selection.accepts_errors, with_locks(sample)))
            is_estimate = others > len(sample)
            others = round(others * passed / len(sample))
        if not selection.accepts_errors(Sentence("", "", locks=())):
            free = 0
        if (share := selection.error_free_share) is None:
            return Taken(min(free + others, selection.size or free + others), is_estimate)
        chosen = mixed(
            np.arange(free), lambda most: np.arange(others)[:most], share, selection.size
        )
        return Taken(len(chosen), is_estimate)

    def editable(self) -> Editable | None:
        """Of all the sentences, whatever the selection takes. None if there are none."""
        if not (kept := self._all.sentences):
            return None
        size = min(len(kept), SAMPLE_SIZE // self._most_references)
        sample = list(with_locks(Random(0).sample(kept, size)))
        free = list(map(_free_tokens, sample))
        return Editable(
            sum(map(len, free)) / sum(len(sentence.source.split()) for sentence in sample),
            sum(any(map(str.isalnum, "".join(tokens))) for tokens in free) / size,
            size < self._all.count,
        )


def _free_tokens(sentence: Sentence) -> list[str]:
    locked = {at for lock in sentence.locks or () for at in range(lock.start, lock.end)}
    return [token for at, token in enumerate(sentence.source.split()) if at not in locked]


class _Reservoir:
    """A seeded sample of the `count` sentences that were added."""

    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.count, self._random = 0, Random(0)

    def add(self, sentence: Sentence) -> None:
        self.count += 1
        if len(self.sentences) < SAMPLE_SIZE:
            self.sentences.append(sentence)
        elif (index := floor(self._random.random() * self.count)) < SAMPLE_SIZE:
            self.sentences[index] = sentence
