"""Follow one turn of a model's run: show its progress, and say when it must pause or end."""

import time
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from spanlock.remote.connections import printable
from spanlock.systems import Monitor
from spanlock.systems.protocol import PredictionError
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
LONGEST_SILENCE_SECONDS = 1200
_WARNING = "Warning: "


class EarlierTurns(NamedTuple):
    """What a run hands to its next job, in seconds of a worker's time."""

    used: float = 0
    since_answer: float = 0


class Watch:
    def __init__(self, run: Run, submission: Submission, earlier: EarlierTurns) -> None:
        self._run, self._submission, self._earlier = run, submission, earlier
        self._started = self._answered = time.monotonic()
        self._turn_began, self._turn_length = self._started, TURN_SECONDS
        self._silence_before = earlier.since_answer
        self._looked = 0.0
        self._is_in_the_way = False
        self._done, self._total = 0, 0
        self._lines = submission.log.splitlines()
        self.warnings: list[str] = []
        self.monitor = Monitor(self._progress, self.log, self._check, self._usage, self._is_pausing)

    def log(self, message: str) -> None:
        message = printable(message)
        if message.startswith(_WARNING):
            self.warnings.append(message.removeprefix(_WARNING))
        self._lines = [*self._lines, f"{timezone.localtime():%H:%M:%S} {message}"][-LOG_LINES:]
        self._update(log="\n".join(self._lines))

    def note_loaded(self) -> None:
        if not self._submission.endpoint:
            self._turn_began = time.monotonic()
            loading = self._turn_began - self._started
            self._turn_length = max(TURN_SECONDS, TURN_PER_LOADING * loading)

    def so_far(self) -> EarlierTurns:
        now = time.monotonic()
        silence = self._silence_before + now - self._answered
        return EarlierTurns(self._earlier.used + now - self._started, silence)

    def check_owner(self) -> None:
        owner = Member.objects.get(pk=self._submission.owner_id or 0)
        if owner.state == Member.State.REMOVED or not set(owner.roles) & set(READERS):
            raise PredictionError("Its owner is no longer a researcher in this project.")

    def check_limits(self) -> None:
        if self._is_overdue():
            raise PredictionError(
                f"The run reached the time limit of {settings.MODEL_MINUTES:g} min after"
                f" {self._done:,} of {self._total:,} sentences. Resume it, or run the model"
                " yourself with spanlock predict."
            )
        # Each turn starts its retries afresh, so they alone would never end the run.
        if self._submission.endpoint and self.so_far().since_answer > LONGEST_SILENCE_SECONDS:
            minutes = LONGEST_SILENCE_SECONDS / 60
            raise PredictionError(f"The endpoint has given no answer for {minutes:g} min.")

    def _update(self, **fields: object) -> None:
        with self._run.step():
            Submission.objects.filter(pk=self._submission.pk).update(**fields)

    def _usage(self, read: int, written: int) -> None:
        self._update(
            input_tokens=F("input_tokens") + read, output_tokens=F("output_tokens") + written
        )

    def _progress(self, done: int, total: int) -> None:
        if self._total:  # The first call counts the answers of earlier turns.
            self._answered, self._silence_before = time.monotonic(), 0
        self._done, self._total = done, total

    def _is_overdue(self) -> bool:
        return bool(self.so_far().used > 60 * settings.MODEL_MINUTES)

    def _is_pausing(self) -> bool:
        has_had_its_turn = time.monotonic() - self._turn_began >= self._turn_length
        return self._is_overdue() or (self._is_in_the_way and has_had_its_turn)

    def _check(self) -> None:
        self._run.progress(self._done, self._total)
        if time.monotonic() - self._looked >= LOOK_SECONDS:
            self._looked = time.monotonic()
            holds_the_worker = not self._submission.endpoint or background.is_full()
            self._is_in_the_way = holds_the_worker and _is_another_waiting()
            self.check_owner()
        if not self._submission.endpoint and self._done < self._total:
            self.check_limits()  # Nothing is paid for, so its batch need not end first.


def _is_another_waiting() -> bool:
    since = timezone.now() - timedelta(seconds=LOOK_SECONDS)
    waiting = Job.objects.filter(queue=Queue.MODELS, state=Job.State.QUEUED, created_at__lte=since)
    return waiting.exists()
