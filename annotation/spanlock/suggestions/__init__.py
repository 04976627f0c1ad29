"""Replacements for a word, from a masked language model. Needs the `suggest` extra."""

# ruff: noqa: PLC0415 - the web process asks `require` without paying for torch or spaCy.

import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from spanlock.edits import Edit, Span
from spanlock.errors import SpanlockError
from spanlock.languages import ENGLISH, Language, codes, frequencies
from spanlock.locks import Lock
from spanlock.suggestions.words import words_of

if TYPE_CHECKING:
    from spanlock.suggestions.model import MaskedModel

__all__ = ["available", "model_for", "require", "suggest", "word_at"]

SETTING = "SPANLOCK_SUGGEST_MODEL"
ENGLISH_MODEL = "FacebookAI/roberta-base"
MULTILINGUAL_MODEL = "FacebookAI/xlm-roberta-base"
# Each candidate costs a pass of the model, so this many are checked for each word that is wanted.
CANDIDATES_EACH = 3


def available() -> bool:
    """Whether the extra is installed. Nothing is imported to find out."""
    return all(find_spec(package) for package in ("torch", "transformers"))


def require(language: Language) -> None:
    """Raise `SpanlockError`, with the reason, unless the masked model can work in `language`."""
    script = codes.script(language.code)
    if script == "Hant":
        raise SpanlockError("The masked model works in simplified Chinese, but not in traditional.")
    if not frequencies.has_list(codes.primary(language.code)):
        raise SpanlockError(
            f"The masked model does not work in {language.name}. Its guesses are checked against"
            " a word list, and wordfreq has none for this language."
        )
    if not available() or (codes.primary(language.code) == "zh" and not find_spec("rjieba")):
        raise SpanlockError(
            "The masked model needs packages that are not installed."
            " In Spanlock's clone: pip install '.[suggest]'"
        )


def model_for(language: Language) -> "MaskedModel":
    """The model that the setting names, or else the default for `language`."""
    require(language)
    from spanlock.suggestions.model import load

    default = ENGLISH_MODEL if language.is_english else MULTILINGUAL_MODEL
    return load(os.environ.get(SETTING) or default)


def word_at(tokens: Sequence[str], locks: Sequence[Lock], at: int, language: Language) -> Span:
    """The word that holds token `at` of an original with these `tokens` and `locks`.

    That is the token alone, unless `language` has characters as tokens and the word is unlocked.
    """
    require(language)
    token = Span(at, at + 1)
    return next((word for word in words_of(tokens, locks, language) if word.collides(token)), token)


def suggest(
    tokens: Sequence[str],
    locks: Sequence[Lock],
    perturbation: Sequence[Edit],
    span: Span,
    *,
    count: int = 8,
    language: Language = ENGLISH,
) -> list[str]:
    """Up to `count` words for the original's `span`, best first, none of which draws a warning.

    `tokens` and `locks` are the original's, in `language`. `perturbation` is the variant so far;
    an edit of it that overlaps the span is dropped. The list is empty where the span is no whole
    word, or where no edit of it would be allowed.
    """
    model = model_for(language)
    from spanlock.suggestions.choice import Chooser

    if span not in words_of(tokens, locks, language):
        return []
    others = tuple(edit for edit in perturbation if not edit.collides(span))
    chooser = Chooser(model, language, tuple(tokens), tuple(locks), others)
    found = chooser.choose([span], each=count * CANDIDATES_EACH, most=count * CANDIDATES_EACH)
    return [language.show(choice.edit.text) for choice in found[:count]]
