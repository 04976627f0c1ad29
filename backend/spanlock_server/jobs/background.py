"""Jobs that only wait on the network run in threads, so that their worker can take the next job."""

import threading
from collections.abc import Callable

from django.db import connections

from spanlock_server.jobs import running
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.services import JobType

THREADS = 8

_conditions: dict[str, Callable[[Job], bool]] = {}
_free = threading.Semaphore(THREADS)


def register(kind: JobType, only_waits: Callable[[Job], bool]) -> None:
    """Such a job must limit its own time: the watchdog ends only a worker that stands still."""
    _conditions[kind.name] = only_waits


def start(job: Job) -> bool:
    """Run the job in a thread, once one is free. False if it is not such a job."""
    if job.kind not in _conditions or not _conditions[job.kind](job):
        return False
    _free.acquire()
    threading.Thread(target=_run, args=[job.pk], daemon=True).start()
    return True


def is_full() -> bool:
    """Whether all of this process's threads are taken."""
    if not _free.acquire(blocking=False):
        return True
    _free.release()
    return False


def _run(job_id: int) -> None:
    try:
        running.run_job(job_id)
    finally:
        _free.release()
        connections.close_all()
