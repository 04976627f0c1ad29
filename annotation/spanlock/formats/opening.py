"""The table of formats: how each is told, and what opens it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from spanlock.cases import Case
from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile, unpacked_name
from spanlock.files.parquet import is_parquet, read_parquet
from spanlock.files.problems import ProblemHandler
from spanlock.files.records import Record, looks_like_json, read_records, unwrapped
from spanlock.files.text import Lines, read_lines
from spanlock.files.workbooks import is_workbook
from spanlock.files.zips import is_zip, read_members
from spanlock.formats import folders, jsonl, m2, mucgec, para
from spanlock.formats.corpus import alone
from spanlock.formats.corpus.annotated import open_m2, open_mucgec
from spanlock.formats.corpus.character_edits import is_edited_essay, open_edited_essays
from spanlock.formats.corpus.columns import open_records, open_table
from spanlock.formats.corpus.essays import looks_like_essays, open_essays
from spanlock.formats.corpus.parallel import open_parallel
from spanlock.formats.corpus.references import as_sentences
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout, Sentence

_MARKUP = re.compile(r"\s*<(?:\?xml|!DOCTYPE|[\w:-]+(?: [^<>]*)?>\s*<[\w:-]+[ >])")
_TOKEN = re.compile(r"[^\s\u3040-\u9fff]+|\S{1,4}")  # Five Chinese characters are a sentence.


@dataclass(frozen=True)
class _Given:
    """One file, and what the user says about it."""

    file: InputFile
    options: CorpusOptions

    @cached_property
    def lines(self) -> Lines:
        return read_lines(self.file, self.options.encoding)

    def ends_in(self, *endings: str) -> bool:
        return unpacked_name(self.file.name).endswith(endings)

    @property
    def is_said_to_be_a_table(self) -> bool:
        options = self.options
        said = (options.source_column, options.target_columns, options.delimiter)
        return any(said) or options.header_line is not None


class _Form(NamedTuple):
    """`format` is the choice that forces this form. Without one, only its content tells it."""

    format: Format | None
    fits: Callable[[_Given], bool]
    open: Callable[[_Given], Layout]


def open_files(files: Sequence[InputFile], options: CorpusOptions) -> Layout:
    """The layout of `files`, in the format that `options` names or that they seem to have."""
    is_parallel = len(files) > 1
    if not files or (options.format and (options.format is Format.PARALLEL) != is_parallel):
        detail = "Give one file; or, for parallel text, the sources and then their corrections."
        raise InputError(Problem("wrong_file_count", detail))
    if is_parallel:
        texts = [read_lines(file, options.encoding) for file in files]
        opener = open_essays if any(map(looks_like_essays, texts)) else open_parallel
        return opener(texts, options)
    given = _Given(files[0], options)
    for form in _FORMS:
        is_chosen = form.format is options.format
        if is_chosen if options.format and form.format else form.fits(given):
            return form.open(given)
    raise given.file.error("wrong_format", "This is not a Parquet file. Choose another format.")


def open_tree(tree: folders.Tree, name: str, options: CorpusOptions) -> Layout:
    """The layout of the folder or zip called `name`."""
    if inputs := folders.inputs_alone(tree, name):
        return open_files([inputs], replace(options, tokenized=True))
    options = replace(options, format=Format.BENCHMARK, tokenized=True)
    parts = [
        (subset, _open_cases(_Given(file, options)))
        for subset, file in folders.files_of_cases(tree, name)
    ]

    def read(refuse: ProblemHandler, warn: ProblemHandler) -> Iterator[Sentence]:
        for subset, layout in parts:
            for number, it in enumerate(layout.read(refuse, warn), 1):
                yield replace(it, subset=subset, id=f"{subset}-{number}") if subset else it

    return Layout(options, read, has_edits=True)


def open_values(
    file: InputFile, records: Callable[[], Iterator[Record]], options: CorpusOptions
) -> Layout:
    """The layout of the `records` of a JSON or Parquet `file`, or of rows in memory."""
    first = next((record.value for record in records()), None)
    is_own = options.format is Format.BENCHMARK
    if is_own or (options.format is None and jsonl.is_case(first)):
        return _benchmark(
            file, lambda refuse: jsonl.read_jsonl(records(), file.name, refuse), options
        )
    options = replace(options, format=options.format or Format.JSON)
    if is_edited_essay(first) and not options.target_columns:
        return open_edited_essays(file, records, options)
    if isinstance(first, dict) and {"sentence", "error_flag", "operation"} <= set(first):
        detail = (
            "These are FCGEC's operations, which Spanlock does not apply. Bring each sentence"
            " with its corrected sentences, in the columns “source” and “target”."
        )
        raise file.error("unsupported_format", detail)
    return alone.unless_paired(partial(open_records, file, records), options)


def _benchmark(
    file: InputFile,
    cases: Callable[[ProblemHandler], Iterator[tuple[int, Case]]],
    options: CorpusOptions,
) -> Layout:
    return Layout(
        replace(options, format=Format.BENCHMARK, tokenized=True),
        lambda refuse, warn: as_sentences(file, cases(refuse), options.annotator),
        has_edits=True,
    )


def _open_cases(given: _Given) -> Layout:
    if looks_like_json(given.lines):
        return _open_json(given)
    if not para.looks_like_para(given.lines):
        detail = "This is not a benchmark: neither a para.txt, which starts with O-S, nor JSONL."
        raise given.file.error("not_a_benchmark", detail)
    layout = _benchmark(given.file, partial(para.read_para, given.lines), given.options)
    return replace(layout, encodings=(given.lines.encoding,))


def _open_json(given: _Given) -> Layout:
    layout = open_values(given.file, partial(_json_records, given.lines), given.options)
    return replace(layout, encodings=(given.lines.encoding,))


def _json_records(lines: Lines) -> Iterator[Record]:
    """A lone object of lists is a table by columns, unless the lists are sentences' tokens."""
    first = list(islice(read_records(lines), 2))
    if len(first) == 1 and isinstance(value := first[0].value, dict):
        items = [item for part in value.values() if isinstance(part, list) for item in part]
        if items and all(_TOKEN.fullmatch(str(item)) for item in items):
            return iter(first)
    return unwrapped(read_records(lines))


