"""Which of a corpus's sentences to take: filters, then a seeded sample."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import groupby, islice, tee
from math import floor
from random import Random

import numpy as np
from numpy.typing import NDArray

from spanlock.cases import Pair
from spanlock.files.options import JsonOptions, OptionError, option
from spanlock.files.shelf import Shelf
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import Language, get_language
from spanlock.locks import categories, places, with_marks

# A balanced sample is drawn from this many times as many sentences, which all need their locks.
BALANCE_POOL = 20

Indices = NDArray[np.intp]
Locker = Callable[[Iterable[Sentence]], Iterator[Sentence]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection(JsonOptions):
    """Filters, and the size of a sample. The defaults take everything.

    An error is a lock, or several references' locks that overlap. Where `error_free_share` is set,
    the filters on errors apply only to sentences that have errors.
    """

    min_tokens: int = option(
        0,
        "Minimum tokens per sentence",
        least=0,
        description="Keep only sentences that have at least this many tokens.",
        metavar="N",
    )
    max_tokens: int | None = option(
        None,
        "Maximum tokens per sentence",
        least=0,
        description="Keep only sentences that have at most this many tokens.",
        metavar="N",
    )
    min_errors: int = option(
        0,
        "Minimum errors per sentence",
        least=0,
        description="Keep only sentences that have at least this many errors.",
        metavar="N",
    )
    max_errors: int | None = option(
        None,
        "Maximum errors per sentence",
        least=0,
        description="Keep only sentences that have at most this many errors.",
        metavar="N",
    )
    error_types: tuple[str, ...] = option(
        (),
        "Error types",
        "Keep only sentences with one of these ERRANT error types. Enter a whole type, such as"
        " R:VERB:SVA (subject-verb agreement), or a part of one, such as DET (determiners) or M"
        " (missing words).",
        flag="--error-type",
        description="Keep only sentences with an error of this ERRANT type or part of a type, such"
        " as R:VERB:SVA, DET or M. You can repeat this option.",
        metavar="TYPE",
    )
    error_free_share: float | None = option(
        None,
        "Maximum share of sentences without errors",
        "A number from 0 to 1. For example, 0.1 means 10%.",
        least=0,
        most=1,
        description="Let sentences without errors make up at most this share of the result,"
        " from 0 to 1.",
        metavar="X",
    )
    size: int | None = option(
        None,
        "Sample size",
        least=1,
        description="Take a random sample of this many sentences.",
        metavar="N",
    )
    seed: int = option(
        0,
        "Random seed",
        least=0,
        description="Set the random seed. The same seed gives the same result. The default is 0.",
        metavar="N",
    )
    balance: bool = option(
        False,
        "Balance error types",
        "Take about the same number of sentences for each error type, as far as the corpus allows."
        " This needs a sample size.",
        description="Take about the same number of sentences for each error type, as far as the"
        " corpus allows. This needs a sample size.",
    )

    def __post_init__(self) -> None:
        JsonOptions.__post_init__(self)
        if self.max_tokens is not None and self.max_tokens < self.min_tokens:
            raise OptionError("max_tokens", "It cannot be less than the minimum.")
        if self.max_errors is not None and self.max_errors < self.min_errors:
            raise OptionError("max_errors", "It cannot be less than the minimum.")
        if self.balance and self.size is None:
            raise OptionError("size", "Balancing the error types needs a sample size.")

    @property
    def needs_locks(self) -> bool:
        has_filter = self.min_errors or self.max_errors is not None or self.error_types
        return bool(has_filter or self.balance)

    def accepts_length(self, sentence: Sentence) -> bool:
        return _within(sentence.source.count(" ") + 1, self.min_tokens, self.max_tokens)

    def accepts_errors(self, sentence: Sentence) -> bool:
        locks = sentence.locks or ()
        if not locks and self.error_free_share is not None:
            return True
        has_type = any(
            f":{wanted.upper()}:" in f":{lock.type}:"
            for wanted in self.error_types
            for lock in locks
        )
        is_within = _within(len(places(locks)), self.min_errors, self.max_errors)
        return is_within and (has_type or not self.error_types)


def _within(count: int, least: int, most: int | None) -> bool:
    return least <= count and (most is None or count <= most)


def with_locks(sentences: Iterable[Sentence], *, jobs: int = 1) -> Iterator[Sentence]:
    """Each of `sentences` with its locks: its edits, and errors that the corpus only marks.

    Stored locks are kept. `jobs` is the number of processes.
    """
    for code, alike in groupby(sentences, key=lambda sentence: sentence.language):
        yield from _with_locks(alike, get_language(code), jobs)


def _with_locks(sentences: Iterable[Sentence], language: Language, jobs: int) -> Iterator[Sentence]:
    ours, errants = tee(sentences)
    # A sentence that has its locks goes along as a pair with no edits, which keeps the order.
    pairs = (s if s.locks is None else Pair(s.source, s.source) for s in errants)
    for edits, sentence in zip(language.extract(pairs, jobs=jobs), ours, strict=True):
        if sentence.locks is None:
            locks = with_marks(sentence.source.split(), edits, sentence.marks)
            sentence = replace(sentence, locks=locks)
        yield sentence


def select(
    sentences: Iterable[Sentence], selection: Selection, lock: Locker = with_locks
) -> Iterator[Sentence]:
    """The chosen sentences, in their order. Equal input and selection give an equal choice.

    Only filters on errors need locks, and then `lock` is called on about as many sentences as it
    takes to fill the sample. Pass the result through `with_locks` to have locks on all.
    """
    fitting = filter(selection.accepts_length, sentences)
    if selection.size is None and selection.error_free_share is None:
        yield from (
            filter(selection.accepts_errors, lock(fitting)) if selection.needs_locks else fitting
        )
        return
    with Shelf[Sentence]() as shelf:
        flags = bytearray()
        for sentence in fitting:
            shelf.put(sentence)
            flags.append(sentence.is_error_free)
        is_free = np.frombuffer(flags, bool)
        # `random()` is the one method whose values Python keeps from version to version.
        rng = Random(selection.seed)
        order = np.argsort(np.fromiter((rng.random() for _ in is_free), float), kind="stable")

        def draw(indices: Indices, most: int | None) -> Indices:
            """The first that pass the filters. They go on the shelf again, with their locks."""
            if not selection.needs_locks:
                return indices[:most]
            locked = zip(indices, lock(map(shelf.get, indices)), strict=True)
            passed = (shelf.put(s, index) for index, s in locked if selection.accepts_errors(s))
            if selection.balance and most:
                pool = list(islice(passed, min(most * BALANCE_POOL, len(indices))))
                kinds = {index: categories(shelf.get(index).locks or ()) for index in pool}
                return np.array(_balanced(kinds, most), np.intp)
            return np.fromiter(islice(passed, most and min(most, len(indices))), np.intp)

        if selection.error_free_share is None:
            chosen = draw(order, selection.size)
        else:
            free, others = order[is_free[order]], order[~is_free[order]]
            chosen = mixed(free, partial(draw, others), selection.error_free_share, selection.size)
        yield from map(shelf.get, np.sort(chosen))


def _balanced(kinds: Mapping[int, Collection[str]], size: int) -> list[int]:
    """Each pick has the type that is rarest so far. Error-free sentences come last."""
    queues: dict[str, deque[int]] = defaultdict(deque)
    # A sentence with few types adds least to the common ones.
    for index in sorted(kinds, key=lambda index: len(kinds[index])):
        for kind in kinds[index]:
            queues[kind].append(index)
    had: Counter[str] = Counter()
    chosen: dict[int, None] = {}
    while queues and len(chosen) < size:
        kind = min(sorted(queues), key=had.__getitem__)
        if (index := queues[kind].popleft()) not in chosen:
            chosen[index] = None
            had.update(kinds[index])
        if not queues[kind]:
            del queues[kind]
    return [*chosen, *(index for index in kinds if not kinds[index])][:size]


def mixed(
    free: Indices, draw_others: Callable[[int | None], Indices], share: float, size: int | None
) -> Indices:
    """As many sentences as the size allows, of which the error-free make up at most `share`."""
    exact = Fraction(share).limit_denominator(10_000)
    if size is not None:
        free = free[: floor(size * exact)]
    others = draw_others(None if size is None else size - len(free))
    if exact < 1:
        free = free[: floor(len(others) * exact / (1 - exact))]
    return np.concatenate([free, others])
