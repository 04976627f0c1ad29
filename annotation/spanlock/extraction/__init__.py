"""Edits between two sentences, as ERRANT finds them. spaCy is loaded on first need."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from spanlock.cases import Pair
from spanlock.edits import Tokens
from spanlock.extraction.pipeline import pipeline
from spanlock.locks import Lock

if TYPE_CHECKING:
    from spacy.tokens import Doc

__all__ = ["extract", "parse", "tokenize"]


def tokenize(text: str) -> Tokens:
    """The tokens of raw text, by spaCy's rules."""
    with pipeline() as nlp:
        return tuple(token.text for token in nlp.tokenizer(" ".join(text.split())))


def parse(sentences: Iterable[Sequence[str]]) -> Iterator["Doc"]:
    """Each tokenised sentence, tagged, lemmatised and parsed."""
    from spacy.tokens import Doc  # noqa: PLC0415

    stream = iter(sentences)
    while batch := list(islice(stream, 128)):
        with pipeline() as nlp:
            docs = list(nlp.pipe([Doc(nlp.vocab, list(words)) for words in batch]))
        yield from docs


def extract(pairs: Iterable[Pair], *, jobs: int = 1) -> Iterator[tuple[Lock, ...]]:
    """ERRANT's typed edits for each tokenised pair, in order."""
    import errant  # noqa: PLC0415

    stream = iter(pairs)
    while batch := list(islice(stream, 128)):
        changed = [pair for pair in batch if pair.source != pair.target]
        texts = list({text: None for pair in changed for text in (pair.source, pair.target)})
        docs = dict(zip(texts, parse(text.split() for text in texts), strict=True))
        with pipeline() as nlp:
            annotator = errant.load("en", nlp)
            found = {
                pair: annotator.annotate(docs[pair.source], docs[pair.target]) for pair in changed
            }
        for pair in batch:
            yield tuple(Lock(e.o_start, e.o_end, e.c_str, e.type) for e in found.get(pair, ()))
