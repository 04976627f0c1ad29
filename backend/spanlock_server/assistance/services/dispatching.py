"""Give each model with work waiting one short job at a time, so that none waits for another.

What waits is read from the cases, so no event can be missed. After a failure, a model gets no more
jobs until an admin retries or dismisses that one, or names the model anew.
"""

from collections.abc import Callable
from typing import NamedTuple

from django.db import transaction

from spanlock.cases import Pair
from spanlock.systems import Runner
from spanlock_server.assistance import calling, systems
from spanlock_server.assistance.models import Assistant
from spanlock_server.assistance.services import drafting, reviewing, under_test
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects.services import lock_project

# What a newly named model is tried on.
SAMPLE = Pair("She go to school .", "She goes to school .")


class Work(NamedTuple):
    kind: jobs.JobType
    waits: Callable[[Assistant], bool]
    do: Callable[[Run, Assistant], None]


WORK: dict[str, Work] = {
    Assistant.Role.WRITER: Work(
        drafting.DRAFT,
        lambda writer: drafting.waiting(writer.project_id).exists(),
        drafting.draft,
    ),
    Assistant.Role.REVIEWER: Work(reviewing.REVIEW, reviewing.has_work, reviewing.review),
    Assistant.Role.TARGET: Work(under_test.MEASURE, under_test.has_work, under_test.measure),
}


def dispatch(project_id: int | None = None) -> None:
    """Queue a job for each idle model that has work, in one project or, with None, in all."""
    assistants = Assistant.objects.filter(**{"project": project_id} if project_id else {})
    for assistant in assistants.select_related("project"):
        if assistant.role == Assistant.Role.REVIEWER:
            reviewing.free_stalled(assistant)
        elif assistant.role == Assistant.Role.TARGET:
            under_test.move_past_tried(assistant)
        kind, waits, _ = WORK[assistant.role]
        unfinished = calling.jobs_of(assistant).filter(queue=Queue.MODELS)
        if not unfinished.exists() and waits(assistant):
            with transaction.atomic():
                lock_project(assistant.project_id)
                if not unfinished.exists():
                    jobs.enqueue(kind, assistant.project_id, assistant_id=assistant.pk)


def queue_test_question(assistant: Assistant) -> None:
    """Its first job is one question, so that a wrong key or name shows before there is work."""
    if assistant.system not in systems.METHODS:
        kind = WORK[assistant.role].kind
        jobs.enqueue(kind, assistant.project_id, assistant_id=assistant.pk, is_try=True)


def calls_a_model(job: Job) -> bool:
    named = Assistant.objects.filter(pk=job.arguments.get("assistant_id", 0))
    return named.exclude(system=systems.RULES).exists()


def work(run: Run, assistant_id: int = 0, *, is_try: bool = False) -> None:
    """The job, followed at once by the next rather than at the next sweep."""
    if assistant := Assistant.objects.filter(pk=assistant_id).select_related("project").first():
        (_try if is_try else WORK[assistant.role].do)(run, assistant)
    if not run.finished:
        with run.finishing():
            pass
    dispatch(run.job.project_id)


def _try(run: Run, assistant: Assistant) -> None:
    with calling.calls(run, assistant) as call:
        try:
            if assistant.role == Assistant.Role.REVIEWER:
                reviewing.judge(call, assistant, [(SAMPLE, SAMPLE)])
                return
            [answer] = Runner(call.system, call.store, call.monitor).ask([SAMPLE.source])
            if answer.flaw and answer.is_missing:
                call.note_error(f"The model did not answer: its reply was {answer.flaw.wording}.")
        finally:
            call.store.forget_used()
