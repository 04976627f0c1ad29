"""The one place where a case moves from stage to stage.

A service locks the case, changes its variants or assignments, and calls `advance`, which works out
the rest from those facts. Calling it again changes nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from spanlock import review
from spanlock.cases import Approval
from spanlock_server.audit.services import record
from spanlock_server.compiling import Compiled, update
from spanlock_server.projects.models import Member
from spanlock_server.workflow import eligibility, panels
from spanlock_server.workflow.models import (
    LIVE,
    Assignment,
    Case,
    Change,
    Kind,
    Round,
    Stage,
    Status,
    Variant,
    Verdict,
)

State = Assignment.State

_ADVANCED = ("stage", "seats", "wanted", "round", "gold_round", "seed", "note", "completed_on")
# Not the corpus's whole row, which holds its import's report.
_LOADED = (
    "project",
    *_ADVANCED,
    *(
        f"original__{name}"
        for name in ("source", "target", "stored_locks", "corpus__splits_hyphens")
    ),
)


def locking(cases: QuerySet[Case], *, skip_locked: bool = False) -> QuerySet[Case]:
    rows = cases.select_for_update(no_key=True, of=["self"], skip_locked=skip_locked)
    return rows.select_related("original__corpus").only(*_LOADED)


def lock_case(pk: int) -> Case:
    """The case as of now, with every other change to it waiting for this transaction."""
    return _locked.get(pk)


@Compiled
def _locked(pk: int) -> QuerySet[Case]:
    return locking(Case.objects.filter(pk=pk)).select_related("project")


def log(case: Case, verb: str, actor: Member | None = None, **data: Any) -> None:
    actor_id = actor.user_id if actor else None
    record(verb, actor_id=actor_id, project_id=case.project_id, case_id=case.pk, **data)


def advance(case: Case) -> None:
    """Settle what can be settled, and save the case with its stage and free seats."""
    if case.is_parked:
        case.seats = 0
    else:
        case.stage, case.seats = _settle(case)
    if case.stage != Stage.COMPLETE:
        case.completed_on = case.gold_round = None
    elif case.completed_on is None:
        case.completed_on = timezone.localdate()
        log(case, "case.completed")
    update(case, *_ADVANCED)


def set_status(variants: Iterable[Variant], status: Status, **fields: str) -> None:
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
    status = Status(review.outcome(verdicts).value)
    approval = by if status is Status.ACCEPTED else ""
    if approval and case.project.is_demo:
        approval = Approval.DEMO
    set_status(variants, status, approval=approval, **fields)


def withdraw(assignments: QuerySet[Assignment]) -> None:
    """End leases early. Drafts stay with their rows."""
    assignments.filter(state=State.HELD).update(state=State.WITHDRAWN)


def can_go_back(round_: Round) -> bool:
    return round_.author is not None and eligibility.can_work(round_.author, Kind.ANNOTATION)


def _settle(case: Case) -> tuple[Stage, int]:
    live: Counter[str] = Counter()
    if case.round_id is not None:
        live.update(_live_statuses(case.pk))
    if live[Status.CHECKING]:
        return Stage.CHECKING, 0
    held = _held(case.pk)
    if live[Status.REVIEW]:
        missing = case.project.reviewers_per_variant - len(_reviews(case.round_id))
        if missing > 0 or held:
            return Stage.REVIEW, max(missing - len(held), 0)
        _count_verdicts(case)
        return _settle(case)
    if case.round is not None:
        if live[Status.DISPUTED]:
            return Stage.ADJUDICATION, 1 - len(held)
        is_complete = live[Status.ACCEPTED] == case.wanted
        if not case.round.is_closed:
            case.round.is_closed = True
            update(case.round, "is_closed")
            held = [] if is_complete else _send_back(case, case.round)
        if is_complete:
            return Stage.COMPLETE, 0
    if not held:
        return Stage.OPEN, 1
    return (Stage.RETURNED if held[0].is_return else Stage.ANNOTATING), 0


@Compiled
def _live_statuses(case_id: int) -> QuerySet[Variant, str]:
    live = Variant.objects.filter(case=case_id, status__in=LIVE)
    return live.order_by().values_list("status", flat=True)


@Compiled
def _held(case_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(case=case_id, state=State.HELD, is_gold=False)


@Compiled
def _reviews(round_id: int | None) -> QuerySet[Assignment, int]:
    reviews = Assignment.objects.filter(round=round_id, kind=Kind.REVIEW, state=State.SUBMITTED)
    return reviews.values_list("pk", flat=True)


@Compiled
def variants_in(round_id: int | None, status: Status) -> QuerySet[Variant]:
    return Variant.objects.filter(round=round_id, status=status)


@Compiled
def _verdicts(round_id: int | None) -> QuerySet[Verdict, tuple[int, int, bool, bool]]:
    verdicts = Verdict.objects.filter(assignment__round=round_id)
    return verdicts.values_list("variant", "assignment__member__number", "correct", "faithful")


def _count_verdicts(case: Case) -> None:
    given: dict[int, dict[int, review.Verdict]] = defaultdict(dict)
    for variant_id, reviewer, correct, faithful in _verdicts(case.round_id):
        given[variant_id][reviewer] = review.Verdict(correct, faithful)
    # Most variants of a round get the same verdicts, and those are decided together.
    alike: dict[str, list[Variant]] = defaultdict(list)
    reviewed = variants_in(case.round_id, Status.REVIEW)
    for variant in reviewed:
        alike[panels.encode(given[variant.pk])].append(variant)
    for panel, variants in alike.items():
        verdicts = list(given[variants[0].pk].values())
        decide(case, variants, verdicts, Approval.REVIEWED, panel=panel)
    log(case, "round.reviewed", number=reviewed[0].round_number)


def _send_back(case: Case, round_: Round) -> list[Assignment]:
    """Lease the case to the round's author again, if they have a round left and still work here."""
    if round_.author is None or not can_go_back(round_):
        return []
    # Failing the automatic check costs no round, since no reviewer saw it.
    number = round_.number + round_.variants.filter(status=Status.RETURNED).exists()
    if number > max(case.project.max_rounds, round_.number):
        case.assignments.filter(member=round_.author, kind=Kind.ANNOTATION).update(bars=True)
        log(case, "case.out_of_rounds", member=str(round_.author))
        return []
    log(case, "case.returned", member=str(round_.author))
    return [
        case.assignments.create(
            member=round_.author,
            kind=Kind.ANNOTATION,
            round=round_,
            round_number=number,
            is_return=True,
            leased_until=timezone.now() + timedelta(hours=case.project.return_hours),
        )
    ]
