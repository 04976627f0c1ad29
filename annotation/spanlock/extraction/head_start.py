"""A process that loads spaCy's model while a command reads its files, and then does its parsing.

Each takes about a second, and Python cannot do both at once in one process.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from spanlock.extraction.model import is_installed
from spanlock.extraction.pipeline import shared_parser
from spanlock.extraction.workers import can_fork, in_order

T = TypeVar("T")
R = TypeVar("R")

# The connection to that process, while it has no work. It is taken out for each use, so that
# results which one caller did not wait for can never reach the next.
_idle: list[Connection] = []


@contextmanager
def head_start(jobs: int) -> Iterator[None]:
    """Load the model now, in case it is needed. Never download it: that may be for nothing."""
    if jobs == 1 or not can_fork() or not is_installed():
        yield
        return
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs, ours))
    process.start()
    theirs.close()
    _idle.append(ours)
    try:
        yield
    finally:
        _idle.clear()
        process.kill()
        process.join()
        ours.close()


def where_model_is(work: Callable[[T], R], tasks: Sequence[T], jobs: int) -> Iterator[R]:
    """As `in_order`, but in the process with the head start, if there is one.

    If that process fails, this one does the remaining tasks, and so raises any error itself.
    """
    done = 0
    if tasks and _idle:
        connection = _idle.pop()
        with suppress(EOFError, OSError):
            connection.send((work, tasks, jobs))
            for _ in tasks:
                yield connection.recv()
                done += 1
            _idle.append(connection)
    yield from in_order(work, tasks[done:], jobs)


def _serve(connection: Connection, other_end: Connection) -> None:
    other_end.close()  # So that `recv` fails if the command is killed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to handle.
    try:
        with shared_parser():
            pass
        while True:
            for result in in_order(*connection.recv()):
                connection.send(result)
    finally:
        os._exit(1)  # Without a traceback, which is the command's to show.
