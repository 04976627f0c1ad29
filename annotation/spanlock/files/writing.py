"""The one way to write a file: whole, or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from gzip import GzipFile
from pathlib import Path
from secrets import token_hex
from shutil import copyfileobj, copymode
from tempfile import TemporaryFile
from typing import IO, cast

DRAFT_PREFIX = ".spanlock-"

_STDOUT = ("-", "/dev/stdout")
# These may lead to a regular file, but one that the shell has opened and that must not be replaced.
_DESCRIPTORS = ("/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextmanager
def write_atomically(
    path: Path, *, gzip: bool = True, private: bool = False
) -> Iterator[IO[bytes]]:
    """A binary stream whose content reaches `path` only if the block ends without an error.

    `path` may be a file, a pipe, a device, or `-` for standard output. A name that ends in `.gz`
    is compressed, unless `gzip` is false. `private` is as for `replacing`.
    """
    with _destination(path, private) as file:
        if gzip and path.suffix.lower() == ".gz":
            with GzipFile(filename="", fileobj=file, mode="wb", mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` as UTF-8, atomically."""
    with write_atomically(path) as file:
        file.write(text.encode())


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """An empty file that replaces `path` when the block ends, for a library that writes by name.

    Only its owner can read a `private` file. Any other keeps the permissions of the one replaced.
    """
    target = path.resolve()
    draft = target.with_name(DRAFT_PREFIX + token_hex(8))
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists() and not private:
            copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def make_private(path: Path, *, create: bool = False) -> None:
    """Let only its owner use the file or folder at `path`. `create` makes a missing file, empty.

    What is missing, read-only or another user's is left for whoever opens it to report.
    """
    with suppress(OSError):
        if create and not path.exists():
            path.touch(0o600, exist_ok=False)
        elif path.is_file() or path.is_dir():
            path.chmod(path.stat().st_mode & 0o700)


def is_replaced(path: Path) -> bool:
    """Whether writing to `path` would take the place of a file that holds something."""
    return not _is_stream(path) and path.is_file() and path.stat().st_size > 0


def _is_stream(path: Path) -> bool:
    is_named = str(path) in _STDOUT or str(path).startswith(_DESCRIPTORS)
    return is_named or (path.exists() and not path.is_file())


@contextmanager
def _destination(path: Path, private: bool) -> Iterator[IO[bytes]]:
    is_stdout = str(path) in _STDOUT
    if _is_stream(path):
        # A pipe can't take back what it was sent, so it gets nothing until all is there.
        with TemporaryFile() as draft:
            yield draft
            draft.seek(0)
            with nullcontext(sys.stdout.buffer) if is_stdout else path.open("ab") as stream:
                copyfileobj(draft, stream)
                stream.flush()
    else:
        with replacing(path, private) as new, new.open("wb") as file:
            yield file
