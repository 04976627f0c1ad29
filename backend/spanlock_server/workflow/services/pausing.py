"""Pause a reviewer who is too often wrong on variants whose right verdict is known."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from spanlock import review
from spanlock_server.audit.services import record
from spanlock_server.projects import identity
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.services import lock_member, lock_project, set_state
from spanlock_server.workflow import accuracy, trust
from spanlock_server.workflow.models import Assignment
from spanlock_server.workflow.services import recalling, staffing


def score(assignment: Assignment, results: Sequence[bool]) -> None:
    """Count a submitted review's `results`, which say of each known variant if it was judged right.

    Its verdicts must be stored already, and its member locked.
    """
    assignment.gold_judged, assignment.gold_right = len(results), sum(results)
    assignment.save(update_fields=["gold_judged", "gold_right"])
    member, project = assignment.member, assignment.member.project
    measured = accuracy.since_last_pause(member)
    rules = {"threshold": project.gold_threshold, "minimum": project.gold_minimum}
    if reason := review.pause_reason(measured, **rules, was_paused=bool(member.pauses)):
        _pause(member, reason)


def _pause(member: Member, reason: str) -> None:
    set_state(member, Member.State.PAUSED, reason)
    member.pauses.append({"at": timezone.now().isoformat(), "reason": reason})
    member.save()
    record("member.paused", project_id=member.project_id, member=str(member), reason=reason)
    recalling.distrust(member.project_id, trust.judgements(identity.accounts(member)))
    staffing.withdraw_disallowed(member)


@transaction.atomic
def resume(actor: Member, member: Member) -> bool:
    """Let a paused `member` work again. Their record stays. False if they were not paused."""
    actor.require(Role.ADMIN)
    lock_project(actor.project_id)
    if lock_member(member).state != Member.State.PAUSED:
        return False
    staffing.change_member(actor, member, state=Member.State.ACTIVE)
    return True
