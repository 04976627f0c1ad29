"""Which language a text is plainly in. py3langid tells."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any

import regex

from spanlock.errors import InputError, Problem
from spanlock.languages import ENGLISH, codes, get_language
from spanlock.languages.base import Language

SENTENCES_TO_JUDGE = 200
CHARACTERS_PER_SENTENCE = 200
CERTAIN = 0.95
FEWEST_WORDS, FEWEST_OTHER_LETTERS = 4, 4
FEWEST_WORDS_TO_ASK = 12
# The model takes a second to load, so it is not asked about text with this share of these words.
ENGLISH_SHARE = 0.15
_ENGLISH = re.compile(
    r"\b(?:the|and|of|to|is|are|was|were|be|has|have|that|this|it|with|for|not|you|he|she|they|my)\b",
    re.IGNORECASE,
)
_WORD = regex.compile(r"\p{L}+")
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Script=Latin}]")
_BETWEEN_HAN = regex.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef]) ")
# Languages that the model cannot be trusted to tell apart.
_ALIKE = (("bs", "hr", "sr"), ("da", "nb", "nn", "no"), ("id", "ms"), ("fil", "tl"))


def other_languages(texts: Iterable[str], expected: Language) -> list[Language]:
    """What the first of `texts` are in, if plainly not `expected`: one language, or close ones."""
    first = islice(texts, SENTENCES_TO_JUDGE)
    sample = "\n".join(expected.show(text[:CHARACTERS_PER_SENTENCE]) for text in first)
    words = _WORD.findall(sample)
    if expected.is_english and len(_ENGLISH.findall(sample)) >= ENGLISH_SHARE * len(words):
        return []
    other_letters = len(_NOT_LATIN.findall(sample))
    is_other_script = other_letters >= max(FEWEST_OTHER_LETTERS, sum(map(len, words)) / 2)
    # Names say nothing of the language around them.
    if not is_other_script and (len(words) < FEWEST_WORDS or all(map(str.istitle, words))):
        return []
    (best, chance), (second, second_chance), *_ = _identifier().rank(_BETWEEN_HAN.sub("", sample))
    is_one_of_two = chance + second_chance >= CERTAIN and len(words) >= FEWEST_WORDS_TO_ASK
    if chance >= CERTAIN:
        found = next((group for group in _ALIKE if best in group), (best,))
    elif is_one_of_two or (expected.is_english and is_other_script):
        found = (best, second)
    else:
        return []
    ours = codes.primary(expected.code)
    # A language that the model does not know is taken for a relative.
    is_known = ours in _identifier().nb_classes or any(ours in group for group in _ALIKE)
    if ours in found or "zxx" in found or not (is_known or found == ("en",)):
        return []
    # `tl` and `fil` are two codes of one language.
    return list({it.name: it for it in map(get_language, (best, *found))}.values())


def language_of(texts: Iterable[str], file: str) -> Language:
    """The language of `texts`, from the file named `file`: English, unless plainly another."""
    found = other_languages(texts, ENGLISH)
    if len(found) > 1:
        detail = f"The text seems to be {names(found)}. Choose its language with --language."
        raise InputError(Problem("language_needed", detail, file))
    return found[0] if found else ENGLISH


def names(languages: Iterable[Language]) -> str:
    """Such as “Danish (da) or Norwegian (no)”."""
    return " or ".join(f"{language.name} ({language.code})" for language in languages)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # noqa: PLC0415 - seldom needed

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Its three-letter codes are mostly dialects and creoles, which draw learners' text. `zxx`
    # stands for no language at all.
    identifier.set_languages([c for c in identifier.nb_classes if len(c) == 2 or c == "zxx"])
    return identifier
