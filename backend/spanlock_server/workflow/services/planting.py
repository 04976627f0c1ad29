"""Planted faults: now and then a review shows a spoiled variant in the place of a real one.

Such a review stores no verdict on the case. It hands the reviewer's other verdicts to a second
review, which asks only for the variant that was held back, and then stores them all.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from math import ceil
from random import Random

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from spanlock import review
from spanlock.edits import apply
from spanlock.perturbations import perturbed
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects import identity
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow import accuracy, eligibility, trust
from spanlock_server.workflow.inputs import VerdictInput
from spanlock_server.workflow.models import (
    LIVE,
    Activity,
    Assignment,
    Case,
    FaultVerdict,
    PlantedFault,
    Stage,
    Status,
    Variant,
)
from spanlock_server.workflow.services import flow, pausing

PLANT = jobs.JobType("plant", Queue.CHECKS)
CASES_AHEAD = 50


def make(case: Case, variants: Sequence[Variant]) -> list[PlantedFault]:
    """An unsaved fault for one of a round's `variants`, if one can be made. This is slow."""
    if not case.project.fault_share or not variants:
        return []
    from spanlock_server.workflow import spoiling  # noqa: PLC0415 - only a worker loads spaCy

    tokens, locks, spoiler = case.original.tokens, case.original.locks, spoiling.spoiler(case)
    seed, taken = f"fault {variants[0].round_id}", {variant.source for variant in variants}
    for variant in Random(seed).sample(variants, len(variants)):
        # It is shown with the variant's warnings, so the edits that drew them must stay.
        edits, keeps = variant.perturbation, bool(variant.warnings)
        fault = spoiler.spoil(edits, f"{seed} {variant.slot}", keep_edits=keeps)
        if fault and (source := " ".join(apply(tokens, fault.perturbation))) not in taken:
            derived = perturbed(case.original.pair, locks, fault.perturbation)
            made = PlantedFault(
                variant=variant,
                kind=fault.kind,
                detail=fault.detail,
                edits=[asdict(edit) for edit in fault.perturbation],
                source=source,
                target=derived.target,
                other_targets=list(derived.other_targets),
            )
            return [made]
    return []


def store(faults: Sequence[PlantedFault]) -> None:
    """Save `faults` from `make`, except those whose variant has got one meanwhile."""
    PlantedFault.objects.bulk_create(faults, ignore_conflicts=True)


def make_soon(project: Project, reviewer: Member | None = None) -> None:
    """Queue `make_ahead`, unless it waits already."""
    pending = project.jobs.filter(state__in=Job.PENDING, kind=PLANT.name)
    if project.fault_share and not pending.exists():
        jobs.enqueue(PLANT, project.pk, member_id=reviewer and reviewer.pk)


def make_ahead(run: Run, member_id: int | None) -> None:
    """The job: make faults for the next cases, a reviewer's or anyone's, that have none.

    Imported variants come to review without one, since they have no check job. Where the work is
    about to run out, some complete cases get one too, for `test_again`.
    """
    project = Project.objects.get(pk=run.job.project_id)
    waiting, usable, own = (
        eligibility.waiting(project.pk, Activity.REVIEW),
        PlantedFault.objects.all(),
        [],
    )
    if reviewer := project.members.filter(pk=member_id or 0).first():
        waiting, usable = eligibility.pool(reviewer, Activity.REVIEW), _unseen(reviewer)
        own = identity.answers_for(reviewer)
    cases = list(waiting[:CASES_AHEAD])
    if len(cases) < review.RECENT:
        cases += project.cases.filter(stage=Stage.COMPLETE).order_by("-pk")[: review.RECENT]
    faults = []
    for case in cases:
        if not usable.filter(variant__round=case.round_id).exists():
            live = case.variants.filter(round=case.round_id, status__in=LIVE, planted_fault=None)
            faults += make(case, list(live.exclude(author__in=own)))
    with run.finishing():
        store(faults)


def draw(assignment: Assignment) -> PlantedFault | None:
    """The fault that a new review is to hold, if it is time for one."""
    reviewer = assignment.member
    if not _is_due(reviewer, f"plant {reviewer.pk} {assignment.round_id}"):
        return None
    shown = eligibility.judgeable(reviewer, assignment.round_id, Activity.REVIEW)
    if not (fault := _unseen(reviewer).filter(variant__in=shown).first()):
        make_soon(reviewer.project, reviewer)
    return fault


def test_again(reviewer: Member) -> Assignment | None:
    """For a reviewer with no case left: a review of a complete case that holds a fault, if due."""
    for fault in tests_due(reviewer)[:1]:
        case = flow.lock_case(fault.variant.case_id)
        if tests_due(reviewer).filter(pk=fault.pk).exists():
            until = timezone.now() + reviewer.project.lease
            return case.assignments.create(
                member=reviewer, kind=Activity.REVIEW, is_gold=True, fault=fault, leased_until=until
            )
    return None


