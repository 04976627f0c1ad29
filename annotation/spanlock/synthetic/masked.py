"""Perturbations from a masked language model: each replaces one word, or adds one."""

from collections import Counter
from collections.abc import Iterator
from random import Random

from spanlock.edits import Span
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import Language, get_language
from spanlock.locks import Lock
from spanlock.suggestions import model_for, neutral
from spanlock.suggestions.choice import Chooser
from spanlock.suggestions.words import words_of
from spanlock.synthetic.original import Original, Perturbation

CONTENT = {"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"}
# Without a parser, a word that is commoner than this on the Zipf scale counts as a function word.
COMMONEST, COMMONEST_OF_CHARACTERS = 5.4, 5.9
PLACES_AT_ONCE, WORDS_PER_PLACE, WORDS_AT_ONCE = 16, 4, 20
# These are on the scale of a choice's score. Only English has a parser to check the low scorers.
LOWEST_SCORE = -10.0
SAME_PLACE_PENALTY = 1.5
CHANCE = 1.0


def by_masked_model(sentence: Sentence, rng: Random) -> Iterator[Perturbation]:
    """The likeliest words for the places of a `sentence` that has its locks, spread over them.

    `rng` chooses the places in a long sentence, and between words that are about as good.
    """
    language = get_language(sentence.language)
    tokens, locks = tuple(sentence.source.split()), sentence.locks or ()
    chooser = Chooser(model_for(language), language, tokens, locks)
    places = _places(sentence, language)
    rng.shuffle(places)
    for at in range(0, len(places), PLACES_AT_ONCE):
        some = places[at : at + PLACES_AT_ONCE]
        ranks, used = {}, Counter[int]()
        for edit, score in chooser.choose(some, each=WORDS_PER_PLACE, most=WORDS_AT_ONCE):
            if language.is_english or score >= LOWEST_SCORE:
                ranks[edit] = SAME_PLACE_PENALTY * used[edit.start] + CHANCE * rng.random() - score
                used[edit.start] += 1
        yield from ((edit,) for edit in sorted(ranks, key=lambda edit: ranks[edit]))


def _places(sentence: Sentence, language: Language) -> list[Span]:
    """The unlocked content words. Outside English, where no rules add words, gaps as well."""
    if language.is_english:
        free = Original.parsed(sentence).free
        return [Span(word.at, word.at + 1) for word in free if word.token.pos_ in CONTENT]
    tokens, locks = sentence.source.split(), sentence.locks or ()
    commonest = COMMONEST_OF_CHARACTERS if language.by_character else COMMONEST
    places = []
    for span in words_of(tokens, locks, language):
        word = "".join(tokens[span.start : span.end])
        if neutral.is_word(word, language) and neutral.frequency(word, language) < commonest:
            places.append(span)
        if span.start and word[0].isalpha():
            places.append(Span(span.start, span.start))
    return [place for place in places if not any(_may_depend(lock, place) for lock in locks)]


def _may_depend(lock: Lock, place: Span) -> bool:
    """No check can tell whether an error depends on the word beside it, but marks seldom do.

    The comma after a sentence's first word is the usual exception.
    """
    is_safe = lock.type.endswith("PUNCT") and not place.is_gap and place.start > 0
    return not (place.distance(lock) or is_safe)
