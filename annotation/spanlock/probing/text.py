"""The sentences that a probe runs on, with references for any of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.reading import Reading

# Among a sentence's `extra`, which is saved, this says that its target is only its source again.
NO_REFERENCE = {"reference": "none"}


@dataclass(frozen=True, slots=True)
class Text:
    sentences: Sequence[Sentence]
    is_raw: bool

    @classmethod
    def of(cls, reading: Reading) -> "Text":
        found = list(reading)
        # Probing a corpus against itself would lock nothing, and reward a system that does nothing.
        corrects = any(it.variants or it.marks or {*it.targets} != {it.source} for it in found)
        sentences = [it if corrects and it.has_target else _without_reference(it) for it in found]
        return cls(sentences, is_raw=not reading.layout.options.tokenized)

    @property
    def language(self) -> str:
        return self.sentences[0].language


def has_reference(sentence: Sentence) -> bool:
    return not NO_REFERENCE.items() <= sentence.extra.items()


def _without_reference(sentence: Sentence) -> Sentence:
    extra = {**sentence.extra, **NO_REFERENCE}
    return replace(sentence, target=sentence.source, other_targets=(), locks=None, extra=extra)
