"""What happens in a run, and how a caller follows it. `str(event)` is a line for a person."""

from collections.abc import Callable
from dataclasses import dataclass

CHECK_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens that a request read and wrote."""

    read: int
    written: int

    def __str__(self) -> str:
        return f"Tokens used: {self.read:,} in, {self.written:,} out."


@dataclass(frozen=True, slots=True)
class Resumed:
    """The store held `done` of the answers."""

    done: int
    total: int

    def __str__(self) -> str:
        return f"Resuming after {self.done:,} of {self.total:,} sentences."


@dataclass(frozen=True, slots=True)
class Retrying:
    """A request failed, and is sent again in `seconds`."""

    cause: str
    seconds: float
    attempt: int
    most: int

    def __str__(self) -> str:
        return f"Trying again in {self.seconds:.1f} s ({self.attempt} of {self.most}). {self.cause}"


@dataclass(frozen=True, slots=True)
class Note:
    """News for whoever watches the run."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Caveat:
    """What a reader of the run's score must know."""

    text: str

    def __str__(self) -> str:
        return f"Warning: {self.text}"


Event = Usage | Resumed | Retrying | Note | Caveat


def _nothing(*_: object) -> None:
    pass


@dataclass(frozen=True, slots=True)
class Monitor:
    """Functions with which a caller follows a run. All are called in the caller's own thread.

    - `progress`: gets the number of finished sentences and the total.
    - `on`: gets each event.
    - `log`: gets each event except `Usage`, as a line of text.
    - `check`: is called ten times per second, also while a request or a program hangs. It can
      cancel the run by raising an exception.
    - `is_pausing`: once it returns True, no more requests are sent. The run ends with `PausedError`
      when the open requests are answered.
    """

    progress: Callable[[int, int], None] = _nothing
    log: Callable[[str], None] = _nothing
    check: Callable[[], None] = _nothing
    is_pausing: Callable[[], bool] = bool
    on: Callable[[Event], None] = _nothing

    def report(self, event: Event) -> None:
        self.on(event)
        if not isinstance(event, Usage):
            self.log(str(event))


UNMONITORED = Monitor()
