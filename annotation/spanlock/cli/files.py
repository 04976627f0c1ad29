"""Files that commands read and write, and what their readers have to say."""

from collections.abc import Iterator
from contextlib import contextmanager
from gzip import GzipFile
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO

import click

from spanlock.conversion import EXTENSIONS, Output
from spanlock.formats.files import InputFile
from spanlock.formats.limits import MAX_BYTES
from spanlock.formats.problems import Tally


def format_of(output: Path) -> Output:
    name = output.name.lower().removesuffix(".gz")
    for ending, form in EXTENSIONS.items():
        if name.endswith(ending):
            return form
    raise click.UsageError(f"End OUTPUT in one of {', '.join(EXTENSIONS)}; or give --to.")


def input_file(path: Path) -> InputFile:
    """Readers go through a file more than once, which a pipe does not allow."""
    if path.is_file():
        return InputFile.from_path(path)
    with path.open("rb") as pipe:
        return InputFile.from_bytes(str(path), pipe.read(MAX_BYTES + 1))


@contextmanager
def written(output: Path) -> Iterator[IO[bytes]]:
    """A draft that becomes the output only when it is complete, so a refusal changes nothing."""
    if output.name != "-" and not output.parent.is_dir():
        raise click.BadParameter(f"there is no folder {output.parent}.", param_hint="OUTPUT")
    with TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        with click.open_file(output, "wb") as file:
            if output.suffix.lower() == ".gz":
                with GzipFile(filename="", fileobj=file, mode="wb", mtime=0) as packed:
                    copyfileobj(draft, packed)
            else:
                copyfileobj(draft, file)


def show_warnings(warnings: Tally) -> None:
    for code, count in warnings.counts.items():
        shown = [problem for problem in warnings.kept if problem.code == code]
        for problem in shown:
            click.echo(f"Warning: {problem}", err=True)
        if count > len(shown):
            click.echo(f"… and {count - len(shown):,} more like it.", err=True)
