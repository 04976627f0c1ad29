"""Hand work out, keep its draft, and take it back: the same for all three activities.

Throughout, `actor` is the member who asks, `kind` the activity, and `pk` the id of an assignment.
An assignment of someone else, or of another activity, is a 404.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from spanlock_server.errors import ConflictError, NotWorkingError
from spanlock_server.projects.models import MOST_VARIANTS_A_CASE, Member, Project
from spanlock_server.projects.services import lock_member
from spanlock_server.workflow import eligibility, handovers, quotas
from spanlock_server.workflow.models import Activity, Assignment, Case, Stage
from spanlock_server.workflow.services import flow, gold, planting

State = Assignment.State

# A longer silence between two saves is taken for a break, and counts as this much.
IDLE_SECONDS = 120

_INTERRUPTED = (State.EXPIRED, State.WITHDRAWN)
# Built once, since nearly every request for work needs one of them.
_LOCKING = flow.locking(Case.objects.all())
_UNFINISHED = Assignment.objects.filter(state__in=(State.HELD, *_INTERRUPTED)).order_by(
    "-is_return", "pk"
)


@transaction.atomic
def take_next(actor: Member, kind: Activity) -> Assignment | None:
    """The assignment that the actor holds, a returned case first; else a new one; else None."""
    actor = lock_member(actor)
    actor.require_active(kind.role)
    unfinished = _UNFINISHED.filter(member=actor, kind=kind)
    for assignment in unfinished:
        if assignment.state == State.HELD and _renew_if_held(assignment, actor):
            return assignment
    if actor.must_qualify:
        raise NotWorkingError("not_qualified", _("Pass the qualification test before you start."))
    may_be_tested = kind is Activity.REVIEW and quotas.has_room(actor)
    if may_be_tested and (gold_case := gold.draw(actor)):
        return gold.assign(actor, gold_case)
    # A crowd worker gets even an untouched case again, so that waiting is no way to skip.
    expired = [item for item in unfinished if item.state == State.EXPIRED]
    case = _lock_first(actor, kind, [it.case_id for it in expired if it.version or actor.quota])
    if case is None:
        return planting.test_again(actor) if kind is Activity.REVIEW else None
    case.project = actor.project
    if any(item.case_id == case.pk for item in unfinished):
        return assign(actor, case, kind)
    return _lease(Assignment(kind=kind, round_id=case.round_id), actor, case)


def _renew_if_held(assignment: Assignment, member: Member) -> bool:
    """The case is not locked, so the lease may have ended since the row was read."""
    assignment.member = member
    _extend(assignment)
    held = Assignment.objects.filter(pk=assignment.pk, state=State.HELD)
    return bool(held.update(leased_until=assignment.leased_until, touched_at=timezone.now()))


def _lock_first(actor: Member, kind: Activity, preferred: Sequence[int]) -> Case | None:
    """One of the `preferred` cases, else one that nobody has locked, else wait for a lock.

    The wait is worth it because a case that one reviewer has locked may still need another.
    SQLite locks no single case, so there the first look finds whatever there is.
    """
    pool = eligibility.pool(actor, kind)
    if preferred and (case := flow.locking(pool.filter(pk__in=preferred)).first()):
        return case
    if kind is Activity.ANNOTATION and actor.project.corrected_first:
        corrected = pool.filter(is_corrected=True)
        if case := flow.locking(corrected, skip_locked=True).first():
            return case
    case = flow.locking(pool, skip_locked=True).first()
    return case if case or connection.vendor == "sqlite" else flow.locking(pool).first()


def assign(member: Member, case: Case, kind: Activity, *, is_reserved: bool = False) -> Assignment:
    """Lease a locked `case` to an eligible `member`, with the draft that they left on it.

    With `is_reserved` they did not ask for it, so it waits for them as long as returned work does.
    """
    theirs = case.assignments.filter(member=member, kind=kind, round=case.round_id)
    interrupted = theirs.filter(state__in=_INTERRUPTED).last()
    assignment = interrupted or Assignment(kind=kind, round_id=case.round_id)
    assignment.is_reserved = is_reserved
    return _lease(assignment, member, case)


def _lease(assignment: Assignment, member: Member, case: Case) -> Assignment:
    if case.round_id is None:
        case.wanted = _variants_wanted(case, assignment)
    assignment.member, assignment.case, assignment.state = member, case, State.HELD
    assignment.touched_at = timezone.now()
    waits = case.project.time_to_take_up if assignment.is_reserved else timedelta()
    assignment.leased_until = assignment.touched_at + max(case.project.lease, waits)
    if assignment.kind == Activity.REVIEW and assignment.pk is None:
        assignment.fault = planting.draw(assignment)
    assignment.save()
    flow.log(case, f"{assignment.kind}.leased", member)
    flow.advance_after_lease(case, assignment)
    return assignment


def _variants_wanted(case: Case, assignment: Assignment) -> int:
    """The project's number, or more where a draft, the person's or imported, was begun for more."""
    imported = (slot + 1 for slot, draft in case.starting_drafts.items() if draft.edits)
    drafted = min(len(assignment.draft or []), MOST_VARIANTS_A_CASE)
    return max(case.project.variants_per_case, drafted, *imported)


@contextmanager
def locked(actor: Member, kind: Activity, pk: int) -> Iterator[Assignment]:
    """A transaction on one of the actor's own assignments, with the actor and the case locked."""
    with transaction.atomic():
        actor = lock_member(actor)
        case = get_object_or_404(_LOCKING, assignments=pk, assignments__member=actor)
        # Read only now, since whoever held the case's lock may have changed it.
        assignment = get_object_or_404(Assignment, pk=pk, kind=kind)
        actor.require_active(kind.role)
        case.project = actor.project
        assignment.case, assignment.member = case, actor
        yield assignment


