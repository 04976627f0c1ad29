"""ERRANT's typed edits between two parsed sentences. Importing this module imports spaCy."""

from errant.edit import Edit
from errant.en.classifier import classify
from spacy.tokens import Doc

from spanlock.extraction.alignment import Core, align, runs
from spanlock.extraction.merging import Sentences, merge
from spanlock.locks import Lock


def typed_edits(source: Doc, target: Doc) -> tuple[Lock, ...]:
    sentences = Sentences(list(source), list(target))
    core = Core.of(*([token.text for token in tokens] for tokens in sentences))
    old_tags, new_tags = (
        [(token.lemma_, token.pos_) for token in tokens[core.offset : core.offset + len(words)]]
        for tokens, words in zip(sentences, (core.old, core.new), strict=True)
    )
    steps = (
        step for run in runs(align(core, old_tags, new_tags)) for step in merge(run, sentences)
    )
    edits = (classify(Edit(source, target, step[1:])) for step in steps)
    return tuple(Lock(edit.o_start, edit.o_end, edit.c_str, edit.type) for edit in edits)
