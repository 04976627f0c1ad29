from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Heartbeat, Job, Queue

MISSED_SWEEPS = 6
LONGEST_WAIT = timedelta(minutes=10)


def failed_jobs(project_id: int) -> QuerySet[Job]:
    """The project's failed jobs that no admin has dismissed, newest first."""
    failed = Job.objects.filter(project_id=project_id, state=Job.State.FAILED, is_dismissed=False)
    return failed.order_by("-pk")


def worker_is_alive() -> bool:
    """Whether a sweep ran lately, which takes the schedule, the broker and a worker."""
    lately = timezone.now() - timedelta(seconds=MISSED_SWEEPS * settings.SWEEP_SECONDS)
    return Heartbeat.objects.filter(at__gte=lately).exists()


def models_are_stalled() -> bool:
    """Whether a model's job has waited far longer for its start than turns can explain."""
    unstarted = Job.objects.filter(queue=Queue.MODELS, state=Job.State.QUEUED, attempt=0)
    since = timezone.now() - LONGEST_WAIT
    return unstarted.filter(due_at__isnull=False, created_at__lt=since).exists()


def broker_answers() -> bool:
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception:  # Each transport has errors of its own, and all mean the same.
        return False
    return True
