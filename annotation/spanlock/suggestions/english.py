"""Fit a model's guesses to an English sentence, with the parser and the lexicon."""

from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Token

from spanlock.checks import lexicon
from spanlock.edits import Edit, Span, Tokens, apply
from spanlock.extraction import parse
from spanlock.suggestions.guesses import Guess

INFLECTED = {"NOUN", "VERB", "ADJ", "ADV"}


def fitted(guesses: Iterable[Guess], sentence: Tokens, place: Span) -> Iterator[Guess]:
    """The `guesses` of the class of the word at `place` in `sentence`, in its form and case."""
    old = next(parse([sentence]))[place.start]
    keeps_capital = old.is_title and (old.text != "I" or old.i == 0)
    for guess, score in guesses:
        word = _in_form_of(old, guess.lower()) if guess.isalpha() else None
        if word is None or not lexicon.is_listed(word):
            continue
        if old.pos_ == "PROPN" and not guess.islower():
            yield Guess(guess, score)
        else:
            yield Guess(word.capitalize() if keeps_capital or word == "i" else word, score)


def keep_roles(sentence: Tokens, edits: Sequence[Edit]) -> list[bool]:
    """For each of `edits`, whether the parser gives the new word the role of the old one."""
    before, *parses = parse([sentence, *(apply(sentence, [edit]) for edit in edits)])
    return [
        _role(after[edit.start]) == _role(before[edit.start])
        for edit, after in zip(edits, parses, strict=True)
    ]


def _role(word: Token) -> tuple[str, str]:
    return word.tag_, word.dep_


def _in_form_of(old: Token, word: str) -> str | None:
    if old.pos_ == "PROPN":
        return word if lexicon.is_name(word) else None
    if old.pos_ not in INFLECTED:
        return word
    if lexicon.share_lemma(old.text, word, old.pos_):
        return None
    return lexicon.inflect(word, old.pos_, old.tag_)
