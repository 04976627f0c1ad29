"""Variants with a correct sentence of the same corpus before or after the original.

A corrected sentence that stands in a variant gives away the target of its own case. So sentences
without an error are taken first, and a case gets its neighbours from its own split.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import compress, islice
from random import Random

from rapidfuzz import fuzz

from spanlock.edits import Edit, Span
from spanlock.formats.corpus.sentences import Sentence
from spanlock.locks import touched
from spanlock.perturbations.neighbours import CLOSERS, STOPS, is_closed, is_sentence, parted
from spanlock.synthetic.original import Perturbation

# A split has enough neighbours with one for every 20 sentences, or with 50: none is in over 2%.
SENTENCES_PER_NEIGHBOUR, ENOUGH = 20, 50
# Corrected sentences that stand by for a case to which the others cannot give enough variants.
SPARE = 20
# Fewer sentences without an error cannot fill a case, and take their turns among the others.
FEWEST = 3
MAX_PER_CASE = 60
MOST_CHARACTERS = 250
# From this likeness, of 100, two sentences are near copies.
NEAR_COPY = 80

# Whether each of some sentences may be a neighbour.
Screen = Callable[[Sequence[str]], Sequence[bool]]


class Surround:
    """A method that takes its neighbours from `corpus`, in an order that `seed` decides.

    `screen` can rule sentences out. It is asked about as few corrected ones as possible. A
    search takes all proposals at once, so it says how many are `wanted` for a case: no spare
    corrected sentence is proposed beyond those.
    """

    def __init__(
        self,
        corpus: Sequence[Sentence],
        seed: int = 0,
        screen: Screen | None = None,
        wanted: int | None = None,
    ) -> None:
        self._screen, self._wanted = screen, wanted
        self._queues: dict[str, list[deque[str]]] = {}
        self._corrected: set[str] = set()
        splits, homes = defaultdict(list), defaultdict(set)
        for sentence in corpus:
            splits[sentence.split].append(sentence)
            for text in (sentence.source, *sentence.targets):
                homes[text].add(sentence.split)
            self._corrected.update({*sentence.targets} - {sentence.source})
        for split, sentences in splits.items():
            texts = sorted({it.target for it in sentences if _is_correct(it)})
            texts = [it for it in texts if _is_plain_sentence(it) and len(homes[it]) == 1]
            Random(seed).shuffle(texts)
            self._queues[split] = self._queued(texts, len(sentences))

    def __bool__(self) -> bool:
        """Whether there is any neighbour."""
        return any(queue for queues in self._queues.values() for queue in queues)

    def __call__(self, sentence: Sentence, rng: Random) -> Iterator[Perturbation]:
        """The neighbours that were used longest ago, before and after `sentence` by turns."""
        gaps = _open_gaps(sentence)
        rng.shuffle(gaps)
        given = 0
        for number, queue in enumerate(self._queues.get(sentence.split, ()) if gaps else ()):
            for edit in _edits(queue, sentence, gaps):
                if number and self._wanted and given >= self._wanted:
                    return
                given += 1
                yield (edit,)

    def _queued(self, texts: Sequence[str], size: int) -> list[deque[str]]:
        """The neighbours for a split of `size` sentences, and then the spare ones."""
        free = self._screened([text for text in texts if text not in self._corrected])
        lack = max(min(size // SENTENCES_PER_NEIGHBOUR, ENOUGH) - len(free), 0)
        if len(free) >= ENOUGH:
            return [deque(free)]
        others = (text for text in texts if text in self._corrected)
        found: list[str] = []
        while some := list(islice(others, lack + SPARE - len(found))):
            found += self._screened(some)
        if len(free) < FEWEST:
            return [deque([*free, *found])]
        return [deque([*free, *found[:lack]]), deque(found[lack:])]

    def _screened(self, texts: Sequence[str]) -> list[str]:
        return list(compress(texts, self._screen(texts)) if self._screen and texts else texts)


def _is_correct(sentence: Sentence) -> bool:
    """Whether its target has no error that the corpus knows of."""
    is_marked = sentence.marks or any(not lock.is_corrected for lock in sentence.locks or ())
    # Where only some references correct it, the first target may still have the error.
    is_disputed = sentence.target == sentence.source and not sentence.is_error_free
    return not (is_marked or is_disputed or sentence.is_unannotated)


def _is_plain_sentence(text: str) -> bool:
    """One sentence of modest length, from a letter to a stop. It is no item of a list."""
    *words, last = text.split() or [""]
    if len(text) > MOST_CHARACTERS or not (words and words[0][0].isalpha()):
        return False
    is_single = not any(STOPS.issuperset(word) for word in words)
    return is_single and last in STOPS - {"…"} and is_sentence([*words, last])


def _open_gaps(sentence: Sentence) -> list[int]:
    """Where a neighbour may stand: at the start, and after a stop that is there and is right."""
    tokens, locks = sentence.source.split(), sentence.locks or ()
    stop = max((at for at, token in enumerate(tokens) if token not in CLOSERS), default=0)
    has_stop = all(is_closed(text.split()) for text in (sentence.source, *sentence.targets))
    has_stop = has_stop and not touched(Span(stop, len(tokens)), locks)
    gaps = [0, len(tokens)] if has_stop else [0]
    return [gap for gap in gaps if not touched(Span(gap, gap), locks)]


def _edits(queue: deque[str], sentence: Sentence, gaps: Sequence[int]) -> Iterator[Edit]:
    first: dict[str, int] = {}
    while len(first) < MAX_PER_CASE and (text := _draw(queue, sentence, first)):
        first[text] = gap = gaps[len(first) % len(gaps)]
        yield Edit(gap, gap, text)
    # A small corpus uses each neighbour on both sides.
    for text, used in first.items():
        yield from (Edit(gap, gap, text) for gap in gaps if gap != used)


def _draw(queue: deque[str], sentence: Sentence, used: Container[str]) -> str:
    """The first of `queue` that suits `sentence`, if any does. It goes to the back."""
    own = [text.casefold() for text in (sentence.source, *sentence.targets)]
    for at, text in enumerate(queue):
        if text not in used and not any(_is_near_copy(text.casefold(), it) for it in own):
            del queue[at]
            queue.append(text)
            return text
    return ""


def _is_near_copy(text: str, other: str) -> bool:
    return text[:-1] in other or fuzz.ratio(text, other) >= NEAR_COPY


def targets_given_away(sentences: Sequence[Sentence]) -> int:
    """How many of `sentences` have a corrected target that is a neighbour in some variant."""
    neighbours = {
        edit.text
        for sentence in sentences
        for variant in sentence.variants
        for edit in parted(sentence.source.split(), variant.perturbation or ())[0]
    }
    return sum(not neighbours.isdisjoint({*it.targets} - {it.source}) for it in sentences)
