"""Jobs that wait on a model run in threads, so that their worker can take the next job."""

import threading
from collections.abc import Callable

from django.db import connections

from spanlock_server.jobs import running
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.services import JobType

PLACES = 8

_conditions: dict[str, Callable[[Job], bool]] = {}
_take_turns: set[str] = set()
_free = threading.Semaphore(PLACES)
_own = threading.local()


def register(
    kind: JobType, only_waits: Callable[[Job], bool], *, takes_turns: bool = False
) -> None:
    """Such a job must limit its own time: the watchdog ends only a worker that stands still.

    Long jobs, of which there may be any number, take turns in the `PLACES`. Others start at once.
    """
    _conditions[kind.name] = only_waits
    if takes_turns:
        _take_turns.add(kind.name)


def start(job: Job) -> bool:
    """Run the job in a thread, once it may start. False if it is not such a job."""
    if job.kind not in _conditions or not _conditions[job.kind](job):
        return False
    has_place = job.kind in _take_turns and _free.acquire()
    threading.Thread(
        target=_run, name=f"job {job.pk}", args=[job.pk, has_place], daemon=True
    ).start()
    return True


def is_full() -> bool:
    """Whether all of this process's places are taken."""
    if not _free.acquire(blocking=False):
        return True
    _free.release()
    return False


def make_room() -> None:
    """Give this thread's place to the next job, even before this one has ended."""
    if getattr(_own, "has_place", False):
        _own.has_place = False
        _free.release()


def _run(job_id: int, has_place: bool) -> None:
    _own.has_place = has_place
    try:
        running.run_job(job_id)
    finally:
        make_room()
        connections.close_all()
