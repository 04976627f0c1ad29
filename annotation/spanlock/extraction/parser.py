"""spaCy's pipeline, run so that work shared by the sentences of a batch is done once.

A source, its target and their variants are nearly the same words. The encoder sees one neighbour
each way in each layer, so a layer is run once for each distinct window. The model's own layers
and components do all the computing, and the result is that of `nlp(doc)`.
"""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc
from thinc.api import use_ops
from threadpoolctl import ThreadpoolController

from spanlock.extraction.model import NAME, VERSION, model_path, model_version
from spanlock.extraction.rules import Rules

# A case's sentences are asked for again and again: for their edits, warnings and traits.
RECENT_SENTENCES = 1000
# The parser takes a quarter of these at once. It needs 4 KB a token, and slows down past the cache.
PARSER_BATCH = 128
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
        self._rules = Rules(self.nlp) if model_version() == f"{NAME}-{VERSION}" else None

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
        if not self._rules or any(word.isspace() for word in set().union(*sentences)):
            return list(self.nlp.pipe(docs))
        if filled := [doc for doc in docs if len(doc)]:
            self._encode(filled, [words for words in sentences if words])
            filled = list(self._pipes["tagger"].pipe(filled, batch_size=len(filled)))
            filled = list(self._pipes["parser"].pipe(filled, batch_size=PARSER_BATCH))
            self._rules.apply(filled)
            for doc in filled:
                doc.tensor = _NO_TENSOR
        return docs

    def _encode(self, docs: Sequence[Doc], sentences: Sequence[Sequence[str]]) -> None:
        """Set each `Doc.tensor`, as the tok2vec component would."""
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
        start = len(padding)
        for doc in docs:
            doc.tensor = vectors[rows[start : start + len(doc)]]
            start += len(doc) + len(padding)
