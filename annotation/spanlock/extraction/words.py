"""What ERRANT's aligner and merger read of a parse: far less than a `Doc`, and easy to store."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from spacy.parts_of_speech import IDS
from spacy.tokens import Doc

MOST_REMEMBERED = 20_000


class Word(NamedTuple):
    """A token, under spaCy's names. ERRANT only compares `lower`, so here it is text."""

    text: str
    lower: str
    lower_: str
    tag_: str
    pos: int
    pos_: str
    lemma_: str

    @staticmethod
    @lru_cache(maxsize=MOST_REMEMBERED)
    def of(text: str, tag: str, pos: str, lemma: str) -> "Word":
        return Word(text, text.lower(), text.lower(), tag, int(IDS[pos]), pos, lemma)


def tags_of(doc: Doc) -> str:
    """Each token's tag, part of speech and lemma, as one line. The tokens hold no white space."""
    return "\t".join([f"{token.tag_} {token.pos_} {token.lemma_}" for token in doc])


def words_of(tokens: Sequence[str], tags: str) -> list[Word]:
    """The words of a sentence for which `tags_of` gave these `tags`."""
    return [
        Word.of(token, *its.split(" ", 2))
        for token, its in zip(tokens, tags.split("\t"), strict=False)
    ]
