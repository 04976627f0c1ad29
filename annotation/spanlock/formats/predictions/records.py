"""The predictions of one file in the file's own order, whatever its format."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PurePath
from typing import Any, TypeVar

from spanlock.files.inputs import InputFile, unpacked_name
from spanlock.files.problems import Problems, quoted
from spanlock.files.records import Record, looks_like_json, read_records, unwrapped
from spanlock.files.tables import NO_HEADER, TableOptions, read_table
from spanlock.files.text import Lines
from spanlock.formats import mucgec
from spanlock.formats.m2 import looks_like_m2
from spanlock.formats.para import looks_like_para
from spanlock.formats.predictions import toolkits
from spanlock.formats.predictions.batches import CUT, from_batch, is_batch
from spanlock.formats.predictions.checks import Prediction
from spanlock.formats.predictions.columns import ColumnChoice, is_usual_name
from spanlock.formats.predictions.ids import fit
from spanlock.formats.predictions.plain import from_lines, without_fields

# Reading stops this far past twice the benchmark's size. Up to there, a wrong count is explained.
SURPLUS = 1_000

_T = TypeVar("_T")
_ID = re.compile(r"(?:[A-Za-z]+[-_])?\d+|.{1,500}-(?:O|A\d+)")
_LIST_OF_TEXTS = re.compile(r'\s*\[\s*(?:\[\s*)?"(?:[^"\\\n]|\\.)*"\s*,\s*"')
_DELIMITER = re.compile(r"\t|[,;|](?![ \d])|(?<!\d)[,;|]\d|^\d+, ")
_TWO_SENTENCES = re.compile(r"[^\t ] [^\t ]+\t[^\t ]+ [^\t ]")
_ID_CELL = re.compile(rf'(?:{_ID.pattern})[,;](?! |\d{{3}}\b)|"(?:{_ID.pattern})"[,;\t]')
_UNNAMED_BY_PANDAS = {"column 1": "", "column 2": "0"}  # The header of an index and one column.
_LINES_TO_JUDGE = 50
_MOST_COLUMNS = 200


def from_text(lines: Lines, choice: ColumnChoice) -> list[Prediction]:
    """The predictions of a text file. The benchmark settles only what the file leaves open."""
    file, suffix = lines.file, PurePath(unpacked_name(lines.file.name)).suffix
    if looks_like_para(lines):
        return _limited(toolkits.from_para(lines), file, choice)
    if toolkits.looks_like_fairseq(lines):
        return _limited(toolkits.from_fairseq(lines), file, choice)
    start = lines.start()
    if suffix in (".json", ".jsonl") or looks_like_json(lines) or _LIST_OF_TEXTS.match(start):
        return from_records(file, unwrapped(read_records(lines), label="row"), choice)
    if suffix == ".m2" or looks_like_m2(lines):
        return _limited(toolkits.from_m2(lines), file, choice)
    if not choice.wanted and (repeated := _after_sources(lines, choice)):
        return repeated
    is_named_a_table = suffix in (".csv", ".tsv")
    if choice.wanted or _opens_like_a_table(start.split("\n")[:_LINES_TO_JUDGE]):
        return from_table(file, choice)
    if is_named_a_table and not _are_sentences(lines, choice.sources):
        return from_table(file, choice)
    return _from_plain(_limited(from_lines(lines, len(choice.sources)), file, choice), choice)


def _after_sources(lines: Lines, choice: ColumnChoice) -> list[Prediction]:
    """MuCGEC's predictions, each after an id and its source. Empty for any other file."""
    if not mucgec.looks_like_mucgec(lines):
        return []
    with Problems() as refuse:
        rows = _limited(mucgec.read_rows(lines, refuse), lines.file, choice)
    sources = {"".join(it.split()) for it in choice.sources}
    if 2 * sum("".join(row.source.split()) in sources for row in rows) < min(
        len(rows), len(sources)
    ):
        return []
    are_ids = fit([row.id for row in rows], choice.ids) > 0.75
    return [
        Prediction(
            row.source if row.is_unannotated else "".join(row.corrections[:1]),
            row.line,
            row.id if are_ids else None,
        )
        for row in rows
    ]


