"""spaCy's pipeline, run so that work shared by the sentences of a batch is done once.

A source, its target and their variants are nearly the same words. The encoder sees one neighbour
each way in each layer, so a layer is run once for each distinct window. The result is that
of `nlp(doc)`.
"""

from collections import OrderedDict
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc
from thinc.api import use_ops
from threadpoolctl import ThreadpoolController

from spanlock.extraction.model import NAME, VERSION, model_path, model_version
from spanlock.extraction.rules import Rules
from spanlock.extraction.transitions import Numbers, Transitions, Vectors
from spanlock.extraction.words import tags_of

# A case's sentences are asked for again and again: for their edits, warnings and traits.
RECENT_SENTENCES = 1000
# The parser takes a quarter of these at once. It needs 4 KB a token, and slows down past the cache.
PARSER_BATCH = 128
# Parsing in step pays only for a sentence whose batch has this many times its tokens.
FEWEST_IN_STEP = 24
# `strings` are the words of the training data, which spaCy adds again as it meets them.
_UNUSED = ["ner", "senter", "strings"]
# The vectors are most of a document's memory, and nothing reads them after the parse.
_NO_TENSOR: Any = np.zeros((0,), dtype=np.float32)


class Parser:
    def __init__(self) -> None:
        # NumPy multiplies matrices up to three times as fast as spaCy's own BLIS.
        with use_ops("numpy", use_blis=False):
            self.nlp = spacy.load(model_path(), exclude=_UNUSED)
        self._threads = ThreadpoolController()
        self._pipes: dict[str, Any] = dict(self.nlp.pipeline)
        self._recent: OrderedDict[tuple[str, ...], Doc] = OrderedDict()
        # The short cuts rest on this model's architecture. Any other is run the plain way.
        self._is_known = model_version() == f"{NAME}-{VERSION}"
        if self._is_known:
            self._rules, self._transitions = Rules(self.nlp), Transitions(self._pipes["parser"])

    def tags(self, sentences: Sequence[Sequence[str]]) -> list[str]:
        """`tags_of` each parse, for tokens without white space. A large batch needs no `Doc`."""
        wanted = list(map(tuple, sentences))
        longest = sum(map(len, wanted)) // FEWEST_IN_STEP if self._is_known else 0
        found = {}
        if together := [words for words in dict.fromkeys(wanted) if 0 < len(words) <= longest]:
            with self._threads.limit(limits=1, user_api="blas"):
                found = self._tags_in_step(together)
        rest = [words for words in wanted if words not in found]
        found.update(zip(rest, map(tags_of, self.parse(rest)), strict=True))
        return [found[words] for words in wanted]

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Doc]:
        """The parses, which callers may share and so must not change."""
        wanted = list(map(tuple, sentences))
        new = [words for words in dict.fromkeys(wanted) if words not in self._recent]
        if new:
            # The matrices are small, and the other cores have processes of their own.
            with self._threads.limit(limits=1, user_api="blas"):
                self._recent.update(zip(new, self._parse(new), strict=True))
        docs = [self._recent[words] for words in wanted]
        for words in wanted:
            self._recent.move_to_end(words)
        while len(self._recent) > RECENT_SENTENCES:
            self._recent.popitem(last=False)
        return docs

    def _parse(self, sentences: Sequence[Sequence[str]]) -> list[Doc]:
        docs = [Doc(self.nlp.vocab, list(words)) for words in sentences]
        if not self._is_known or any(word.isspace() for word in set().union(*sentences)):
            return list(self.nlp.pipe(docs))
        if filled := [doc for doc in docs if len(doc)]:
            vectors, rows, bounds = self._encode([words for words in sentences if words])
            for doc, (start, end) in zip(filled, pairwise(bounds), strict=True):
                tensor: Any = vectors[rows[start:end]]
                doc.tensor = tensor
            filled = list(self._pipes["tagger"].pipe(filled, batch_size=len(filled)))
            filled = list(self._pipes["parser"].pipe(filled, batch_size=PARSER_BATCH))
            self._rules.apply(filled)
            for doc in filled:
                doc.tensor = _NO_TENSOR
        return docs

    def _tags_in_step(self, sentences: Sequence[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
        """A sentence on which the parser has a near-tie is left out, for spaCy to decide."""
        vectors, rows, bounds = self._encode(sentences)
        tagger, strings = self._pipes["tagger"], self.nlp.vocab.strings
        labels = np.array([strings[label] for label in tagger.labels], dtype=np.uint64)
        tags = labels[tagger.model.get_ref("softmax").predict(vectors).argmax(axis=1)][rows]
        relations, is_tied = self._transitions.relations(vectors, rows, bounds)
        numbers = {word: strings[word] for word in set().union(*sentences)}
        words = map(numbers.__getitem__, chain.from_iterable(sentences))
        tokens = list(zip(words, tags.tolist(), relations.tolist(), strict=True))
        lines = self._rules.tags([tokens[start:end] for start, end in pairwise(bounds)])
        found = zip(sentences, lines, is_tied, strict=True)
        return {sentence: line for sentence, line, tied in found if not tied}

    def _encode(self, sentences: Sequence[Sequence[str]]) -> tuple[Vectors, Numbers, Numbers]:
        """The tok2vec component's vectors, each token's row in them, and the sentences' bounds."""
        embed, encode = self._pipes["tok2vec"].model.layers
        padding = [0] * encode.attrs["pad"]
        numbers: dict[str, int] = {}
        line = padding.copy()
        for words in sentences:
            line += [numbers.setdefault(word, len(numbers) + 1) for word in words] + padding
        embedded = embed.predict([Doc(self.nlp.vocab, list(numbers))])[0]
        # `vectors[rows[n]]` is the vector at place n of the line. Row 0 is the padding.
        vectors, rows = np.vstack([np.zeros_like(embedded[:1]), embedded]), np.array(line)
        for residual in encode.layers[0].layers:
            _, transform = residual.layers[0].layers
            # Wrapping round spoils one more place of the outer padding in each layer. None is read.
            windows = np.stack([np.roll(rows, 1), rows, np.roll(rows, -1)], axis=1)
            keys = np.ravel_multi_index(tuple(windows.T), (len(vectors),) * 3)
            _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
            distinct = vectors[windows[firsts]]
            vectors = distinct[:, 1] + transform.predict(distinct.reshape(len(firsts), -1))
        return vectors, rows[np.array(line) > 0], np.cumsum([0, *map(len, sentences)])
