"""The answers of a run that has not finished, kept on disk so that it can go on."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import IO, Protocol

from filelock import FileLock, Timeout

from spanlock.files.writing import make_private
from spanlock.systems.protocol import Answer, Flaw, PredictionError


class SavedAnswers(Protocol):
    @property
    def saved(self) -> Mapping[int, Answer]:
        """The answers of earlier tries, by the index of their question."""

    def add(self, index: int, answer: Answer) -> None: ...

    def keep(self, count: int) -> None:
        """Forget all but the `count` answers that were added first."""


class AnswerStore(Protocol):
    """Where a run keeps its answers: a `Journal`, or a server's database."""

    def open(self, sentences: Sequence[str], /) -> AbstractContextManager[SavedAnswers]: ...


class OpenJournal:
    """An open journal. Each answer is one line, written at once."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._ends = [stream.tell()]
        self.saved: dict[int, Answer] = {}
        # A killed run may leave half a line, and a power cut anything: those are asked again.
        for line in stream:
            try:
                text, flaw, index = json.loads(line)
                index = int(index)
                answer = Answer(text, flaw and Flaw(flaw))
            except (ValueError, TypeError):
                break
            if line.endswith(b"\n"):
                self.saved[index] = answer
                self._ends.append(self._ends[-1] + len(line))
        self.keep(len(self._ends) - 1)

    def add(self, index: int, answer: Answer) -> None:
        line = json.dumps([answer.text, answer.flaw, index]).encode() + b"\n"
        self._stream.write(line)
        self._stream.flush()
        self._ends.append(self._ends[-1] + len(line))

    def keep(self, count: int) -> None:
        del self._ends[count + 1 :]
        self._stream.seek(self._ends[-1])
        self._stream.truncate()


@dataclass(frozen=True, slots=True)
class Journal:
    """Where a run keeps its answers. `settings` names all that they depend on, but the sources.

    Only a hash of the settings is stored. Delete `path` once the predictions are safe.
    """

    path: Path
    settings: str

    @contextmanager
    def open(self, sentences: Sequence[str]) -> Iterator[OpenJournal]:
        header = self._header(sentences)
        with self._lock(), open(self.path, "a+b", opener=partial(os.open, mode=0o600)) as stream:
            make_private(self.path)  # An earlier version may have made it.
            stream.seek(0)
            if stream.readline() != header:
                if stream.read(1):
                    raise PredictionError(
                        f"{self.path} holds the answers of a run with another system, other"
                        " settings or other sources. Repeat that run's command to finish it,"
                        " or delete the file to start again."
                    )
                stream.truncate(0)
                stream.write(header)
                stream.flush()
                stream.seek(len(header))
            try:
                yield OpenJournal(stream)
            finally:
                if stream.tell() == len(header):
                    stream.close()  # Windows deletes no open file.
                    self.path.unlink(missing_ok=True)

    def _header(self, sentences: Sequence[str]) -> bytes:
        run = sha256(json.dumps([self.settings, *sentences]).encode()).hexdigest()
        return json.dumps({"spanlock_run": run}).encode() + b"\n"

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
