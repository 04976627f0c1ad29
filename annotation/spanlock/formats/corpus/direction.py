"""Whether pairs have the correction first. Only English spelling can show it."""

import re
from collections.abc import Iterable, Set
from itertools import islice

from rapidfuzz.fuzz import ratio

from spanlock.languages.frequencies import zipf

_WORD = re.compile(r"\b[a-z]{4,}\b")
_PAIRS_TO_JUDGE = 500
_ALIKE = 75  # Of a word and its misspelling, from 0 to 100.
_RARE = 3  # A Zipf frequency. Most misspellings are rarer, and most words are not.
_RARER_BY = 2  # A hundred times. A rare form of a word is seldom that far from the usual one.


def seem_reversed(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether the second sentences bring in many more misspellings than they correct."""
    corrected = brought = 0
    for pair in (judged := list(islice(pairs, _PAIRS_TO_JUDGE))):
        first, second = (set(_WORD.findall(text)) for text in pair)
        corrected += _misspells(first - second, second - first)
        brought += _misspells(second - first, first - second)
    # Now and then a true correction is a rare word.
    return brought >= 3 + 4 * corrected + len(judged) // 50


def _misspells(words: Set[str], others: Set[str]) -> bool:
    return any(
        (zipf(word, "en") or 0) < min(_RARE, (zipf(other, "en") or 0) - _RARER_BY)
        for word in words
        for other in others
        if ratio(word, other) >= _ALIKE
    )
