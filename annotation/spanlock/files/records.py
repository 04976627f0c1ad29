"""JSON and JSON Lines, one record at a time."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple, TypeGuard

from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.files.text import Lines, is_storable

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"\s*(?:,\s*|(?=\]|\Z))")
_ONE_LIST = re.compile(r"\s*(?!\[.*\][ \t]*\n\s*\[)\[\s*")  # Not a list on each line.
_ESCAPED_UNSTORABLE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_LOOKS_LIKE_JSON = re.compile(r'\s*(?:\[\s*)*(?:\{\s*"[^"\n]*"\s*:|(?<=\[)\s*\]\s*$)')


class Record(NamedTuple):
    line: int
    value: Any


Records = Callable[[], Iterator[Record]]  # Each call starts at the first.


def looks_like_json(lines: Lines) -> bool:
    """Whether the text opens with a JSON object, or a list of them. A sentence hardly does."""
    return bool(_LOOKS_LIKE_JSON.match(lines.start()))


def read_records(lines: Lines) -> Iterator[Record]:
    """Each value of JSON Lines, or each item of a JSON list, with the line where it starts.

    A file that is one object, such as `{"data": [...]}`, is one record: see `unwrapped`.
    """
    done = 0
    if not _ONE_LIST.match(lines.start()):
        lines.check_count(r"\{")
        # JSON Lines is read a line at a time. From the first line that is no whole value, the
        # rest of the file is read at once.
        with suppress(InputError, ValueError, RecursionError):
            for line in lines.raw():
                if line.strip():
                    yield _record(lines.file, done + 1, line, _DECODER.decode(line))
                done += 1
            return
    text = lines.read().split("\n", done)[-1]
    yield from _read_document(lines.file, text, done + 1)


def unwrapped(records: Iterator[Record], label: str = "") -> Iterator[Record]:
    """The records; or, where the file is one object that holds them, those.

    That is an object around one list of objects, or a table as pandas writes it. The rows of such
    a table have no lines of their own, so they are numbered from 1. `label` is a key under which
    to keep pandas' own row numbers.
    """
    first = list(islice(records, 2))
    if len(first) == 1 and (rows := _table_rows(first[0].value, label)):
        return (Record(number, row) for number, row in enumerate(rows, 1))
    if len(first) == 1 and isinstance(first[0].value, dict) and "target" not in first[0].value:
        lists = [
            value
            for value in first[0].value.values()
            if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        if len(lists) == 1:
            first = [Record(first[0].line, item) for item in lists[0]]
    return chain(first, records)


def _table_rows(value: Any, label: str) -> list[dict[str, Any]]:
    """The rows of pandas' `columns`, `index` and `split` forms, and of an object of equal lists."""
    if not isinstance(value, dict):
        return []
    names, data = value.get("columns"), value.get("data")
    if _all_are(names, str) and _all_are(data, list) and {*map(len, data)} == {len(names)}:
        labels = value.get("index")
        if not isinstance(labels, list) or len({*map(str, labels)}) != len(data):
            labels = list(range(len(data)))
        named = (dict(zip(names, row, strict=True)) for row in data)
        return _labelled(dict(zip(map(str, labels), named, strict=True)), label)
    parts = list(value.values())
    if _all_are(parts, list) and len(parts) > 1 and len({*map(len, parts)}) == 1:
        if any(_all_are(part, dict) for part in parts):
            return []
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if not _all_are(parts, dict):
        return []
    inner = dict.fromkeys(key for part in parts for key in part)
    if _is_index(value):
        rows = value
    elif _is_index(inner):
        rows = {key: {n: part[key] for n, part in value.items() if key in part} for key in inner}
    else:
        return []
    return _labelled(rows, label)


def _labelled(rows: dict[str, dict[str, Any]], label: str) -> list[dict[str, Any]]:
    """Numbers give the rows' order, which a shuffle or a sort may have changed. Others are ids."""
    if not all(map(str.isdecimal, rows)):
        return [{"id": key, **row} for key, row in rows.items()]
    keys = sorted(rows, key=lambda key: (len(key), key))
    return [{label: key, **rows[key]} if label else rows[key] for key in keys]


def _all_are(items: Any, kind: type) -> TypeGuard[list[Any]]:
    return isinstance(items, list) and bool(items) and all(isinstance(x, kind) for x in items)


def _is_index(keys: Iterable[str]) -> bool:
    """Row numbers and ids have digits, and at least one column's name has none."""
    return all(re.search(r"\d", key) for key in keys)


def _read_document(file: InputFile, text: str, line: int) -> Iterator[Record]:
    """The items of a list, or values that follow each other. `text` starts on `line`.

    They are decoded one by one, as `json.loads` would not tell on which line each starts.
    """
    opening = _ONE_LIST.match(text) if line == 1 else None
    gap, last = opening or _SPACE.match(text), 0
    while gap:
        at = gap.end()
        line += text.count("\n", last, at)
        if opening and text.startswith("]", at):
            if text[at + 1 :].strip():
                raise _invalid(file, "there is more text after the end of the list", line)
            return
        if at == len(text) and not opening:
            return
        try:
            value, end = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cause = re.sub("( starting)? at$", "", error.msg.lower())
            raise _invalid(file, cause, line + text.count("\n", at, error.pos)) from None
        except (RecursionError, ValueError):
            raise _invalid(file, "it is nested too deeply, or a number is too long", line) from None
        yield _record(file, line, text[at:end], value)
        gap, last = (_COMMA if opening else _SPACE).match(text, end), at
    raise _invalid(file, "a comma is missing after this record", line)


def _record(file: InputFile, line: int, source: str, value: Any) -> Record:
    if _ESCAPED_UNSTORABLE.search(source) and not is_storable_json(value):
        detail = (
            "The record contains \\u0000 or an incomplete Unicode character, which is not valid"
            " text. Remove it."
        )
        raise file.error("nul_character", detail, line)
    return Record(line, value)


def _invalid(file: InputFile, cause: str, line: int) -> InputError:
    return file.error("bad_json", f"This is not valid JSON: {cause}.", line)


def is_storable_json(value: Any) -> bool:
    """Whether every string in a decoded JSON `value`, keys too, can be stored in a database."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str) and not is_storable(item):
            return False
        if isinstance(item, dict | list):
            waiting += [*item, *item.values()] if isinstance(item, dict) else item
    return True
