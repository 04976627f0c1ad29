"""Sift a model's guesses in any language, by word lists and scripts."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import regex

from spanlock.edits import Edit, Span, Tokens, apply
from spanlock.languages import Language, codes, frequencies
from spanlock.suggestions.guesses import Guess
from spanlock.suggestions.words import segment

# On the Zipf scale. The lists hold misspellings and parts of words, but these are rare.
RAREST = 2.0
# A word that is this much commoner in another language is that language's: about five times.
FOREIGN_LEAD = 0.7
# The model prefers common words, and they are the likeliest to be of another class.
COMMONER_PENALTY = 2.0
# What a word in a gap is compared with, on the Zipf scale.
COMMON = 5.5
# The model must put something in a gap, so it is surer there than it should be.
GAP_PENALTY = 4.0
# Words that end alike are likelier to agree with the same words.
OTHER_ENDING_PENALTY = 1.0
SHORTEST_STEM, LONGEST_ENDING = 3, 2

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’]+")
_HAN = regex.compile(r"\p{Han}")
# Each holds the characters of one way to write Chinese: simplified, and traditional.
_CHINESE_ENCODINGS = ("gb2312", "big5")


def fitted(
    guesses: Iterable[Guess], sentence: Tokens, place: Span, language: Language
) -> Iterator[Guess]:
    """The `guesses` that are other words of `language`, written like the one at `place`.

    In a gap, they are written like the word that follows, and have no capital.
    """
    if place.is_gap:
        old, usual = sentence[place.start].lower(), COMMON
    else:
        old = "".join(sentence[place.start : place.end])
        usual = frequency(old, language)
    encodings = _encodings_of("".join(sentence)) if codes.primary(language.code) == "zh" else ()
    for word, score in guesses:
        if (
            is_word(word, language)
            and _writing(word) == _writing(old)
            and all(_can_encode(word, encoding) for encoding in encodings)
            and (language.by_character or not _share_stem(word.lower(), old.lower()))
        ):
            penalty = COMMONER_PENALTY * max(frequency(word, language) - usual, 0)
            if place.is_gap:
                penalty += GAP_PENALTY
            elif not language.by_character and word[-1] != old[-1]:
                penalty += OTHER_ENDING_PENALTY
            yield Guess(word, score - penalty)


def keep_roles(sentence: Tokens, edits: Sequence[Edit], language: Language) -> list[bool]:
    """For each of `edits`, whether the new word stays a word, and joins no neighbour."""
    return [
        Span(edit.start, edit.end + edit.growth) in segment(apply(sentence, [edit]), language)
        for edit in edits
    ]


def is_word(text: str, language: Language) -> bool:
    """Whether `text` is a word of `language`, with at least two letters."""
    if not _WORD.fullmatch(text) or (own := frequency(text, language)) < RAREST:
        return False
    return frequencies.zipf_elsewhere(text, codes.primary(language.code)) < own + FOREIGN_LEAD


def frequency(word: str, language: Language) -> float:
    """The Zipf frequency of the whole `word` in `language`, or 0 if it is not listed."""
    return frequencies.zipf(word, codes.primary(language.code)) or 0


def _writing(word: str) -> tuple[set[str], bool, bool]:
    """A word's scripts and case. A letter's Unicode name begins with its script."""
    letters = (letter for letter in word if letter.isalpha())
    scripts = {regex.split("[ -]", unicodedata.name(letter, ""))[0] for letter in letters}
    return scripts, word[:1].isupper(), word.isupper()


def _share_stem(word: str, other: str) -> bool:
    """Another form of the old word would break its agreement, and a part of it is no word."""
    shorter, longer = sorted((word, other), key=len)
    stem = max(SHORTEST_STEM, len(shorter) - LONGEST_ENDING)
    return shorter in longer or word[:stem] == other[:stem]


def _encodings_of(text: str) -> Sequence[str]:
    """The encodings that lack the fewest of the text's Chinese characters."""
    characters = _HAN.findall(text)
    held = {it: sum(_can_encode(one, it) for one in characters) for it in _CHINESE_ENCODINGS}
    return [encoding for encoding in held if held[encoding] == max(held.values())]


def _can_encode(text: str, encoding: str) -> bool:
    return text.encode(encoding, "ignore").decode(encoding) == text
