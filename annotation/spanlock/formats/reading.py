"""The one reader: any corpus or benchmark, from files, a folder or memory, as sentences."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from spanlock.cases import Case
from spanlock.errors import InputError, Problem
from spanlock.files import limits
from spanlock.files.inputs import InputFile, input_file
from spanlock.files.problems import ProblemHandler, Problems, first, ignore, quoted
from spanlock.files.records import Record
from spanlock.files.text import read_lines
from spanlock.formats import folders, m2
from spanlock.formats.corpus import rewritten
from spanlock.formats.corpus.columns import check_columns
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.pairs import lacks_target, paired
from spanlock.formats.corpus.references import check_annotator
from spanlock.formats.corpus.repeats import Repeats
from spanlock.formats.corpus.sentences import CorpusOptions, EmptyTarget, Format, Layout, Sentence
from spanlock.formats.corpus.typography import typed_alike
from spanlock.formats.corpus.wrappers import unwrap
from spanlock.formats.opening import open_files, open_tree, open_values
from spanlock.formats.spacing import seem_tokenized, tokenized
from spanlock.languages import ENGLISH, Language, get_language
from spanlock.languages.codes import is_code
from spanlock.languages.detection import SENTENCES_TO_JUDGE, language_of, names, other_languages

GUESS = CorpusOptions()
NO_VARIANTS = "The case has no variants. A benchmark needs at least one in each case."

_MIXED_LANGUAGES = (
    "This sentence is in a different language from the first one. Use one language per file."
)
_FOR_BUILDERS = ("repeated_sentence", "repeated_id", "other_annotators")
_PAIRS_TO_JUDGE = 1_000
_DOCUMENT_HEADER = re.compile(r"# ?\d{4}")  # As in UA-GEC.


class Need(Enum):
    """What a caller needs. Input that lacks it is refused."""

    SOURCES = auto()  # Only what a system is given. Text without targets stays as written.
    ANY = auto()  # Sources, and the targets of those that have one.
    TARGETS = auto()
    VARIANTS = auto()


@dataclass(frozen=True, slots=True)
class Rows:
    """Data in memory. Each value is a sentence, a tuple of a sentence and its corrections, a
    mapping with the keys that a JSON record would have, or a `Case`. Messages count them from 1.
    """

    values: Sequence[object]
    name: str = "the data"

    def records(self) -> Iterator[Record]:
        for number, value in enumerate(self.values, 1):
            match value:
                case str():
                    yield Record(number, {"source": value})
                case [source, target]:
                    yield Record(number, {"source": source, "target": target})
                case [source, *targets]:
                    yield Record(number, {"source": source, "target": targets or None})
                case _:
                    yield Record(number, dict(value) if isinstance(value, Mapping) else value)


Inputs = Sequence[Path | InputFile] | Rows


def read(
    inputs: Inputs,
    options: CorpusOptions = GUESS,
    *,
    need: Need = Need.TARGETS,
    warn: ProblemHandler = ignore,
    every_line: bool = False,
) -> "Reading":
    """Open a corpus or a benchmark. Iterate over the result for its tokenised sentences.

    `inputs` is one file or folder, parallel text with the sources first, or `Rows`. `options`
    replace what would be detected. `need` says what the data must have: sources, targets or
    variants. `warn` gets each note. `every_line` keeps document headers and sentences that could
    not be annotated, because predictions have a line for them.
    """
    is_target_optional = need in (Need.SOURCES, Need.ANY) and not options.empty_target
    if is_target_optional:
        options = replace(options, empty_target=EmptyTarget.DELETION)  # Lets `null` through.
    files, layout = _opened(inputs, options)
    if need is Need.SOURCES and layout.options.format is Format.M2:
        layout = _m2_sources(files[0], layout)
    if not layout.has_targets or (is_target_optional and not layout.has_edits):
        layout = _with_absent_targets(layout, skip_blanks=need is Need.ANY)
    size = SENTENCES_TO_JUDGE if layout.has_edits else _PAIRS_TO_JUDGE
    sample = first(layout.read(ignore, Notes()), size)
    if not layout.has_edits:
        sample = list(unwrap(sample, Notes()))
    options = layout.options
    if options.tokenized is None:
        is_kept = need is Need.SOURCES and not layout.has_targets
        sides = [it.source for it in sample], [it.target for it in sample]
        options = replace(options, tokenized=is_kept or all(map(seem_tokenized, sides)))
    if options.language is None:
        options = replace(options, language=_stated_language(sample))
    layout = replace(layout, options=options)
    return Reading(layout, files, sample, need, warn, every_line)


@dataclass(frozen=True, slots=True)
class Reading:
    """What `read` has opened. The options of its `layout` have the guesses filled in.

    Valid sentences come as they are read, and an InputError with all problems comes after the last.
    So store nothing permanently until the iteration has ended.
    """

    layout: Layout
    files: Sequence[InputFile]
    sample: Sequence[Sentence]
    need: Need
    warn: ProblemHandler
    every_line: bool

    def __iter__(self) -> Iterator[Sentence]:
        with Problems() as refuse:
            yield from self.checked(self._note if self.layout.options.skip_faulty else refuse)

    def cases(self) -> list[Case]:
        return [sentence.case for sentence in self]

    @property
    def stated_language(self) -> Language | None:
        """The one that the user or the file names. A file of cases need not name English."""
        if code := self.layout.options.language:
            return get_language(code)
        code = self.sample[0].language if self.sample else ENGLISH.code
        return None if code == ENGLISH.code else get_language(code)

    def language(self) -> Language:
        """The stated one, or else that of the text. Where two are close, an InputError asks."""
        sources = (sentence.source for sentence in self.sample)
        return self.stated_language or language_of(sources, self.files[0].name)

    def other_languages(self, expected: Language) -> list[Language]:
        """What the text is in, if plainly not `expected`: one language, or close ones."""
        return other_languages((sentence.source for sentence in self.sample), expected)

    def checked(self, refuse: ProblemHandler) -> Iterator[Sentence]:
        """The sentences that pass the rules of every format. `refuse` gets the others' problems."""
        layout, file = self.layout, self.files[0]
        self._require_what_is_needed()
        for notice in _notices(layout, self.files):
            self._note(notice)
        notes, sources, ids = Notes(), Repeats("sentence"), Repeats("id")
        faults = count = error_free = 0

        def fault(problem: Problem) -> None:
            nonlocal faults
            faults += 1
            limits.check_count(faults + count, file.name)
            refuse(problem)

        sentences = layout.read(fault, notes)
        if not self.every_line:
            sentences = only_sentences(sentences, notes)
        if layout.has_targets and not layout.has_edits:
            sentences = paired(sentences, layout, self.files, fault, notes)
        elif layout.columns and not layout.has_targets:
            sentences = unwrap(sentences, notes)
        for sentence in self._in_one_language(sentences, fault):
            try:
                finished = self._finished(sentence, notes)
            except InputError as error:
                fault(error.problems[0])
                continue
            count += 1
            limits.check_count(faults + count, file.name)
            error_free += finished.is_error_free
            sources.add(finished.source, finished.line)
            if finished.id:
                ids.add((finished.subset, finished.id), finished.line)
            yield finished
        if not count and (not faults or layout.options.skip_faulty):
            raise file.error("empty_file", "The file contains no sentences that can be read.")
        if error_free == count > 2:
            detail = "Every target equals its source, so there is no error to lock."
            self._note(Problem("no_errors", detail, file.name))
        for found in (notes, sources, ids):
            for problem in found.problems(file.name):
                self._note(problem)

    def _require_what_is_needed(self) -> None:
        layout, file = self.layout, self.files[0]
        is_corpus = layout.options.format is not Format.BENCHMARK and bool(self.sample)
        has_variants = any(it.variants or it.rewrites for it in self.sample)
        if self.need is Need.VARIANTS and is_corpus and not has_variants:
            detail = (
                "This is not a benchmark: it has no variants. Give a para.txt, a release, or"
                " JSONL or a table of cases."
            )
            raise file.error("not_a_benchmark", detail)
        if layout.annotators and self.sample:
            check_annotator(file, layout.options.annotator, layout.annotators)
        if layout.has_targets or self.need in (Need.SOURCES, Need.ANY):
            return
        if len(layout.columns) > 1:
            check_columns(file, layout.options, layout.columns, needs_targets=True)
        detail = (
            "This file seems to have one sentence per line, with no corrections. Add the file of"
            " corrections after it. If it is a table, name its columns."
        )
        raise file.error("no_targets", detail)

    def _in_one_language(
        self, sentences: Iterable[Sentence], refuse: ProblemHandler
    ) -> Iterator[Sentence]:
        name, chosen = self.files[0].name, self.layout.options.language
        stated, language = self.stated_language, self.language()
        if stated and (found := self.other_languages(stated)):
            detail = f"The text seems to be {names(found)}, but is read as {stated.name}."
            self._note(Problem("other_language", detail, name))
        elif not stated and not language.is_english:
            self._note(Problem("language", f"The text is read as {names([language])}.", name))
        for sentence in sentences:
            if sentence.language == language.code:
                yield sentence
            elif chosen or (not stated and sentence.language == ENGLISH.code):
                extra = {k: v for k, v in sentence.extra.items() if (k, v) != ("language", chosen)}
                yield replace(sentence.in_language(language), extra=extra)
            else:
                place = (sentence.file or name, sentence.line)
                refuse(Problem("mixed_languages", _MIXED_LANGUAGES, *place))

    def _finished(self, sentence: Sentence, notes: Notes) -> Sentence:
        """`sentence` in tokens, and with its variants. An InputError says what is wrong with it."""
        layout, name = self.layout, sentence.file or self.files[0].name
        _check(sentence, name)
        if not sentence.variants and sentence.locks is None:
            # Before tokenising, which splits `café.` only if its accent is composed.
            given, sentence = sentence, typed_alike(sentence, notes)
            if not (layout.options.tokenized or layout.has_edits):
                sentence = tokenized(sentence, get_language(sentence.language))
            if sentence is not given:
                _check(sentence, name)
        if sentence.rewrites:
            try:
                sentence = rewritten.with_variants(sentence)
            except ValueError as error:
                raise InputError(Problem("bad_case", str(error), name, sentence.line)) from None
        if self.need is Need.VARIANTS and not sentence.variants:
            raise InputError(Problem("no_variants", NO_VARIANTS, name, sentence.line))
        return sentence

    def _note(self, problem: Problem) -> None:
        """Pass `problem` on, unless it bears only on building a benchmark and nobody builds one."""
        code, files = problem.code, self.files
        if self.need is not Need.TARGETS and code in ("no_errors", "blank_line"):
            return
        is_building = self.need is Need.TARGETS and not self.every_line
        if not is_building and code in _FOR_BUILDERS:
            return
        is_of_targets = code.startswith("empty_") or code.endswith(("_target", "_targets"))
        if is_of_targets and len(files) > 1 and problem.file == files[0].name:
            problem = replace(problem, file=files[1 + (self.layout.options.annotator or 0)].name)
        self.warn(problem)


