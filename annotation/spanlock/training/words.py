"""Changes to a word that are worked out from the word itself, so one tag serves for all words."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from functools import cache, lru_cache, partial

from lemminflect import getAllInflections, getAllLemmas
from rapidfuzz import process
from rapidfuzz.distance import OSA
from wordfreq import top_n_list, zipf_frequency

DICTIONARY_WORDS = 40_000
# In Zipf units: how much commoner a word must be to make up for one more slip of the pen.
SLIP_COST = 2.5
# A form's Penn tag, and the parts of speech that the word may have, in the order tried.
FORMS = {
    "NNS": ("NOUN",),
    "NN": ("NOUN",),
    "VB": ("VERB", "AUX"),
    "VBZ": ("VERB", "AUX"),
    "VBD": ("VERB", "AUX"),
    "VBG": ("VERB", "AUX"),
    "VBN": ("VERB", "AUX"),
}


class Shape(IntEnum):
    """What subwords may hide from an encoder: a word's case, and whether it is a word at all."""

    OTHER = 0
    LOWER = 1
    CAPITAL = 2
    UPPER = 3
    UNKNOWN_LOWER = 4
    UNKNOWN_CAPITAL = 5


@lru_cache(maxsize=100_000)
def shape(word: str) -> Shape:
    if not word.isalpha():
        return Shape.OTHER
    if word.isupper() and len(word) > 1:
        return Shape.UPPER
    if word[0].isupper():
        return Shape.CAPITAL if is_known(word) else Shape.UNKNOWN_CAPITAL
    return Shape.LOWER if is_known(word) else Shape.UNKNOWN_LOWER


def is_known(word: str) -> bool:
    """Common misspellings are frequent too, so a rare word must also have a lemma."""
    return zipf_frequency(word, "en") >= 3.3 or bool(getAllLemmas(word.lower()))


@lru_cache(maxsize=100_000)
def inflect(form: str, word: str) -> str:
    """The word in another form, or as it is where it has none."""
    lemmas = getAllLemmas(word)
    for part in FORMS[form]:
        for lemma in lemmas.get(part, ()):
            forms = getAllInflections(lemma, part)
            # A regular verb lists its participle only as its past tense.
            if found := forms.get(form) or (form == "VBN" and forms.get("VBD")):
                return str(found[0])
    return word


@lru_cache(maxsize=100_000)
def respell(word: str) -> str:
    """The likeliest word that an unknown one was meant to be."""
    if not word.isalpha() or is_known(word):
        return word
    typed = word.lower()
    near = process.extract(typed, _dictionary(), scorer=OSA.distance, score_cutoff=2, limit=None)
    likelihood = {
        meant: zipf_frequency(meant, "en") - SLIP_COST * (slips + (meant[0] != typed[0]))
        for meant, slips, _ in near
    }
    best = max(likelihood, key=likelihood.__getitem__, default=typed)
    return word if best == typed else capital(best) if word[0].isupper() else best


def split(word: str) -> str:
    """Two words that were typed as one, at the cut whose rarer half is commonest."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word))] if word.isalpha() else []
    best = max(cuts, key=lambda cut: min(zipf_frequency(half, "en") for half in cut), default=None)
    return " ".join(best) if best else word


def capital(word: str) -> str:
    return word[:1].upper() + word[1:]


@cache
def _dictionary() -> list[str]:
    return [w for w in top_n_list("en", DICTIONARY_WORDS) if w.isalpha() and is_known(w)]


TRANSFORMS: Mapping[str, Callable[[str], str]] = {
    "CAPITAL": capital,
    "LOWER": str.lower,
    **{f"INFLECT_{form}": partial(inflect, form) for form in FORMS},
    "SPELL": respell,
    "SPLIT": split,
}