def _limited(items: Iterable[_T], file: InputFile, choice: ColumnChoice) -> list[_T]:
    expected = len(choice.sources)
    most = 2 * expected + SURPLUS
    found = list(islice(items, most + 1))
    if len(found) > most:
        detail = (
            f"There are more than {most:,} predictions, but the benchmark has {expected:,}"
            " sentences. Give one prediction for each line of this benchmark's input.txt."
        )
        raise file.error("wrong_count", detail)
    return found


def _from_plain(lines: list[Prediction], choice: ColumnChoice) -> list[Prediction]:
    while len(lines) > len(choice.sources) and not lines[-1].text.strip():
        lines.pop()
    found = without_fields(lines, choice.sources)
    if fit([prediction.id or "" for prediction in found], choice.ids) > 0.75:
        return [p._replace(id=p.id or "") for p in found if p.id or p.text.strip()]
    return [prediction._replace(id=None) for prediction in found]


def _opens_like_a_table(start: Sequence[str]) -> bool:
    usual = sum(map(is_usual_name, re.split("[\t,;]", start[0])))
    pairs = sum(bool(_TWO_SENTENCES.search(line)) for line in start if "\t" in line)
    ids = sum(bool(_ID_CELL.match(line)) for line in start)
    has_cells = max(pairs, ids) > 0.8 * sum(map(bool, start))
    return usual > 1 or has_cells or bool(re.match(r"\S+-(?:O|A\d+)\t", start[0]))


def _are_sentences(lines: Lines, sources: Sequence[str]) -> bool:
    """Whether a file with a table's name has no header, no delimiters and no quoted cells."""
    texts = [line.strip() for line in islice(lines.raw(), len(sources) + _LINES_TO_JUDGE)]
    filled = list(filter(None, texts))
    if not filled or any(is_usual_name(t) and t[-1] not in ".!?" for t in filled[:_LINES_TO_JUDGE]):
        return False
    if len(filled) != len(sources) and filled[0].count(" ") < 3:
        return False
    for text, source in zip(texts, sources, strict=False):
        is_quoted = text.startswith('"') and ('""' in text or source[:1] not in "\"`“'")
        if is_quoted or (text.startswith("'") and text[1:2] == source[:1] != "'"):
            return False
    return sum(bool(_DELIMITER.search(text)) for text in filled) <= 0.2 * len(filled)


def from_table(file: InputFile, choice: ColumnChoice) -> list[Prediction]:
    """The predictions in the column of `file` that `choice` picks."""

    def is_known(name: str) -> bool:
        return name == choice.wanted or is_usual_name(name)

    expected = len(choice.sources)
    table = read_table(file, is_known)
    has_header = any(map(is_known, table.columns))
    if not has_header:
        rows = len(_limited(table.all_rows(), file, choice))
        has_header = rows != expected and all(name.count(" ") < 3 for name in table.columns)
    if not has_header:
        table = read_table(file, is_known, TableOptions(header_line=NO_HEADER))
    with Problems() as refuse:
        records = _limited(map(Record._make, table.records(refuse)), file, choice)
    if records and records[0].value == _UNNAMED_BY_PANDAS:
        del records[0]
    if not records:
        return []
    names = [n for i, n in enumerate(table.columns) if i < _MOST_COLUMNS or is_known(n)]
    columns = {name: [cells.get(name, "") for _, cells in records] for name in names}
    id_column = choice.id_column(columns)
    if not id_column and len(names) > 1 and names[0] == "column 1":
        # An index without a name, as pandas writes it.
        id_column = names[0] if all(map(_ID.fullmatch, columns[names[0]])) else None
    name = choice.column(file, columns, id_column)
    if len(names) == 1 and len(records) < expected:
        rows_or_gaps = _with_empty_rows(records, name, table.options.header_line or NO_HEADER)
        padded = list(islice(rows_or_gaps, expected + 1))
        records = padded if len(padded) == expected else records
    return [
        Prediction(cells.get(name, ""), line, cells.get(id_column, "") if id_column else None)
        for line, cells in records
    ]


