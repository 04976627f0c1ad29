"""Data that a program holds, as what the readers of files take. It imports no table library."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from io import IOBase, StringIO
from os import PathLike
from os.path import lexists
from typing import Any

from spanlock.cases import Case, Pair
from spanlock.errors import InputError, Problem, SpanlockError
from spanlock.files.arguments import existing, kind_of
from spanlock.files.inputs import InputFile
from spanlock.files.records import is_storable_json
from spanlock.formats.corpus.direction import seem_reversed
from spanlock.formats.corpus.rows import SPLIT, is_table_of_cases
from spanlock.formats.jsonl import OTHER_TARGETS
from spanlock.formats.reading import Inputs, Rows

_NAME = "the data"
_WANTED = (
    "a path, or rows: a list of (sentence, correction) pairs, of dicts or of sentences, a"
    " DataFrame or a Dataset"
)
_FILE_NAME = re.compile(r"[\w./\\:~-]+\.[a-z][a-z\d]{1,7}", re.ASCII)
_TOKEN = re.compile(r"[^\s\u0e00-\u0eff\u3040-\u9fff]+|\S{1,4}")  # Thai and Chinese use no spaces.


def inputs_of(data: object, *targets: object) -> Inputs:
    """What `read` takes, for paths or for data in memory. `targets` make it parallel text."""
    if isinstance(data, Rows):
        return data
    if isinstance(data, str | PathLike):
        if wrong := [it for it in targets if not isinstance(it, str | PathLike)]:
            raise TypeError(
                "After a path, the other arguments must be paths of corrections, not"
                f" {kind_of(wrong[0])}."
            )
        return [existing(it) for it in (data, *targets)]  # type: ignore[arg-type]
    rows = _side_by_side(data, targets) if targets else values_of(data, _WANTED)
    if not rows:
        raise SpanlockError("The data has no rows. If it is a generator, it may be used up.")
    if all(map(_is_path, rows)):
        return list(map(existing, rows))
    _check(rows)
    if all(isinstance(row, dict) for row in rows) and is_table_of_cases(rows[0]):
        return [_as_table(rows)]
    if any(isinstance(row, list) for row in rows):
        rows = [[row, None] if isinstance(row, str) else row for row in rows]
    return Rows(rows, _NAME)


def values_of(data: Any, wanted: str) -> list[Any]:
    """The rows of a table or the items of a list, with only the types that JSON has.

    A TypeError says that the caller `wanted` something else.
    """
    if isinstance(data, Mapping) and data and all(map(_is_dataset, data.values())):
        return _joined({name: values_of(part, wanted) for name, part in data.items()})
    if isinstance(data, Mapping) and (rows := _column_rows(data)):
        data = rows
    elif _is_dataset(data):
        data = data.with_format(None)
    elif hasattr(data, "itertuples") and not isinstance(data, type):
        data = _frame_rows(data)
    elif hasattr(data, "to_arrow") or hasattr(data, "to_pylist"):  # Polars and Arrow.
        data = (data.to_arrow() if hasattr(data, "to_arrow") else data).to_pylist()
    if not isinstance(data, Iterable) or isinstance(
        data, str | bytes | bytearray | Mapping | Set | IOBase
    ):
        raise TypeError(f"Give {wanted}. This is {kind_of(data)}.")
    return list(map(_plain, data))


def _is_dataset(value: object) -> bool:
    return hasattr(value, "with_format") and not isinstance(value, Mapping | type)


def _joined(splits: Mapping[str, list[Any]]) -> list[Any]:
    """A lone split is called “train” only because `datasets` needs a name."""
    return [
        {SPLIT: str(name), **row} if len(splits) > 1 else row
        for name, rows in splits.items()
        for row in rows
    ]


def _column_rows(table: Mapping[Any, Any]) -> list[dict[str, object]]:
    """A slice of a `Dataset` is a dict of columns. Any other dict has no rows."""
    columns = list(table.values())
    if not all(isinstance(it, list) and len(it) == len(columns[0]) for it in columns):
        return []
    if all(_is_token(cell) for column in columns for cell in column):
        return []
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _frame_rows(frame: Any) -> Iterable[object]:
    if not frame.columns.is_unique:
        raise SpanlockError("Two columns of the DataFrame have the same name. Rename one.")
    if all(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    rows = frame.itertuples(index=False, name=None)
    if list(frame.columns) == list(range(len(frame.columns))):
        return (row if row[1:] else row[0] for row in rows)
    return (dict(zip(frame.columns, row, strict=True)) for row in rows)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Pair):
        others = {OTHER_TARGETS: list(value.other_targets)} if value.other_targets else {}
        return {"source": value.source, "target": value.target, **others}
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        fields = value if isinstance(value, Mapping) else value._asdict()
        return {str(name): _plain(item) for name, item in fields.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    # For an empty cell pandas has three values, and it makes floats of the numbers in its column.
    if isinstance(value, float):
        return None if value != value else int(value) if value.is_integer() else value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    return value.isoformat() if hasattr(value, "isoformat") else value


def _side_by_side(sources: object, targets: Sequence[object]) -> list[Any]:
    columns = [values_of(it, "lists of sentences, or only paths") for it in (sources, *targets)]
    if len(sizes := dict.fromkeys(f"{len(column):,}" for column in columns)) > 1:
        raise SpanlockError(
            f"The lists have {' and '.join(sizes)} sentences. Give a correction for each source."
        )
    return list(map(list, zip(*columns, strict=True)))


def _is_token(value: object) -> bool:
    return isinstance(value, str | int) and bool(_TOKEN.fullmatch(str(value)))


def _is_path(value: object) -> bool:
    if isinstance(value, str):
        return bool(_FILE_NAME.fullmatch(value)) or ("/" in value and lexists(value))
    return isinstance(value, PathLike)


def _check(rows: Sequence[object]) -> None:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, str | list | dict | Case) or row == []:
            detail = f"This row is {kind_of(row)}. Give a sentence, a pair or a dict."
            raise InputError(Problem("not_a_record", detail, _NAME, number))
        if not isinstance(row, Case) and not is_storable_json(row):
            detail = (
                "The row contains a NUL or an incomplete Unicode character, which is not valid"
                " text. Remove it."
            )
            raise InputError(Problem("nul_character", detail, _NAME, number))
    lists = [row for row in rows if isinstance(row, list) and len(row) > 2]
    words = [row for row in lists if all(map(_is_token, row))]
    if 2 * len(words) >= len(rows):
        raise TypeError("Each row seems to be a list of tokens. Join them with ' '.join(tokens).")
    sentences = [row for row in rows if isinstance(row, list) and row[1:]]
    named = [it for it in sentences if [*map(_is_token, it[:2])] == [True, False]]
    if 2 * len(named) > len(rows):
        raise TypeError(
            "Each row seems to start with an id, where its sentence should be. Give dicts, with the"
            " keys id, source and target."
        )
    if seem_reversed((str(it[0]), str(it[1])) for it in sentences):
        raise SpanlockError(
            "The corrections seem to come first: the second sentences misspell words that the first"
            " spell correctly. Put the sources first. If the order is right, give dicts with the"
            " keys source and target."
        )


def _as_table(rows: Sequence[Mapping[str, object]]) -> InputFile:
    """A table of cases has a row for each variant, which only the reader of tables gathers."""
    text = StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)
    return InputFile.from_bytes(f"{_NAME} as .csv", text.getvalue().encode())
