"""What the rules know of English words. `scripts/thesaurus` derives it from WordNet."""

from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from importlib.resources import files

from spacy.tokens import Token

PLAIN = "plain"
_COMPLEMENTS = {
    "dobj": "object",
    "nsubjpass": "object",
    "dative": "recipient",
    "oprd": "result",
    "acomp": "result",
    "attr": "result",
}


class Table(StrEnum):
    """Each maps a key to words. A key is a lemma and its part of speech, as in `walk VERB`."""

    # The words that can stand in its place, best first.
    SUBSTITUTES = "substitutes"
    # The values of `frame` with which it is used.
    FRAMES = "frames"
    # The adjectives that go with a noun.
    MODIFIERS = "modifiers"
    # The words with which it forms a set phrase, as "pay" does with "attention".
    PARTNERS = "partners"
    # Here the key is the name of a group, such as `city`.
    GROUPS = "groups"


def look_up(table: Table, lemma: str, part_of_speech: str) -> tuple[str, ...]:
    return _tables().get((table, f"{lemma.lower()} {part_of_speech}"), ())


def substitutes(word: Token) -> tuple[str, ...]:
    """The lemmas that can stand in the place of `word`, best first."""
    return look_up(Table.SUBSTITUTES, word.lemma_, word.pos_)


def group(name: str) -> tuple[str, ...]:
    return _tables()[Table.GROUPS, name]


def frame(word: Token) -> str:
    """What follows from a word in its sentence, such as `object+to` for "allow them to go"."""
    if word.pos_ == "ADV":
        return "degree" if word.head.pos_ in ("ADJ", "ADV", "NUM") else PLAIN
    if word.dep_ == "amod":
        return "attributive"
    found = ["object"] if _has_implied_object(word) else []
    for child in word.children:
        is_infinitive = any(it.tag_ == "TO" for it in child.children)
        if child.dep_ in ("xcomp", "ccomp", "acl") and is_infinitive:
            has_subject = any(it.dep_ in ("nsubj", "nsubjpass") for it in child.children)
            found.append("object+to" if has_subject else "to")
        elif child.dep_ == "xcomp":
            found.append("ing" if child.tag_ == "VBG" else "bare")
        elif child.dep_ in ("ccomp", "acl") and child.i > word.i and child.tag_ != "VBN":
            found.append("clause")
        elif child.dep_ == "prt" or (child.dep_ == "prep" and _is_complement(child)):
            found.append(f"_{child.lower_}")
        elif child.dep_ in _COMPLEMENTS:
            found.append(_COMPLEMENTS[child.dep_])
    return "+".join(found) or PLAIN


def _has_implied_object(verb: Token) -> bool:
    """As in "a book written by her"."""
    return verb.tag_ == "VBN" and verb.dep_ == "acl"


def _is_complement(preposition: Token) -> bool:
    """Whether the word before may have chosen it. After an object, "in" mostly gives a place."""
    is_next = preposition.i == preposition.head.i + 1
    return is_next or preposition.lower_ in ("to", "from", "with", "into", "of", "as", "about")


@cache
def _tables() -> Mapping[tuple[str, str], tuple[str, ...]]:
    text = (files("spanlock") / "assets/thesaurus/english.tsv").read_text("utf-8")
    rows = (line.split("\t") for line in text.splitlines())
    return {(table, key): tuple(words) for table, key, *words in rows}
