"""Fill each case with variants from several methods, an even share from each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from zlib import crc32

from spanlock.cases import Variant
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence

SENTENCES_AT_ONCE = 128


@dataclass(slots=True)
class Filling:
    """A sentence that has its locks, and its variants so far."""

    sentence: Sentence
    variants: list[Variant] = field(default_factory=list)

    def has(self, variant: Variant) -> bool:
        """Whether a variant with this source is there, however the two are tokenised."""
        letters = variant.source.replace(" ", "")
        return any(it.source.replace(" ", "") == letters for it in self.variants)

    def add(self, variant: Variant) -> None:
        if not self.has(variant):
            self.variants.append(variant)


# Adds one method's variants to each case of a batch, until the case has as many as its goal says
# or the method has no more. A later call goes on where the last one stopped.
Supply = Callable[[Sequence[int]], None]
Supplier = Callable[[Sequence[Filling]], Supply]


def fill(
    sentences: Iterable[Sentence],
    suppliers: Sequence[Supplier],
    count: int,
    *,
    keep: bool = False,
    by_turns: bool = True,
) -> Iterator[Sentence]:
    """Each of `sentences` with its locks and `count` variants, or as many as could be found.

    With `keep`, the variants that it has stay, and count. Where the `suppliers` cannot have equal
    shares of a case, they get the larger ones `by_turns`, or else in their order.
    """
    stream = with_locks(sentences)
    while batch := list(islice(stream, SENTENCES_AT_ONCE)):
        cases = [Filling(it, list(it.variants if keep else ())) for it in batch]
        if short := [case for case in cases if len(case.variants) < count]:
            _fill(short, [supplier(short) for supplier in suppliers], count, by_turns)
        yield from (replace(case.sentence, variants=tuple(case.variants)) for case in cases)


def _fill(cases: Sequence[Filling], supplies: Sequence[Supply], count: int, by_turns: bool) -> None:
    """A method that runs short in a case drops out there, and the others share what it left."""
    numbers = list(range(len(supplies)))
    firsts = (crc32(it.sentence.source.encode()) % len(numbers) * by_turns for it in cases)
    queues = [numbers[first:] + numbers[:first] for first in firsts]
    while True:
        shares = [
            dict(zip(queue, divided(count - len(case.variants), len(queue)), strict=True))
            for case, queue in zip(cases, queues, strict=True)
        ]
        if not any(any(share.values()) for share in shares):
            return
        for number, supply in enumerate(supplies):
            goals = [
                len(it.variants) + its.get(number, 0) for it, its in zip(cases, shares, strict=True)
            ]
            supply(goals)
            for case, goal, queue in zip(cases, goals, queues, strict=True):
                if len(case.variants) < goal:
                    queue.remove(number)


def divided(total: int, parts: int) -> list[int]:
    """`total` in `parts` that are as equal as they can be, the larger ones first."""
    return [total // parts + (at < total % parts) for at in range(parts)]