def tests_due(reviewer: Member) -> QuerySet[PlantedFault]:
    """The faults of complete cases on which a reviewer who has just missed one can be tested.

    Without them, a small project would end before a careless reviewer had met enough to be paused.
    A crowd worker is shown no case twice, and so gets none.
    """
    if reviewer.quota or not (reviewer.project.fault_share and accuracy.latest_miss(reviewer)):
        return PlantedFault.objects.none()
    given = reviewer.assignments.filter(is_gold=True).exclude(fault=None).values("fault")
    faults = _unseen(reviewer).exclude(pk__in=given).order_by("pk")
    return faults.filter(
        variant__project=reviewer.project_id,
        variant__status=Status.ACCEPTED,
        variant__case__stage=Stage.COMPLETE,
        variant__case__gold_round=None,
    )


def _unseen(reviewer: Member) -> QuerySet[PlantedFault]:
    """The faults that the person has not judged, on variants that they did not write."""
    own = identity.answers_for(reviewer)
    judged = FaultVerdict.objects.filter(assignment__member__in=own)
    # A later round of the case may be spoiled in just the same way.
    same = judged.filter(
        assignment__case=OuterRef("variant__case"), fault__source=OuterRef("source")
    )
    return PlantedFault.objects.exclude(variant__author__in=own).filter(~Exists(same))


def _is_due(reviewer: Member, seed: str) -> bool:
    if not (share := reviewer.project.fault_share):
        return False
    accounts = identity.accounts(reviewer)
    latest = accuracy.on_faults(accounts).order_by("-assignment")[: review.CAUGHT_IN_A_ROW]
    verdicts = list(latest)[::-1]
    done = trust.judgements(accounts).filter(kind=Activity.REVIEW)
    if verdicts:
        start = verdicts[-1].assignment_id
    else:
        first = list(done.order_by("pk").values_list("pk", flat=True)[: review.FIRST_REVIEWS])
        if len(first) < review.FIRST_REVIEWS:
            return False
        start = max(first, default=0)
    since = done.filter(pk__gt=start, earlier_verdicts__isnull=True)
    caught = [not verdict.value.passes for verdict in verdicts]
    without = since[: ceil(100 / review.CHANCE_STEP)].count()
    return review.is_drawn(seed, review.fault_chance(caught, without, share))


def shown(assignment: Assignment, variants: Sequence[Variant]) -> list[Variant]:
    """What a review shows of the real `variants` that wait for it."""
    if judged := {given.variant for given in earlier_verdicts(assignment, variants)}:
        return [variant for variant in variants if variant.pk not in judged]
    fault = assignment.fault
    return [fault.as_variant() if fault and it.pk == fault.variant_id else it for it in variants]


def earlier_verdicts(assignment: Assignment, variants: Sequence[Variant]) -> list[VerdictInput]:
    """The verdicts on `variants` that the review with the fault handed to this one."""
    by_slot = {variant.slot: variant.pk for variant in variants}
    earlier = [
        VerdictInput(by_slot[given["slot"]], given["correct"], given["faithful"], given["comment"])
        for given in assignment.earlier_verdicts or ()
        if given["slot"] in by_slot
    ]
    # Others may have decided the variant held back while this lease had expired. Then ask anew.
    return earlier if len(earlier) < len(variants) else []


def score_if_planted(
    assignment: Assignment, variants: Sequence[Variant], answers: Sequence[VerdictInput]
) -> bool:
    """If a submitted review of `variants` held a fault, score it and lease the second review."""
    fault = assignment.fault
    by_id = {item.variant: replace(item, comment=item.comment.strip()) for item in answers}
    if fault is None or fault.variant_id not in by_id:
        return False
    answer = by_id.pop(fault.variant_id)
    verdict = FaultVerdict.objects.create(
        assignment=assignment,
        fault=fault,
        correct=answer.correct,
        faithful=answer.faithful,
        comment=answer.comment,
    )
    round_id, reviewer = assignment.round_id, assignment.member
    assignment.is_gold, assignment.round = True, None
    assignment.save(update_fields=["is_gold", "round"])
    pausing.score(assignment, [not verdict.value.passes])
    is_active = reviewer.state == Member.State.ACTIVE
    if is_active and verdict.value.passes:
        make_soon(reviewer.project, reviewer)
    if is_active and round_id:  # A review from `test_again` has no round, and held nothing back.
        # By slot, since ids change when a project is restored.
        earlier = [
            {"slot": it.slot, "correct": given.correct, "faithful": given.faithful}
            | {"comment": given.comment}
            for it in variants
            if (given := by_id.get(it.pk))
        ]
        assignment.case.assignments.create(
            member=reviewer,
            kind=Activity.REVIEW,
            round_id=round_id,
            earlier_verdicts=earlier,
            leased_until=timezone.now() + reviewer.project.lease,
        )
    flow.advance(assignment.case)
    return True
