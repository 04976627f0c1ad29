"""ERRANT's merger, made to finish on long runs of steps.

The merger tries every window of a run, widest first, splits the run at the first that meets a
rule, and starts again on each part. That takes minutes on a sentence unrelated to its source. Here
the merger's own code still decides, but on a long run it is shown only the windows that can be
the first to meet a rule.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from errant.en import merger
from numpy.typing import NDArray

from spanlock.extraction.steps import Step
from spanlock.extraction.words import Word

LONG_RUN = 12
_VERBAL = frozenset({"AUX", "PART", "VERB"})
_JOINERS = str.maketrans("", "", "'-")


class Sentences(NamedTuple):
    """What the merger reads of an alignment, under ERRANT's names."""

    orig: Sequence[Word]
    cor: Sequence[Word]


def merge(run: list[Step], sentences: Sentences) -> Iterator[Step]:
    """The edits that ERRANT makes of one run."""
    if len(run) < LONG_RUN:
        yield from map(Step._make, merger.process_seq(run, sentences))
        return
    windows = _Windows(run, sentences)
    # A copy of the merger that takes its windows from us, and hands back the parts that it would
    # call itself on: a long run has more of them than Python's stack has room for.
    names = vars(merger) | {"process_seq": lambda part, _: [part]}
    split = FunctionType(merger.process_seq.__code__, names)
    waiting: list[Any] = [run]
    while waiting:
        part = waiting.pop()
        if not isinstance(part, list):
            yield Step._make(part)
        elif len(part) < LONG_RUN:
            yield from merge(part, sentences)
        else:
            names["combinations"] = lambda *_, part=part: windows.worth_trying(part)
            waiting += reversed(split(part, sentences))


def merge_untagged(
    run: list[Step], source: Sequence[str], target: Sequence[str], is_mark: Callable[[str], bool]
) -> Iterator[Step]:
    """As `merge`, where nothing is known of a token but whether it is punctuation."""
    sides = (
        [Word.of(word, "", "PUNCT" if is_mark(word) else "NOUN", "") for word in words]
        for words in (source, target)
    )
    return merge(run, Sentences(*sides))


class _Side:
    """One sentence's tokens under a run: where each step starts, and what the rules ask of them."""

    def __init__(self, tokens: Sequence[Word], bounds: list[int]) -> None:
        self.tokens = tokens
        self.bounds = np.array(bounds)
        letters = [token.lower_.translate(_JOINERS) for token in tokens]
        self.letters = "".join(letters)
        self.offsets = np.array(list(accumulate(map(len, letters), initial=0)))[self.bounds]
        tags = [token.pos_ for token in tokens]
        self.same_since = _since(len(tags), lambda at: tags[at] == tags[at - 1])
        self.verbal_since = _since(len(tags), lambda at: {tags[at], tags[at - 1]} <= _VERBAL)

    def follows_mark(self, end: int) -> NDArray[np.bool_]:
        """For each window up to this step: is punctuation its last token but one?"""
        last = self.bounds[end + 1] - 1
        return np.asarray((self.bounds[:end] < last) & merger.is_punct(self.tokens[last - 1]))


class _Windows:
    """Which windows of a run meet a rule that holds whatever part of the run they lie in."""

    def __init__(self, run: list[Step], sentences: Sentences) -> None:
        self._index = {step: index for index, step in enumerate(run)}
        self._old = _Side(sentences.orig, [run[0].start, *(step.end for step in run)])
        self._new = _Side(sentences.cor, [run[0].target_start, *(step.target_end for step in run)])
        self._ends_alike = np.zeros(len(run), dtype=bool)
        self._meets = np.zeros((len(run), len(run)), dtype=bool)  # By last step, then by first.
        substitution = None
        for end, step in enumerate(run):
            substitution = end if step.op == "S" else substitution
            if substitution is not None:
                self._meets[end, :end] = self._ending_at(end)
                self._meets[end, substitution + 1 :] = False

    def worth_trying(self, part: list[Step]) -> list[tuple[int, int]]:
        """The whole part, its widest window that meets a rule, and those with their own rules."""
        first, size = self._index[part[0]], len(part)
        inside = slice(first, first + size)
        found = {(0, size - 1), *((start, start + 1) for start in range(size - 1))}
        meets = self._meets[inside, inside]
        starts = meets.argmax(axis=1)
        widths = (np.arange(size) - starts) * meets[np.arange(size), starts]
        if widths[end := int(widths.argmax())]:
            found.add((int(starts[end]), end))
        # A change of case merges with all before it, if one side of the window is a single token.
        for side in (self._old, self._new):
            is_single = side.bounds[1:][inside] - side.bounds[first] == 1
            ends = np.flatnonzero(is_single & self._ends_alike[inside])
            found.update((0, int(end)) for end in ends if end)
        return sorted(found)

    def _ending_at(self, end: int) -> NDArray[np.bool_]:
        old, new = self._old, self._new
        old_last, new_last = old.bounds[end + 1] - 1, new.bounds[end + 1] - 1
        old_token, new_token = old.tokens[old_last], new.tokens[new_last]
        old_starts, new_starts = old.bounds[:end], new.bounds[:end]
        self._ends_alike[end] = old_token.lower == new_token.lower
        meets = np.full(end, "POS" in (old_token.tag_, new_token.tag_))
        if self._ends_alike[end]:
            meets |= old.follows_mark(end) | new.follows_mark(end)

        is_uneven = old_last - old_starts != new_last - new_starts
        for applies, old_since, new_since in (
            (old_token.pos == new_token.pos, old.same_since, new.same_since),
            ({old_token.pos_, new_token.pos_} <= _VERBAL, old.verbal_since, new.verbal_since),
        ):
            if applies:
                is_within = (old_starts >= old_since[old_last]) & (
                    new_starts >= new_since[new_last]
                )
                meets |= is_uneven & is_within

        old_stop, new_stop = old.offsets[end + 1], new.offsets[end + 1]
        for start in np.flatnonzero(old_stop - old.offsets[:end] == new_stop - new.offsets[:end]):
            old_letters = old.letters[old.offsets[start] : old_stop]
            meets[start] |= old_letters == new.letters[new.offsets[start] : new_stop]
        return meets


def _since(length: int, continues: Callable[[int], bool]) -> list[int]:
    """For each position, where the stretch that it continues began."""
    starts = (0 if at and continues(at) else at for at in range(length))
    return list(accumulate(starts, max))
