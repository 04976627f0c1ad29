"""Any program that reads a sentence a line and writes a correction a line."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread
from typing import IO

from spanlock.systems.events import CHECK_SECONDS, UNMONITORED
from spanlock.systems.protocol import PredictionError, UnsoundAnswersError

STANDARD_ERROR = 2
GRACE_SECONDS = 3

Check = Callable[[], None]


class CommandSystem:
    """A shell command, started once. Sentences reach it as a file, never as part of the command.

    It reads standard input or the file `{input}`, and writes standard output or `{output}`.
    """

    batch_size = None

    def __init__(self, command: str) -> None:
        self._command = command

    def correct(self, sentences: Sequence[str], /) -> Iterator[str]:
        return self.correct_checking(sentences, UNMONITORED.check)

    def correct_checking(self, sentences: Sequence[str], check: Check, /) -> Iterator[str]:
        with TemporaryDirectory(prefix="spanlock-") as folder:
            source, result = Path(folder, "input.txt"), Path(folder, "output.txt")
            source.write_bytes("".join(f"{sentence}\n" for sentence in sentences).encode())
            command = self._command.replace("{input}", _quoted(source))
            if "{output}" in command:
                command = command.replace("{output}", _quoted(result))
                lines = _written(command, source, result, check)
            else:
                lines = _printed(command, source, check)
            with closing(lines):
                yield from _decoded(lines)


def _quoted(path: Path) -> str:
    """Windows' shell knows only double quotes, which no path there can hold."""
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(str(path))


def _printed(command: str, source: Path, check: Check) -> Generator[bytes, None, None]:
    lines: SimpleQueue[bytes] = SimpleQueue()

    def read(stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                lines.put(line)
        lines.put(b"")

    with _running(command, source, subprocess.PIPE, check) as process:
        # A read cannot be interrupted, so another thread waits for it.
        Thread(target=read, args=[process.stdout], daemon=True).start()
        while True:
            try:
                line = lines.get(timeout=CHECK_SECONDS)
            except Empty:
                check()
                continue
            if not line:
                return
            yield line


def _written(
    command: str, source: Path, result: Path, check: Check
) -> Generator[bytes, None, None]:
    with _running(command, source, STANDARD_ERROR, check):
        pass
    if not result.is_file():
        raise PredictionError("The command ended without writing the file {output}.")
    with result.open("rb") as lines:
        yield from lines


def _decoded(lines: Iterable[bytes]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        try:
            yield line.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise PredictionError(f"Line {number} of the command's output is not UTF-8.") from None


@contextmanager
def _running(
    command: str, source: Path, stdout: int, check: Check
) -> Iterator[subprocess.Popen[bytes]]:
    """The command, which must succeed. If the run stops first, so does its whole pipeline."""
    with source.open("rb") as stdin:
        process = subprocess.Popen(
            command, shell=True, stdin=stdin, stdout=stdout, start_new_session=True
        )
    try:
        yield process
        while (status := process.poll()) is None:
            check()
            with suppress(subprocess.TimeoutExpired):
                process.wait(CHECK_SECONDS)
    except BaseException:
        _stop(process)
        process.wait()
        raise
    if status:
        how = f"ended with status {status}" if status > 0 else f"was killed by signal {-status}"
        raise UnsoundAnswersError(f"The command {how}.")


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32" or not hasattr(os, "killpg"):
        if taskkill := shutil.which("taskkill"):
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        process.kill()
        return
    # macOS refuses to signal a group in which all have ended.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
        os.killpg(process.pid, signal.SIGKILL)
