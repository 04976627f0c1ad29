"""Mend what lost messages and dead workers leave behind."""

from django.db import transaction
from django.utils import timezone

from spanlock_server.jobs.models import Heartbeat, Job
from spanlock_server.jobs.running import Run, give_back
from spanlock_server.jobs.services import lease_end, send

BATCH = 200


def sweep() -> None:
    """Take back the jobs whose lease ran out, and send every overdue job again."""
    now = timezone.now()
    with transaction.atomic():
        Heartbeat.objects.update_or_create(pk=1, defaults={"at": now})
        overdue = Job.objects.select_for_update(skip_locked=True).filter(due_at__lte=now)
        jobs = list(overdue.order_by("due_at")[:BATCH])
        for job in jobs:
            if job.state == Job.State.RUNNING:
                give_back(Run(job), "The worker stopped without finishing the job.")
        queued = Job.objects.filter(pk__in=[job.pk for job in jobs], state=Job.State.QUEUED)
        queued.update(due_at=lease_end())
    for job in queued.order_by("pk"):
        if not send(job):
            break