def _open_parquet(given: _Given) -> Layout:
    records = partial(read_parquet, given.file)
    is_own = any(jsonl.is_case(record.value) for record in islice(records(), 1))
    format = Format.BENCHMARK if is_own else Format.PARQUET
    return open_values(given.file, records, replace(given.options, format=format))


def _open_table(given: _Given) -> Layout:
    return alone.unless_paired(partial(open_table, given.file), given.options)


def _refuse(code: str, detail: str, given: _Given) -> Layout:
    raise given.file.error(code, detail)


_XML = (
    "This is XML or SGML, which Spanlock does not read. Bring the corpus as M2, the form in which"
    " NUCLE and the FCE are also released, or as a table of sources and targets."
)
_ESSAYS = "These essays have no corrections. Give the file of corrections after them."

# The first that fits decides.
_FORMS = (
    _Form(None, lambda it: is_workbook(it.file), _open_table),
    _Form(None, lambda it: is_parquet(it.file), _open_parquet),
    _Form(
        None,
        lambda it: is_zip(it.file),
        lambda it: open_tree(read_members(it.file), it.file.name, it.options),
    ),
    _Form(
        Format.MUCGEC,
        lambda it: not it.is_said_to_be_a_table and mucgec.looks_like_mucgec(it.lines),
        lambda it: open_mucgec(it.lines, it.options),
    ),
    _Form(Format.BENCHMARK, lambda it: para.looks_like_para(it.lines), _open_cases),
    _Form(
        Format.JSON,
        lambda it: looks_like_json(it.lines) or it.ends_in(".json", ".jsonl", ".ndjson"),
        _open_json,
    ),
    _Form(
        Format.M2,
        lambda it: m2.looks_like_m2(it.lines) or it.ends_in(".m2"),
        lambda it: open_m2(it.lines, it.options),
    ),
    _Form(
        None,
        lambda it: not it.options.format and bool(_MARKUP.match(it.lines.start())),
        partial(_refuse, "unsupported_format", _XML),
    ),
    _Form(
        None,
        lambda it: not it.options.format and looks_like_essays(it.lines),
        partial(_refuse, "no_targets", _ESSAYS),
    ),
    _Form(
        Format.LINES,
        lambda it: not it.is_said_to_be_a_table and alone.looks_like_lines(it.lines),
        lambda it: alone.open_lines(it.lines, it.options),
    ),
    _Form(Format.TABLE, lambda it: True, _open_table),
)
