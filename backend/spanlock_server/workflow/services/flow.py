"""The one place where a case moves from stage to stage.

A service locks the case, changes its variants or assignments, and calls `advance`, which works out
the rest from those facts. Calling it again changes nothing. Every function here that changes a
case expects it to be locked.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from spanlock import review
from spanlock.cases import Approval
from spanlock_server.audit.services import record
from spanlock_server.projects.models import Member
from spanlock_server.workflow import eligibility, panels, spares
from spanlock_server.workflow.models import (
    ACTIVITY_AT,
    LIVE,
    Activity,
    Assignment,
    Case,
    Change,
    Round,
    Stage,
    Status,
    Variant,
    Verdict,
)

State = Assignment.State


def locking(cases: QuerySet[Case], *, skip_locked: bool = False) -> QuerySet[Case]:
    """Have `cases` locked as they are read, each with its original.

    With `skip_locked`, leave out those that another transaction has locked instead of waiting.
    """
    rows = cases.select_for_update(no_key=True, of=["self"], skip_locked=skip_locked)
    # An import's report can be far larger than the rest of these rows together.
    return rows.select_related("original__corpus").defer("original__corpus__report")


def lock_case(pk: int) -> Case:
    """The case as of now, with every other change to it waiting for this transaction."""
    return locking(Case.objects.select_related("project")).get(pk=pk)


def log(case: Case, verb: str, actor: Member | None = None, **data: Any) -> None:
    """Add the event `verb` to the case's history, with `data`. A job has no `actor`."""
    actor_id = actor.user_id if actor and not actor.is_model else None
    if actor and actor.is_model:
        data["by"] = str(actor)
    record(verb, actor_id=actor_id, project_id=case.project_id, case_id=case.pk, **data)


def advance(case: Case) -> None:
    """Decide the variants that have all their verdicts, and save the case in its new stage."""
    if case.is_suspended:
        case.seats = 0
    else:
        case.stage, case.seats = _derive_stage(case)
    # A retired case keeps its day, to be as it was if it is reopened.
    if case.stage not in (Stage.COMPLETE, Stage.RETIRED):
        case.completed_on = None
    elif case.stage == Stage.COMPLETE and case.completed_on is None:
        case.completed_on = timezone.localdate()
        log(case, "case.completed")
    case.save()


def advance_after_lease(case: Case, assignment: Assignment) -> None:
    """`advance` for a case whose only change is that `assignment` is now held.

    A case has one annotator at a time, so its stage follows from that lease without a query.
    """
    if assignment.kind == Activity.ANNOTATION:
        case.stage, case.seats = _stage_with(assignment), 0
        case.save(update_fields=["stage", "seats", "wanted"])
    else:
        advance(case)


def advance_to_check(case: Case, round_: Round) -> None:
    """`advance` for a case whose only change is a new round, which always waits for its check."""
    case.round, case.stage, case.seats = round_, Stage.CHECKING, 0
    case.save(update_fields=["round", "stage", "seats"])


def advance_to_review(cases: Sequence[Case]) -> None:
    """`advance` for cases of one project whose only change is a round that now waits for review.

    Nobody has held a lease on a case since its round began, so it needs all its reviewers.
    """
    if cases:
        checked = Case.objects.filter(pk__in=[case.pk for case in cases], stage=Stage.CHECKING)
        checked.update(stage=Stage.REVIEW, seats=cases[0].project.reviewers_per_variant)


def suspend(case: Case, stage: Stage, note: str = "") -> None:
    """End the leases on a case, and keep it at `stage`: flagged, relocking or retired.

    `note` is the reason that admins see.
    """
    held = case.assignments.filter(state=State.HELD)
    held.filter(is_return=True).update(is_reserved=True)
    held.update(state=State.WITHDRAWN)
    case.stage, case.note = stage, note
    advance(case)


def resume(case: Case) -> None:
    """End a suspension. The case goes to the stage that its variants call for.

    Work that had been returned or reassigned to someone is theirs again, if they can still do it.
    """
    case.stage, case.note = Stage.OPEN, ""
    advance(case)
    kind = ACTIVITY_AT.get(Stage(case.stage))
    reserved = case.assignments.filter(state=State.WITHDRAWN, is_reserved=True)
    if kind and case.seats:
        able = eligibility.candidates(case, kind).values("pk")
        due = reserved.filter(kind=kind, round=case.round_id, member__in=able)
        if pks := list(due.values_list("pk", flat=True)[: case.seats]):
            until = timezone.now() + case.project.time_to_take_up
            case.assignments.filter(pk__in=pks).update(state=State.HELD, leased_until=until)
            advance(case)
    reserved.update(is_reserved=False)


def set_status(variants: Iterable[Variant], status: Status, **fields: str) -> None:
    """Store `status`, and any other `fields`, for `variants`. The objects are not updated."""
    pks = [variant.pk for variant in variants]
    Variant.objects.filter(pk__in=pks).update(status=status, **fields)
    if status not in LIVE:
        Change.objects.filter(variant__in=pks).delete()


def decide(
    case: Case,
    variants: Sequence[Variant],
    verdicts: Sequence[review.Verdict],
    by: Approval,
    **fields: str,
) -> None:
    """Accept, return or dispute `variants`, each of which got these same `verdicts`.

    `by` is stored as their approval if they are accepted; `fields` are stored in any case.
    """
    status = Status(review.outcome(verdicts).value)
    approval = by if status is Status.ACCEPTED else ""
    if approval and case.project.is_demo:
        approval = Approval.DEMO
    set_status(variants, status, approval=approval, **fields)


