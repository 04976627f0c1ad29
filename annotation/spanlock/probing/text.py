"""The sentences that a probe runs on, with references for any of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from spanlock.errors import SpanlockError
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.reading import only_sentences

# Among a sentence's `extra`, which is saved, this says that its target is only its source again.
NO_REFERENCE = {"reference": "none"}


@dataclass(frozen=True, slots=True)
class Text:
    sentences: Sequence[Sentence]

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "Text":
        found = list(only_sentences(sentences, Notes()))
        # Probing a corpus against itself would lock nothing, and reward a system that does nothing.
        corrects = any(it.variants or it.marks or {*it.targets} != {it.source} for it in found)
        if not found:
            raise SpanlockError("There are no sentences to probe.")
        return cls([it if corrects and it.has_target else _without_reference(it) for it in found])

    @property
    def language(self) -> str:
        return self.sentences[0].language


def has_reference(sentence: Sentence) -> bool:
    return not NO_REFERENCE.items() <= sentence.extra.items()


def _without_reference(sentence: Sentence) -> Sentence:
    extra = {**sentence.extra, **NO_REFERENCE}
    return replace(sentence, target=sentence.source, other_targets=(), locks=None, extra=extra)
