"""The rules for a file that only sets each source beside a target, and may do so wrongly."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spanlock.files.inputs import InputFile
from spanlock.files.problems import ProblemHandler
from spanlock.formats.corpus import instructions
from spanlock.formats.corpus.sentences import EmptyTarget, Format, Layout, Sentence
from spanlock.formats.corpus.slips import without_slips
from spanlock.formats.corpus.warnings import Notes

_REFERENCES_TO_ALIGN = 20


def paired(
    sentences: Iterable[Sentence],
    layout: Layout,
    files: Sequence[InputFile],
    refuse: ProblemHandler,
    notes: Notes,
) -> Iterator[Sentence]:
    if layout.instruction:
        sentences = _without_instructions(sentences, layout.instruction, notes)
    # MuCGEC has a sentence's corrections on its own line, where they cannot slip.
    aligned = 0 if layout.options.format is Format.MUCGEC else _REFERENCES_TO_ALIGN
    for reference in layout.annotators[:aligned]:
        name = files[min(reference + 1, len(files) - 1)].name
        sentences = without_slips(sentences, reference, name, refuse, notes)
    meaning = layout.options.empty_target
    for sentence in sentences:
        if sentence.source and sentence.targets == ("",):
            notes.add(f"empty_{meaning or 'target'}", sentence.line)
            if meaning == EmptyTarget.LEAVE_OUT:
                continue
            if meaning == EmptyTarget.NO_CHANGE:
                sentence = replace(sentence, target=sentence.source)
        yield replace(sentence, references=()) if sentence.references else sentence


def _without_instructions(
    sentences: Iterable[Sentence], find: instructions.Finder, notes: Notes
) -> Iterator[Sentence]:
    for sentence in sentences:
        if instruction := find(sentence):
            notes.add("instruction", sentence.line)
        yield instructions.without(sentence, instruction)