def withdraw(assignments: QuerySet[Assignment]) -> None:
    """End leases early. Drafts stay with their rows."""
    assignments.filter(state=State.HELD).update(state=State.WITHDRAWN, is_reserved=False)


def can_return_to_author(round_: Round) -> bool:
    """Whether the round has an author who can still be given annotation work."""
    return round_.author is not None and eligibility.can_work(round_.author, Activity.ANNOTATION)


def _derive_stage(case: Case) -> tuple[Stage, int]:
    """The case's stage, and how many more people it needs at that stage."""
    live: Counter[str] = Counter()
    if case.round_id is not None:
        live.update(case.variants.filter(status__in=LIVE).values_list("status", flat=True))
    if live[Status.CHECKING]:
        return Stage.CHECKING, 0
    held = list(case.assignments.filter(state=State.HELD, is_gold=False))
    if live[Status.REVIEW]:
        # Reviewers pass over their own variants, so some may have more verdicts than others.
        missing = missing_verdicts(case)
        if held or all(missing.values()):
            return Stage.REVIEW, max(min(missing.values()) - len(held), 0)
        _count_verdicts(case, [variant for variant, count in missing.items() if not count])
        return _derive_stage(case)
    if case.round is not None:
        if live[Status.DISPUTED]:
            return Stage.ADJUDICATION, 1 - len(held)
        is_complete = live[Status.ACCEPTED] == case.wanted
        if not case.round.is_closed:
            case.round.is_closed = True
            case.round.save(update_fields=["is_closed"])
            if not is_complete and case.spares is not None and spares.refill(case):
                log(case, "case.refilled")
                return Stage.CHECKING, 0
            held = [] if is_complete else _send_back(case, case.round)
        if is_complete:
            return Stage.COMPLETE, 0
    if not held:
        return Stage.OPEN, 1
    return _stage_with(held[0]), 0


def _stage_with(annotation: Assignment) -> Stage:
    return Stage.RETURNED if annotation.is_return else Stage.ANNOTATING


def variants_in(round_id: int | None, status: Status) -> QuerySet[Variant]:
    """The variants of a round that have this `status`, in the order of their slots."""
    return Variant.objects.filter(round=round_id, status=status)


def missing_verdicts(case: Case) -> dict[Variant, int]:
    """For each variant in review, how many more verdicts of people it needs."""
    counting = Q(verdicts__assignment__is_gold=False, verdicts__assignment__member__model_kind="")
    given = Count("verdicts", filter=counting)
    variants = variants_in(case.round_id, Status.REVIEW).annotate(given=given)
    return {item: max(case.project.reviewers_per_variant - item.given, 0) for item in variants}


def _count_verdicts(case: Case, reviewed: Sequence[Variant]) -> None:
    given: dict[int, dict[int, review.Verdict]] = defaultdict(dict)
    people = Verdict.objects.filter(assignment__member__model_kind="")
    rows = people.filter(assignment__round=case.round_id).values_list(
        "variant", "assignment__member__number", "correct", "faithful"
    )
    for variant_id, reviewer, correct, faithful in rows:
        given[variant_id][reviewer] = review.Verdict(correct, faithful)
    # Most variants of a round get the same verdicts, and those are decided together.
    alike: dict[str, list[Variant]] = defaultdict(list)
    for variant in reviewed:
        alike[panels.encode(given[variant.pk])].append(variant)
    for panel, variants in alike.items():
        verdicts = list(given[variants[0].pk].values())
        decide(case, variants, verdicts, Approval.REVIEWED, panel=panel)
    log(case, "round.reviewed", number=max(item.round_number for item in reviewed))


def _send_back(case: Case, round_: Round) -> list[Assignment]:
    """Lease the case to its author again, if they have a round left and still work here."""
    if round_.author:
        author, last = round_.author, round_.number
        # Failing the automatic check costs no round, since no reviewer saw it.
        number = last + round_.variants.filter(status=Status.RETURNED).exists()
    elif (rejected := _last_rejected(case)) and rejected.author:
        author, last, number = rejected.author, rejected.round_number, rejected.round_number + 1
    else:
        return []
    if not eligibility.can_work(author, Activity.ANNOTATION):
        return []
    if number > max(case.project.max_rounds, last):
        case.assignments.filter(member=author, kind=Activity.ANNOTATION).update(bars=True)
        log(case, "case.out_of_rounds", member=str(author))
        return []
    return [return_to(case, author, number)]


def _last_rejected(case: Case) -> Variant | None:
    """The newest rejected variant that is still to be rewritten, and may be by its author."""
    barred = case.assignments.filter(kind=Activity.ANNOTATION, bars=True).values("member")
    latest = dict(case.variants.order_by("pk").values_list("slot", "pk"))
    rejected = case.variants.filter(pk__in=latest.values(), status=Status.RETURNED)
    return rejected.exclude(author=None).exclude(author__in=barred).order_by("pk").last()


def return_to(case: Case, author: Member, number: int) -> Assignment:
    """Lease the case to `author` for their round of this `number`. Call `advance` afterwards."""
    log(case, "case.returned", member=str(author))
    return case.assignments.create(
        member=author,
        kind=Activity.ANNOTATION,
        round_id=case.round_id,
        round_number=number,
        is_return=True,
        leased_until=timezone.now() + case.project.time_to_take_up,
    )
