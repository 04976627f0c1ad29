"""Which words the rules may take out of a sentence, and which they may bring in."""

from collections.abc import Mapping

import numpy as np
from rapidfuzz.distance import Levenshtein
from spacy.lang.en.stop_words import STOP_WORDS
from usage import Key, Usage
from wordnet import FILES, USAGE, WordNet

from spanlock.checks import lexicon
from spanlock.checks.lexicon import frequency, word_set

RAREST = 2.3  # On the Zipf scale. Rarer words are unknown to most readers.
PEOPLE = 18
UNFIT_STYLES = {"disparagement", "obscenity", "ethnic slur", "slang", "archaism", "street name"}
# Drafts are shown to people, and must not bring in these subjects.
UNFIT_SUBJECTS = (
    "sexual activity, sex offender, prostitute, excrement, reproductive organ, simpleton,"
    " homosexual, killing, racism, liquid body substance, criminal"
)
# Words whose meaning lies in the words around them.
LIGHT = word_set("""
    be have do make take get give go come put let keep set turn say tell mean seem look know find
    feel money people person man woman world sex extent lot thing way time kind sort part
    number hand fact case order course example instance able due sure likely certain little only
    well far ago just long else like today tomorrow yesterday tonight finally
""")
GRAMMAR = (LIGHT | STOP_WORDS) - word_set("show really often various serious perhaps sometimes")


class Vocabulary:
    """`keys` are the common words of WordNet, each with a part of speech that it often has."""

    def __init__(self, wordnet: WordNet, usage: Usage, meanings: Mapping[str, np.ndarray]) -> None:
        self.wordnet, self.usage, self.meanings = wordnet, usage, meanings
        self._unfit = set(map(wordnet.main_sense, UNFIT_SUBJECTS.split(", ")))
        self.keys = sorted(
            (word, pos)
            for word, pos in wordnet.senses
            if word in meanings and word.isalpha() and len(word) > 2 and word not in GRAMMAR
            if self._share((word, pos)) >= 0.15
        )

    def is_person(self, key: Key) -> bool:
        return key[1] == "NOUN" and self.wordnet.main_sense(key[0]).field == PEOPLE

    def is_usable(self, key: Key) -> bool:
        """Whether a draft may bring the word in."""
        word, pos = key
        if key not in self.wordnet.senses or word in GRAMMAR or len(word) < 3:
            return False
        is_lemma = pos == "ADV" or word in lexicon.lemmas(word).get(pos, [word] * (pos == "ADJ"))
        is_known = frequency(word) >= RAREST and lexicon.is_listed(word)
        if not (is_lemma and is_known) or lexicon.is_name(word) or self._share(key) < 0.3:
            return False
        for sense, share in self.wordnet.senses[key].items():
            styles = {it.words[0] for it in sense.links[USAGE]}
            if styles & UNFIT_STYLES or (share > 0.1 and sense.ancestors() & self._unfit):
                return False
            if share > 0.5 and styles & {"colloquialism", "comparative", "superlative"}:
                return False
            # A corrector may rightly change a word that Britain and America spell differently.
            if any(_is_other_spelling(word, it) for it in sense.words):
                return False
        return True

    def _share(self, key: Key) -> float:
        """How many of the word's uses have this part of speech."""
        word, own = key
        uses = {
            pos: self.wordnet.uses.get((word, pos), 0) + len(self.usage.uses[word, pos])
            for pos in FILES
        }
        return uses[own] / sum(uses.values())


def _is_other_spelling(word: str, other: str) -> bool:
    is_near = other.isalpha() and word[0] == other[0] and 0 < Levenshtein.distance(word, other) <= 2
    return is_near and frequency(other) > frequency(word) - 1.5
