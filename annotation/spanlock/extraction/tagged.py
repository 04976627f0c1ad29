"""ERRANT's edits between two parsed sentences. Importing this module imports spaCy."""

from collections.abc import Iterator, Sequence

from errant.edit import Edit
from spacy.tokens import Doc

from spanlock.extraction.alignment import align
from spanlock.extraction.merging import Sentences, merge
from spanlock.extraction.steps import Core, Step, runs
from spanlock.extraction.words import Word
from spanlock.locks import UNCORRECTED, Lock


def edits_with_tags(
    source: Sequence[Word], target: Sequence[Word], docs: tuple[Doc, Doc] | None = None
) -> Iterator[Lock]:
    """The edits. Without both sentences' `docs`, every type is empty but `UNK`."""
    core = Core.of([word.text for word in source], [word.text for word in target])
    old_tags, new_tags = (
        tuple([(word.lemma_, word.pos_) for word in words[core.offset : core.offset + len(part)]])
        for words, part in ((source, core.old), (target, core.new))
    )
    for run in runs(align(core, old_tags, new_tags)):
        for step in merge(run, Sentences(source, target)):
            old, new = source[step.start : step.end], target[step.target_start : step.target_end]
            kind = _type(step, *docs) if docs else _untyped(old, new)
            yield Lock(step.start, step.end, " ".join([word.text for word in new]), kind)


def _type(step: Step, source: Doc, target: Doc) -> str:
    from errant.en.classifier import classify  # noqa: PLC0415 - it reads a dictionary of 20 MB

    return str(classify(Edit(source, target, step[1:])).type)


def _untyped(old: Sequence[Word], new: Sequence[Word]) -> str:
    """ERRANT drops last words that differ only in case, and calls it `UNK` if the rest is equal."""
    is_recased = [word.lower for word in old] == [word.lower for word in new]
    return UNCORRECTED if is_recased and old[0].text == new[0].text else ""
