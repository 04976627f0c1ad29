"""How common a word is, from wordfreq's lists."""

# ruff: noqa: PLC0415 - wordfreq is slow to import, and seldom needed.

from collections import defaultdict
from functools import cache
from math import log10

from spanlock.languages import codes

_LISTED_AS = {"bs": "sh", "hr": "sh", "sr": "sh", "no": "nb", "nn": "nb", "tl": "fil"}
# wordfreq's own look-up splits these into words, with packages that Spanlock does not install.
_LOOKED_UP_WHOLE = frozenset({"ja", "ko", "zh"})


def zipf(word: str, language: str) -> float | None:
    """The base-10 logarithm of the word's occurrences in a billion words. None without a list."""
    import wordfreq

    language = _LISTED_AS.get(language, language)
    if language not in _languages():
        return None
    if language not in _LOOKED_UP_WHOLE:
        return wordfreq.zipf_frequency(word, language)
    word = word.casefold()
    share = wordfreq.get_frequency_dict(language).get(word)
    if share is None and language == "ko":
        # The list holds stems and endings apart, so a word counts as its longest listed stem.
        return zipf(word[:-1], language) if word else 0
    return _scaled(share or 0)


def has_list(language: str) -> bool:
    """Whether `zipf` knows the words of `language`."""
    return _LISTED_AS.get(language, language) in _languages()


def zipf_elsewhere(word: str, language: str) -> float:
    """The highest `zipf` of the word in the other languages that share the script of `language`."""
    word = word.casefold()
    return _scaled(max((shares.get(word, 0) for shares in _other_lists(language)), default=0))


def character_zipf(character: str, language: str) -> float:
    """As `zipf`, for a character in all the words that hold it."""
    return _scaled(_characters(language).get(character, 0))


@cache
def _languages() -> frozenset[str]:
    import wordfreq

    return frozenset(wordfreq.available_languages())


@cache
def _other_lists(language: str) -> list[dict[str, float]]:
    import wordfreq

    others = _languages() - {_LISTED_AS.get(language, language)}
    alike = (other for other in others if codes.script(other) == codes.script(language))
    return [wordfreq.get_frequency_dict(other, "small") for other in alike]


@cache
def _characters(language: str) -> dict[str, float]:
    import wordfreq

    shares: defaultdict[str, float] = defaultdict(float)
    for word, share in wordfreq.get_frequency_dict(language).items():
        for character in word:
            shares[character] += share
    return dict(shares)


def _scaled(share: float) -> float:
    return max(log10(share) + 9, 0) if share else 0
