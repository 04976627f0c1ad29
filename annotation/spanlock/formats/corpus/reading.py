"""A corpus in any format, as a stream of tokenised sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from spanlock.errors import InputError, Problem
from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.problems import ProblemHandler, Problems, ignore, quoted
from spanlock.formats.benchmarks import MIXED_LANGUAGES
from spanlock.formats.corpus import instructions, rewritten
from spanlock.formats.corpus.opening import open_files
from spanlock.formats.corpus.pairs import paired
from spanlock.formats.corpus.references import for_each_target
from spanlock.formats.corpus.sentences import CorpusOptions, Layout, Sentence
from spanlock.formats.corpus.tokenizing import seems_tokenized, tokenized
from spanlock.formats.corpus.typography import composed_alike, typed_alike
from spanlock.formats.corpus.warnings import CorpusWarnings, Notes
from spanlock.languages import ENGLISH, get_language
from spanlock.languages.codes import is_code
from spanlock.languages.detection import SENTENCES_TO_JUDGE, mismatch, other_language

GUESS = CorpusOptions()

_SENTENCES_TO_JUDGE = 1_000
_DOCUMENT_HEADER = re.compile(r"# ?\d{4}")  # As in UA-GEC.


def read_corpus(
    files: Sequence[InputFile],
    options: CorpusOptions = GUESS,
    *,
    warn: ProblemHandler = ignore,
    every_line: bool = False,
) -> Iterator[Sentence]:
    """The tokenised sentences of a corpus.

    `files` is one M2, table, JSON, Parquet or benchmark file; or parallel text, sources first.
    `options` overrides what would be guessed, and `warn` gets each warning. `every_line`
    keeps documents' headers and sentences that could not be annotated, as predictions have them.

    Valid sentences come as they are read, and an InputError with all problems comes after the last.
    So store nothing permanently until the iterator has ended.
    """
    with Problems() as refuse:
        layout = open_corpus(files, options)
        yield from read_layout(
            layout, files, warn if options.skip_faulty else refuse, warn, every_line
        )


def open_corpus(files: Sequence[InputFile], options: CorpusOptions) -> Layout:
    """Look at the start of `files`, and guess whatever `options` leaves open."""
    layout = open_files(files, options)
    if layout.has_edits:
        return layout
    sample: list[Sentence] = []
    with suppress(InputError):  # Reading will run into it again, and report it.
        sample += islice(layout.read(ignore, ignore), _SENTENCES_TO_JUDGE)
    if find := instructions.find_instruction(sample):
        sample = [instructions.without(sentence, find(sentence)) for sentence in sample]
    options = layout.options
    if options.tokenized is None:
        options = replace(options, tokenized=seems_tokenized(sample))
    if options.language is None:
        options = replace(options, language=_stated_language(sample))
    return replace(layout, options=options, instruction=find)


def _stated_language(sample: Sequence[Sentence]) -> str | None:
    """The one code in a column `language`, unless the text belies it: it may be the writers'."""
    code, *others = {sentence.extra.get("language", "") for sentence in sample} or {""}
    if others or code == ENGLISH.code or not is_code(code):
        return None
    return None if other_language((it.source for it in sample), get_language(code)) else code


def read_layout(
    layout: Layout,
    files: Sequence[InputFile],
    refuse: ProblemHandler,
    warn: ProblemHandler,
    every_line: bool = False,
) -> Iterator[Sentence]:
    """The sentences of `layout`, opened from `files`, that pass the rules of every format.

    `refuse` gets the problem of each sentence that does not, and `warn` the warnings.
    """
    file = files[0]
    for notice in _notices(layout, files):
        warn(notice)
    notes = Notes()
    warnings = CorpusWarnings(file.name, notes, layout.has_edits)
    faults = count = 0

    def fault(problem: Problem) -> None:
        nonlocal faults
        faults += 1
        limits.check_count(faults + count, file.name)
        refuse(problem)

    sentences = layout.read(fault, warn)
    if not every_line:
        sentences = _only_sentences(sentences, notes)
    if not layout.has_edits:
        sentences = paired(sentences, layout, files, fault, notes)
    sentences = _in_one_language(sentences, layout.options.language, file, fault, warn)
    for sentence in sentences:
        is_case = bool(sentence.variants) or sentence.locks is not None
        problem = _fault(sentence, file)
        if not problem and not is_case:
            # Before tokenising, which splits `café.` only if its accent is composed.
            sentence = for_each_target(composed_alike, sentence)
            if (typed := for_each_target(typed_alike, sentence)) is not sentence:
                notes.add("typography", sentence.line)
            is_raw = not (layout.options.tokenized or layout.has_edits)
            if is_raw or typed is not sentence:
                sentence = for_each_target(tokenized, typed) if is_raw else typed
                problem = _fault(sentence, file)
        if not problem and sentence.rewrites:
            try:
                sentence = rewritten.with_variants(sentence)
            except ValueError as error:
                problem = Problem("bad_case", str(error), file.name, sentence.line)
        if problem:
            fault(problem)
            continue
        count += 1
        limits.check_count(faults + count, file.name)
        warnings.add(sentence)
        yield sentence
    if not count and (not faults or layout.options.skip_faulty):
        raise file.error("empty_file", "The file holds no sentences that can be read.")
    for warning in warnings:
        warn(warning)


