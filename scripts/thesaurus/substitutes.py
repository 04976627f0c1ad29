"""Which words may replace a word: WordNet proposes them, and two models choose."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import exp
from random import Random
from statistics import fmean

from likeness import Fit
from rapidfuzz.distance import Levenshtein
from spacy.tokens import Token
from usage import Key
from vocabulary import Vocabulary
from wordnet import BROADER, NARROWER, SEE_ALSO, SIMILAR, Synset, WordNet

from spanlock.checks.lexicon import COMMON, frequency

# How much of a meaning is kept by each step from it.
STEPS = {SIMILAR: 0.5, BROADER: 0.5, SEE_ALSO: 0.4, NARROWER: 0.35}
SIBLING = 0.25
MOST = 7
# The score that a substitute needs. An adjective's sense depends most on its context, and a near
# miss among people changes who is meant, or judges them.
LEAST = {"NOUN": 0.28, "VERB": 0.26, "ADJ": 0.31, "ADV": 0.23}
LEAST_FOR_PEOPLE = 0.3


def substitutes(words: Vocabulary, fit: Fit, key: Key) -> list[str]:
    """The best first. The thresholds were set by reading drafts."""
    word, pos = key
    if frequency(word) < 3:
        return []
    related = _relatives(words.wordnet, key)
    known = (it for it in related if related[it] >= 0.02 and it in words.meanings and it.isalpha())
    alike = {it: float(words.meanings[word] @ words.meanings[it]) for it in known}
    others = [
        it
        for it in alike
        if alike[it] >= 0.25 and words.is_usable((it, pos)) and not _looks_like(word, it)
    ]
    uses = _short_uses(words.usage.uses[key]) if others else []
    leads = {it: _low_mean(found) for it, found in fit(uses, others).items() if len(found) >= 3}
    # Where the real word's places give it away, all others trail it. Half of that is forgiven.
    handicap = min(max(leads.values(), default=0) + 1, 0) / 2
    scores = {}
    for other in others:
        if other in leads:
            fitness = exp(min(leads[other] + 1 - handicap, 0.5) / 2.5)
        else:
            fitness = 0.7 if related[other] >= 0.45 else 0.42
        scores[other] = related[other] ** 0.25 * alike[other] * fitness
    least = LEAST_FOR_PEOPLE if words.is_person(key) else LEAST[pos]
    least = max(least, 0.6 * max(scores.values(), default=0))
    ranked = sorted(others, key=lambda it: -scores[it])
    # The model knows rare words badly, so a true synonym need not reach the threshold.
    rare = [
        it for it in ranked if frequency(it) < COMMON and related[it] >= 0.5 and alike[it] >= 0.4
    ]
    return list(dict.fromkeys([*[it for it in ranked if scores[it] >= least][:MOST], *rare[:2]]))


def _relatives(wordnet: WordNet, key: Key) -> Counter[str]:
    """Words of a like meaning, from 0 to 1. Only the main meanings of both can score high."""
    word, pos = key
    scores: Counter[str] = Counter()
    for sense, share in wordnet.senses[key].items():
        best: dict[str, float] = {}
        for near, kept in _near(sense):
            for other in near.words:
                if other != word and (other, pos) in wordnet.senses:
                    score = share * kept * wordnet.senses[other, pos][near] ** 0.5
                    best[other] = max(best.get(other, 0), score)
        scores.update(best)
    return scores


def _near(sense: Synset) -> Iterator[tuple[Synset, float]]:
    yield sense, 1
    for link, kept in STEPS.items():
        yield from ((it, kept) for it in sense.links[link])
    for up, down in ((BROADER, NARROWER), (SIMILAR, SIMILAR)):
        yield from ((it, SIBLING) for parent in sense.links[up] for it in parent.links[down])


def _looks_like(word: str, other: str) -> bool:
    """A form, a spelling or a derivative of a word would look like a correction of it."""
    is_near = Levenshtein.distance(word, other) <= (2 if word[0] == other[0] else 1)
    return is_near or word[:4] == other[:4] or word in other or other in word


def _short_uses(uses: Sequence[Token]) -> list[Token]:
    """A few, and whole sentences first. None for an uncommon word, which has too few."""
    found = [
        use
        for use in uses
        if 5 <= len(use.doc) <= 13 and all(it.is_alpha or it.text == "'s" for it in use.doc)
        if use.dep_ != "compound" and use.tag_ not in ("JJR", "JJS", "RBR", "RBS")
    ]
    if len(found) < 3 or (zipf := frequency(found[0].lemma_)) < 3.9:
        return []
    Random(0).shuffle(found)
    found.sort(key=lambda use: not any(it.dep_ == "nsubj" for it in use.doc[:].root.children))
    return found[: 8 if zipf >= 4.6 else 5]


def _low_mean(leads: Sequence[float]) -> float:
    """The worse half counts twice, since a substitute must fit nearly everywhere."""
    return (fmean(leads) + fmean(sorted(leads)[: len(leads) // 2 + 1])) / 2
