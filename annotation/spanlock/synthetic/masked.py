"""Perturbations from a masked language model: each puts one of its words for a content word."""

from collections.abc import Iterator
from random import Random

from spanlock.edits import Span
from spanlock.formats.corpus.sentences import Sentence
from spanlock.suggestions import suggest
from spanlock.synthetic.original import Original, Perturbation

CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"}
WORDS_A_PLACE = 3


def by_masked_model(sentence: Sentence, rng: Random) -> Iterator[Perturbation]:
    """The best word for each place, in random order of places; then the next best for each."""
    original = Original.parsed(sentence)
    places = [word for word in original.free if word.token.pos_ in CONTENT]
    rng.shuffle(places)
    later = []
    for place in places:
        span = Span(place.at, place.at + 1)
        words = suggest(original.tokens, original.locks, (), span, count=WORDS_A_PLACE)
        ranked = [(rank, place.replaced(word)) for rank, word in enumerate(words)]
        yield from ((edit,) for _, edit in ranked[:1])
        later += ranked[1:]
    yield from ((edit,) for _, edit in sorted(later, key=lambda item: item[0]))
