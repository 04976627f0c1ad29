"""Tell the format of a corpus's files, and open them with its reader."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile, unpacked_name
from spanlock.files.parquet import is_parquet, read_parquet
from spanlock.files.problems import ProblemHandler
from spanlock.files.records import (
    Record,
    check_record_count,
    looks_like_json,
    read_records,
    unwrapped,
)
from spanlock.files.text import Lines, read_lines
from spanlock.files.workbooks import is_workbook
from spanlock.files.zips import is_zip
from spanlock.formats import m2, mucgec
from spanlock.formats.benchmarks import read_cases
from spanlock.formats.corpus.annotated import open_m2, open_mucgec
from spanlock.formats.corpus.character_edits import is_edited_essay, open_edited_essays
from spanlock.formats.corpus.columns import open_records, open_table
from spanlock.formats.corpus.essays import looks_like_essays, open_essays
from spanlock.formats.corpus.parallel import open_parallel
from spanlock.formats.corpus.references import as_sentences
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout, Sentence
from spanlock.formats.jsonl import is_case
from spanlock.formats.para import looks_like_para


def open_files(files: Sequence[InputFile], options: CorpusOptions) -> Layout:
    """The layout of `files`, in the format that `options` names or that they seem to have."""
    if not files or options.format not in (None, *_formats_for(len(files))):
        detail = "Give one file; or, for parallel text, the sources and then their corrections."
        raise InputError(Problem("wrong_file_count", detail))
    if len(files) > 1:
        texts = [read_lines(file, options.encoding) for file in files]
        return (open_essays if any(map(looks_like_essays, texts)) else open_parallel)(
            texts, options
        )
    file = files[0]
    if is_workbook(file):
        return open_table(file, options)
    if is_parquet(file):
        options = replace(options, format=Format.PARQUET)
        return _open_records(file, partial(read_parquet, file), options)
    if is_zip(file):
        return _open_benchmark(file, options, ())
    lines = read_lines(file, options.encoding)
    is_table = options.source_column or options.target_columns
    if options.format is None and not is_table and mucgec.looks_like_mucgec(lines):
        return open_mucgec(lines, options)
    match options.format or _format(lines):
        case Format.MUCGEC:
            return open_mucgec(lines, options)
        case Format.M2:
            return open_m2(lines, options)
        case Format.BENCHMARK:
            return _open_benchmark(file, options, (lines.encoding,))
        case Format.JSON:
            check_record_count(lines)
            options = replace(options, format=Format.JSON)
            layout = _open_records(file, lambda: unwrapped(read_records(lines)), options)
            return replace(layout, encodings=(lines.encoding,))
        case Format.PARQUET:
            raise file.error("wrong_format", "This is not a Parquet file. Choose another format.")
        case _ if options.format is None and looks_like_essays(lines):
            detail = "These essays have no corrections. Give the file of corrections after them."
            raise file.error("no_targets", detail)
        case _:
            return open_table(file, options)


def _formats_for(count: int) -> list[Format]:
    return [format for format in Format if (format is Format.PARALLEL) == (count > 1)]


def _format(lines: Lines) -> Format:
    name = unpacked_name(lines.file.name)
    if looks_like_para(lines):
        return Format.BENCHMARK
    if looks_like_json(lines) or name.endswith((".json", ".jsonl", ".ndjson")):
        first = next(unwrapped(read_records(lines)), None)
        return Format.BENCHMARK if first and is_case(first.value) else Format.JSON
    return Format.M2 if m2.looks_like_m2(lines) or name.endswith(".m2") else Format.TABLE


def _open_records(
    file: InputFile, records: Callable[[], Iterator[Record]], options: CorpusOptions
) -> Layout:
    first = next(records(), None)
    if first and is_edited_essay(first.value) and not options.target_columns:
        return open_edited_essays(file, records, options)
    return open_records(file, records, options)


def _open_benchmark(file: InputFile, options: CorpusOptions, encodings: tuple[str, ...]) -> Layout:
    def read(refuse: ProblemHandler, warn: ProblemHandler) -> Iterator[Sentence]:
        cases = ((line, case) for _, line, case in read_cases(file, refuse, options.encoding))
        return as_sentences(file, cases, options.annotator)

    options = replace(options, format=Format.BENCHMARK, tokenized=True)
    return Layout(options, read, encodings, has_edits=True)
