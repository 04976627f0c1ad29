"""Follow one turn of a researcher's run: keep its log, and say when it must pause or end."""

import time
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from spanlock.remote.connections import printable
from spanlock.systems.events import Caveat, Event, Usage
from spanlock.systems.protocol import PredictionError
from spanlock_server.evaluation.calling import Watch
from spanlock_server.evaluation.models import Submission
from spanlock_server.jobs import background
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects.models import Member
from spanlock_server.releases.selectors import READERS

LOG_LINES = 200
# How long a run keeps the worker while another waits, and how often it looks.
TURN_SECONDS = 15.0
LOOK_SECONDS = 1.0
# A local model is loaded again for each turn, so its turn lasts this many times its loading.
TURN_PER_LOADING = 5


class EarlierTurns(NamedTuple):
    """What a run hands to its next job, in seconds of a worker's time."""

    used: float = 0
    since_answer: float = 0


class Turn(Watch):
    def __init__(self, run: Run, submission: Submission, earlier: EarlierTurns) -> None:
        super().__init__(run, Submission.objects.filter(pk=submission.pk))
        self._submission, self._earlier = submission, earlier
        self._started = time.monotonic()
        self._ends = self._started + TURN_SECONDS
        # Each turn starts its retries afresh, so they alone would never end the run.
        self.heard -= earlier.since_answer
        self._looked = 0.0
        self._is_in_the_way = False
        self._lines = submission.log.splitlines()
        self.warnings: list[str] = []

    def on(self, event: Event) -> None:
        super().on(event)
        if isinstance(event, Caveat):
            self.warnings.append(event.text)
        if not isinstance(event, Usage):
            self.log(str(event))

    def log(self, message: str) -> None:
        line = f"{timezone.localtime():%H:%M:%S} {printable(message)}"
        self._lines = [*self._lines, line][-LOG_LINES:]
        self.update(log="\n".join(self._lines))

    def note_loaded(self) -> None:
        if not self._submission.endpoint:
            self.heard = now = time.monotonic()
            self._ends = now + max(TURN_SECONDS, TURN_PER_LOADING * (now - self._started))

    def so_far(self) -> EarlierTurns:
        now = time.monotonic()
        return EarlierTurns(self._earlier.used + now - self._started, now - self.heard)

    def check_owner(self) -> None:
        owner = Member.objects.get(pk=self._submission.owner_id or 0)
        if owner.state == Member.State.REMOVED or not set(owner.roles) & set(READERS):
            raise PredictionError(
                "The person who started this run is no longer a researcher in this project."
            )

    def check_time(self) -> None:
        if self._is_overdue():
            raise PredictionError(
                f"The run reached the time limit of {settings.MODEL_MINUTES:g} min after"
                f" {self.done:,} of {self.total:,} sentences. Resume it, or run the model"
                " yourself with spanlock predict."
            )

    def progress(self, done: int, total: int) -> None:
        if self.total:
            super().progress(done, total)
        else:  # The first call counts the answers of earlier turns.
            self.done, self.total = done, total

    def is_pausing(self) -> bool:
        if self._is_overdue() or (self._is_in_the_way and time.monotonic() >= self._ends):
            background.make_room()  # A request that hangs must not keep the next run waiting.
            return True
        return False

    def check(self) -> None:
        super().check()
        if time.monotonic() - self._looked >= LOOK_SECONDS:
            self._looked = time.monotonic()
            holds_the_worker = not self._submission.endpoint or background.is_full()
            self._is_in_the_way = holds_the_worker and _is_another_waiting()
            self.check_owner()
        if not self._submission.endpoint and self.done < self.total:
            self.check_time()  # Nothing is paid for, so its batch need not end first.

    def _is_overdue(self) -> bool:
        return bool(self.so_far().used > 60 * settings.MODEL_MINUTES)


def _is_another_waiting() -> bool:
    since = timezone.now() - timedelta(seconds=LOOK_SECONDS)
    waiting = Job.objects.filter(queue=Queue.MODELS, state=Job.State.QUEUED, created_at__lte=since)
    return waiting.exists()
