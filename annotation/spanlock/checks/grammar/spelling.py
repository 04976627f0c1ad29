"""Rules about how words are written."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import OSA
from spacy.tokens import Doc, Token

from spanlock.checks import lexicon
from spanlock.checks.grammar.change import Change, Fault, around, spaced, text_beside
from spanlock.checks.lexicon import word_set
from spanlock.messages import _

SPELT_OUT = re.compile(r"[A-Za-z]+(-[A-Za-z]+)*")
WORD_OR_HYPHEN = re.compile(r"[a-z-]+|n't|'[a-z]{0,2}")
CLITIC_HOSTS = word_set("ca wo sha ai gon wan")
MAY_REPEAT = word_set("had that very so really many long far no ha bye . ! ? - \" ' ) ( *")
STOPS = word_set(". ! ?")
CONFUSED = [
    word_set(group)
    for group in (
        "their there they",
        "then than",
        "to too two",
        "of off",
        "were where",
        "lose loose",
        "affect effect",
        "affects effects",
        "quite quiet",
        "weather whether",
        "accept except",
        "advice advise",
        "though thought through",
        "form from",
        "live life leave",
        "choose chose choice",
        "thing think",
        "know now",
        "hole whole",
        "here hear",
        "which witch",
        "whose who",
        "principal principle",
    )
]


def unknown_words(change: Change) -> Iterator[Fault]:
    known = {word.lower_ for word in change.before}
    for step in change.steps:
        for word in step.new:
            if word.lower_ not in known and not _is_latin(word.text):
                detail = _("“%(word)s” is not written in Latin letters.", word=word)
                yield Fault("misspelling", detail, around(word))
            if word.lower_ in known or not SPELT_OUT.fullmatch(word.text) or _is_spelt_well(word):
                continue
            # An unknown word with a capital is a name, unless it garbles the word that it replaces.
            is_garbled = any(OSA.distance(old.lower_, word.lower_) <= 2 for old in step.old)
            meant = lexicon.nearest_word(word.text)
            if word.is_lower or is_garbled or (word.i == 0 and meant and word.pos_ != "PROPN"):
                yield Fault("misspelling", _not_in_dictionary(word, meant), around(word))


def _is_latin(word: str) -> bool:
    return all("LATIN" in unicodedata.name(letter, "") for letter in word if letter.isalpha())


def _not_in_dictionary(word: Token, meant: str | None) -> str:
    if meant:
        return _(
            "“%(word)s” is not in the dictionary. Did you mean “%(meant)s”?", word=word, meant=meant
        )
    return _("“%(word)s” is not in the dictionary. Check its spelling.", word=word)


def respellings(change: Change) -> Iterator[Fault]:
    """Real words that are misspellings of the old ones: split, run together, or often confused."""
    for step in change.steps:
        old, new = ([word.lower_ for word in words] for words in (step.old, step.new))
        if old == new or not _letters(old) or not all(map(WORD_OR_HYPHEN.fullmatch, old)):
            continue
        is_confused = len(old) == len(new) == 1 and any({*old, *new} <= group for group in CONFUSED)
        if is_confused or _letters(old) == _letters(new):
            detail = _(
                "“%(new)s” may be a misspelling of “%(old)s”.",
                new=spaced(step.new),
                old=spaced(step.old),
            )
            yield Fault("misspelling", detail, step.after)


def doubled_words(sentence: Doc) -> Iterator[Fault]:
    for first, second in pairwise(sentence):
        if first.lower_ == second.lower_ and first.lower_ not in MAY_REPEAT:
            detail = _("“%(word)s” appears twice in a row.", word=second)
            yield Fault("doubled_word", detail, around(first, second))


def lost_capitals(sentence: Doc) -> Iterator[Fault]:
    first = next((word for word in sentence if not word.is_punct), None)
    for word in sentence:
        if word.is_lower and word.text[0].isalpha():
            is_initial = word.i == first.i if first else False
            is_name = word.text == "i" or (len(word) > 3 and lexicon.is_name(word.text))
            if is_initial or is_name:
                detail = _("“%(word)s” needs a capital letter.", word=word)
                yield Fault("lost_capital", detail, around(word))


def changed_capitals(change: Change) -> Iterator[Fault]:
    for step in change.steps:
        for new in step.new:
            old = next((old for old in step.old if old.lower_ == new.lower_), None)
            if old is None or old.text == new.text:
                continue
            if new.is_lower and (_opens(new) or not _opens(old)):
                detail = _("“%(word)s” has lost its capital letter.", word=old)
                yield Fault("lost_capital", detail, around(new))
            elif old.is_lower and not _opens(new):
                yield _stray_capital(new)
    first = change.before[0]
    if change.stays(first) and first.is_title and first.pos_ != "PROPN" and first.text != "I":
        word = change.now(first)
        if not _opens(word) and not lexicon.is_name(word.text):
            yield _stray_capital(word)


def _stray_capital(word: Token) -> Fault:
    detail = _("“%(word)s” does not need a capital letter here.", word=word)
    return Fault("stray_capital", detail, around(word))


def _opens(word: Token) -> bool:
    """Whether the word may begin a sentence or a quotation."""
    return word.i == 0 or text_beside(word, -1) in STOPS | word_set(": \" ' “ ‘ ( - ...")


def _is_spelt_well(word: Token) -> bool:
    if word.lower_ in CLITIC_HOSTS or text_beside(word, 1) == "-":
        return True
    if len(word) == 1:
        return word.text in "ai" or not word.is_lower or text_beside(word, 1) in {")", "."}
    first, *rest = word.text.split("-")
    return all(map(lexicon.is_word, rest or [first]))


def _letters(words: list[str]) -> str:
    return re.sub(r"[\W_]", "", "".join(words))