def _only_sentences(sentences: Iterable[Sentence], notes: Notes) -> Iterator[Sentence]:
    for sentence in sentences:
        source = sentence.source
        is_header = source[:1] == "#" and _DOCUMENT_HEADER.fullmatch(source)
        if sentence.is_unannotated:
            notes.add("unannotated", sentence.line)
        elif is_header and {source} == set(sentence.targets) and not sentence.variants:
            notes.add("document_header", sentence.line)
        else:
            yield sentence


def _in_one_language(
    sentences: Iterable[Sentence],
    chosen: str | None,
    file: InputFile,
    refuse: ProblemHandler,
    warn: ProblemHandler,
) -> Iterator[Sentence]:
    """In the `chosen` language, or else the first sentence's. Text in another draws a warning."""
    language = get_language(chosen) if chosen else None
    sample: list[str] = []

    def judge() -> None:
        if language and (found := other_language(sample, language)):
            warn(Problem("other_language", mismatch(found, language), file.name))

    for sentence in sentences:
        language = language or get_language(sentence.language)
        if len(sample) < SENTENCES_TO_JUDGE:
            sample.append(sentence.source)
            if len(sample) == SENTENCES_TO_JUDGE:
                judge()
        if sentence.language == language.code:
            yield sentence
        elif not chosen:
            refuse(Problem("mixed_languages", MIXED_LANGUAGES, file.name, sentence.line))
        else:
            extra = {k: v for k, v in sentence.extra.items() if (k, v) != ("language", chosen)}
            yield replace(sentence.in_language(language), extra=extra)
    if len(sample) < SENTENCES_TO_JUDGE:
        judge()


def _notices(layout: Layout, files: Sequence[InputFile]) -> Iterator[Problem]:
    """Choices that were made in reading, of which a person should know."""
    options, name = layout.options, files[0].name
    for file, encoding in zip(files, layout.encodings, strict=False):
        if encoding != "UTF-8":
            yield Problem("encoding", f"The file is read as {encoding}.", file.name)
    if len(layout.sheets) > 1:
        detail = f"Of {len(layout.sheets)} sheets, only {quoted(options.sheet or '')} is read."
        yield Problem("other_sheets", detail, name)
    if above := layout.lines_above_header:
        detail = (
            f"Line {options.header_line} is the header, so the rows above it are not read:"
            f" {len(above):,}. If they hold sentences, name another header line, or 0 for none."
        )
        yield Problem("rows_above_header", detail, name, above[0])
    if len(layout.annotators) > 1 and options.annotator is not None:
        detail = (
            f"Of {len(layout.annotators)} annotators' corrections,"
            f" those of annotator {options.annotator} make the targets."
        )
        yield Problem("other_annotators", detail, name)


def _fault(sentence: Sentence, file: InputFile) -> Problem | None:
    texts = [
        text for pair in (sentence, *sentence.variants) for text in (pair.source, *pair.targets)
    ]
    if not sentence.source:
        code, detail = "empty_source", "The source is empty. Add it, or remove its target too."
    elif excess := limits.too_many_references(len(sentence.targets)):
        code, detail = "too_many_references", excess
    elif excess := next(filter(None, map(limits.too_long, texts)), None):
        code, detail = "sentence_too_long", excess
    elif any(not m.start <= m.end <= sentence.source.count(" ") + 1 for m in sentence.marks):
        code, detail = "span_out_of_range", "An uncorrected span does not fit the source."
    else:
        return None
    return Problem(code, detail, file.name, sentence.line)
