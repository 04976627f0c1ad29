"""Tokenise what an annotator types, the way GEC corpora are tokenised.

spaCy cannot serve here: the editor must tokenise in the browser, offline, and the server must get
the same tokens when it tokenises them again. So this is one pattern, in the syntax that Python
and JavaScript share, and the editor is handed the very same pattern.
"""

import unicodedata
from collections.abc import Iterable

import regex

from spanlock.edits import Tokens

_LETTER = r"[\p{L}\p{M}\p{N}_]"
_CLITIC = rf"(?:n't|'(?:s|m|d|re|ve|ll))(?!{_LETTER})"
_STEM = rf"(?:(?!{_CLITIC}){_LETTER})+"
_CURLY_APOSTROPHE = regex.compile(r"(?<=\p{L})’(?=\p{L})")


def pattern(*, split_hyphens: bool) -> str:
    """Matches one token, ignoring case."""
    joiner = "['&]" if split_hyphens else "['&-]"
    return "|".join(
        [
            _CLITIC,
            rf"(?:https?://|www\.)\S*[\p{{L}}\p{{N}}/]|{_LETTER}[\p{{L}}\p{{N}}_.]{{0,63}}@{_LETTER}+(?:\.{_LETTER}+)+",
            r"(?:\p{L}\.){2,}|(?:mrs?|ms|dr|prof|etc|vs)\.(?!\.)",
            rf"\p{{N}}+(?:[.,:/]\p{{N}}+)+{_LETTER}*",
            rf"can(?=not(?!{_LETTER}))",
            rf"{_STEM}(?:(?!{_CLITIC}){joiner}{_STEM})*",
            r"\.{2,}|-{2,}|[\p{P}\p{Sc}\p{Sm}]",
            r"[^\s\p{L}\p{N}\p{P}\p{Sc}\p{Sm}]+",  # Emoji keep their modifiers and joiners.
        ]
    )


_TOKEN = {
    split: regex.compile(pattern(split_hyphens=split), regex.IGNORECASE) for split in (False, True)
}


def tokenize(text: str, *, split_hyphens: bool = False) -> Tokens:
    """`don't` gives `do n't`; `well-known,` gives `well-known ,` or `well - known ,`."""
    text = _CURLY_APOSTROPHE.sub("'", unicodedata.normalize("NFC", " ".join(text.split())))
    return tuple(_TOKEN[split_hyphens].findall(text))


def hyphen_balance(tokens: Iterable[str]) -> int:
    """Lone hyphens less hyphenated words. A corpus whose sum is not negative splits hyphens."""
    return sum(1 if token == "-" else -("-" in token.strip("-")) for token in tokens)
