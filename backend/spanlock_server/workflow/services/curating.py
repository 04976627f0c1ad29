"""What an admin does to one case. Throughout, `actor` must be an admin of its project."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction

from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.services import lock_member
from spanlock_server.workflow import eligibility, rounds
from spanlock_server.workflow.models import (
    ACTIVITY_AT,
    Activity,
    Case,
    Comment,
    Stage,
    Status,
    Variant,
)
from spanlock_server.workflow.services import correcting, flow, leases


@contextmanager
def _locked_by_admin(actor: Member, case: Case) -> Iterator[Case]:
    actor.require(Role.ADMIN)
    with transaction.atomic():
        yield flow.lock_case(case.pk)


def retire(actor: Member, case: Case, reason: str) -> None:
    """Stop work on a case, for this `reason`, and keep it out of releases. Its history stays."""
    with _locked_by_admin(actor, case) as case:
        if case.stage == Stage.RELOCKING and _awaits_relock(case):
            raise ConflictError("relocking", correcting.STILL_RELOCKING)
        flow.log(case, "case.retired", actor, reason=reason)
        flow.suspend(case, Stage.RETIRED, reason)


def _awaits_relock(case: Case) -> bool:
    """False once the job has failed, so that the case can still be retired."""
    pending = case.project.jobs.filter(state__in=Job.PENDING)
    return pending.filter(kind=correcting.RELOCK.name, arguments__case_id=case.pk).exists()


def reopen(actor: Member, case: Case, variants: Collection[int] = (), reason: str = "") -> None:
    """Put a flagged or retired case back where it was, or reject variants of a complete one.

    For a complete case, `variants` are the ids of those to redo, and their author sees `reason`.
    For a flagged case, `reason` is the reply to whoever flagged it, and is required.
    """
    with _locked_by_admin(actor, case) as case:
        if case.stage == Stage.COMPLETE:
            rejected = case.variants.filter(pk__in=variants, status=Status.ACCEPTED)
            if not rejected or not reason:
                raise RefusedError("nothing_to_redo", "Choose the variants to redo, and say why.")
            last = max(rejected, key=lambda variant: variant.pk)
            rounds.set_status(rejected, Status.RETURNED, approval="", reason=reason)
            flow.withdraw(case.assignments.all())
            flow.log(case, "case.reopened", actor, reason=reason)
            _return_to_author(case, last)
            flow.advance(case)
        elif case.stage in (Stage.FLAGGED, Stage.RETIRED):
            if case.stage == Stage.FLAGGED and not reason.strip():
                detail = "Write a reply to the person who flagged this case."
                raise RefusedError("reason_required", detail, attr="reason")
            flow.log(case, "case.reopened", actor, reason=reason)
            flow.resume(case)
        else:
            raise ConflictError("not_closed", "This case is already in progress.")


def _return_to_author(case: Case, variant: Variant) -> None:
    """Even an author who has used all their rounds gets one more: the admin asked for it."""
    if case.round:
        case.rounds.update(is_closed=True)
        case.round.is_closed = True
    author = variant.author
    if author and author in eligibility.candidates(case, Activity.ANNOTATION):
        case.assignments.filter(member=author, kind=Activity.ANNOTATION).update(
            excludes_member=False
        )
        most = max(case.project.max_rounds, variant.round_number)
        flow.return_to(case, author, min(variant.round_number + 1, most))


@transaction.atomic
def reassign(actor: Member, case: Case, to: Member | None, holder: Member | None = None) -> None:
    """Take the case's current work from `holder`, and give it `to` a member or, if None, the pool.

    Without a `holder`, the pool gets it from all who hold it. A member gets a free place if there
    is one, and otherwise that of whoever has been idle longest.
    """
    to = to and lock_member(to)
    with _locked_by_admin(actor, case) as case:
        kind = ACTIVITY_AT.get(Stage(case.stage))
        if kind is None:
            raise ConflictError("no_work", "A case at this stage cannot be assigned.")
        held = case.assignments.filter(state=leases.State.HELD).select_related("member__user")
        losing = list(held.order_by("touched_at"))
        if to and any(item.member == to for item in losing):
            raise ConflictError("unchanged", f"{to} already has this case.")
        if to and not eligibility.candidates(case, kind).filter(pk=to.pk).exists():
            raise RefusedError(
                "not_eligible",
                f"{to} cannot do the {kind} of this case. Choose an active, qualified {kind.role}."
                " People cannot judge a variant that they wrote or have judged before, and"
                " cannot annotate if nobody else could review their work.",
            )
        if holder:
            losing = [item for item in losing if item.member == holder]
            if not losing:
                raise ConflictError("not_held", f"{holder} does not have this case.")
        elif to:
            losing = [] if case.places_left else losing[:1]
        elif not losing:
            raise ConflictError("unchanged", "This case is not reserved for anyone.")
        flow.withdraw(held.filter(pk__in=[item.pk for item in losing]))
        names = ", ".join(str(item.member) for item in losing)
        flow.log(case, "case.reassigned", actor, member=str(to or ""), taken_from=names)
        if to:
            case.assignments.filter(member=to, kind=kind).update(excludes_member=False)
            leases.assign(to, case, kind, is_reserved=True)
        flow.advance(case)


def comment(actor: Member, case: Case, text: str) -> Comment:
    """Add `text` to the comments on a case."""
    actor.require(Role.ADMIN)
    return case.comments.create(author=actor, text=text)
