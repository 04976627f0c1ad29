"""Corpora that number their annotators: M2, and MuCGEC's files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from spanlock.edits import Span
from spanlock.errors import InputError, Problem
from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.problems import ProblemHandler, ignore
from spanlock.files.text import Lines
from spanlock.formats import m2, mucgec
from spanlock.formats.corpus.parallel import check_length
from spanlock.formats.corpus.references import check_annotator, check_reference
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout, Sentence
from spanlock.formats.corpus.warnings import Notes


def open_mucgec(lines: Lines, options: CorpusOptions) -> Layout:
    """A sentence with fewer references than the chosen one keeps its first."""
    check_length(lines, r"\d")
    most = max((len(row.corrections) for row in mucgec.read_rows(lines, ignore)), default=1)

    def read(refuse: ProblemHandler, warn: ProblemHandler) -> Iterator[Sentence]:
        check_reference(lines.file, chosen := options.annotator, most)
        for line, id, source, corrections, is_unannotated in mucgec.read_rows(lines, refuse):
            if is_unannotated:
                yield Sentence(source, source, id=id, line=line, is_unannotated=True)
            elif not corrections:
                detail = f"The source has no correction. Add one, or {mucgec.NO_ERROR} for none."
                refuse(Problem("missing_target", detail, lines.file.name, line))
            else:
                if chosen is not None:
                    corrections = corrections[chosen : chosen + 1] or corrections[:1]
                yield Sentence(
                    source, corrections[0], id=id, line=line, other_targets=corrections[1:]
                )

    options = replace(options, format=Format.MUCGEC, tokenized=False)
    annotators = tuple(range(min(most, limits.MAX_REFERENCES)))
    return Layout(options, read, encodings=(lines.encoding,), annotators=annotators)


def open_m2(lines: Lines, options: CorpusOptions) -> Layout:
    check_length(lines, "S ")
    annotators = m2.annotators(lines)
    return Layout(
        replace(options, format=Format.M2, tokenized=True),
        partial(_read_m2, lines, options.annotator, annotators),
        encodings=(lines.encoding,),
        annotators=annotators,
        has_edits=True,
    )


def _read_m2(
    lines: Lines,
    chosen: int | None,
    annotators: Sequence[int],
    refuse: ProblemHandler,
    warn: ProblemHandler,
) -> Iterator[Sentence]:
    check_annotator(lines.file, chosen, annotators)
    first, *others = annotators if chosen is None else [chosen]
    # ERRANT writes a noop line for “no errors”, so an absent annotator did not see the sentence.
    # A file with bare sentences, such as CoNLL-14's, says “no errors” by leaving the line out.
    is_silence_noop = bool(others) and any(
        not block.annotations for block in m2.read_blocks(lines, ignore)
    )
    notes, bare, noops, blocks = Notes(), Notes(), 0, 0
    for block in m2.read_blocks(lines, refuse):
        blocks += 1
        if not block.annotations:
            bare.add("bare_sentence", block.line)
        noops += {edit.type for edit in block.annotations} == {m2.NOOP}
        present = sorted({edit.annotator for edit in block.annotations} - {first})
        kept = others if is_silence_noop or not others else present
        try:
            yield _m2_sentence(block, [first, *kept[: limits.MAX_REFERENCES]], lines.file, notes)
        except InputError as error:
            refuse(error.problems[0])
    # Where bare sentences are not the usual way to say “no errors”, they may have lost their edits.
    is_unusual = bare.count("bare_sentence") <= max(noops, blocks // 20, blocks > 4)
    for found in (notes, bare) if is_unusual else (notes,):
        for problem in found.problems(lines.file.name):
            warn(problem)


def _m2_sentence(
    block: m2.Block, annotators: Sequence[int], file: InputFile, notes: Notes
) -> Sentence:
    """The first annotator's edits must be valid. Another's are left out if they are not."""
    targets: list[str] = []
    marks: list[Span] = []
    for annotator in annotators:
        for line in _repeated_insertions(block, annotator):
            notes.add("repeated_insertion", line)
        try:
            target, marked = m2.corrected(block, annotator, file)
        except InputError as error:
            if not targets:
                raise
            notes.add("faulty_reference", error.problems[0].line or block.line)
        else:
            targets.append(target)
            marks += [mark for mark in marked if mark not in marks]
    others = tuple(targets[1:])
    return Sentence(block.source, targets[0], tuple(marks), line=block.line, other_targets=others)


def _repeated_insertions(block: m2.Block, annotator: int) -> Iterator[int]:
    seen = set()
    for edit in block.annotations:
        if edit.start == edit.end >= 0 and edit.annotator == annotator:
            if (edit.start, edit.correction) in seen:
                yield edit.line
            seen.add((edit.start, edit.correction))
