"""Repair what lost messages and dead workers leave behind, and forget what nobody needs."""

import logging
from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.utils import timezone

from spanlock_server.jobs import uploads
from spanlock_server.jobs.models import Heartbeat, Job, Queue
from spanlock_server.jobs.running import Run, give_back
from spanlock_server.jobs.services import lease_end, send

logger = logging.getLogger(__name__)

BATCH = 200
KEPT_FOR = timedelta(days=7)


def sweep() -> None:
    """Take back the jobs whose lease ran out, and send every overdue job again."""
    now = timezone.now()
    with transaction.atomic():
        Heartbeat.objects.update_or_create(pk=1, defaults={"at": now})
        overdue = Job.objects.select_for_update(skip_locked=True).filter(due_at__lte=now)
        jobs = list(overdue.order_by("due_at")[:BATCH])
        for job in jobs:
            if job.state == Job.State.RUNNING:
                logger.warning("The lease of %s ran out.", job, extra={"job": job.pk})
                give_back(
                    Run(job), "The background worker stopped or froze before it finished the job."
                )
        queued = Job.objects.filter(pk__in=[job.pk for job in jobs], state=Job.State.QUEUED)
        queued.update(due_at=lease_end())
    for job in queued.order_by("pk"):
        if not send(job):
            break


def prune() -> None:
    """Every submit and suggestion leaves a job. Their effects are recorded elsewhere."""
    Job.objects.filter(
        queue__in=[Queue.CHECKS, Queue.SUGGESTIONS],
        state__in=[Job.State.DONE, Job.State.CANCELLED],
        finished_at__lt=timezone.now() - KEPT_FOR,
    ).delete()
    SessionStore.clear_expired()
    uploads.clear_abandoned()
