"""The answers of a run that has not finished, kept in a file so that it can go on."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from spanlock.files.writing import write_atomically
from spanlock.systems.protocol import Answer, Flaw, PredictionError
from spanlock.systems.runner import Keys

# What a length limit that the user did not set counts as.
USUAL_LIMIT = 128


class AnswerFile:
    """An `AnswerStore` with a line for each answer. Systems may share the file.

    It holds no question and no setting.
    """

    def __init__(self, path: Path, settings: str) -> None:
        self.path, self.settings = path, settings
        self.answers: dict[str, Answer] = {}
        for row in _rows(path):
            with suppress(ValueError, TypeError):
                key, text, flaw = row
                self.answers[key] = Answer(text, flaw and Flaw(flaw))

    def get(self, keys: Sequence[str], /) -> Mapping[str, Answer]:
        return {key: self.answers[key] for key in keys if key in self.answers}

    def put(self, key: str, answer: Answer, /) -> None:
        self.answers[key] = answer
        with open(self.path, "ab", opener=partial(os.open, mode=0o600)) as stream:
            stream.write(b"\n" + json.dumps([key, answer.text, answer.flaw]).encode())

    def forget(self, keys: Sequence[str], /) -> None:
        if gone := {key for key in keys if self.answers.pop(key, None)}:
            rows = _rows(self.path)
            _write(self.path, [it for it in rows if isinstance(it, dict) or it[0] not in gone])


@dataclass(frozen=True, slots=True)
class Journal:
    """The file of one run of `predict`, which no other run may use.

    `settings` names all that the answers depend on, but the sources; only a hash is stored.
    `limit` is the length limit, which may be raised later. `former_settings` stands for both in a
    journal from Spanlock 0.2. Delete `path` once the predictions are safe.
    """

    path: Path
    settings: str
    limit: int | None = None
    former_settings: str | None = None

    @property
    def is_former(self) -> bool:
        """Whether it holds answers in the form of Spanlock 0.2."""
        rows = _rows(self.path)
        return len(rows) > 1 and "spanlock_run" in rows[0]

    @contextmanager
    def open(self, sentences: Sequence[str]) -> Iterator[AnswerFile]:
        with self._lock():
            header = {"spanlock_answers": _hash(self.settings, sentences), "limit": self.limit}
            _write(self.path, [header, *self._earlier(sentences)])
            store = AnswerFile(self.path, self.settings)
            try:
                yield store
            finally:
                if not store.answers:
                    self.path.unlink(missing_ok=True)

    def _earlier(self, sentences: Sequence[str]) -> list[Any]:
        """The rows of earlier tries."""
        if not self.path.exists() or b"\n" not in self.path.read_bytes().strip():
            return []
        header, *rows = _rows(self.path) or [None]
        match header:
            case dict() if not rows:
                return []
            case {"spanlock_answers": run, "limit": limit} if run == _hash(
                self.settings, sentences
            ) and (self.limit in (None, limit) or self.limit >= (limit or USUAL_LIMIT)):
                return rows
            case {"spanlock_run": run} if run == _hash(
                self.former_settings or self.settings, sentences
            ):
                keys = dict(enumerate(map(Keys(self.settings).next, sentences)))
                # A row ends in its question's index. Without one, it answers the next in order.
                return [
                    [keys.get(row[2] if row[2:] else at, ""), *row[:2]]
                    for at, row in enumerate(rows)
                ]
        raise PredictionError(
            f"{self.path} contains the answers of a run with another system, other settings,"
            " another language or other sources. Repeat that run's command to finish it, or delete"
            " the file to start again."
        )

    @contextmanager
    def _lock(self) -> Iterator[None]:
        path = self.path.with_name(f"{self.path.name}.lock")
        try:
            lock = FileLock(path).acquire(blocking=False)
        except Timeout:
            raise PredictionError(f"Another run is writing {self.path}.") from None
        with lock:
            try:
                yield
            finally:
                # Windows refuses, and there the lock deletes its own file.
                with suppress(OSError):
                    path.unlink()


def _hash(settings: str, sentences: Sequence[str]) -> str:
    return sha256(json.dumps([settings, *sentences]).encode()).hexdigest()


def _rows(path: Path) -> list[Any]:
    """A killed run may leave half a line, and a power cut anything: those are asked again."""
    rows = []
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):
                match row := json.loads(line):
                    case dict() | [str(), _, *_]:
                        rows.append(row)
    return rows


def _write(path: Path, rows: Sequence[object]) -> None:
    if not rows:
        path.unlink(missing_ok=True)
        return
    with write_atomically(path, private=True) as file:
        file.write("\n".join(map(json.dumps, rows)).encode())
