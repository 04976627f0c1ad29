"""How a job calls one of a project's models, notes its health, and is made to stop."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial

from django.db.models import QuerySet
from django.utils import timezone

from spanlock.languages import Language
from spanlock.specs import load_system, parse_spec
from spanlock.systems import Answer, Monitor
from spanlock.systems.events import CHECK_SECONDS, Event, Retrying
from spanlock.systems.options import Options
from spanlock.systems.prompts import PLACEHOLDER
from spanlock.systems.protocol import System
from spanlock_server.assistance import systems
from spanlock_server.assistance.models import Assistant
from spanlock_server.evaluation.answers import DatabaseStore
from spanlock_server.evaluation.calling import Watch, options
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.running import Run

_locks: dict[str, threading.Lock] = {}


class _Health(Watch):
    def note_error(self, error: object) -> None:
        self.update(last_error=str(error), last_error_at=timezone.now())

    def on(self, event: Event) -> None:
        super().on(event)
        if isinstance(event, Retrying):
            self.note_error(event.cause)


class _Store(DatabaseStore):
    def __init__(self, run: Run, assistant: Assistant) -> None:
        super().__init__(run, assistant.answers, systems.spec_of(assistant))
        self._row = Assistant.objects.filter(pk=assistant.pk)

    def put(self, key: str, answer: Answer, /) -> None:
        super().put(key, answer)
        self._row.update(answered_at=timezone.now())


@dataclass(frozen=True, slots=True)
class Call:
    """What the library's writer, reviewer and corrector take. `note_error` tells the admins."""

    system: System
    store: DatabaseStore
    monitor: Monitor
    note_error: Callable[[object], None]


@contextmanager
def calls(run: Run, assistant: Assistant, patience: float | None = None) -> Iterator[Call]:
    """The model, ready to be asked. A writer or a reviewer takes whole prompts.

    A model that fails, or is silent for `patience` seconds, raises `PredictionError`.
    """
    watch = _Health(run, Assistant.objects.filter(pk=assistant.pk), patience)
    spec, language = systems.spec_of(assistant), assistant.project.text_language
    prompt = assistant.prompt if assistant.role == Assistant.Role.TARGET else PLACEHOLDER
    try:
        chosen = options(assistant, spec, prompt, partial(systems.check, assistant))
        is_shared = parse_spec(spec)[0] not in ("openai", "cmd")
        with _alone(spec, watch) if is_shared else nullcontext():
            system = (_loaded if is_shared else load_system)(
                spec, language=language, options=chosen
            )
            watch.heard = time.monotonic()
            yield Call(system, _Store(run, assistant), watch.monitor, watch.note_error)
    except Exception as error:
        watch.note_error(error)  # It stores nothing for a job that was cancelled.
        raise


@contextmanager
def _alone(spec: str, watch: Watch) -> Iterator[None]:
    """A model in the worker's memory serves one thread at a time."""
    lock = _locks.setdefault(spec, threading.Lock())
    while not lock.acquire(timeout=CHECK_SECONDS):
        watch.check()
    try:
        yield
    finally:
        lock.release()


@lru_cache(maxsize=4)
def _loaded(spec: str, language: Language, options: Options | None) -> System:
    """Loading a model takes far longer than a sentence does."""
    return load_system(spec, language=language, options=options)


def jobs_of(assistant: Assistant) -> QuerySet[Job]:
    """Its jobs that wait, run, or have failed and are not dismissed."""
    states = [*Job.PENDING, Job.State.FAILED]
    unfinished = Job.objects.filter(project=assistant.project_id, state__in=states)
    return unfinished.filter(is_dismissed=False, arguments__assistant_id=assistant.pk)


def end_calls(assistant: Assistant) -> None:
    """Cancel its jobs, which drop their requests within a second, and forget their failures."""
    jobs.cancel_all(jobs_of(assistant))
    jobs_of(assistant).update(is_dismissed=True)


def stop(project_id: int, role: str) -> None:
    """`end_calls` for the project's models in this `role`."""
    for assistant in Assistant.objects.filter(project=project_id, role=role):
        end_calls(assistant)