def _opened(inputs: Inputs, options: CorpusOptions) -> tuple[list[InputFile], Layout]:
    """Rows and folders have a file too, which only lends its name to messages."""
    if isinstance(inputs, Rows):
        file = InputFile.from_bytes(inputs.name, b"")
        return [file], open_values(file, inputs.records, options)
    if folder := next((it for it in inputs if isinstance(it, Path) and it.is_dir()), None):
        file = InputFile.from_path(folder)
        if len(inputs) > 1:
            raise file.error(
                "wrong_file_count", "This is a folder. It cannot be read together with other files."
            )
        return [file], open_tree(folders.tree_of(folder), file.name, options)
    files = [input_file(it) if isinstance(it, Path) else it for it in inputs]
    return files, open_files(files, options)


def _m2_sources(file: InputFile, layout: Layout) -> Layout:
    """A scorer needs no targets, so a sentence counts even if its edits cannot be applied."""

    def sources(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        for block in m2.read_blocks(read_lines(file, layout.encodings[0]), refuse):
            source, flag = block.source, block.is_unannotated
            yield Sentence(source, source, line=block.line, is_unannotated=flag)

    return replace(layout, read=sources, has_targets=False)


def _with_absent_targets(layout: Layout, skip_blanks: bool) -> Layout:
    def sentences(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        for it in layout.read(refuse, notes):
            if layout.has_targets and not lacks_target(it):
                yield it
            elif it.source or not skip_blanks:
                yield replace(it, target=it.source, other_targets=(), has_target=False)

    return replace(layout, read=sentences)


def _stated_language(sample: Sequence[Sentence]) -> str | None:
    """The one code in a column `language`, unless the text belies it: it may be the writers'."""
    code, *others = {sentence.extra.get("language", "") for sentence in sample} or {""}
    if others or code == ENGLISH.code or not is_code(code):
        return None
    return None if other_languages((it.source for it in sample), get_language(code)) else code


def only_sentences(sentences: Iterable[Sentence], notes: Notes) -> Iterator[Sentence]:
    """Without documents' headers, and sentences that could not be annotated."""
    for sentence in sentences:
        source = sentence.source
        is_header = source[:1] == "#" and _DOCUMENT_HEADER.fullmatch(source)
        if sentence.is_unannotated:
            notes.add("unannotated", sentence.line)
        elif is_header and {source} == set(sentence.targets) and not sentence.variants:
            notes.add("document_header", sentence.line)
        else:
            yield sentence


def _notices(layout: Layout, files: Sequence[InputFile]) -> Iterator[Problem]:
    """Choices that were made in reading, of which a person should know."""
    options, name = layout.options, files[0].name
    for file, encoding in zip(files, layout.encodings, strict=False):
        if encoding != "UTF-8":
            yield Problem("encoding", f"The file is read as {encoding}.", file.name)
    if len(layout.sheets) > 1:
        detail = f"Of {len(layout.sheets)} sheets, only {quoted(options.sheet or '')} is read."
        yield Problem("other_sheets", detail, name)
    if len(layout.annotators) > 1 and options.annotator is not None:
        detail = (
            f"The file has corrections by {len(layout.annotators)} annotators. Only those of"
            f" annotator {options.annotator} are used as targets."
        )
        yield Problem("other_annotators", detail, name)


def _check(sentence: Sentence, file: str) -> None:
    texts = [
        text for pair in (sentence, *sentence.variants) for text in (pair.source, *pair.targets)
    ]
    if not sentence.source:
        code, detail = "empty_source", "The source is empty. Add it, or remove its whole line."
        if others := [quoted(name) for name in sentence.extra]:
            detail += (
                f" If it is in {' or '.join(others[:3])}, choose that column with --source-column."
            )
    elif excess := limits.too_many_references(len(sentence.targets)):
        code, detail = "too_many_references", excess
    elif excess := next(filter(None, map(limits.too_long, texts)), None):
        code, detail = "sentence_too_long", excess
    elif any(not m.start <= m.end <= sentence.source.count(" ") + 1 for m in sentence.marks):
        code, detail = (
            "span_out_of_range",
            "The span of an uncorrected error is outside the source.",
        )
    else:
        return
    raise InputError(Problem(code, detail, file, sentence.line))
