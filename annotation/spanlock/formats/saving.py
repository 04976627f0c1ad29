"""Write a corpus or a benchmark to a file."""

import gzip
from collections.abc import Iterable
from pathlib import Path

from spanlock.errors import SpanlockError
from spanlock.files.inputs import unpacked_name
from spanlock.files.writing import is_replaced, write_atomically
from spanlock.formats.conversion import EXTENSIONS, Output


def form_of(path: Path) -> Output | None:
    """The format that the name of `path` promises, if any."""
    name = unpacked_name(path.name)
    return next((form for ending, form in EXTENSIONS.items() if name.endswith(ending)), None)


def chosen_form(path: Path, name: str | None) -> Output:
    """The format called `name`, or else that of `path`."""
    if form := form_of(path) if name is None else name in list(Output) and Output(name):
        return form
    raise SpanlockError(
        f"The format is unknown. End the file's name with one of {', '.join(EXTENSIONS)}, or set"
        f" `to` to one of {', '.join(Output)}."
    )


def write(path: Path, pieces: Iterable[bytes], *, force: bool) -> None:
    """Without `force`, a file that is there may only get the content that it has."""
    if not path.parent.is_dir():
        raise SpanlockError(f"There is no folder {path.parent}.")
    if path.is_dir():
        raise SpanlockError(f"{path} is a folder. Give the name of a file.")
    if not force and is_replaced(path):
        content = b"".join(pieces)
        if path.suffix.lower() == ".gz" and path.read_bytes().startswith(b"\x1f\x8b"):
            is_same = gzip.decompress(path.read_bytes()) == content
        else:
            is_same = path.read_bytes() == content
        if not is_same:
            raise SpanlockError(
                f"{path} already exists, with different content. Pass force=True to replace it."
            )
        return
    with write_atomically(path) as file:
        file.writelines(pieces)
