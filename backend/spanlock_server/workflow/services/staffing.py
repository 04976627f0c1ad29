"""Changes to people and settings, together with what they do to work already assigned."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from spanlock_server.audit.models import Event
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects import machines
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Member
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import Activity, Assignment, Case, Screening, Stage, Variant
from spanlock_server.workflow.services import flow, screening, unblocking

RECOUNT = jobs.JobType("recount", Queue.BULK)
RESAMPLE = jobs.JobType("resample", Queue.BULK)
MORE_ROUNDS = jobs.JobType("more_rounds", Queue.BULK)


@transaction.atomic
def change_member(actor: Member, member: Member, **changes: Any) -> Member:
    """Apply `changes` as `projects.change_member` does, and withdraw work that they disallow."""
    member = projects.change_member(actor, member, **changes)
    withdraw_disallowed(member)
    return member


@transaction.atomic
def name_reviewer(actor: Member, name: str) -> Member | None:
    """As `machines.enlist_reviewer`, and free the work of the model that had the place before."""
    projects.lock_project(actor.project_id)
    former = machines.reviewer(actor.project_id)
    member = machines.enlist_reviewer(actor, name)
    if former and former != member:
        withdraw_disallowed(projects.lock_member(former))
    return member


def withdraw_disallowed(member: Member) -> None:
    """Return to the pool whatever a locked member holds but may no longer do."""
    is_active = member.state == Member.State.ACTIVE
    allowed = [kind for kind in Activity if is_active and kind.role in member.roles]
    held = member.assignments.filter(state=Assignment.State.HELD).exclude(kind__in=allowed)
    for case_id in sorted(set(held.values_list("case", flat=True))):
        case = flow.lock_case(case_id)
        flow.withdraw(held.filter(case=case))
        flow.log(case, "work.freed", member=str(member))
        flow.advance(case)


@transaction.atomic
def change_settings(actor: Member, changes: Mapping[str, Any]) -> None:
    """Apply `changes`, new values by the name of the setting, to the actor's project."""
    changed = projects.change_settings(actor, changes)
    if {"reviewers_per_variant", "review_share"} & changed:
        jobs.enqueue(RECOUNT, actor.project_id)
    if "audit_share" in changed:
        jobs.enqueue(RESAMPLE, actor.project_id)
    if "max_rounds" in changed:
        jobs.enqueue(MORE_ROUNDS, actor.project_id)


def give_more_rounds(run: Run) -> None:
    """The job: return each waiting case to an author who ran out of rounds and now has one more."""

    def return_to_author(case: Case) -> None:
        if case.stage != Stage.OPEN:
            return
        annotations = case.assignments.filter(kind=Activity.ANNOTATION).order_by("pk")
        latest = {item.member_id: item for item in annotations}
        # Recalled work excludes its author too, and more rounds do not change that.
        recalls = Event.objects.filter(case_id=case.pk, verb="work.recalled")
        recalled = {event.data["member"] for event in recalls}
        for author in eligibility.candidates(case, Activity.ANNOTATION).filter(pk__in=latest):
            last = latest[author.pk]
            ran_out = last.excludes_member and last.state == Assignment.State.SUBMITTED
            has_more = last.round_number < case.project.max_rounds
            if ran_out and has_more and str(author) not in recalled:
                annotations.filter(member=author).update(excludes_member=False)
                flow.return_to(case, author, last.round_number + 1)
                flow.advance(case)
                return

    waiting = Case.objects.filter(project=run.job.project_id, stage=Stage.OPEN)
    excluding = waiting.filter(assignments__excludes_member=True).values_list("pk", flat=True)
    flow.for_each_case(run, excluding, return_to_author)


def resample(run: Run) -> None:
    """The job: draw for the audit what the project's share now does."""

    def enlarge(case: Case) -> None:
        screening.enlarge_sample(case)
        flow.advance(case)

    accepted = Variant.objects.filter(project=run.job.project_id, screening=Screening.ACCEPTED)
    flow.for_each_case(run, accepted.values_list("case", flat=True), enlarge)


def recount_reviews(run: Run) -> None:
    """The job: ask for as many reviews of each open round as the project's settings now do.

    If they ask for no review at all, accept what nobody can review.
    """

    def recount(case: Case) -> None:
        flow.advance(case)
        if not case.project.review_share and unblocking.has_no_reviewer(case):
            unblocking.waive_review(case)

    cases = Case.objects.filter(project=run.job.project_id, stage=Stage.REVIEW)
    flow.for_each_case(run, cases.values_list("pk", flat=True), recount)
