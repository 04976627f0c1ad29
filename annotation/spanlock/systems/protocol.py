"""What a system is, and what it answers."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, runtime_checkable

from spanlock.errors import SpanlockError
from spanlock.formats.predictions.checks import NO_ANSWER
from spanlock.systems.events import Monitor


class PredictionError(SpanlockError):
    """A system could not be loaded, or could not go on.

    `setting` names the field of the system's options that may help, such as "device". The message
    does not say how to set it, because that differs between a command, a program and a page.
    """

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting


class UnsoundAnswersError(PredictionError):
    """A system failed, and what it answered in that call may be anything, such as its complaint."""


class PausedError(Exception):
    """The run stopped because its monitor asked it to. Its store has every answer so far."""


class Flaw(StrEnum):
    """Why an answer may not be the system's whole correction."""

    TOO_LONG = "too_long"
    REFUSED = "refused"
    TRUNCATED = "truncated"
    EMPTY = "empty"
    MULTILINE = "multiline"

    @property
    def wording(self) -> str:
        """What follows “The reply was”."""
        return _WORDING.get(self, self.value)

    @property
    def setting(self) -> str:
        """The `PredictionError.setting` that may prevent it."""
        return "max_new_tokens" if self is Flaw.TRUNCATED else ""


_WORDING = {
    Flaw.TOO_LONG: "missing, because the input is too long for the model",
    Flaw.TRUNCATED: "cut off at the length limit",
    Flaw.MULTILINE: "several lines long",
}
ADVICE = {
    Flaw.TOO_LONG: "Shorten the prompt.",
    Flaw.REFUSED: "Try another prompt or model.",
    Flaw.TRUNCATED: "Raise the length limit, or lower the reasoning effort.",
    Flaw.EMPTY: "Check the prompt and the model.",
    Flaw.MULTILINE: "In the prompt, ask for only the corrected sentence.",
}


@dataclass(frozen=True, slots=True)
class Answer:
    """A system's correction of one sentence, as `text`. `flaw` says what is wrong with it."""

    text: str
    flaw: Flaw | None = None

    @property
    def is_missing(self) -> bool:
        """Whether this is no answer: refused, cut off, empty, or to an input that is too long."""
        return self.flaw not in (None, Flaw.MULTILINE)

    @property
    def line(self) -> str:
        """What a file of predictions has for it."""
        return f"{self.text} {NO_ANSWER}" if self.is_missing else self.text


@runtime_checkable
class System(Protocol):
    """Anything that corrects sentences.

    Two optional attributes say how it wants them:

    - `raw_text` (default False): True for text as people type it, False for tokens and spaces.
    - `batch_size` (default 32): the most sentences in one call. None gives it all of them at
      once, which suits a system that yields each answer as soon as it has it.
    """

    def correct(self, sentences: Sequence[str], /) -> Iterable[str | Answer]:
        """One correction for each sentence, in order. An `Answer` can also report a flaw."""


@runtime_checkable
class RemoteSystem(Protocol):
    """A system whose answers may cost money, and arrive in any order."""

    def as_answered(
        self, sentences: Sequence[str], monitor: Monitor, /
    ) -> Generator[tuple[int, Answer], None, None]:
        """Each answer as soon as it arrives, with its sentence's index."""


@runtime_checkable
class InterruptibleSystem(Protocol):
    """A system whose calls may take long."""

    def correct_checking(
        self, sentences: Sequence[str], check: Callable[[], None], /
    ) -> Iterable[str | Answer]:
        """As `correct`, but it calls `check` often, and stops if that raises."""


class Identity:
    """Changes nothing: as stable as a system can be, and of no use."""

    def correct(self, sentences: Sequence[str], /) -> Sequence[str]:
        return sentences
