"""Ask for a job, cancel it, retry or dismiss it. Callers check permission."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import ATTEMPTS, Job, Queue

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class JobType:
    """A kind of job. An app's `tasks` module gives it a handler, with `running.handles`."""

    name: str
    queue: Queue


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def enqueue(kind: JobType, project_id: int, **arguments: object) -> Job:
    """Save a job, and send it after commit. Its handler gets `arguments`, which must be JSON."""
    job = Job.objects.create(
        kind=kind.name,
        queue=kind.queue,
        project_id=project_id,
        arguments=arguments,
        due_at=lease_end(),
    )
    transaction.on_commit(partial(send, job))
    return job


def send(job: Job) -> bool:
    """Tell a worker. The job is saved already, so a failure here only delays it."""
    try:
        app.send_task("jobs.run", args=[job.pk], queue=job.queue)
    except Exception as error:  # Each transport has errors of its own, and all mean the same.
        logger.warning("The broker did not take %s; the sweep will send it: %s", job, error)
        return False
    return True


def cancel(job: Job) -> bool:
    """Stop a job that has not finished. A running one notices at its next step."""
    return bool(cancel_all(Job.objects.filter(pk=job.pk)))


def cancel_all(jobs: QuerySet[Job]) -> int:
    """Cancel those of `jobs` that have not finished, and return how many."""
    pending = jobs.filter(state__in=Job.PENDING)
    return pending.update(state=Job.State.CANCELLED, due_at=None, finished_at=timezone.now())


def retry(job: Job) -> bool:
    """Give a failed job a fresh set of attempts."""
    queued = Job.objects.filter(pk=job.pk, state=Job.State.FAILED).update(
        state=Job.State.QUEUED,
        last_attempt=F("attempt") + ATTEMPTS,
        due_at=lease_end(),
        finished_at=None,
        error="",
        cause="",
        is_dismissed=False,
    )
    if queued:
        transaction.on_commit(partial(send, job))
    return bool(queued)


def dismiss(job: Job) -> bool:
    """Take a failed job off the admins' list."""
    return bool(Job.objects.filter(pk=job.pk, state=Job.State.FAILED).update(is_dismissed=True))
