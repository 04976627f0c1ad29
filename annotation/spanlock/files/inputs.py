"""A file that a user brought, whether it lies on disk or came as an upload."""

from collections.abc import Callable
from dataclasses import dataclass
from io import SEEK_END, BytesIO
from pathlib import Path
from typing import IO

from spanlock.errors import InputError, Problem, SpanlockError
from spanlock.files.limits import MAX_BYTES


@dataclass(frozen=True, slots=True)
class InputFile:
    """A name for messages, and a way to read the bytes from the start, as often as needed."""

    name: str
    open: Callable[[], IO[bytes]]

    @classmethod
    def from_path(cls, path: Path) -> "InputFile":
        return cls(str(path), lambda: path.open("rb"))

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> "InputFile":
        return cls(name, lambda: BytesIO(content))

    def size(self) -> int:
        """In bytes, as the file is stored."""
        with self.open() as stream:
            return stream.seek(0, SEEK_END)

    def error(self, code: str, detail: str, line: int | None = None) -> InputError:
        """The refusal of this file, to be raised."""
        return InputError(Problem(code, detail, self.name, line))


def unpacked_name(name: str) -> str:
    """The name in lower case and without `.gz`, so that its ending tells the format."""
    return name.lower().removesuffix(".gz")


def input_file(path: Path) -> InputFile:
    """The file at `path`. A pipe is read into memory, as readers go through a file twice."""
    if path.is_file():
        return InputFile.from_path(path)
    if not path.exists():
        raise SpanlockError(f"{path} does not exist.")
    with path.open("rb") as pipe:
        return InputFile.from_bytes(str(path), pipe.read(MAX_BYTES + 1))
