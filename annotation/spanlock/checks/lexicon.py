"""What is known of an English word out of context: its spelling, its forms and its first sound."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from lemminflect import getAllInflections, getAllLemmas
from rapidfuzz import process
from rapidfuzz.distance import OSA
from wordfreq import top_n_list, zipf_frequency

# Zipf frequencies: 3 is once in a million words, and each step is ten times as often.
COMMON = 3.0
COMMON_WORDS = 30_000

_NO_APOSTROPHE = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|could|would|should|ai)?nt|i(m|ve)|(you|they)(re|ve|ll)"
    r"|(that|what|there|he|she)s|alot|thru|tho|til"
)
_ALSO_PARTICIPLE = re.compile(r"got|(?!went$).*(ed|nt|lt)")
_SILENT_H = re.compile(r"hour|honest|hono|heir")
_EITHER_SOUND = re.compile(r"histor|herb|homage")
_CONSONANT_VOWEL = re.compile(
    r"e[uw]|onc?e\b|oui|u[bcfgklrstv][aeiou]|ukr|unanim|uni(?!m|n|d[el]|ss|ro)|u\b"
)
_VOWEL_NUMBER = re.compile(r"8|1[18](\d\d)?(\D|$)")
_VOWEL_LETTERS = "aefhilmnorsx"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(maxsize=50_000)
def frequency(word: str) -> float:
    return zipf_frequency(word, "en")


def is_listed(word: str) -> bool:
    """Whether a dictionary has the word, in British or American spelling."""
    return word.lower() in _dictionary() or bool(lemmas(word))


def is_word(word: str) -> bool:
    """Whether a word is in a dictionary, or is used in a way that a misspelling is not.

    Dictionaries lack new words and technical ones. Such a word is common, or at least attested
    and more than one slip away from any common word.
    """
    if _NO_APOSTROPHE.fullmatch(word.lower()):
        return False
    if is_listed(word) or frequency(word) >= COMMON:
        return True
    return frequency(word) > 0 and nearest_word(word, slips=1) is None


def is_name(word: str) -> bool:
    """Whether the word is only ever written with a capital."""
    return _dictionary().get(word.lower(), False)


def nearest_word(word: str, *, slips: int = 2) -> str | None:
    """The common word that was most likely meant."""
    match = process.extractOne(
        word.lower(), _common_words(), scorer=OSA.distance, score_cutoff=slips
    )
    return match[0] if match and match[0] != word.lower() else None


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """The lemmas that a word can have, by part of speech."""
    return dict(getAllLemmas(word.lower()))


def share_lemma(first: str, second: str, part_of_speech: str) -> bool:
    ours, theirs = (lemmas(word).get(part_of_speech, ()) for word in (first, second))
    return not set(ours).isdisjoint(theirs)


@lru_cache(maxsize=50_000)
def tags(word: str, part_of_speech: str) -> frozenset[str]:
    """The Penn tags that a word can have as that part of speech."""
    word = word.lower()
    found = set()
    for lemma in lemmas(word).get(part_of_speech, ()):
        forms = getAllInflections(lemma, part_of_speech)
        found |= {tag for tag, spellings in forms.items() if word in spellings}
        # The tables leave out participles that are spelt like the past tense.
        if "VBD" in found and ("VBN" not in forms or _ALSO_PARTICIPLE.fullmatch(word)):
            found.add("VBN")
        # They also list many a singular as a second plural.
        if word == lemma and forms.get("NNS", (word,))[0] != word:
            found.discard("NNS")
    return frozenset(found)


def inflect(word: str, part_of_speech: str, tag: str) -> str | None:
    """The word in the form that a Penn tag names, if it has one."""
    if tag in tags(word, part_of_speech):
        return word
    for lemma in lemmas(word).get(part_of_speech, ()):
        if spellings := getAllInflections(lemma, part_of_speech).get(tag):
            return str(spellings[0])
    return None


def plural_lead(noun: str) -> float:
    """By how many Zipf steps a noun's plural outdoes its singular. Mass nouns score far below 0."""
    singular = inflect(noun.lower(), "NOUN", "NN")
    plural = inflect(singular, "NOUN", "NNS") if singular else None
    if not singular or not plural or singular == plural:
        return float("-inf")
    return frequency(plural) - frequency(singular)


def article_for(word: str) -> str | None:
    """`a` or `an`, by the word's first sound. None where both are heard, or nothing can be said."""
    head = word.split("-")[0]
    lower = head.lower()
    if not head[:1].isalnum() or not head[:1].isascii() or _EITHER_SOUND.match(lower):
        return None
    if head[0].isdigit():
        return "an" if _VOWEL_NUMBER.match(lower) else "a"
    spelt = "an" if lower[0] in _VOWEL_LETTERS else "a"
    if len(head) == 1 or not re.search("[aeiouy]", lower):
        return spelt
    is_vowel = _SILENT_H.match(lower) or (lower[0] in "aeiou" and not _CONSONANT_VOWEL.match(lower))
    spoken = "an" if is_vowel else "a"
    # Capitals may be read as letters or as a word: an FBI agent, but a NATO base.
    return None if head[:2].isupper() and spelt != spoken else spoken


@cache
def _dictionary() -> dict[str, bool]:
    """ERRANT's word list in lower case, and whether each word always has a capital there."""
    words = files("errant").joinpath("en/resources/en_GB-large.txt").read_text("utf-8").split()
    found = {word.lower(): True for word in words if not word.islower()}
    found.update((word, False) for word in words if word.islower())
    return found


@cache
def _common_words() -> list[str]:
    return [word for word in top_n_list("en", COMMON_WORDS) if word in _dictionary()]
