"""ERRANT's edits between two parsed sentences. Importing this module imports spaCy."""

from collections.abc import Iterator, Sequence

from errant.edit import Edit
from errant.en.classifier import classify
from spacy.tokens import Doc

from spanlock.extraction.alignment import align
from spanlock.extraction.merging import Sentences, merge
from spanlock.extraction.steps import Core, runs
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
            if docs:
                kind = classify(Edit(*docs, step[1:])).type
            else:
                kind = UNCORRECTED if _is_unchanged(old, new) else ""
            yield Lock(step.start, step.end, " ".join([word.text for word in new]), kind)


def _is_unchanged(old: Sequence[Word], new: Sequence[Word]) -> bool:
    """ERRANT drops last words that differ only in case, and calls it `UNK` if the rest is equal."""
    is_recased = [word.lower for word in old] == [word.lower for word in new]
    return is_recased and old[0].text == new[0].text
