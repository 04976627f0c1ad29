"""The table of formats: how each is told, and what opens it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from spanlock.cases import Case
from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile, unpacked_name
from spanlock.files.parquet import is_parquet, read_parquet
from spanlock.files.problems import ProblemHandler
from spanlock.files.records import Record, Records, looks_like_json, read_records, unwrapped
from spanlock.files.text import Lines, read_lines
from spanlock.files.workbooks import is_workbook
from spanlock.files.zips import is_zip, read_members
from spanlock.formats import folders, jsonl, m2, mucgec, para
from spanlock.formats.corpus import alone
from spanlock.formats.corpus.annotated import open_m2, open_mucgec
from spanlock.formats.corpus.cells import fence_in
from spanlock.formats.corpus.character_edits import is_edited_essay, open_edited_essays
from spanlock.formats.corpus.columns import open_records, open_rows, open_table
from spanlock.formats.corpus.essays import looks_like_essays, open_essays
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.parallel import open_parallel
from spanlock.formats.corpus.records import from_lang8, looks_like_lang8
from spanlock.formats.corpus.references import as_sentences
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout, Sentence
from spanlock.formats.corpus.slips import resemble

_MARKUP = re.compile(r"\s*<(?:\?xml|!DOCTYPE|[\w:-]+(?: [^<>]*)?>\s*<[\w:-]+[ >])")
_ARROW = re.compile(r" (?:-+>|=+>|→|\|\|\|) ")
_TOKEN = re.compile(r"[^\s\u3040-\u9fff]+|\S{1,4}")  # Five Chinese characters are a sentence.


def open_files(files: Sequence[InputFile], options: CorpusOptions) -> Layout:
    """The layout of `files`, in the format that `options` names or that they seem to have."""
    is_parallel = len(files) > 1
    if not files or (options.format and (options.format is Format.PARALLEL) != is_parallel):
        detail = "Give one file. For parallel text, give the sources and then their corrections."
        raise InputError(Problem("wrong_file_count", detail))
    if not is_parallel and (layout := _open_binary(files[0], options)):
        return layout
    texts = [read_lines(file, options.encoding) for file in files]
    if is_parallel:
        opener = open_essays if any(map(looks_like_essays, texts)) else open_parallel
        layout = opener(texts, options)
        layout = replace(layout, options=replace(options, format=Format.PARALLEL))
    elif options.format is Format.PARQUET:
        raise files[0].error("wrong_format", "This is not a Parquet file. Choose another format.")
    else:
        layout = _TEXTS[options.format or _format_of(texts[0], options)].open(texts[0], options)
    return replace(layout, encodings=tuple(text.encoding for text in texts))


def _open_binary(file: InputFile, options: CorpusOptions) -> Layout | None:
    """These are told by their content, whatever format is chosen."""
    if is_workbook(file):
        return open_table(file, options)
    if is_parquet(file):
        options = replace(options, format=None)
        return open_values(file, partial(read_parquet, file), options, Format.PARQUET)
    return open_tree(read_members(file), file.name, options) if is_zip(file) else None


def _format_of(lines: Lines, options: CorpusOptions) -> Format:
    said = (options.source_column, options.target_columns, options.delimiter)
    is_table = any(said) or options.header_line is not None
    format = next(
        format
        for format, form in _TEXTS.items()
        if not (is_table and format in (Format.MUCGEC, Format.LINES))
        and (form.fits(lines) or unpacked_name(lines.file.name).endswith(form.endings))
    )
    if format in (Format.LINES, Format.TABLE):
        _refuse_other_forms(lines)
    return format


def _refuse_other_forms(lines: Lines) -> None:
    """Text that would pass for sentences or for a table, but is neither."""
    if _MARKUP.match(start := lines.start()):
        detail = (
            "This is XML or SGML, which Spanlock does not read. Use an M2 file or a table of"
            " sources and targets. NUCLE and the FCE are also released as M2."
        )
        raise lines.file.error("unsupported_format", detail)
    if fence := fence_in(start.partition("\n")[0]):
        raise lines.file.error("bad_cell", f"The line contains {fence}", 1)
    rows = [_ARROW.split(line) for line in start.split("\n")[:50] if line and "\t" not in line]
    if 2 * sum(len(row) == 2 and resemble(*row) for row in rows) > max(len(rows), 1):
        detail = "Each line seems to be a sentence and its correction. Put a tab between the two."
        raise lines.file.error("unsupported_format", detail)
    if looks_like_essays(lines):
        detail = "These essays have no corrections. Give the file of corrections after them."
        raise lines.file.error("no_targets", detail)


def open_tree(tree: folders.Tree, name: str, options: CorpusOptions) -> Layout:
    """The layout of the folder or zip called `name`."""
    if inputs := folders.inputs_alone(tree, name):
        return open_files([inputs], replace(options, tokenized=True))
    options = replace(options, format=Format.BENCHMARK, tokenized=True)
    parts = [
        (subset, _open_cases(read_lines(file, options.encoding), options))
        for subset, file in folders.files_of_cases(tree, name)
    ]

    def read(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        for subset, layout in parts:
            for number, it in enumerate(layout.read(refuse, notes), 1):
                yield replace(it, subset=subset, id=f"{subset}-{number}") if subset else it

    return Layout(options, read, has_edits=True)


def open_values(
    file: InputFile, records: Records, options: CorpusOptions, format: Format = Format.JSON
) -> Layout:
    """The layout of the `records` of a JSON or Parquet `file`, or of rows in memory."""
    first = next((record.value for record in records()), None)
    is_own = options.format is Format.BENCHMARK
    if is_own or (options.format is None and jsonl.is_case(first)):
        return _benchmark(
            file, lambda refuse: jsonl.read_jsonl(records(), file.name, refuse), options
        )
    options = replace(options, format=options.format or format)
    if is_edited_essay(first) and not options.target_columns:
        return open_edited_essays(file, records, options)
    if isinstance(first, dict) and {"sentence", "error_flag", "operation"} <= set(first):
        detail = (
            "These are FCGEC's operations, which Spanlock does not apply. Use a file that has each"
            " sentence and its corrections in the columns “source” and “target”."
        )
        raise file.error("unsupported_format", detail)
    return open_records(file, records, options)


def _benchmark(
    file: InputFile,
    cases: Callable[[ProblemHandler], Iterator[tuple[int, Case]]],
    options: CorpusOptions,
) -> Layout:
    return Layout(
        replace(options, format=Format.BENCHMARK, tokenized=True),
        lambda refuse, _: as_sentences(file, cases(refuse), options.annotator),
        has_edits=True,
    )


def _open_cases(lines: Lines, options: CorpusOptions) -> Layout:
    if looks_like_json(lines):
        return _open_json(lines, options)
    if not para.looks_like_para(lines):
        detail = (
            "This is not a benchmark. It is neither a para.txt, which starts with O-S, nor a JSONL"
            " file."
        )
        raise lines.file.error("not_a_benchmark", detail)
    return _benchmark(lines.file, partial(para.read_para, lines), options)


def _open_json(lines: Lines, options: CorpusOptions) -> Layout:
    return open_values(lines.file, partial(_json_records, lines), options)


def _json_records(lines: Lines) -> Iterator[Record]:
    """A lone object of lists is a table by columns, unless the lists are sentences' tokens."""
    first = list(islice(read_records(lines), 2))
    if len(first) == 1 and isinstance(value := first[0].value, dict):
        items = [item for part in value.values() if isinstance(part, list) for item in part]
        if items and all(_TOKEN.fullmatch(str(item)) for item in items):
            return iter(first)
    return unwrapped(read_records(lines))


def _open_table(lines: Lines, options: CorpusOptions) -> Layout:
    if not looks_like_lang8(lines):
        return open_table(lines.file, options)
    return open_rows(lines.file, partial(from_lang8, lines), replace(options, format=Format.TABLE))


class _Form(NamedTuple):
    fits: Callable[[Lines], bool]
    open: Callable[[Lines, CorpusOptions], Layout]
    endings: tuple[str, ...] = ()


# The first that fits a text, or has the ending of its name, decides.
_TEXTS = {
    Format.MUCGEC: _Form(mucgec.looks_like_mucgec, open_mucgec),
    Format.BENCHMARK: _Form(para.looks_like_para, _open_cases),
    Format.JSON: _Form(looks_like_json, _open_json, (".json", ".jsonl", ".ndjson")),
    Format.M2: _Form(m2.looks_like_m2, open_m2, (".m2",)),
    Format.LINES: _Form(alone.looks_like_lines, alone.open_lines),
    Format.TABLE: _Form(lambda lines: True, _open_table),
}
