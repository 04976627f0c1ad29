"""Cases and pairs as the rows of a table."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, compress, islice
from operator import itemgetter
from typing import Any

from spanlock.cases import NAME_LISTS, Case
from spanlock.files.problems import ProblemHandler, quoted
from spanlock.files.records import is_storable_json
from spanlock.files.tables import Table
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.jsonl import OTHER_LOCKS, OTHER_TARGETS, Json, from_json, read_jsonl, to_json
from spanlock.formats.para import label
from spanlock.formats.spacing import respaced, stated
from spanlock.languages import ENGLISH, get_language
from spanlock.languages.codes import is_code

SPLIT = "split"
MARKS = "uncorrected"
EXTRA = "extra."
PAIR_COLUMNS = ("id", "subset", SPLIT, "source", "target", OTHER_TARGETS, MARKS)
# The last five stand only in a table that needs them.
_CASE_COLUMNS = (
    *("id", "subset", SPLIT, "sample", "source", "target", "locks", "perturbation"),
    *("origin", "approval", "author", "round", "assisted", "extra"),
    *("language", OTHER_TARGETS, OTHER_LOCKS, *NAME_LISTS),
)
_LOCK_KEYS = ("start", "end", "correction", "type")
_EDIT_KEYS = ("start", "end", "text")
_BLANK_ROW = dict.fromkeys(_CASE_COLUMNS, "")

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, sort_keys=True).encode


def pair_fields(sentence: Sentence) -> dict[str, str | list[str]]:
    """The source, the target and whatever else the sentence has, by column."""
    if (language := get_language(sentence.language)).by_character:
        sentence = respaced(sentence, language.show)
    marks = " ".join(f"{mark.start}:{mark.end}" for mark in sentence.marks)
    place = (sentence.id, sentence.subset, sentence.split)
    others = list(sentence.other_targets)
    values: list[str | list[str]] = [*place, sentence.source, sentence.target, others, marks]
    fields = {
        name: value
        for name, value in zip(PAIR_COLUMNS, values, strict=True)
        if value or name == "target"
    } | stated(sentence.language)
    for name, value in sentence.extra.items():
        is_taken = name in PAIR_COLUMNS or name in fields or name.startswith(EXTRA)
        fields[EXTRA + name if is_taken else name] = value
    return fields


def pair_rows(sentences: Iterable[Sentence], columns: Sequence[str]) -> Iterator[Sequence[str]]:
    """A table of `sentences` with the given `columns`, header first."""
    yield columns
    for fields in map(pair_fields, sentences):
        cells = (fields.get(name, "") for name in columns)
        yield [cell if isinstance(cell, str) else _listed(cell) for cell in cells]


def case_rows(
    cases: Iterable[Case], has_references: bool = False, has_names: bool = False
) -> Iterator[Sequence[str]]:
    """The header, then a row for each original and each variant. See `case_table`."""
    return record_rows(map(to_json, cases), has_references, has_names)


def record_rows(
    records: Iterator[Json], has_references: bool, has_names: bool
) -> Iterator[Sequence[str]]:
    """`case_rows` for cases as `to_json` gives them. Stored ones need not be checked again."""
    first = list(islice(records, 1))
    rows = chain.from_iterable(map(_rows_of, chain(first, records)))
    language = first[0].get("language", ENGLISH.code) if first else ENGLISH.code
    yield from case_table(rows, language, has_references, has_names)


def case_table(
    rows: Iterable[Sequence[str]], language: str, has_references: bool, has_names: bool
) -> Iterator[Sequence[str]]:
    """The header and what `rows_of` gave, without the columns that no case needs.

    `has_references` says that some case has several, and `has_names` that some case `has_names`.
    """
    needs = dict.fromkeys(NAME_LISTS, has_names) | {"language": language != ENGLISH.code}
    needs |= {OTHER_TARGETS: has_references, OTHER_LOCKS: has_references}
    kept = [needs.get(name, True) for name in _CASE_COLUMNS]
    return (list(compress(row, kept)) for row in chain([_CASE_COLUMNS], rows))


def rows_of(case: Case) -> Iterator[Sequence[str]]:
    """One row for the original of `case`, and one for each variant, with every column."""
    return _rows_of(to_json(case))


def _rows_of(record: Json) -> Iterator[Sequence[str]]:
    blank = _BLANK_ROW | {name: record[name] for name in ("id", "subset", SPLIT)}
    blank["language"] = record.get("language", ENGLISH.code)
    for index, sample in enumerate([record, *record["variants"]]):
        cells = blank | (_variant_cells(sample) if index else _original_cells(sample))
        cells |= {"sample": label(index), "source": sample["source"], "target": sample["target"]}
        cells[OTHER_TARGETS] = _listed(sample.get(OTHER_TARGETS, ()))
        yield list(cells.values())


def _original_cells(record: Json) -> dict[str, str]:
    extra = {item["name"]: item["value"] for item in record["extra"]}
    cells = {"extra": _encode(extra)} if extra else {}
    if (locks := record["locks"]) is not None:
        others = record.get(OTHER_LOCKS, ())
        cells["locks"] = _encode(list(map(itemgetter(*_LOCK_KEYS), locks)))
        cells[OTHER_LOCKS] = _listed(list(map(itemgetter(*_LOCK_KEYS, "reference"), others)))
    return cells


def _variant_cells(variant: Json) -> dict[str, str]:
    cells = {}
    if (edits := variant["perturbation"]) is not None:
        cells["perturbation"] = _encode(list(map(itemgetter(*_EDIT_KEYS), edits)))
    if by := variant["provenance"]:
        cells |= {"origin": by["origin"], "approval": by["approval"], "author": by["author"]}
        cells |= {"round": str(by["round"]), "assisted": str(by["assisted"]).lower()}
        cells |= {key: _listed(by[key]) for key in NAME_LISTS if key in by}
    return cells


def _listed(items: Sequence[object]) -> str:
    return _encode(items) if items else ""


def is_table_of_cases(columns: Sequence[str]) -> bool:
    """Whether `columns` are those of a table that `case_rows` wrote."""
    return {"sample", "source", "target", "perturbation"} <= set(columns)


def read_cases(table: Table, refuse: ProblemHandler) -> Iterator[tuple[int, Case]]:
    """The inverse of `case_rows`: each valid case with its first line."""
    groups = _groups(table, refuse)
    return read_jsonl(groups, table.file.name, refuse, lambda group: from_json(_case_json(group)))


def _groups(table: Table, refuse: ProblemHandler) -> Iterator[tuple[int, list[Mapping[str, str]]]]:
    start = 0
    group: list[Mapping[str, str]] = []
    for line, row in table.records(refuse):
        if group and row.get("sample") == label(0):
            yield start, group
            group = []
        start = start if group else line
        group.append(row)
    if group:
        yield start, group


def _case_json(group: Sequence[Mapping[str, str]]) -> dict[str, object]:
    original, *variants = group
    for index, row in enumerate(group):
        if row.get("sample") != label(index) or row.get("id") != original.get("id"):
            raise ValueError(
                f"Row {index + 1} of this case should be its sample {label(index)}, but is"
                f" {quoted(row.get('sample', ''))} of {quoted(row.get('id', ''))}."
                " Keep each case's rows together, in the order O, A1, A2."
            )
    extra = _parsed(original, "extra", dict) or {}
    language = cell if is_code(cell := original.get("language", "")) else ENGLISH.code
    known = [name for name in _CASE_COLUMNS if name != "language" or stated(language)]
    extra |= {name: cell for name, cell in original.items() if cell and name not in known}
    return {
        **original,
        "format_version": None,
        "language": language,
        "locks": _spans(original, "locks", _LOCK_KEYS),
        OTHER_TARGETS: _parsed(original, OTHER_TARGETS, list),
        OTHER_LOCKS: _spans(original, OTHER_LOCKS, (*_LOCK_KEYS, "reference")) or [],
        "extra": [{"name": name, "value": value} for name, value in extra.items()],
        "variants": [_variant_json(row) for row in variants],
    }


def _variant_json(row: Mapping[str, str]) -> dict[str, object]:
    round = row.get("round") or "1"
    provenance = {
        **row,
        "round": int(round) if round.isdecimal() and len(round) < 9 else round,
        "assisted": row.get("assisted", "").lower() == "true",
        **{key: _parsed(row, key, list) for key in NAME_LISTS if row.get("origin")},
    }
    return {
        **row,
        OTHER_TARGETS: _parsed(row, OTHER_TARGETS, list),
        "perturbation": _spans(row, "perturbation", _EDIT_KEYS),
        "provenance": provenance if row.get("origin") else None,
    }


def _spans(row: Mapping[str, str], column: str, keys: Sequence[str]) -> list[object] | None:
    if (items := _parsed(row, column, list)) is None:
        return None
    if not all(isinstance(item, list) and len(item) == len(keys) for item in items):
        raise ValueError(f"Each item of “{column}” must have the form [{', '.join(keys)}].")
    return [dict(zip(keys, item, strict=True)) for item in items]


def _parsed(row: Mapping[str, str], column: str, kind: type) -> Any:
    if not row.get(column):
        return None
    with suppress(ValueError, RecursionError):
        value = json.loads(row[column])
        if isinstance(value, kind) and is_storable_json(value):
            return value
    raise ValueError(
        f"The cell “{column}” was changed after Spanlock wrote it, and cannot be read. Restore it,"
        " or empty it."
    )
