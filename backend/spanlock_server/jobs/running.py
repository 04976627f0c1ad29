"""A worker's side of a job: claim the row, keep its lease, finish exactly once."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db import Error, connections, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from spanlock.errors import InputError, SpanlockError
from spanlock_server.errors import RefusedError
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.services import JobType, lease_end
from spanlock_server.jobs.turns import Turns

logger = logging.getLogger(__name__)

PROGRESS_SECONDS = 0.5
PROBLEMS_KEPT = 200

Handler = Callable[..., None]
_handlers: dict[str, Handler] = {}
_at_once: dict[str, int] = {}


class SupersededError(Exception):
    """The job was cancelled or given to another worker. This run must leave no trace."""


class Run:
    """One attempt at a job, and at the `others` that were claimed with it and end as it does."""

    def __init__(
        self, job: Job, on_progress: Callable[[], None] = lambda: None, others: Sequence[Job] = ()
    ) -> None:
        self.job, self.others = job, others
        self._on_progress = on_progress
        self.finished = False
        self._reported = 0.0
        self._turns = Turns()

    @property
    def claim(self) -> QuerySet[Job]:
        """The jobs' rows, for as long as this run holds them."""
        pks = [job.pk for job in (self.job, *self.others)]
        return Job.objects.filter(pk__in=pks, state=Job.State.RUNNING, attempt=self.job.attempt)

    def progress(self, done: int, total: int) -> None:
        """Show progress, and stop here if the job was cancelled. Cheap to call often."""
        if done == total or time.monotonic() - self._reported >= PROGRESS_SECONDS:
            self._reported = time.monotonic()
            self._update(done=done, total=total)

    @contextmanager
    def step(self) -> Iterator[None]:
        """A transaction for partial work, which only the job's current run can commit."""
        with self._turns.take():
            self._update(due_at=lease_end())
            yield

    @contextmanager
    def finishing(self, **result: object) -> Iterator[None]:
        """The transaction that stores the job's effect and marks it done: both, or neither."""
        with self._turns.take():
            self._update(
                state=Job.State.DONE, result=result, due_at=None, finished_at=timezone.now()
            )
            yield
        self.finished = True

    def _update(self, **fields: Any) -> None:
        if self.claim.update(**fields) != 1 + len(self.others):
            raise SupersededError
        self._on_progress()


def handles(kind: JobType, at_once: int = 1) -> Callable[[Handler], Handler]:
    """Register `handler(run, **arguments)`. It may be cut short and run again at any point.

    With `at_once`, it must also do the work of `run.others`: waiting jobs of the same project.
    """

    def register(handler: Handler) -> Handler:
        _handlers[kind.name], _at_once[kind.name] = handler, at_once
        return handler

    return register


def run_job(job_id: int, on_progress: Callable[[], None] = lambda: None) -> None:
    """Run the job, unless it is not waiting to be run: then the message was late or doubled."""
    with transaction.atomic():
        if not _claim(Job.objects.filter(pk=job_id)):
            return
        job = Job.objects.get(pk=job_id)
        run = Run(job, on_progress, _claim_others(job))
    started = time.monotonic()
    fields = {"job": job_id, "kind": run.job.kind, "attempt": run.job.attempt}
    try:
        with _renewing(run):
            _handlers[run.job.kind](run, **run.job.arguments)
            if not run.finished:
                with run.finishing():
                    pass
    except SupersededError:
        logger.info("%s was cancelled or taken over.", run.job, extra=fields)
    except (SpanlockError, RefusedError) as error:
        if run.others:  # Each is tried alone, which shows whose fault it is.
            give_back(run, str(error))
            return
        problems = error.problems[:PROBLEMS_KEPT] if isinstance(error, InputError) else ()
        result = {"problems": [asdict(problem) for problem in problems]}
        _fail(run.claim, error=str(error), cause="" if problems else str(error), result=result)
        logger.info("%s was refused.", run.job, extra=fields)
    except Exception as error:
        logger.exception("%s crashed.", run.job, extra=fields)
        give_back(run, f"{type(error).__name__}: {error}")
    else:
        milliseconds = round(1000 * (time.monotonic() - started))
        logger.info("%s is done.", run.job, extra={**fields, "ms": milliseconds})


def _claim(jobs: QuerySet[Job]) -> int:
    waiting = jobs.filter(state=Job.State.QUEUED)
    return waiting.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, due_at=lease_end())


def _claim_others(job: Job) -> list[Job]:
    """Only first attempts go together, so a job that crashes costs the others one at most."""
    if job.attempt > 1 or not (room := _at_once.get(job.kind, 1) - 1):
        return []
    alike = Job.objects.filter(project=job.project_id, kind=job.kind, attempt=0)
    waiting = alike.filter(state=Job.State.QUEUED, due_at__isnull=False).order_by("due_at")
    others = list(waiting.select_for_update(skip_locked=True)[:room])
    _claim(Job.objects.filter(pk__in=[other.pk for other in others]))
    return others


def give_back(run: Run, cause: str) -> None:
    """After a crash, leave the job for the sweep to send again, or end it if that was the last."""
    if run.job.attempt < run.job.last_attempt:
        run.claim.update(state=Job.State.QUEUED, due_at=timezone.now(), cause=cause)
    else:
        error = "The job failed several times. An admin can see the cause and retry it."
        _fail(run.claim, error=error, cause=cause)


def _fail(claim: QuerySet[Job], **fields: Any) -> None:
    claim.update(state=Job.State.FAILED, due_at=None, finished_at=timezone.now(), **fields)


@contextmanager
def _renewing(run: Run) -> Iterator[None]:
    """Keep the lease from a thread, so that it runs out only when the process is gone."""
    if not transaction.get_autocommit():  # Run inline by a caller whose transaction has the row.
        yield
        return
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(settings.JOB_LEASE_SECONDS / 3):
            try:
                run.claim.update(due_at=lease_end())
            except Error as error:
                logger.warning("Could not renew the lease of %s: %s", run.job, error)
            finally:
                connections.close_all()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
