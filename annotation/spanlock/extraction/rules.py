"""The model's rules for parts of speech and lemmas, run once for each case that they tell apart.

spaCy's attribute ruler tries some 180 patterns on every token. Nearly all of them look at one
token's tag and relation, and at its text only if that is one of a few hundred words.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

MOST_REMEMBERED = 100_000
# The words, and the relation, with which the patterns of two tokens begin.
OPENING_WORDS = frozenset({"ai", "c'm", "gon", "got", "let", "y", "y'"})
OPENING_RELATION = "expl"
# What the patterns' regular expressions match. Every other word that they look for is listed.
MATCHED_WORDS = frozenset({"n't", "nt", "nothin'", "nuthin'", "y", "y'"})
_GIVEN: list[int | str] = ["ORTH", "TAG", "DEP"]
_DERIVED: list[int | str] = ["POS", "LEMMA", "MORPH"]

# The numbers that spaCy gives a token's `_GIVEN`, or its `_DERIVED`.
Row = tuple[int, ...]


class Rules:
    def __init__(self, nlp: Language) -> None:
        self._vocab = nlp.vocab
        pipes: dict[str, Any] = dict(nlp.pipeline)
        self._ruler, self._lemmatizer = pipes["attribute_ruler"], pipes["lemmatizer"]
        # The model stores its words as lists, which the lemmatiser would read through each time.
        index = self._lemmatizer.lookups.get_table("lemma_index")
        for part_of_speech, words in list(index.items()):
            index[part_of_speech] = frozenset(words)
        self._named = MATCHED_WORDS.union(_listed_words(self._ruler.patterns))
        self._any_word = nlp.vocab["word"].orth
        self._ruled: dict[Row, Row] = {}
        self._derived: dict[Row, Row] = {}
        self._openers: set[Row] = set()

    def apply(self, docs: Sequence[Doc]) -> None:
        """Set parts of speech, lemmas and features, as the ruler and the lemmatiser would."""
        sentences = [list(map(tuple, doc.to_array(_GIVEN).tolist())) for doc in docs]
        if len(self._derived) > MOST_REMEMBERED:
            self._derived.clear()
        if new := list(set().union(*sentences).difference(self._derived)):
            self._learn(new)
        for doc, tokens in zip(docs, sentences, strict=True):
            rows = [self._derived[token] for token in tokens]
            if not self._openers.isdisjoint(tokens):
                for part in self._phrases(tokens):
                    rows[part] = _rows(self._lemmatizer(self._ruler(self._doc(tokens[part]))))
            _set(doc, rows)

    def _phrases(self, tokens: Sequence[Row]) -> Iterator[slice]:
        """Each run of tokens that may open a pattern of two, with the token after it."""
        start = 0
        for opens, run in groupby(tokens, self._openers.__contains__):
            end = start + len(list(run))
            if opens:
                yield slice(start, end + 1)
            start = end

    def _learn(self, tokens: Sequence[Row]) -> None:
        strings, alike = self._vocab.strings, {}
        for token in tokens:
            lower = strings[token[0]].lower()
            if lower in OPENING_WORDS or strings[token[2]] == OPENING_RELATION:
                self._openers.add(token)
                self._derived[token] = ()  # It is ruled on in its phrase.
            else:
                alike[token] = token if lower in self._named else (self._any_word, *token[1:])
        if new := list(set(alike.values()).difference(self._ruled)):
            self._ruled.update(zip(new, _rows(self._ruler(self._doc(new))), strict=True))
        if alike:
            doc = self._doc(list(alike))
            _set(doc, [self._ruled[token] for token in alike.values()])
            self._derived.update(zip(alike, _rows(self._lemmatizer(doc)), strict=True))

    def _doc(self, tokens: Sequence[Row]) -> Doc:
        strings = self._vocab.strings
        words, tags, relations = ([strings[token[n]] for token in tokens] for n in range(3))
        return Doc(self._vocab, words, tags=tags, deps=relations, heads=list(range(len(words))))


def _listed_words(rules: Sequence[dict[str, Any]]) -> Iterator[str]:
    for rule in rules:
        for pattern in rule["patterns"]:
            for lower in (token.get("LOWER", {}) for token in pattern):
                yield from [lower] if isinstance(lower, str) else lower.get("IN", ())


def _rows(doc: Doc) -> list[Row]:
    return list(map(tuple, doc.to_array(_DERIVED).tolist()))


def _set(doc: Doc, rows: Sequence[Row]) -> None:
    array: Any = np.array(rows, dtype=np.uint64)
    doc.from_array(_DERIVED, array)
