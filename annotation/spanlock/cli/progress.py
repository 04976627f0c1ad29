"""Progress on standard error, shown only where that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

T = TypeVar("T")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """A bar that vanishes at the end. Call what it yields with the steps done and in all."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(escape(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar that counts them as they are taken."""
    with progress_bar(label) as advance:
        for done, item in enumerate(items, 1):
            yield item
            advance(done, total)
