"""Any language that sets its words apart with spaces."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from itertools import islice, tee

from spanlock import tokens
from spanlock.cases import Pair
from spanlock.edits import Tokens
from spanlock.extraction import neutral
from spanlock.extraction.batch import BATCH_CHARACTERS, Request
from spanlock.extraction.workers import batches
from spanlock.languages import codes, frequencies, pipelines
from spanlock.languages.base import Language
from spanlock.languages.detokenizer import attach_marks
from spanlock.locks import Lock, joined

# What spaCy makes a token of, with its apostrophe.
_ELISIONS = {"ca": "[dlmnst]", "fr": r"[cdjlmnst]|\p{L}*qu", "it": r"\p{L}+"}


class NeutralLanguage(Language):
    """Edits come from the tokens alone. An installed spaCy pipeline only refines their types."""

    @property
    def primary(self) -> str:
        return codes.primary(self.code)

    def tokenize(self, text: str) -> Tokens:
        return pipelines.tokenize(self.primary, text)

    def token_pattern(self, split_hyphens: bool) -> str:
        return tokens.neutral(split_hyphens, elision=_ELISIONS.get(self.primary, ""))

    def detokenize(self, sentence: str) -> str:
        return attach_marks(sentence, elides=self.primary in _ELISIONS)

    def extract(
        self, pairs: Iterable[Pair], *, jobs: int = 1, typed: bool = True
    ) -> Iterator[tuple[Lock, ...]]:
        ours, aligned = tee(pairs)
        found = self._edits(Request(p.source, t, typed) for p in aligned for t in p.targets)
        for first, pair in zip(found, ours, strict=True):
            yield joined([first, *islice(found, len(pair.other_targets))])

    def find_edits(self, requests: Sequence[Request], *, jobs: int) -> Iterator[tuple[Lock, ...]]:
        new, found = self._edits(dict.fromkeys(requests)), {}
        for request in requests:
            if request not in found:
                found[request] = next(new)
            yield found[request]

    def parts_of_speech(self, texts: Sequence[str], *, jobs: int) -> Iterator[list[str]]:
        tags = self._tags(texts)
        return (tags.get(text) or [""] * len(text.split()) for text in texts)

    def frequency(self, words: Sequence[str]) -> float | None:
        scale = (frequencies.zipf(word, self.primary) for word in words)
        return min((value for value in scale if value is not None), default=None)

    def versions(self) -> Mapping[str, str]:
        pipeline = pipelines.installed(self.primary)
        return {
            "language": self.code,
            "extractor": f"{'characters' if self.by_character else 'neutral'}-{neutral.VERSION}",
            "spacy": version("spacy"),
            "model": pipelines.described(pipeline) if pipeline else "none",
        }

    def _edits(self, requests: Iterable[Request]) -> Iterator[tuple[Lock, ...]]:
        for batch in batches(requests, lambda request: request.weight, BATCH_CHARACTERS):
            typed = [(r.source, r.target) for r in batch if r.typed and r.source != r.target]
            tags = self._tags([text for pair in typed for text in pair])
            for source, target, _ in batch:
                old, new = source.split(), target.split()
                steps = neutral.align(old, new, by_character=self.by_character)
                sides = (tags[source], tags[target]) if {source, target} <= tags.keys() else None
                yield tuple(neutral.typed(step, old, new, sides) for step in steps)

    def _tags(self, texts: Sequence[str]) -> dict[str, list[str]]:
        """Empty unless a pipeline is installed."""
        if not (texts and (pipeline := pipelines.installed(self.primary))):
            return {}
        distinct = list(dict.fromkeys(texts))
        return dict(zip(distinct, self._tag(pipeline, distinct), strict=True))

    def _tag(self, pipeline: str, texts: Sequence[str]) -> list[list[str]]:
        return pipelines.tag_words(pipeline, [text.split() for text in texts])
