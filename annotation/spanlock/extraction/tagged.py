"""ERRANT's edits between two parsed sentences. Importing this module imports spaCy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from errant.edit import Edit
from errant.en.classifier import classify
from spacy.tokens import Doc

from spanlock.extraction.alignment import Core, align, runs
from spanlock.extraction.merging import Sentences, merge
from spanlock.locks import UNCORRECTED, Lock


class Parsed(NamedTuple):
    words: Sequence[str]
    doc: Doc


def edits_with_tags(source: Parsed, target: Parsed, *, typed: bool) -> Iterator[Lock]:
    """The edits. Unless `typed`, every type is empty but `UNK`, which is not scored."""
    core = Core.of(source.words, target.words)
    old_tags, new_tags = (
        [(token.lemma, token.pos_) for token in doc[core.offset : core.offset + len(words)]]
        for doc, words in ((source.doc, core.old), (target.doc, core.new))
    )
    for run in runs(align(core, old_tags, new_tags)):
        for step in merge(run, Sentences(source.doc, target.doc)):
            error = " ".join(source.words[step.start : step.end])
            correction = " ".join(target.words[step.target_start : step.target_end])
            kind = ""
            # Only an edit that changes nothing but case can be UNK.
            if typed or error.lower() == correction.lower():
                kind = classify(Edit(source.doc, target.doc, step[1:])).type
            yield Lock(
                step.start, step.end, correction, kind if typed or kind == UNCORRECTED else ""
            )
