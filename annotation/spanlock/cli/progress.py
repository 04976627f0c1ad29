"""Progress on standard error, shown only where that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

REDRAW_SECONDS = 0.1


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """A bar that vanishes at the end. Call what it yields with the steps done and in all."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import console, markup, progress  # noqa: PLC0415 - a script need not wait for it

    # No thread redraws the bar, so that the command can still fork its workers.
    with progress.Progress(
        *progress.Progress.get_default_columns(),
        progress.MofNCompleteColumn(),
        console=console.Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(markup.escape(label), total=None)
        drawn = 0.0

        def advance(done: int, total: int | None) -> None:
            nonlocal drawn
            if done == total or monotonic() - drawn > REDRAW_SECONDS:
                bar.update(task, completed=done, total=total, refresh=True)
                drawn = monotonic()

        yield advance


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar that counts them as they are taken."""
    with progress_bar(label) as advance:
        for done, item in enumerate(items, 1):
            yield item
            advance(done, total)
