"""A command's help: its options under headings, and an example at the end."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TypeVar

import click

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Heading(StrEnum):
    """The groups of options, in the order of a help page."""

    SERVER = "Server"
    SUBMISSION = "Submission"
    DATA = "Training data"
    SYSTEM = "System"
    OUTPUT = "Output"
    GATE = "Passing or failing"
    CHECKS = "Checks"
    SELECTION = "Filters and sampling"
    BATCH = "Requests for a batch API"
    VARIANTS = "Making variants"
    TRAINING = "Training"
    SCORING = "Scoring"
    INTERVALS = "Confidence intervals"
    MODELS = "Model settings"
    ENDPOINT = "Endpoint settings (for openai:MODEL)"
    READING = "Reading the corpus or benchmark (detected automatically by default)"
    OTHER = "Other options"

    def option(self, *names: str, **details: Any) -> Callable[[_Function], _Function]:
        """`click.option`, for an option that is listed under this heading."""
        return click.option(*names, cls=_GroupedOption, heading=self, **details)


class _GroupedOption(click.Option):
    def __init__(self, *arguments: Any, heading: Heading, **details: Any) -> None:
        super().__init__(*arguments, **details)
        self.heading = heading


class GroupedCommand(click.Command):
    """A command whose options have headings. Its `epilog` is an example, and is not wrapped."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows: dict[Heading, list[tuple[str, str]]] = {heading: [] for heading in Heading}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (row := param.get_help_record(ctx)):
                heading = param.heading if isinstance(param, _GroupedOption) else Heading.OTHER
                rows[heading].append(row)
        for heading, listed in rows.items():
            if listed:
                with formatter.section(heading):
                    formatter.write_dl(listed, col_max=24)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            formatter.write(f"  {self.epilog}\n")
