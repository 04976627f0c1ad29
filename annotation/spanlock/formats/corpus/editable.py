"""How much of a corpus its locks leave free to edit, judged by a sample."""

from random import Random
from typing import NamedTuple

from spanlock.formats.corpus.sampling import Locker, Reservoir, with_locks
from spanlock.formats.corpus.sentences import Sentence

SAMPLE_PAIRS = 300  # Of a source and a target. Someone waits while ERRANT reads them.


class Editable(NamedTuple):
    """`tokens` is the share that no lock covers, and `sentences` the share with such a word."""

    tokens: float
    sentences: float
    is_estimate: bool


class EditableSample:
    """Takes each sentence, then says how much of them is editable."""

    def __init__(self) -> None:
        self._most_references = 1
        self._sample = Reservoir(SAMPLE_PAIRS)

    def add(self, sentence: Sentence) -> None:
        self._most_references = max(self._most_references, len(sentence.targets))
        self._sample.add(sentence)

    def editable(self, lock: Locker = with_locks) -> Editable | None:
        if not (kept := self._sample.sentences):
            return None
        size = min(len(kept), SAMPLE_PAIRS // self._most_references)
        sample = list(lock(Random(0).sample(kept, size)))
        free = list(map(_free_tokens, sample))
        return Editable(
            sum(map(len, free)) / sum(len(sentence.source.split()) for sentence in sample),
            sum(any(map(str.isalnum, "".join(tokens))) for tokens in free) / size,
            size < self._sample.count,
        )


def _free_tokens(sentence: Sentence) -> list[str]:
    locked = {at for lock in sentence.locks or () for at in range(lock.start, lock.end)}
    return [token for at, token in enumerate(sentence.source.split()) if at not in locked]
