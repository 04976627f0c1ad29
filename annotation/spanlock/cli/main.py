"""The command group. A subcommand's module is imported only when it runs, so `--help` is quick."""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from spanlock.errors import SpanlockError

# In the usual order of work. Each name is a module of this package that defines `command`.
STEPS: dict[str, dict[str, str]] = {
    "1. Make a benchmark (skip this if you have one)": {
        "convert": "Convert, filter or sample a corpus or a benchmark.",
        "perturb": "Write variants for a corpus automatically.",
        "audit": "Check a benchmark's variants, and leave out the faulty ones.",
        "stats": "Describe a benchmark: its cases, errors and perturbations.",
    },
    "2. Evaluate a corrector on it": {
        "predict": "Run a system over a benchmark.",
        "score": "Score predictions on a benchmark.",
        "compare": "Test whether two systems differ on a benchmark.",
    },
    "3. Share the results": {
        "report": "Write a paper's tables and figures for several systems.",
        "submit": "Upload predictions to a server, and print their score.",
    },
    "Or do steps 1 and 2 at once": {
        "probe": "Test whether a corrector is stable on your own sentences.",
    },
    "Other commands": {
        "train": "Train a tagger, or fine-tune a model to be more stable.",
        "edits": "Write the edits between parallel files as M2.",
    },
}
COMMANDS = [name for commands in STEPS.values() for name in commands]
_EPILOG = """`spanlock COMMAND --help` explains a command, and gives an example.

To have people write and review variants in a browser, or to host a leaderboard, use the separate
program `spanlock-server`."""
# By `PredictionError.setting`.
_SETTING_ADVICE = {
    "max_new_tokens": "\nSet the length limit with --max-new-tokens.",
    "device": "\nChoose the device with --device.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"spanlock.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for step, commands in STEPS.items():
            with formatter.section(step):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SpanlockError as error:
            advice = _SETTING_ADVICE.get(getattr(error, "setting", ""), "")
            raise click.ClickException(f"{error}{advice}") from error
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of standard output has gone.
        except OSError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=LazyGroup, epilog=_EPILOG, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="spanlock")
def main() -> None:
    """Measure whether a grammar corrector still makes the same corrections when other words change.

    A benchmark is a set of cases. Each case has an original sentence and its variants, which keep
    the original's errors and change the words around them.
    """
    # Windows writes to a pipe or a file in a code page that lacks Δ, and most of the world's text.
    if sys.platform == "win32" and isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
