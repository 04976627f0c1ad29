"""How the systems under test correct variants while they are written. Each has a job of its own."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from spanlock import checks
from spanlock.edits import Edit
from spanlock.errors import SpanlockError
from spanlock.reporting.display import describe_change
from spanlock.systems.events import CHECK_SECONDS
from spanlock_server.accounts import throttling
from spanlock_server.assistance.models import Assistant
from spanlock_server.assistance.services import under_test
from spanlock_server.errors import RefusedError
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run, SupersededError
from spanlock_server.workflow.models import Assignment
from spanlock_server.workflow.services import annotating

FEEDBACK = jobs.JobType("feedback", Queue.SUGGESTIONS)
# A person waits for the answer. A program may have to load its model first.
ENDPOINT_SECONDS = 20
LOCAL_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Feedback:
    """What the systems have said so far. The `silent` ones have failed."""

    id: int
    state: str
    effects: list[dict[str, Any]]
    silent: list[str]


def ask(assignment: Assignment, perturbations: Sequence[Sequence[Edit]]) -> Feedback:
    """Queue an annotator's variants for each system. This replaces a request that has not begun.

    `perturbations` has the edits of each variant in the editor, in order.
    """
    case = assignment.case
    if not (targets := list(case.project.assistants.filter(role=Assistant.Role.TARGET))):
        raise RefusedError("no_targets", _("This project has no system under test."))
    throttling.FEEDBACK.hit(assignment.member.user_id)
    tokens, locks = case.original.tokens, case.original.locks
    limits, language = case.project.limits(None), case.project.text_language
    cleaned = (annotating.normalized(case, edits) for edits in perturbations[: case.wanted])
    variants = [
        [] if checks.refusals(tokens, locks, [edits], limits, language) else [*map(asdict, edits)]
        for edits in cleaned
    ]
    asked = {"assignment_id": assignment.pk, "variants": variants, "request": uuid4().hex}
    with transaction.atomic():
        jobs.cancel_all(_asked(assignment).filter(total=0))
        made = [
            jobs.enqueue(FEEDBACK, case.project_id, assistant_id=it.pk, **asked) for it in targets
        ]
    return Feedback(made[0].pk, Job.State.QUEUED, [], [])


def answer(assignment: Assignment, job_id: int) -> Feedback:
    """What has come so far of the request to which `ask` gave the id `job_id`."""
    request = get_object_or_404(_asked(assignment), pk=job_id).arguments.get("request")
    parts = list(
        _asked(assignment).filter(pk__gte=job_id, arguments__request=request).order_by("pk")
    )
    return Feedback(
        job_id,
        Job.State.RUNNING if any(job.is_pending for job in parts) else Job.State.DONE,
        [effect for job in parts for effect in job.result.get("effects", [])],
        [name for job in parts for name in job.result.get("silent", [])],
    )


def _asked(assignment: Assignment) -> QuerySet[Job]:
    own = Job.objects.filter(project=assignment.case.project_id, kind=FEEDBACK.name)
    return own.filter(arguments__assignment_id=assignment.pk)


def give(
    run: Run,
    assignment_id: int,
    variants: list[list[dict[str, Any]]],
    assistant_id: int = 0,
    request: str = "",
) -> None:
    """The job. A system that fails is named in the result, and the Models page says why."""
    from spanlock.synthetic.vetting import Proposal  # noqa: PLC0415 - only a worker loads spaCy

    if not (target := Assistant.objects.filter(pk=assistant_id).first()):
        return
    assignment = Assignment.objects.select_related("case__original").get(pk=assignment_id)
    language = target.project.text_language
    sentence = assignment.case.original.sentence(language.code)
    proposals = {
        at: Proposal(sentence, tuple(Edit(**edit) for edit in edits))
        for at, edits in enumerate(variants)
        if edits
    }
    patience = ENDPOINT_SECONDS if target.endpoint else LOCAL_SECONDS
    _wait_for_earlier(run, assignment, target, patience)
    effects, silent = [], []
    try:
        with under_test.correcting(run, target, patience) as corrector:
            corrector.edits([sentence.source])  # The first ask, with no edit yet, warms it up.
            found = corrector.changes(list(proposals.values()))
    except SpanlockError:
        silent.append(target.name)
    else:
        for (at, proposal), changes in zip(proposals.items(), found, strict=True):
            sources = sentence.source, proposal.variant().source
            said = changes and [describe_change(it, *sources, language) for it in changes]
            effects.append({"variant": at, "system": target.name, "changes": said})
    with run.finishing(effects=effects, silent=silent):
        pass


def _wait_for_earlier(run: Run, assignment: Assignment, target: Assistant, seconds: float) -> None:
    """Most of its sentences are those of the request before, whose answers are being paid for."""
    running = _asked(assignment).filter(state=Job.State.RUNNING, pk__lt=run.job.pk)
    end = time.monotonic() + seconds
    while time.monotonic() < end and running.filter(arguments__assistant_id=target.pk).exists():
        if not run.claim.exists():
            raise SupersededError
        time.sleep(CHECK_SECONDS)
    run.progress(1, 1)  # It has begun, so the next request leaves it alone.
