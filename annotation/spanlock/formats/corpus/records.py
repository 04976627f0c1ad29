"""Corpora that have no column for the source and none for the target, as records that do."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from spanlock.errors import Problem
from spanlock.files.problems import ProblemHandler
from spanlock.files.text import Lines
from spanlock.formats.corpus.slips import resemble
from spanlock.formats.corpus.wrappers import TASK

_CHATS = ("messages", "conversations", "conversation", "contents")
_CONTENTS = ("content", "value", "parts")
_SIDES = {
    **dict.fromkeys(("user", "human"), "source"),
    **dict.fromkeys(("assistant", "gpt", "model"), "target"),
}
# The number of corrections, the entry's number and address, and the sentence's number.
_LANG8 = re.compile(r"\s*(\d+)\t(\d+)\t(\w+://\S+)\t(\d+)\t(.*)")


def from_chats(values: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, object]]:
    """A record for each exchange of a chat. Other `values`, given with their lines, stay."""
    for are_messages, group in groupby(values, key=lambda item: _is_message(item[1])):
        if are_messages:  # The file is one chat.
            yield from _exchanges(group)
            continue
        for line, value in group:
            if not isinstance(value, dict) or not (key := _chat_key(value)):
                yield line, value
                continue
            rest = {name: item for name, item in value.items() if name != key}
            # Where the metadata has a `source`, it is the name of a data set.
            rest = {f"chat_{k}" if k in ("source", "target") else k: v for k, v in rest.items()}
            pairs = [pair for _, pair in _exchanges((line, it) for it in value[key])] or [{}]
            if len(pairs) > 1 and _is_briefing(pairs[0]):
                del pairs[0]
            yield from ((line, rest | pair) for pair in pairs)


def _is_briefing(pair: dict[str, object]) -> bool:
    """Whether the user only sets the task, and the answer only agrees."""
    asked, answer = str(pair.get("source")), str(pair.get("target"))
    return bool(TASK.match(asked)) and ":" not in asked and not resemble(asked, answer)


def _chat_key(record: dict[str, Any]) -> str | None:
    for key in _CHATS:
        if isinstance(chat := record.get(key), list) and chat and all(map(_is_message, chat)):
            return key
    return None


def _is_message(value: object) -> bool:
    keys = value.keys() if isinstance(value, dict) else set()
    return bool(keys & {"role", "from"} and keys & set(_CONTENTS))


def _exchanges(messages: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, dict[str, object]]]:
    """What the user wrote, with the answer. The system's prompt is no part of either."""
    pair: dict[str, object] = {}
    start = 0
    for line, message in messages:
        if side := _SIDES.get(str(message.get("role", message.get("from"))).lower()):
            if side in pair or "target" in pair:
                yield start, pair
                pair = {}
            start = start if pair else line
            pair[side] = _content(next(message[key] for key in _CONTENTS if key in message))
    if pair:
        yield start, pair


def _content(content: object) -> object:
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return " ".join(str(part.get("text") or "") for part in content)
    return content


def looks_like_lang8(lines: Lines) -> bool:
    """Whether the first line is one of the Lang-8 corpus's `entries`."""
    return bool(_LANG8.match(lines.start()))


def from_lang8(lines: Lines, refuse: ProblemHandler) -> Iterator[tuple[int, dict[str, object]]]:
    """A record for each row. One that counts 0 corrections needs none."""
    for number, line in enumerate(lines.raw(), 1):
        if row := _LANG8.match(line):
            count, entry, url, place, cells = row.groups()
            source, *corrections = cells.rstrip().split("\t")
            target = corrections or (None if count.strip("0") else [source])
            yield number, {"id": f"{entry}-{place}", "source": source, "target": target, "url": url}
        elif line.strip():
            detail = (
                "A row of Lang-8 needs these fields, separated by tabs: the number of corrections,"
                " the entry number, the URL, the sentence number and the sentence."
            )
            refuse(Problem("missing_source", detail, lines.file.name, number))
