"""Corpora with named fields, in tables and JSON: which field is the source, which the target."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace

from spanlock.edits import Span
from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile
from spanlock.files.problems import ProblemHandler, first, ignore, quoted
from spanlock.files.records import Records
from spanlock.files.tables import NO_HEADER, Table, column_key, read_table
from spanlock.files.text import is_storable, tidy
from spanlock.files.workbooks import cell_name
from spanlock.formats.corpus import essays, rewritten, rows
from spanlock.formats.corpus.cells import as_list, corrections_in, joined_if_tokens, what_is_wrong
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.records import from_chats
from spanlock.formats.corpus.references import as_sentences, kept_targets, several
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout, Sentence
from spanlock.formats.corpus.slips import resemble
from spanlock.formats.corpus.wrappers import on_both_sides, unwrap
from spanlock.formats.jsonl import OTHER_TARGETS

# Names in order of trust, as `column_key` spells them. A weaker one counts only on its own.
_TEXT = "(?:text|sentence|sent|essay)?"
_SOURCE = (
    f"(?:source|src|original|orig){_TEXT}",
    f"(?:input|incorrect|ungrammatical|erroneous|learner|wrong){_TEXT}|sentence|text|essay"
    "|error(?:text|sentence|sent)",
)
_TARGET = (
    rf"(?:target|tgt|trg|corrected|correction|reference|ref){_TEXT}s?\d*",
    rf"(?:output|correct|cor|grammatical|gold){_TEXT}\d*",
)
_ID = ("id", "(?:sentence|sent|case)id|uid")
_SUBSET = ("subset", "corpus|dataset")
_SPLIT = (rows.SPLIT, "datasplit|partition")
SENTENCE = re.compile(r".*(?:[.!?]$|[\u3040-\u9fff]{5})|(?:\S+ ){3}")  # And no column's name.
_CHARACTERS = re.compile("[\u3040-\u9fff]{5}")  # A sentence of Chinese or Japanese has no spaces.
_RECORDS_TO_JUDGE = 200
_ESSAYS_TO_JUDGE = 30

Record = Mapping[str, object]
_Rows = Callable[[ProblemHandler], Iterator[tuple[int, Record]]]


def open_table(file: InputFile, options: CorpusOptions) -> Layout:
    """Open a CSV, TSV or XLSX `file`, guessing the columns that `options` does not name."""
    given = {options.source_column, *(options.target_columns or ())}

    def is_known(name: str) -> bool:
        names = (*_SOURCE, *_TARGET, *_ID, *_SUBSET)
        return name in given or bool(re.fullmatch("|".join(names), column_key(name)))

    table = read_table(file, is_known, options)
    if options.header_line is None and _starts_with_sentences(table):
        table = read_table(file, is_known, replace(table.options, header_line=NO_HEADER))
    if table.options.header_line == NO_HEADER and len(table.columns) == 2 and given == {None}:
        options = replace(options, source_column="column 1", target_columns=("column 2",))
    options = replace(options, format=Format.TABLE, **asdict(table.options))
    if not rows.is_table_of_cases(table.columns):
        table.check_length()
        return replace(open_rows(file, table.records, options, table.columns), sheets=table.sheets)
    return Layout(
        replace(options, tokenized=True),
        lambda refuse, _: as_sentences(file, rows.read_cases(table, refuse), options.annotator),
        columns=table.columns,
        sheets=table.sheets,
        has_edits=True,
    )


def _starts_with_sentences(table: Table) -> bool:
    """Whether the row taken for the header is a sentence, alone or beside its correction."""
    if _matches(_SOURCE, table.columns) or _matches(_TARGET, table.columns):
        return False
    if len(table.columns) == 1:
        return bool(SENTENCE.match(table.columns[0]))
    sentences = [it for it in table.columns if len(it.split()) > 2 or _CHARACTERS.search(it)]
    return len(sentences) > 1 and resemble(*sentences[:2])


def open_records(file: InputFile, values: Records, options: CorpusOptions) -> Layout:
    """Open the records of a JSON or Parquet file, guessing fields that `options` does not name."""

    def records(refuse: ProblemHandler) -> Iterator[tuple[int, Record]]:
        for line, value in from_chats(values()):
            if isinstance(value, dict):
                yield line, dict(_flattened(value))
            else:
                detail = 'A record must be an object, such as {"source": "…", "target": "…"}.'
                refuse(Problem("not_a_record", detail, file.name, line))

    return open_rows(file, records, options)


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, object]]:
    """`{"pair": {"src": …}}` has the column `pair.src`."""
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 3:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def open_rows(
    file: InputFile, records: _Rows, options: CorpusOptions, columns: tuple[str, ...] = ()
) -> Layout:
    """Open `records`, each with its line. Unless `columns` are given, the first records tell them.

    Where no column may hold targets, each source is its own target.
    """
    start = [record for _, record in first(records(ignore), _RECORDS_TO_JUDGE)]
    columns = columns or tuple({name: None for record in start for name in record})
    options = _guessed(options, columns)
    source, split = options.source_column or "", next(iter(_matches(_SPLIT, columns)), rows.SPLIT)
    has_targets = bool(options.target_columns or has_target_column(columns) or not source)

    def cells(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        if columns:
            check_columns(file, options, columns, needs_targets=has_targets)
        for line, record in records(refuse):
            if record.get(source) == source and all(k == v for k, v in record.items() if v):
                notes.add("repeated_header", line)  # As joining two files leaves it.
                continue
            try:
                _check_cells(file, line, record, options, columns)
                yield _sentence(file, line, record, options, split)
            except InputError as error:
                refuse(error.problems[0])

    def read(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        if has_essays:
            for essay in unwrap(cells(refuse, notes), notes):
                notes.add("essay", essay.line)
                yield from essays.split(essay, file.name, refuse)
        else:
            sentences = map(_on_one_line, cells(refuse, notes))
            yield from rewritten.gathered(sentences, variants) if variants else sentences

    free = [name for name in columns if name not in _used(options)]
    variants = rewritten.columns_among(free, start, source)
    has_essays = not variants and _are_essays(
        first(cells(ignore, Notes()), _ESSAYS_TO_JUDGE), source
    )
    count = max([1, *(len(_references(it, options) + _others(it, options)) for it in start)])
    annotators = tuple(range(count))
    return Layout(options, read, columns=columns, annotators=annotators, has_targets=has_targets)


def _are_essays(sample: Sequence[Sentence], column: str) -> bool:
    """A row of a corpus of sentences may have two, but most rows do not have three."""
    if re.search("sent(?:ence)?s?$", key := column_key(column)):
        return False
    return essays.are_essays(unwrap(sample, Notes()), 2 if "essay" in key else 3)


def _on_one_line(sentence: Sentence) -> Sentence:
    has_breaks = "\n" in "".join((sentence.source, *sentence.targets))
    return on_both_sides(tidy, sentence) if has_breaks else sentence


def _guessed(options: CorpusOptions, columns: Sequence[str]) -> CorpusOptions:
    given = {options.source_column, options.id_column, options.subset_column}
    free = [name for name in columns if name not in {*given, *(options.target_columns or ())}]

    def only(choice: str | None, names: Sequence[str]) -> str | None:
        found = _matches(names, free)
        return found[0] if choice is None and len(found) == 1 else choice

    targets = _matches(_TARGET, free)
    # `ref0` and `ref1` are two references; `target` and `correction` are a question.
    are_alike = len({column_key(name).rstrip("0123456789") for name in targets}) == 1
    lone = columns[0] if len(columns) == 1 and free and not targets else None
    return replace(
        options,
        source_column=only(options.source_column, _SOURCE) or lone,
        target_columns=options.target_columns or (tuple(targets) if are_alike else None),
        id_column=only(options.id_column, _ID),
        subset_column=only(options.subset_column, _SUBSET),
    )


def has_target_column(columns: Sequence[str]) -> bool:
    return bool(_matches(_TARGET, columns))


def _matches(names: Sequence[str], columns: Sequence[str]) -> list[str]:
    keys = {
        column: column_key(column.rpartition(".")[2] or column)
        for column in columns
        if not column.startswith(rows.EXTRA)
    }
    tiers = ([column for column in keys if re.fullmatch(name, keys[column])] for name in names)
    return next(filter(None, tiers), [])


def check_columns(
    file: InputFile, options: CorpusOptions, columns: Sequence[str], *, needs_targets: bool
) -> None:
    """Refuse `file` if `options` names a column that is not among `columns`, or lacks one."""
    listed = ", ".join(map(quoted, columns[:12])) + (" and more" if len(columns) > 12 else "")
    for name in _used(options):
        if name not in columns:
            raise file.error(
                "unknown_column", f"There is no column {quoted(name)}. The file has {listed}."
            )
    roles = {"source": options.source_column, "target": options.target_columns or not needs_targets}
    if missing := [role for role, column in roles.items() if not column]:
        detail = (
            f"Which column contains the {' and which the '.join(missing)}? The file has {listed}."
            " Choose from these, or name exactly one column “source” and one “target”."
        )
        raise file.error("columns_needed", detail, options.header_line or None)


def _used(options: CorpusOptions) -> list[str]:
    names = (options.source_column, options.id_column, options.subset_column)
    return [name for name in (*names, *(options.target_columns or ())) if name]


def _source(record: Record, options: CorpusOptions) -> object:
    source = record.get(options.source_column or "")
    if isinstance(source, str) and (items := as_list(source)):
        source = items
    return source[0] if isinstance(source, list) and len(source) == 1 else joined_if_tokens(source)


def _references(record: Record, options: CorpusOptions) -> list[object]:
    source = record.get(options.source_column or "")
    is_bracketed = isinstance(source, str) and source.startswith(("[", "(")) and not as_list(source)
    found: list[object] = []
    for name in options.target_columns or ():
        value = record.get(name)
        if isinstance(value, str) and not is_bracketed and (items := as_list(value)) is not None:
            value = items
        if isinstance(value, list):
            value = joined_if_tokens(value, _text(_source(record, options)))
        elif isinstance(value, str) and isinstance(source, str):
            value = corrections_in(value, source)
        found += value if isinstance(value, list) else [value]
    return [None if value != value else value for value in found]  # pandas' NaN is no text.


def _others(record: Record, options: CorpusOptions) -> list[str]:
    """The further references that Spanlock writes beside `target`. An empty one is a deletion."""
    value = record.get(OTHER_TARGETS) if options.target_columns == ("target",) else None
    items = as_list(value) if isinstance(value, str) else value
    is_texts = isinstance(items, list) and all(isinstance(item, str) for item in items)
    return [tidy(item) for item in items] if isinstance(items, list) and is_texts else []


def _check_cells(
    file: InputFile, line: int, record: Record, options: CorpusOptions, columns: Sequence[str]
) -> None:
    source = record.get(options.source_column or "")
    for name in (options.source_column or "", *(options.target_columns or ())):
        if isinstance(cell := record.get(name), str) and (wrong := what_is_wrong(cell, source)):
            is_table = options.format is Format.TABLE
            place = f"Cell {cell_name(columns.index(name), line)}" if is_table else quoted(name)
            raise file.error("bad_cell", f"{place} contains {wrong}", line)


def _sentence(
    file: InputFile, line: int, record: Record, options: CorpusOptions, split: str
) -> Sentence:
    source = _source(record, options)
    references = _references(record, options) if options.target_columns else [source]
    # JSON and Parquet have null, or no key, for an empty cell.
    has_keys = all(name in record for name in options.target_columns or ())
    if references == [None] and (has_keys or options.empty_target):
        references = [""]
    for role, values in (("source", [source]), ("target", references)):
        if all(value is None or value != value for value in values):
            detail = f"The {role} is missing. Add it, or remove the record."
            raise file.error(f"missing_{role}", detail, line)
        if any(isinstance(value, list | dict | bool | bytes) for value in values):
            raise file.error("not_text", f"The {role} must be text.", line)
    targets = [_paragraphs(reference) for reference in references]
    listed = _others(record, options)
    if not all(map(is_storable, [_text(source), *targets, *listed])):
        raise file.error(
            "nul_character", "A list contains a NUL character, which is not text. Remove it.", line
        )
    marks = _marks(record.get(rows.MARKS))
    used = {
        *_used(options),
        split,
        rows.MARKS if marks else None,
        OTHER_TARGETS if listed else None,
    }
    if listed and options.annotator is None:
        target, *others = targets = targets + listed
    else:
        targets += listed
        target, *others = kept_targets(file, line, targets, options.annotator)
    return Sentence(
        _paragraphs(source),
        target,
        other_targets=tuple(others),
        marks=marks,
        id=tidy(_text(record.get(options.id_column or ""))) if options.id_column else "",
        subset=tidy(_text(record.get(options.subset_column))) if options.subset_column else "",
        split=tidy(_text(record.get(split))),
        extra={
            name.removeprefix(rows.EXTRA): str(text)
            for name, value in record.items()
            if name not in used and (text := _text(value))
        },
        line=line,
        references=several(targets),
    )


def _marks(value: object) -> tuple[Span, ...]:
    """Spans as `rows.pair_fields` writes them: `2:3 5:5`. Anything else is an extra column."""
    if not isinstance(value, str) or not re.fullmatch(r"\d{1,4}:\d{1,4}( \d{1,4}:\d{1,4})*", value):
        return ()
    return tuple(Span(*map(int, span.split(":"))) for span in value.split())


def _paragraphs(value: object) -> str:
    """Tidy text that keeps its line breaks, since in an essay they end sentences."""
    text = _text(value)
    return "\n".join(filter(None, map(tidy, text.split("\n")))) if "\n" in text else tidy(text)


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list | dict | int | float):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)  # Parquet also has dates and decimals.