def _with_empty_rows(records: Sequence[Record], name: str, header: int) -> Iterator[Record]:
    """In a table of one column, an empty prediction is an empty row, which tables leave out."""
    following = header + 1
    for line, cells in records:
        yield from (Record(empty, {}) for empty in range(following, line))
        yield Record(line, cells)
        following = line + 1 + cells[name].count("\n")


def from_records(
    file: InputFile, records: Iterable[Record], choice: ColumnChoice
) -> list[Prediction]:
    """The predictions in the records of a JSON or Parquet file."""
    found = _limited((Record(line, _simplified(value)) for line, value in records), file, choice)
    return _limited(_from_values(file, found, choice), file, choice)


def _simplified(value: Any) -> Any:
    """A Hugging Face pipeline puts its result in a list, and a chat's reply after its prompt.

    A chat completion's own `id` names no sentence.
    """
    match value:
        case [{"generated_text": _} as result]:
            return _simplified(result)
        case {"generated_text": [*_, {"role": "assistant", "content": reply}]}:
            return {**value, "generated_text": reply}
        case {"choices": [{"message": {"content": reply}} as choice, *_]}:
            own = {key: it for key, it in value.items() if not str(it).startswith("chatcmpl-")}
            return {"response": reply, "finish_reason": choice.get("finish_reason"), **own}
    return value


def _from_values(
    file: InputFile, records: Sequence[Record], choice: ColumnChoice
) -> Iterator[Prediction]:
    if not records or not isinstance(first := records[0].value, dict):
        for line, value in records:
            yield from (Prediction(text, line) for text in _texts(file, value, line))
    elif is_batch(first):
        yield from from_batch(file, records)
    elif len(records) == 1 and first and all(map(_ID.fullmatch, first)):
        line = records[0].line
        for key in first:
            yield from (Prediction(text, line, key) for text in _texts(file, first[key], line))
    else:
        objects = [value for _, value in records if isinstance(value, dict)]
        keys = dict.fromkeys(key for value in objects for key in value)
        textual = {k for value in objects for k in value if isinstance(value[k], str | list)}
        if not textual:
            detail = 'No record contains text. Write each prediction as {"prediction": "…"}.'
            raise file.error("not_a_string", detail, records[0].line)
        names = [
            key
            for index, key in enumerate(keys)
            if index < _MOST_COLUMNS or key == choice.wanted or is_usual_name(key)
        ][: 2 * _MOST_COLUMNS]
        columns = {name: _column(objects, name, len(choice.sources)) for name in names}
        id_column = choice.id_column(columns)
        name = choice.column(file, {n: columns[n] for n in names if n in textual}, id_column)
        for record in records:
            yield from _from_object(file, record, name, id_column)


def _column(objects: Sequence[dict[str, Any]], name: str, most: int) -> list[str]:
    """The first values under a key, as text. A list gives each of its items."""
    values = (value.get(name, "") for value in objects)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [
        str(item) if isinstance(item, str | int | float) else "" for item in islice(items, most)
    ] or [""]


def _from_object(
    file: InputFile, record: Record, name: str, key: str | None
) -> Iterator[Prediction]:
    """One prediction; or, for a case's list of answers, one for each under the case's id."""
    line, value = record
    for needed in filter(None, (name, key)):
        if not isinstance(value, Mapping) or needed not in value:
            raise file.error("missing_key", f"The record has no {quoted(needed)}. Add it.", line)
    if any(value.get(it) in CUT for it in ("finish_reason", "done_reason", "stop_reason")):
        detail = (
            "The answer was cut off at the length limit. Raise the limit, and ask the model again."
        )
        raise file.error("failed_requests", detail, line)
    is_a_case = isinstance(value[name], list) and len(value[name]) > 1
    for index, text in enumerate(_texts(file, value[name], line)):
        part = "" if not is_a_case else f"-A{index}" if index else "-O"
        yield Prediction(text, line, f"{value[key]}{part}" if key else None)


def _texts(file: InputFile, value: Any, line: int) -> Iterator[str]:
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, str):
            detail = (
                'The prediction is not text. Write a string, as in {"prediction": "…"}, where ""'
                " deletes the sentence. Or choose another key with `--column NAME`."
            )
            raise file.error("not_a_string", detail, line)
        yield item
