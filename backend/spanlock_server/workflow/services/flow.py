"""The one place where a case moves from stage to stage.

A service locks the case, changes its variants or assignments, and calls `advance`, which works out
the rest from those facts. Calling it again changes nothing. Every function here that changes a
case expects it to be locked.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from spanlock import review
from spanlock.cases import Approval
from spanlock_server.audit.models import Event
from spanlock_server.audit.services import record
from spanlock_server.jobs.running import Run
from spanlock_server.projects.models import Member
from spanlock_server.published import STAGED_MARK
from spanlock_server.workflow import eligibility, rounds, spares, trust, verdict_summaries
from spanlock_server.workflow.case_work import CaseWork, LiveVariant
from spanlock_server.workflow.models import (
    ACTIVITY_AT,
    Activity,
    Assignment,
    Case,
    Round,
    Stage,
    Status,
    Variant,
)
from spanlock_server.workflow.stages import Facts, stage_of

State = Assignment.State
UNDECIDED = Q(status__in=(Status.CHECKING, Status.REVIEW, Status.DISPUTED))


def locking(cases: QuerySet[Case], *, skip_locked: bool = False) -> QuerySet[Case]:
    """Have `cases` locked as they are read, each with its original.

    With `skip_locked`, leave out those that another transaction has locked instead of waiting.
    """
    rows = cases.select_for_update(no_key=True, of=["self"], skip_locked=skip_locked)
    # An import's report can be far larger than the rest of these rows together.
    return rows.select_related("original__corpus").defer("original__corpus__report")


def lock_case(pk: int) -> Case:
    """The case as of now, with every other change to it waiting for this transaction."""
    published = Case.objects.exclude(project__slug__startswith=STAGED_MARK)
    return locking(published.select_related("project")).get(pk=pk)


def for_each_case(run: Run, case_ids: Iterable[int], act: Callable[[Case], None]) -> None:
    """In a job: lock each of these cases in a step of its own, and `act` on it."""
    pks = sorted(set(case_ids))
    for done, pk in enumerate(pks, start=1):
        with run.step():
            act(lock_case(pk))
        run.progress(done, len(pks))


def log(case: Case, verb: str, actor: Member | None = None, **data: Any) -> None:
    """Add the event `verb` to the case's history, with `data`. A job has no `actor`."""
    actor_id = actor.user_id if actor and not actor.is_model else None
    if actor and actor.is_model:
        data["by"] = str(actor)
    record(verb, actor_id=actor_id, project_id=case.project_id, case_id=case.pk, **data)


def log_each(verbs: Iterable[tuple[Case, str]]) -> None:
    """In a job: `log` a verb for each of many cases at once."""
    Event.objects.bulk_create(
        Event(verb=verb, project_id=case.project_id, case_id=case.pk) for case, verb in verbs
    )


def advance(case: Case) -> None:
    """`settle` the case, and save it in its new stage."""
    case.places_left, case.closed_to, case.is_untouched = 0, "", False
    if not case.is_suspended:
        work = settle(case)
        case.stage, case.places_left = stage_of(work.facts)
        if case.places_left:
            case.closed_to = work.closed_to(ACTIVITY_AT[case.stage])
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
        facts = Facts(case.wanted, holders=1, is_returned=assignment.is_return)
        case.stage, case.places_left = stage_of(facts)
        case.save(update_fields=["stage", "places_left", "wanted"])
    else:
        advance(case)


def advance_to_check(case: Case, round_: Round) -> None:
    """`advance` for a case whose only change is a new round, which always waits for its check."""
    case.round, case.stage, case.places_left = round_, Stage.CHECKING, 0
    case.save(update_fields=["round", "stage", "places_left"])


def advance_to_review(checked: Sequence[Round]) -> None:
    """`advance` for cases of one project whose only change is a round that now waits for review.

    Nobody has held a lease on a case since its round began, so it needs all its reviewers. That
    is not so for a round that was sent back, which may have verdicts already.
    """
    if not checked:
        return
    for round_ in checked:
        round_.case.closed_to = eligibility.mark(round_.author) if round_.author else ""
    cases = [round_.case for round_ in checked if round_.case.stage == Stage.CHECKING]
    Case.objects.bulk_update(cases, ["closed_to"])
    Case.objects.filter(pk__in=[case.pk for case in cases]).update(
        stage=Stage.REVIEW,
        places_left=checked[0].case.project.reviewers_per_variant,
        is_untouched=True,
    )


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
    if kind and case.places_left:
        able = eligibility.candidates(case, kind).values("pk")
        due = reserved.filter(kind=kind, round=case.round_id, member__in=able)
        if pks := list(due.values_list("pk", flat=True)[: case.places_left]):
            until = timezone.now() + case.project.time_to_take_up
            case.assignments.filter(pk__in=pks).update(state=State.HELD, leased_until=until)
            advance(case)
    reserved.update(is_reserved=False)


