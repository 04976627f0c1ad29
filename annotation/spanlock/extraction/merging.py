"""ERRANT's merger, made to finish on long runs of steps.

The merger tries every window of a run, widest first, splits the run at the first that meets a
rule, and starts again on each part. That takes minutes on a sentence unrelated to its source. Here
a long run gets the same edits from a table of the windows that meet a rule, which is made once.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from errant.en import merger
from numpy.typing import NDArray

from spanlock.extraction.steps import Step
from spanlock.extraction.words import Word

LONG_RUN = 12
_VERBAL = frozenset({"AUX", "PART", "VERB"})
_CONTENT = frozenset({"ADJ", "ADV", "AUX", "NOUN", "VERB"})
_SIMILAR_SPELLING = 0.75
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
    rules = _LongRun(run, sentences)
    # No recursion: a long run has more parts than Python's stack has room for.
    waiting = [_Part(0, len(run))]
    while waiting:
        first, stop, is_edit = waiting.pop()
        if is_edit:
            yield from map(Step._make, merger.merge_edits(run[first:stop]))
        elif stop - first < LONG_RUN:
            yield from merge(run[first:stop], sentences)
        else:
            waiting += reversed(rules.divide(first, stop))


def merge_untagged(
    run: list[Step], source: Sequence[str], target: Sequence[str], is_mark: Callable[[str], bool]
) -> Iterator[Step]:
    """As `merge`, where nothing is known of a token but whether it is punctuation."""
    sides = (
        [Word.of(word, "", "PUNCT" if is_mark(word) else "NOUN", "") for word in words]
        for words in (source, target)
    )
    return merge(run, Sentences(*sides))


class _Part(NamedTuple):
    """Some steps of a run: one edit, or steps that are still to be divided."""

    first: int
    stop: int
    is_edit: bool = False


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

    def under(self, first: int, stop: int) -> Sequence[Word]:
        return self.tokens[self.bounds[first] : self.bounds[stop]]

    def follows_mark(self, end: int) -> NDArray[np.bool_]:
        """For each window up to this step: is punctuation its last token but one?"""
        last = self.bounds[end + 1] - 1
        return np.asarray((self.bounds[:end] < last) & merger.is_punct(self.tokens[last - 1]))


class _LongRun:
    """ERRANT's rules for the parts of one run. A window is its steps from `start` to `end`.

    `_meets` holds the windows that meet a rule for merging, whatever part they lie in.
    """

    def __init__(self, run: list[Step], sentences: Sentences) -> None:
        self._ops = "".join(step.op for step in run)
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

    def divide(self, first: int, stop: int) -> list[_Part]:
        """What the first rule that applies makes of the steps from `first` to `stop`."""
        ops = self._ops[first:stop]
        singles = (_Part(at, at + 1) for at in range(first, stop))
        if "S" not in ops:
            return [_Part(first, stop, is_edit=True)] if len(set(ops)) == 1 else list(singles)
        old, new = self._tokens(first, stop - 1)
        if "POS" in (old[0].tag_, new[0].tag_):
            return [_Part(first, first + 1), _Part(first + 1, stop)]
        for start, end in self._windows(first, stop):
            if (since := self._merged_since(start, end, start == first)) is not None:
                return [_Part(first, since), _Part(since, end + 1, True), _Part(end + 1, stop)]
            if end == start + 1 and self._splits(start, end, end + 1 == stop):
                return [_Part(first, end), _Part(end, stop)]
        has_content = any(token.pos_ in _CONTENT for token in (*old, *new))
        return [_Part(first, stop, is_edit=True)] if has_content else list(singles)

    def _windows(self, first: int, stop: int) -> Iterator[tuple[int, int]]:
        """In ERRANT's order, the windows with a substitution that can be first to meet a rule."""
        inside, size = slice(first, stop), stop - first
        meets = self._meets[inside, inside]
        starts = meets.argmax(axis=1)
        widths = (np.arange(size) - starts) * meets[np.arange(size), starts]
        widest = int(widths.argmax())
        found = {(first + int(starts[widest]), first + widest)} if widths[widest] else set()
        # A change of case merges with all before it, if one side of the window is a single token.
        for side in (self._old, self._new):
            is_single = side.bounds[1:][inside] - side.bounds[first] == 1
            ends = np.flatnonzero(is_single & self._ends_alike[inside])
            found.update((first, first + int(end)) for end in ends)
        wide = [(start, end) for start, end in found if end - start > 1]
        wide.sort(key=lambda window: (window[0] - window[1], window[0]))
        for start, end in chain(wide, pairwise(range(first, stop))):
            if "S" in self._ops[start : end + 1]:
                yield start, end

    def _merged_since(self, start: int, end: int, opens_part: bool) -> int | None:
        """The step from which the window becomes one edit, if it meets a rule for merging."""
        old, new = self._tokens(start, end)
        if "POS" in (old[-1].tag_, new[-1].tag_):
            return end - 1
        if self._ends_alike[end]:
            for one, other in ((old, new), (new, old)):
                if opens_part and len(one) == 1 and other[0].text[0].isupper():
                    return start
            if any(len(side) > 1 and merger.is_punct(side[-2]) for side in (old, new)):
                return end - 1
        return start if self._meets[end, start] else None

    def _splits(self, start: int, end: int, closes_part: bool) -> bool:
        """Whether two neighbouring steps belong to different edits."""
        old, new = self._tokens(start, end)
        ops = self._ops[start : end + 1]
        if ops == "SS":
            return True
        substituted = 0 if ops[0] == "S" else -1
        if merger.char_cost(old[substituted], new[substituted]) > _SIMILAR_SPELLING:
            return True
        last = {"D": [old[-1]], "I": [new[-1]], "S": [old[-1], new[-1]]}[ops[1]]
        return closes_part and any(token.pos_ == "DET" for token in last)

    def _tokens(self, start: int, end: int) -> tuple[Sequence[Word], Sequence[Word]]:
        return self._old.under(start, end + 1), self._new.under(start, end + 1)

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
