"""Tokenise what an annotator types, the way GEC corpora are tokenised.

spaCy cannot serve here: the editor must tokenise in the browser, offline, and the server must get
the same tokens when it tokenises them again. So this is one pattern, in the syntax that Python
and JavaScript share, and the editor is handed the very same pattern.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex

from spanlock.edits import Tokens

_LETTER = r"[\p{L}\p{M}\p{N}_]"
_CLITIC = rf"(?:n['’]t|['’](?:s|m|d|re|ve|ll))(?!{_LETTER})"
_STEM = rf"(?:(?!{_CLITIC}){_LETTER})+"
_ADDRESS = (
    r"(?:https?://|www\.)\S*[\p{L}\p{N}/]"
    rf"|{_LETTER}[\p{{L}}\p{{N}}_.]{{0,63}}@{_LETTER}+(?:\.{_LETTER}+)+"
)
_NUMBER = rf"\p{{N}}+(?:[.,:/]\p{{N}}+)+{_LETTER}*"
_MARK = r"\.{2,}|-{2,}|[\p{P}\p{Sc}\p{Sm}]"
_SYMBOLS = r"[^\s\p{L}\p{N}\p{P}\p{Sc}\p{Sm}]+"  # Emoji keep their modifiers and joiners.
_CURLY_APOSTROPHE = regex.compile(r"(?<=\p{L})’(?=\p{L})")
_SYNTAX = regex.compile(r"[$()*+./?[\\\]^{|}]")  # JavaScript refuses any other escape.


def keeping_whole(general: str, beside: Sequence[str]) -> str:
    """The pattern `general`, except that it splits none of the tokens `beside`.

    Those are the tokens of the sentence that is being edited, such as `his/her`.
    """
    whole = {
        word for word in map(_straightened, beside) if len(_compiled(general).findall(word)) > 1
    }
    longest_first = sorted(whole, key=lambda word: (-len(word), word))
    escaped = (_SYNTAX.sub(r"\\\g<0>", word).replace("'", "['’]") for word in longest_first)
    return "|".join([*(f"{word}(?!{_LETTER})" for word in escaped), general])


def english(split_hyphens: bool) -> str:
    """The pattern that matches one token, ignoring case. `don't` gives `do n't`.

    `split_hyphens` makes `well-known` three tokens.
    """
    joiner = "['’&]" if split_hyphens else "['’&-]"
    return "|".join(
        [
            _CLITIC,
            _ADDRESS,
            r"(?:\p{L}\.){2,}|(?:mrs?|ms|dr|prof|etc|vs)\.(?!\.)",
            _NUMBER,
            rf"can(?=not(?!{_LETTER}))",
            rf"{_STEM}(?:(?!{_CLITIC}){joiner}{_STEM})*",
            _MARK,
            _SYMBOLS,
        ]
    )


def neutral(split_hyphens: bool, *, elision: str = "") -> str:
    """For other languages that set their words apart. An apostrophe stays inside its word.

    `elision` matches what is a token with its apostrophe, as `l` does in `l'homme`.
    """
    # Persian and the Indic scripts write joiners inside words, and Hebrew its own quotes.
    joiner = "['’&\u200c\u200d\u05f3\u05f4·" + ("]" if split_hyphens else "-]")
    elided = [rf"(?:{elision})['’]"] if elision else []
    word = f"{_LETTER}+(?:{joiner}{_LETTER}+)*"
    return "|".join([_ADDRESS, r"(?:\p{L}\.){2,}", _NUMBER, *elided, word, _MARK, _SYMBOLS])


def split(text: str, general: str, beside: Sequence[str] = ()) -> Tokens:
    """The tokens of `text` by the pattern `general`.

    `beside` are the tokens of the sentence that is being edited, which stay whole. A curly
    apostrophe inside a word becomes straight, unless that sentence has one too.
    """
    lowered = _straightened(text).lower()
    text = _plain(text) if "’" in "".join(beside) else _straightened(text)
    # Most texts hold no such token, and so need no pattern of their own.
    present = [word for word in beside if _straightened(word).lower() in lowered]
    return tuple(_compiled(keeping_whole(general, present)).findall(text))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _straightened(text: str) -> str:
    return str(_CURLY_APOSTROPHE.sub("'", _plain(text)))


@lru_cache(maxsize=64)
def _compiled(source: str) -> "regex.Pattern[str]":
    return regex.compile(source, regex.IGNORECASE)


def hyphen_balance(tokens: Iterable[str]) -> int:
    """Lone hyphens less hyphenated words. A corpus whose sum is not negative splits hyphens."""
    return sum(1 if token == "-" else -("-" in token.strip("-")) for token in tokens)
