"""Files that commands read and write."""

from pathlib import Path

import click

from spanlock.cli.help_pages import Heading
from spanlock.files.writing import is_replaced
from spanlock.formats import folders
from spanlock.formats.conversion import EXTENSIONS, Output
from spanlock.formats.saving import form_of


def format_of(output: Path) -> Output:
    if form := form_of(output):
        return form
    raise click.UsageError(
        f"The format is unknown. End OUTPUT with one of {', '.join(EXTENSIONS)}, or give --to."
    )


force_option = Heading.OUTPUT.option(
    "--force", is_flag=True, help="Replace the output file if it exists."
)


def check_output(output: Path, *inputs: Path, name: str = "OUTPUT", force: bool = True) -> None:
    """Refuse, before any work, an `output` that has no folder or would overwrite one of `inputs`.

    `name` is the argument or option that gave it. Without `force`, no file is replaced at all.
    """
    if not output.parent.is_dir():
        raise click.BadParameter(f"there is no folder {output.parent}.", param_hint=name)
    if would_overwrite(output, *inputs):
        raise click.BadParameter("that would overwrite an input.", param_hint=name)
    if not force and is_replaced(output):
        raise click.BadParameter(f"{output} exists. Give --force to replace it.", param_hint=name)


def would_overwrite(output: Path, *inputs: Path) -> bool:
    """Whether the output is one of the inputs, or a file by which an input folder is read."""
    if not output.is_file():
        return False
    is_read_in_folders = output.name in folders.NAMES
    return any(
        output.samefile(path)
        or (is_read_in_folders and output.resolve().is_relative_to(path.resolve()))
        for path in inputs
    )
