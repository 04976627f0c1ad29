"""Gold items: settled variants, mixed into a reviewer's work to measure their accuracy.

A case has gold while it has a `gold_round`. Its gold variants are those marked `is_gold` or, with
none marked, all that were reviewed in that round.
"""

from collections.abc import Collection, Sequence
from random import Random

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from spanlock import review
from spanlock.locks import touched
from spanlock.perturbations import perturbed
from spanlock_server.errors import RefusedError
from spanlock_server.projects import identity
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow import accuracy, eligibility, rounds
from spanlock_server.workflow.models import (
    Activity,
    Assignment,
    Case,
    Round,
    Stage,
    Status,
    Variant,
    Verdict,
)
from spanlock_server.workflow.services import flow, pausing

State = Assignment.State


def usable_rounds(case: Case) -> QuerySet[Round]:
    """The adjudicated rounds of a complete case whose outcome still applies."""
    if case.stage != Stage.COMPLETE:
        return case.rounds.none()
    adjudicated = case.assignments.filter(kind=Activity.ADJUDICATION, state=State.SUBMITTED)
    rounds = case.rounds.filter(pk__in=adjudicated.values("round"))
    return rounds.exclude(variants__status=Status.SUPERSEDED)


def settled_variants(case: Case) -> list[Variant]:
    """The variants that were accepted or rejected under the case's present locks."""
    if case.stage == Stage.RELOCKING:
        return []
    original, locks = case.original.pair, case.original.locks
    return [
        variant
        for variant in case.variants.filter(status__in=(Status.ACCEPTED, Status.RETURNED))
        if not any(touched(edit, locks) for edit in variant.perturbation)
        and variant.pair.targets == perturbed(original, locks, variant.perturbation).targets
    ]


def variants_of(case: Case) -> list[Variant]:
    """The case's gold variants."""
    if case.gold_round_id is None:
        return []
    whole_round = case.variants.filter(round=case.gold_round_id).exclude(verdict_summary="")
    return list(case.variants.filter(is_gold=True)) or list(whole_round)


@transaction.atomic
def set_gold(
    actor: Member, case: Case, *, is_gold: bool, variants: Collection[int] | None = None
) -> None:
    """Mark `variants` of the case, given by id, as gold or, without `is_gold`, unmark them.

    With none given, mark its first adjudicated round, or unmark everything. A case with gold stays
    out of releases.
    """
    actor.require(Role.ADMIN)
    case = flow.lock_case(case.pk)
    if variants is not None:
        marked = {variant.pk for variant in variants_of(case)}
        choose(actor, case, marked | set(variants) if is_gold else marked - set(variants))
    elif not is_gold:
        choose(actor, case, ())
    elif round_ := usable_rounds(case).first():
        choose(
            actor, case, round_.variants.exclude(verdict_summary="").values_list("pk", flat=True)
        )
    else:
        detail = "This case has no adjudicated round. Choose which variants to use as gold."
        raise RefusedError("not_adjudicated", detail)


@transaction.atomic
def choose(actor: Member, case: Case, variants: Collection[int]) -> None:
    """Make `variants`, given by id, the case's only gold variants."""
    actor.require(Role.ADMIN)
    case = flow.lock_case(case.pk)
    chosen = [variant for variant in settled_variants(case) if variant.pk in variants]
    if len(chosen) != len(set(variants)):
        detail = "Only an accepted or rejected variant of this case can be gold."
        raise RefusedError("not_settled", detail, attr="variants")
    if chosen == variants_of(case):
        return
    rounds.clear_gold(case)
    if chosen:
        case.variants.filter(pk__in=[variant.pk for variant in chosen]).update(is_gold=True)
        case.gold_round_id = chosen[0].round_id
    numbers = ", ".join(str(variant.slot + 1) for variant in chosen)
    flow.log(case, "gold.added" if chosen else "gold.removed", actor, variants=numbers)
    flow.advance(case)


def unseen_cases(reviewer: Member) -> QuerySet[Case]:
    """The complete cases that the reviewer has never been given."""
    seen = Assignment.objects.filter(member__in=identity.answers_for(reviewer), case=OuterRef("pk"))
    return Case.objects.filter(~Exists(seen), project=reviewer.project_id, stage=Stage.COMPLETE)


def can_be_given(case: Case) -> bool:
    """Whether the project has a reviewer who has never been given the case."""
    reviewers = case.project.members.with_role(Role.REVIEWER)
    return reviewers.exclude(pk__in=case.assignments.values("member")).exists()


def draw(reviewer: Member) -> Case | None:
    """A gold case that the reviewer has never seen, if it is time for one.

    After a mistake on gold it is, even if no other work waits.
    """
    if not reviewer.project.gold_share:
        return None
    unseen = unseen_cases(reviewer).filter(gold_round__gt=0)
    if not unseen.exists():
        return None
    miss = accuracy.latest_miss(reviewer)
    if miss is None or miss.fault_id:
        seed = f"gold {reviewer.pk} {reviewer.assignments.filter(kind=Activity.REVIEW).count()}"
        is_drawn = review.is_drawn(seed, reviewer.project.gold_share)
        if not (is_drawn and eligibility.pool(reviewer, Activity.REVIEW).exists()):
            return None
    return flow.locking(unseen.order_by("gold_round"), skip_locked=True).first()


def assign(reviewer: Member, case: Case) -> Assignment:
    """Lease the gold of a locked `case` to the reviewer. The case's stage stays as it is."""
    return case.assignments.create(
        member=reviewer,
        kind=Activity.REVIEW,
        round=case.gold_round,
        is_gold=True,
        leased_until=timezone.now() + reviewer.project.lease,
    )


def shown(assignment: Assignment) -> list[Variant]:
    """A gold variant in each slot that has one. Accepted ones fill the rest, as in any review."""
    marked = variants_of(assignment.case)
    Random(assignment.member.number).shuffle(marked)  # A slot may have several.
    fillers = assignment.case.variants.filter(status=Status.ACCEPTED)
    by_slot = {variant.slot: variant for variant in (*fillers, *marked)}
    return [by_slot[slot] for slot in sorted(by_slot)]


def score(assignment: Assignment, verdicts: Sequence[Verdict]) -> None:
    """Store those of a gold review's `verdicts` that are on gold variants, and count them."""
    marked = variants_of(assignment.case)
    known = Verdict.objects.bulk_create(item for item in verdicts if item.variant in marked)
    results = [item.value.passes == (item.variant.status == Status.ACCEPTED) for item in known]
    pausing.score(assignment, results)