def require_lease(assignment: Assignment, version: int | None = None) -> None:
    """Refuse unless a locked assignment is still held, and add to its active time.

    `version` is that of the draft that the caller last saw; None skips that check. A lease that
    ran out is resumed if nobody else has taken the work.
    """
    if assignment.state == State.EXPIRED and _can_resume(assignment):
        assignment.state = State.HELD
        assignment.save(update_fields=["state"])
        _fit_to_draft(assignment)
        flow.advance(assignment.case)
    if assignment.state == State.SUBMITTED:
        raise ConflictError("already_submitted", _("You have already submitted this case."))
    if assignment.state != State.HELD:
        cause = _("This case is no longer reserved for you.")
        if handovers.handed_on(assignment.member).filter(pk=assignment.pk).exists():
            cause = handovers.explain(assignment)
        raise ConflictError("lease_lost", f"{cause} " + _("Your draft is saved."))
    if version is not None and version != assignment.version:
        raise ConflictError(
            "stale_draft",
            _("A newer draft was saved from another tab or device."),
            draft=assignment.draft,
            version=assignment.version,
        )
    now = timezone.now()
    assignment.seconds += min(round((now - assignment.touched_at).total_seconds()), IDLE_SECONDS)
    assignment.touched_at = now


def _fit_to_draft(assignment: Assignment) -> None:
    """Someone else may have had the case meanwhile, with another number of variants."""
    if assignment.draft and assignment.case.round_id is None:
        drafted = min(len(assignment.draft), MOST_VARIANTS_A_CASE)
        assignment.case.wanted = max(assignment.case.wanted or 0, drafted)


def _can_resume(assignment: Assignment) -> bool:
    case, member = assignment.case, assignment.member
    if member.must_qualify or not quotas.has_room(member):
        return False
    if assignment.is_gold:  # Nobody else can take it, and a refusal would show that it is gold.
        is_same = assignment.fault_id or assignment.round_id == case.gold_round_id
        return bool(is_same) and case.stage == Stage.COMPLETE
    pool = eligibility.pool(member, Activity(assignment.kind))
    return assignment.round_id == case.round_id and pool.filter(pk=case.pk).exists()


