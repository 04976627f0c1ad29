"""How readers gather what is wrong with a file, so that one refusal can name it all."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from spanlock.errors import InputError, Problem

MAX_PROBLEMS = 1_000

T = TypeVar("T")

# One named `refuse` gets the problems that reject a file, and one named `warn` the rest.
ProblemHandler = Callable[[Problem], None]


def ignore(problem: Problem) -> None:
    """The handler for a caller who has no use for warnings."""


def first(items: Iterable[T], most: int) -> list[T]:
    """The start of a file, to guess from. It ends at a fault, which reading will report."""
    start: list[T] = []
    with suppress(InputError):
        start += islice(items, most)
    return start


class Problems:
    """A handler that refuses the file on leaving its `with` block, with all that it was given."""

    def __init__(self) -> None:
        self._found: list[Problem] = []

    def __call__(self, problem: Problem) -> None:
        self._found.append(problem)
        if len(self._found) == MAX_PROBLEMS:
            detail = f"Reading stopped after {MAX_PROBLEMS:,} problems."
            raise InputError(Problem("too_many_problems", detail, problem.file))

    def __bool__(self) -> bool:
        return bool(self._found)

    def __enter__(self) -> "Problems":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, InputError):
            raise InputError(*self._found, *error.problems) from error
        if error is None and self._found:
            raise InputError(*self._found)


class Tally:
    """A handler that counts problems by code, and keeps the first few of each."""

    def __init__(self, keep: int = 20) -> None:
        self.counts: Counter[str] = Counter()
        self.kept: list[Problem] = []
        self._keep = keep

    def __call__(self, problem: Problem) -> None:
        self.counts[problem.code] += 1
        if self.counts[problem.code] <= self._keep:
            self.kept.append(problem)


def quoted(text: str, length: int = 40) -> str:
    """A piece of a user's file, short and printable enough for a message."""
    shown = "".join(c if c.isprintable() else "�" for c in text[:length])
    return f"“{shown}…”" if len(text) > length else f"“{shown}”"
