"""Move on a case without the verdicts that it waits for."""

from django.db import transaction

from spanlock.cases import Approval
from spanlock_server.errors import ConflictError
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow import eligibility, rounds, trust
from spanlock_server.workflow.models import Activity, Assignment, Case, Round, Stage, Status
from spanlock_server.workflow.services import flow


def can_return_disputed(case: Case) -> bool:
    """Whether the case waits for an adjudicator, and nobody is eligible."""
    return case.stage == Stage.ADJUDICATION and _is_stuck(case, Activity.ADJUDICATION)


def return_disputed(actor: Member, case: Case) -> None:
    """Treat variants that nobody can adjudicate as rejected, with their reviewers' reasons."""
    actor.require(Role.ADMIN)
    with transaction.atomic():
        case = flow.lock_case(case.pk)
        if not can_return_disputed(case):
            detail = "You can return disputed variants only when nobody can adjudicate them."
            raise ConflictError("not_stuck", detail)
        rounds.set_status(flow.variants_in(case.round_id, Status.DISPUTED), Status.RETURNED)
        flow.log(case, "disputed.returned", actor)
        flow.advance(case)


def can_accept_unreviewed(case: Case) -> bool:
    """Whether nobody can review the case, or it was sent back and nobody has rejected any of it."""
    if case.stage == Stage.REVIEW and case.round and case.round.cause == Round.Cause.DISTRUST:
        verdicts = trust.counted().filter(variant__round=case.round_id)
        return not verdicts.exclude(correct=True, faithful=True).exists()
    return has_no_reviewer(case)


def has_no_reviewer(case: Case) -> bool:
    """Whether people's variants wait for their first reviewer, and nobody is eligible."""
    if case.stage != Stage.REVIEW or not _is_stuck(case, Activity.REVIEW):
        return False
    variants = flow.variants_in(case.round_id, Status.REVIEW).prefetch_related("verdicts")
    return not any(item.needs_review or item.verdicts.all() for item in variants)


def accept_unreviewed(actor: Member, case: Case) -> None:
    """Accept variants without a full review. Releases mark them `unreviewed`."""
    actor.require(Role.ADMIN)
    with transaction.atomic():
        case = flow.lock_case(case.pk)
        if not can_accept_unreviewed(case):
            detail = (
                "You can accept variants without review only if people wrote them and nobody can"
                " review them, or if they came back because a reviewer was paused and nobody has"
                " rejected them."
            )
            raise ConflictError("not_stuck", detail)
        waive_review(case, actor)


def waive_review(case: Case, actor: Member | None = None) -> None:
    """Accept the variants of a locked case for which `can_accept_unreviewed` holds."""
    flow.withdraw(case.assignments.all())
    variants = flow.variants_in(case.round_id, Status.REVIEW)
    rounds.set_status(variants, Status.ACCEPTED, approval=Approval.UNREVIEWED)
    flow.log(case, "review.waived", actor)
    flow.advance(case)


def _is_stuck(case: Case, kind: Activity) -> bool:
    is_held = case.assignments.filter(state=Assignment.State.HELD).exists()
    return not is_held and eligibility.stuck(case.project, kind).filter(pk=case.pk).exists()