def is_repeat(assignment: Assignment, digest: str) -> bool:
    """Whether the assignment was already submitted with the content that has this `digest`."""
    return assignment.state == State.SUBMITTED and assignment.digest == digest


def finish(assignment: Assignment, digest: str) -> None:
    """Mark a locked assignment as submitted with the content that has this `digest`."""
    assignment.state, assignment.draft, assignment.digest = State.SUBMITTED, None, digest
    assignment.save(update_fields=["state", "draft", "digest", "seconds", "touched_at"])


def save_draft(actor: Member, kind: Activity, pk: int, draft: object, version: int) -> Assignment:
    """Keep `draft`, which was made from the draft of that `version`, and renew the lease."""
    draft = json.loads(json.dumps(draft))
    with locked(actor, kind, pk) as assignment:
        # The same draft again is a retry whose answer was lost, whatever version it names.
        is_new = draft != assignment.draft
        require_lease(assignment, version if is_new else None)
        assignment.draft = draft
        assignment.version += is_new
        _extend(assignment)
        assignment.save(update_fields=["draft", "version", "leased_until", "seconds", "touched_at"])
    return assignment


def skip(actor: Member, kind: Activity, pk: int) -> None:
    """Leave the case to others. The actor is not offered it again."""
    with locked(actor, kind, pk) as assignment:
        if assignment.state == State.SKIPPED:
            return
        require_lease(assignment)
        quotas.check_leaving(assignment.member)
        assignment.state, assignment.excludes_member = State.SKIPPED, True
        assignment.save()
        flow.log(assignment.case, f"{kind}.skipped", actor)
        flow.advance(assignment.case)


def unskip(actor: Member, kind: Activity, pk: int) -> Assignment:
    """Take back a skipped case, with its draft, unless someone else has taken it meanwhile."""
    with locked(actor, kind, pk) as assignment:
        if assignment.state == State.HELD:
            return assignment
        if assignment.state != State.SKIPPED:
            raise ConflictError("not_skipped", _("You have not skipped this case."))
        if actor.quota:
            detail = _("In a study, you cannot go back to a case that you skipped.")
            raise ConflictError("case_taken", detail)
        assignment.excludes_member = False
        assignment.save(update_fields=["excludes_member"])
        flow.advance(assignment.case)
        if not _can_resume(assignment):
            raise ConflictError(
                "case_taken", _("Someone else has taken this case since you skipped it.")
            )
        assignment.state, assignment.touched_at = State.HELD, timezone.now()
        _extend(assignment)
        assignment.save()
        _fit_to_draft(assignment)
        flow.log(assignment.case, f"{kind}.unskipped", actor)
        flow.advance(assignment.case)
    return assignment


def flag(actor: Member, pk: int, reason: str) -> None:
    """Suspend the case until an admin has seen to it. `reason` says what is wrong with it."""
    with locked(actor, Activity.ANNOTATION, pk) as assignment:
        case = assignment.case
        if assignment.state in (State.WITHDRAWN, State.SKIPPED) and case.stage == Stage.FLAGGED:
            return
        require_lease(assignment)
        quotas.check_leaving(assignment.member)
        if actor.quota:
            assignment.state = State.SKIPPED
        assignment.save()
        flow.log(case, "case.flagged", actor, reason=reason)
        flow.suspend(case, Stage.FLAGGED, reason)


def reclaim_expired() -> None:
    """Return work to the pool when its lease has run out."""
    overdue = Assignment.objects.filter(state=State.HELD, leased_until__lte=timezone.now())
    # With a join, SQLite would start from the members and read all of their finished work.
    is_published = Exists(Project.objects.filter(members=OuterRef("member")))
    for assignment in list(overdue.filter(is_published)):
        with transaction.atomic():
            case = flow.lock_case(assignment.case_id)
            if overdue.filter(pk=assignment.pk).update(state=State.EXPIRED):
                flow.log(case, f"{assignment.kind}.expired", member=str(assignment.member))
                flow.advance(case)


def _extend(assignment: Assignment) -> None:
    ends = timezone.now() + assignment.member.project.lease
    assignment.leased_until = max(assignment.leased_until, ends)
