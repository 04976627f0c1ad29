"""The project's model reviewer takes reviews as a person does, planted faults and all."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone

from spanlock.cases import Pair
from spanlock_server.assistance import calling, systems
from spanlock_server.assistance.models import Assistant
from spanlock_server.errors import ConflictError, NotWorkingError
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType
from spanlock_server.projects import machines
from spanlock_server.projects.models import Member
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.inputs import VerdictInput
from spanlock_server.workflow.models import Activity, Assignment, Status, Variant
from spanlock_server.workflow.selectors.assignments import holds_any
from spanlock_server.workflow.services import flow, judging, leases, planting

if TYPE_CHECKING:
    from spanlock.synthetic.reviewer import Judgement

REVIEW = JobType(eligibility.MODEL_JOB, Queue.MODELS)
REVIEWS_PER_JOB = 10


def has_work(assistant: Assistant) -> bool:
    member = machines.reviewer(assistant.project_id)
    if member is None or member.state != Member.State.ACTIVE:
        return False
    # This rules out most idle moments. SQLite uses the index only if its condition is repeated.
    unaccepted = Variant.objects.filter(project=member.project_id).exclude(status=Status.ACCEPTED)
    unscreened = unaccepted.filter(status=Status.REVIEW, screening="")
    return (
        holds_any(member, Activity.REVIEW)
        or (unscreened.exists() and eligibility.pool(member, Activity.REVIEW).exists())
        or planting.tests_due(member).exists()
    )


def free_stalled(assistant: Assistant) -> None:
    """A review that the model holds takes a person's place. Free it if the model has stalled."""
    member = machines.reviewer(assistant.project_id)
    held = Assignment.objects.filter(
        member=member, kind=Activity.REVIEW, state=Assignment.State.HELD
    )
    if not held.exists():  # Asked with a time, SQLite would read all its finished reviews.
        return
    if not calling.jobs_of(assistant).filter(state=Job.State.FAILED).exists():
        held = held.filter(touched_at__lt=timezone.now() - eligibility.MODEL_PATIENCE)
    for case_id in list(held.values_list("case", flat=True)):
        with transaction.atomic():
            case = flow.lock_case(case_id)
            flow.withdraw(held.filter(case=case))
            flow.advance(case)


def review(run: Run, assistant: Assistant) -> None:
    """The job: the next few reviews."""
    if not (member := machines.reviewer(assistant.project_id)):
        return
    with calling.calls(run, assistant) as call, suppress(NotWorkingError):  # It was just paused.
        for _ in range(REVIEWS_PER_JOB):
            with run.step():
                assignment = has_work(assistant) and leases.take_next(member, Activity.REVIEW)
            if not assignment:
                break
            original, variants = assignment.case.original.pair, judging.to_judge(assignment)
            judgements = judge(call, assistant, [(original, it.pair) for it in variants])
            with suppress(ConflictError), run.step():  # An admin may have moved the case on.
                if judging.to_judge(assignment) == variants:  # Or a person has judged some.
                    _submit(member, assignment, variants, judgements)


def judge(
    call: calling.Call, assistant: Assistant, pairs: Sequence[tuple[Pair, Pair]]
) -> "list[Judgement | None]":
    from spanlock.synthetic.reviewer import PROMPT, Reviewer  # noqa: PLC0415 - it loads spaCy

    prompt = (assistant.prompt or PROMPT) if systems.is_prompted(assistant) else None
    language = assistant.project.text_language
    reviewer = Reviewer(call.system, language, prompt, monitor=call.monitor, store=call.store)
    judgements = reviewer.judge(pairs)
    if None in judgements:
        call.note_error("The model's answer had no verdict. Check the prompt and the length limit.")
    return judgements


def _submit(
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
