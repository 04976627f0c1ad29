"""The reading options that every command takes, and reading with them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from spanlock.cli.help_pages import Heading
from spanlock.errors import InputError
from spanlock.files.options import JsonOptions, Option, OptionError
from spanlock.files.problems import Tally
from spanlock.formats.corpus.sentences import CorpusOptions

Command = Callable[..., None]

_WARNINGS_OF_A_KIND = 3
_HINTS = {
    "columns_needed": "Name them with --source-column and --target-column.",
    "empty_target": "Its values are no-change, deletion and leave-out.",
    "overlapping_spans": "--skip-faulty leaves such sentences out.",
    "slipped_lines": "--skip-faulty leaves the shifted lines out.",
    "span_out_of_range": "--skip-faulty leaves such sentences out.",
}


def options_as(
    name: str, kind: type[JsonOptions], declared: Sequence[Option], heading: Heading
) -> Callable[[Command], Command]:
    """Give a command the `declared` options of `kind`. It gets them as the one argument `name`."""

    def decorate(function: Command) -> Command:
        @wraps(function)
        def command(**given: Any) -> None:
            values = {item.name: given.pop(item.name) for item in declared}
            try:
                picked = kind.picked_from(values)
            except OptionError as error:
                flag = next(item.flag for item in declared if item.name == error.option)
                raise click.BadParameter(error.detail, param_hint=flag) from None
            function(**given, **{name: picked})

        result: Command = command
        for item in reversed(declared):
            result = _option(item, heading)(result)
        return result

    return decorate


def _option(item: Option, heading: Heading) -> Callable[[Command], Command]:
    return heading.option(
        f"{item.flag}/{item.off_flag}" if item.off_flag else item.flag,
        item.name,
        type=click.Choice(list(item.words)) if item.choices else item.type,
        is_flag=item.type is bool,
        multiple=item.is_list,
        default=None,
        metavar=item.metavar or None,
        help=item.description,
    )


def reading_options(*only: str) -> Callable[[Command], Command]:
    """The argument `reading`, from all of `CorpusOptions` or `only` some."""
    declared = [item for item in CorpusOptions.declared() if not only or item.name in only]
    return options_as("reading", CorpusOptions, declared, Heading.READING)


@contextmanager
def noting(*, may_skip: bool = True) -> Iterator[Tally]:
    """Show the notes on what is read in this block, and add to a refusal the options that help.

    Not every command `may_skip` a sentence: predictions have a line for each.
    """
    notes = Tally(_WARNINGS_OF_A_KIND)
    try:
        yield notes
    except InputError as error:
        hints = {_HINTS[problem.code] for problem in error.problems if problem.code in _HINTS}
        hints = {hint for hint in hints if may_skip or "--skip-faulty" not in hint}
        raise click.ClickException("\n".join([str(error), *sorted(hints)])) from error
    finally:
        for code, count in notes.counts.items():
            shown = [problem for problem in notes.kept if problem.code == code]
            for problem in shown:
                click.echo(f"Warning: {problem}", err=True)
            if count > len(shown):
                click.echo(f"… and {count - len(shown):,} more like it.", err=True)
