"""Do one of an admin's actions to many cases."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import models

from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow.models import Case, Stage
from spanlock_server.workflow.services import curating, unblocking

MOST_CASES = 1000  # They are done one by one, while the admin waits.


class BulkAction(models.TextChoices):
    RETIRE = "retire"
    REOPEN = "reopen"
    REASSIGN = "reassign"
    ACCEPT = "accept"


@dataclass(frozen=True, slots=True)
class Skipped:
    case: int
    code: str
    detail: str


@dataclass(frozen=True, slots=True)
class Outcome:
    done: list[int]
    skipped: list[Skipped]


def apply(
    actor: Member, action: str, pks: Collection[int], reason: str = "", to: Member | None = None
) -> Outcome:
    """Do a `BulkAction` to the cases with these ids, and skip those that refuse it.

    Retiring needs a `reason`, and so does reopening a flagged case. Reassigning gives the work `to`
    a member or, if None, the pool. Each case has a transaction of its own, so that people at work
    never wait for the whole list.
    """
    actor.require(Role.ADMIN)
    if not pks:
        raise RefusedError("no_cases", "Choose at least one case.")
    if len(pks) > MOST_CASES:
        detail = f"At most {MOST_CASES:,} cases can be changed at once. Choose fewer."
        raise RefusedError("too_many_cases", detail)
    if action == BulkAction.RETIRE and not reason:
        raise RefusedError("reason_required", "Give a reason for retiring them.", attr="reason")
    if action == BulkAction.REOPEN:
        _require_reply(actor, pks, reason)
    cases, outcome = actor.project.cases.in_bulk(pks), Outcome([], [])
    for pk in sorted(set(pks)):
        try:
            _apply_to(actor, action, cases.get(pk), reason, to)
            outcome.done.append(pk)
        except RefusedError as error:
            outcome.skipped.append(Skipped(pk, error.code, error.detail))
    return outcome


def _require_reply(actor: Member, pks: Collection[int], reason: str) -> None:
    """Refuse an empty `reason` if any of the cases with these ids is flagged."""
    flagged = actor.project.cases.filter(stage=Stage.FLAGGED).values_list("pk", flat=True)
    if not reason.strip() and not set(pks).isdisjoint(flagged):
        detail = "Write a reply to the people who flagged these cases."
        raise RefusedError("reason_required", detail, attr="reason")


def _apply_to(
    actor: Member, action: str, case: Case | None, reason: str, to: Member | None
) -> None:
    if case is None:
        raise RefusedError("not_found", "The project has no such case.")
    match action, case.stage:
        case BulkAction.RETIRE, Stage.RETIRED:
            raise ConflictError("retired", "This case is already retired.")
        case BulkAction.RETIRE, _:
            curating.retire(actor, case, reason)
        case BulkAction.REOPEN, Stage.COMPLETE:
            raise ConflictError("complete", "To reopen a complete case, use its own page.")
        case BulkAction.REOPEN, _:
            curating.reopen(actor, case, reason=reason)
        case BulkAction.REASSIGN, _:
            curating.reassign(actor, case, to)
        case BulkAction.ACCEPT, _:
            unblocking.accept_unreviewed(actor, case)