def decide(
    case: Case,
    variants: Sequence[Variant | LiveVariant],
    verdicts: Sequence[review.Verdict],
    by: Approval,
    **fields: str,
) -> Status:
    """Accept, return or dispute `variants`, which all got these `verdicts`, and say which it was.

    `by` is stored as their approval if they are accepted; `fields` are stored in any case.
    """
    status = Status(review.outcome(verdicts).value)
    approval = by if status is Status.ACCEPTED else ""
    if approval and case.project.is_demo:
        approval = Approval.DEMO
    rounds.set_status(variants, status, approval=approval, **fields)
    return status


def withdraw(assignments: QuerySet[Assignment]) -> None:
    """End leases early. Drafts stay with their rows."""
    assignments.filter(state=State.HELD).update(state=State.WITHDRAWN, is_reserved=False)


def can_return_to_author(round_: Round) -> bool:
    """Whether the round has an author who can still be given annotation work."""
    return round_.author is not None and eligibility.can_work(round_.author, Activity.ANNOTATION)


def settle(case: Case) -> CaseWork:
    """Do what the case's variants call for without anyone's action, and return where that ends.

    Variants with all their verdicts are decided, and a round with nothing left to decide is closed.
    Whatever rests on a verdict that does not count goes back to review. It waits until nobody
    holds the case, so that no draft is lost, and a case is never complete with it.
    """
    work = CaseWork(case)
    if Status.CHECKING in work.facts.statuses or case.round_id is None:
        return work
    unsupported = []
    if not (work.facts.holders or all(turn.is_trusted for turn in work.turns)):
        unsupported = list(trust.unsupported(case.variants.all()))
    is_review_spoiled = any(variant.status == Status.REVIEW for variant in unsupported)
    if 0 in work.facts.missing_verdicts and not (work.facts.holders or is_review_spoiled):
        _count_verdicts(case, work)
    if work.facts.is_decided and case.round and not case.round.is_closed:
        case.round.is_closed = True
        case.round.save(update_fields=["is_closed"])
        if not work.facts.is_complete:
            _make_up(case, case.round)
            work = CaseWork(case)
    if unsupported and not work.facts.holders and (work.facts.is_decided or is_review_spoiled):
        moved = case.variants.filter(Q(pk__in=[it.pk for it in unsupported]) | UNDECIDED)
        rounds.send_back(case, Round.Cause.DISTRUST, list(moved))
        log(case, "case.sent_back", reason="A verdict on it no longer counts")
        work = CaseWork(case)
    return work


def variants_in(round_id: int | None, status: Status) -> QuerySet[Variant]:
    """The variants of a round that have this `status`, in the order of their slots."""
    return Variant.objects.filter(round=round_id, status=status)


def _count_verdicts(case: Case, work: CaseWork) -> None:
    """Decide the variants that have all their verdicts, in the database and in `work`."""
    reviewed = [variant for variant in work.in_review if not work.missing_verdicts(variant)]
    # Most variants of a round get the same verdicts, and those are decided together.
    alike: dict[str, list[LiveVariant]] = defaultdict(list)
    for variant in reviewed:
        alike[verdict_summaries.encode(variant.by_people)].append(variant)
    for summary, variants in alike.items():
        verdicts = list(variants[0].by_people.values())
        status = decide(case, variants, verdicts, Approval.REVIEWED, verdict_summary=summary)
        for variant in variants:
            variant.status = status
    log(case, "round.reviewed", number=max(item.round_number for item in reviewed))


def _make_up(case: Case, round_: Round) -> None:
    """Have spare drafts, or else its author, supply what a closed round left lacking."""
    if case.has_drafts and spares.refill(case):
        log(case, "case.refilled")
    else:
        _return_to_author(case, round_)


def _return_to_author(case: Case, round_: Round) -> None:
    """Lease the case to its author again, if they have a round left and still work here."""
    if round_.author:
        author, last = round_.author, round_.number
        # Failing the automatic check costs no round, since no reviewer saw it.
        number = last + round_.variants.filter(status=Status.RETURNED).exists()
    elif (rejected := _last_rejected(case)) and rejected.author:
        author, last, number = rejected.author, rejected.round_number, rejected.round_number + 1
    else:
        return
    if not eligibility.can_work(author, Activity.ANNOTATION):
        return
    if number > max(case.project.max_rounds, last):
        case.assignments.filter(member=author, kind=Activity.ANNOTATION).update(
            excludes_member=True
        )
        log(case, "case.out_of_rounds", member=str(author))
        return
    return_to(case, author, number)


def _last_rejected(case: Case) -> Variant | None:
    """The newest rejected variant that is still to be rewritten, and may be by its author."""
    excluded = case.assignments.filter(kind=Activity.ANNOTATION, excludes_member=True).values(
        "member"
    )
    latest = dict(case.variants.order_by("pk").values_list("slot", "pk"))
    rejected = case.variants.filter(pk__in=latest.values(), status=Status.RETURNED)
    return rejected.exclude(author=None).exclude(author__in=excluded).order_by("pk").last()


def return_to(case: Case, author: Member, number: int) -> None:
    """Lease the case to `author` for their round of this `number`. Call `advance` afterwards."""
    log(case, "case.returned", member=str(author))
    case.assignments.create(
        member=author,
        kind=Activity.ANNOTATION,
        round_id=case.round_id,
        round_number=number,
        is_return=True,
        leased_until=timezone.now() + case.project.time_to_take_up,
    )
