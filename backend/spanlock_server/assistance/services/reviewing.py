"""The project's model reviewer takes reviews as a person does, planted faults and all."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from spanlock.systems import Monitor
from spanlock_server.assistance import systems
from spanlock_server.assistance.models import Assistant
from spanlock_server.errors import ConflictError, NotWorkingError
from spanlock_server.jobs.models import Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType
from spanlock_server.projects import machines
from spanlock_server.projects.models import Member
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.inputs import VerdictInput
from spanlock_server.workflow.models import Activity, Assignment, Variant
from spanlock_server.workflow.selectors.assignments import holds_any
from spanlock_server.workflow.services import judging, leases, planting

if TYPE_CHECKING:
    from spanlock.synthetic.reviewer import Judgement

REVIEW = JobType("model_review", Queue.MODELS)
REVIEWS_A_JOB = 10


def has_work(project_id: int) -> bool:
    member = machines.reviewer(project_id)
    if member is None or member.state != Member.State.ACTIVE:
        return False
    return (
        holds_any(member, Activity.REVIEW)
        or eligibility.pool(member, Activity.REVIEW).exists()
        or planting.tests_due(member).exists()
    )


def review(run: Run) -> None:
    """The job: the next few reviews."""
    from spanlock.synthetic.reviewer import PROMPT, Reviewer  # noqa: PLC0415 - it loads spaCy

    named = Assistant.objects.filter(project=run.job.project_id, role=Assistant.Role.REVIEWER)
    assistant, member = named.first(), machines.reviewer(run.job.project_id)
    if not (assistant and member):
        return
    prompt = (assistant.prompt or PROMPT) if systems.is_prompted(assistant) else None
    language, monitor = member.project.text_language, Monitor(progress=run.progress)
    reviewer = Reviewer(systems.load(assistant), language, prompt, monitor)
    with suppress(NotWorkingError):  # It has just been paused.
        for _ in range(REVIEWS_A_JOB):
            if not has_work(member.project_id):
                break
            if not (assignment := leases.take_next(member, Activity.REVIEW)):
                break
            original, variants = assignment.case.original.pair, judging.to_judge(assignment)
            judgements = reviewer.judge([(original, variant.pair) for variant in variants])
            with suppress(ConflictError), run.step():  # An admin may have moved the case on.
                _hand_in(member, assignment, variants, judgements)


def _hand_in(
    member: Member,
    assignment: Assignment,
    variants: Sequence[Variant],
    judgements: "Sequence[Judgement | None]",
) -> None:
    answers = [
        VerdictInput(variant.pk, said.verdict.correct, said.verdict.faithful, said.reason)
        for variant, said in zip(variants, judgements, strict=True)
        if said
    ]
    if len(answers) < len(variants):
        unread = [it.pk for it, said in zip(variants, judgements, strict=True) if not said]
        if not judging.leave_to_people(member, assignment.pk, unread):
            return
    judging.submit(member, Activity.REVIEW, assignment.pk, answers)
