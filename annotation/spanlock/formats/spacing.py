"""Text as files hold it: raw or tokenised, and without spaces in Chinese and Japanese."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from spanlock.cases import Case, Pair
from spanlock.languages import ENGLISH, Language, get_language

P = TypeVar("P", bound=Pair)

# What a tokeniser would have split: punctuation or a clitic that sticks to its word.
_RAW = re.compile(
    r"""\w[,;!?](?:\s|$) | \S[،؛؟۔।](?:\s|$) | \w["”’)][.,](?:\s|$)
      | (?<![\w.])(?!etc\.)(?:[^\W\d]{2,}|\d+)\.["”’)]*$
      | [^\W\d](?:n['’]t|['’](?:s|m|d|re|ve|ll))\b""",
    re.VERBOSE,
)
_SPLIT = re.compile(r" (?:[.,;!?،؛؟۔।]|n['’]t|['’]s)(?= |$)")


def is_raw(text: str) -> bool:
    """Whether `text` has more that a tokeniser would split than that one has split."""
    return len(_RAW.findall(text)) > len(_SPLIT.findall(text))


def seem_tokenized(texts: Sequence[str]) -> bool:
    """Tokenised corpora have a stray full stop here and there; raw text has one in most lines."""
    return sum(map(is_raw, texts)) * 20 <= len(texts)


def tokenized(pair: P, language: Language) -> P:
    """`pair`, which is raw text, with all its sides tokenised alike."""
    tokens = {text: " ".join(language.tokenize(text)) for text in {pair.source, *pair.targets}}
    return respaced(pair, tokens.__getitem__)


def shown(case: Case) -> Case:
    """`case` without the spaces that its language does not write. Positions still count tokens."""
    language = get_language(case.language)
    return _respaced(case, language.show) if language.by_character else case


def in_language(case: Case, language: Language | None) -> Case:
    """`case` as one in `language`. If that gives it other tokens, it loses its locks and edits."""
    if language is None or language.code == case.language:
        return case
    if language.by_character:
        source, case = case.original.source, _respaced(case, language.read)
        if case.original.source != source:
            variants = tuple(replace(variant, perturbation=None) for variant in case.variants)
            case = replace(case, locks=None, variants=variants)
    return replace(case, language=language.code)


def stated(code: str) -> dict[str, str]:
    """The field that names a record's language. English needs none."""
    return {} if code == ENGLISH.code else {"language": code}


def respaced(pair: P, change: Callable[[str], str]) -> P:
    """`pair` with `change` made to its source and to each target."""
    others = tuple(map(change, pair.other_targets))
    return replace(
        pair, source=change(pair.source), target=change(pair.target), other_targets=others
    )


def _respaced(case: Case, change: Callable[[str], str]) -> Case:
    variants = tuple(
        replace(
            respaced(variant, change),
            perturbation=variant.perturbation
            and tuple(replace(edit, text=change(edit.text)) for edit in variant.perturbation),
        )
        for variant in case.variants
    )
    locks = case.locks and tuple(replace(x, correction=change(x.correction)) for x in case.locks)
    return replace(case, original=respaced(case.original, change), variants=variants, locks=locks)
