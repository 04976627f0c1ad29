"""What admins see of the project's models."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import TextChoices
from django.utils import timezone

from spanlock_server.assistance import calling
from spanlock_server.assistance.models import Assistant, Trial
from spanlock_server.assistance.services import drafting
from spanlock_server.assistance.systems import METHODS
from spanlock_server.errors import GoneError
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.projects import machines
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow.models import Status
from spanlock_server.workflow.selectors import audits, published
from spanlock_server.workflow.selectors.quality import Share

SLOW = timedelta(minutes=1)


class Health(TextChoices):
    READY = "ready"
    UNTRIED = "untried", "No answer yet"
    TRYING = "trying", "Being tested"
    WORKING = "working"
    SLOW = "slow", "No answer for over a minute"
    FAILING = "failing"
    STOPPED = "stopped", "Stopped by an error"


@dataclass(frozen=True, slots=True)
class SystemUnderTest:
    """`breaking` counts the accepted variants that change the system's corrections."""

    assistant: Assistant
    breaking: Share


@dataclass(frozen=True, slots=True)
class Overview:
    """`outcomes` are the writer's rewrites by what became of them, the commonest first."""

    writer: Assistant | None
    outcomes: dict[str, Share]
    undrafted: int
    drafting: int
    reviewer: Assistant | None
    member: Member | None
    audit: audits.Audit | None
    targets: list[SystemUnderTest]


def assistant(actor: Member, pk: int) -> Assistant:
    """The project's model `pk`, for an admin. One that is gone raises `GoneError`."""
    actor.require(Role.ADMIN)
    if found := actor.project.assistants.filter(pk=pk).first():
        return found
    raise GoneError("This model has already been removed or replaced. Nothing was changed.")


def health(assistant: Assistant) -> Health:
    """A model is failing from an error until its next answer. A stopped one waits for an admin."""
    # Asked for this order, SQLite would read all the project's jobs.
    jobs = sorted(calling.jobs_of(assistant), key=lambda job: job.pk)
    answered, failed = assistant.answered_at, assistant.last_error_at
    if any(job.state == Job.State.FAILED and job.queue == Queue.MODELS for job in jobs):
        return Health.STOPPED
    if failed and not (answered and answered > failed):
        return Health.FAILING
    if not (job := next((job for job in jobs if job.is_pending), None)):
        return Health.READY if answered or assistant.system in METHODS else Health.UNTRIED
    if max(answered or job.created_at, job.created_at) < timezone.now() - SLOW:
        return Health.SLOW
    return Health.TRYING if job.arguments.get("is_try") else Health.WORKING


def all_health(actor: Member) -> list[tuple[Assistant, Health]]:
    """Each of the project's models with its state, for an admin."""
    actor.require(Role.ADMIN)
    return [(it, health(it)) for it in actor.project.assistants.all()]


def overview(actor: Member) -> Overview:
    """The figures of the Models page, for an admin."""
    actor.require(Role.ADMIN)
    project = actor.project
    by_role = {assistant.role: assistant for assistant in project.assistants.all()}
    writer = by_role.get(Assistant.Role.WRITER)
    outcomes = Counter(writer.outcomes if writer else {})
    return Overview(
        writer,
        {cause: Share(count, outcomes.total()) for cause, count in outcomes.most_common()},
        drafting.undrafted(project).count(),
        drafting.waiting(project.pk).count(),
        by_role.get(Assistant.Role.REVIEWER),
        machines.reviewer(project.pk),
        audits.audit(project, published.variants(project)),
        systems_under_test(actor),
    )


def systems_under_test(actor: Member) -> list[SystemUnderTest]:
    """The project's systems under test, each with the share of variants that break it."""
    actor.require(Role.ADMIN)
    if not (systems := list(actor.project.assistants.filter(role=Assistant.Role.TARGET))):
        return []
    # Nearly every tried variant is still accepted, so it is quicker to take off those that are not.
    others = actor.project.variants.exclude(status=Status.ACCEPTED)
    outdated = Counter(Trial.objects.filter(variant__in=others).values_list("assistant", "breaks"))

    def share(system: Assistant) -> Share:
        # `breaks=True` becomes a bare column, for which SQLite uses no index.
        broke, held = (
            system.trials.filter(breaks__in=[it]).count() - outdated[system.pk, it]
            for it in (True, False)
        )
        return Share(broke, broke + held)

    return [SystemUnderTest(system, share(system)) for system in systems]
