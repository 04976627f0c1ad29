"""What every new round is made of, whoever opens it: variants, and a job that checks them."""

from collections.abc import Iterable, Sequence

from spanlock.edits import Edit
from spanlock.perturbations import perturbed
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Queue
from spanlock_server.workflow import trust
from spanlock_server.workflow.case_work import LiveVariant
from spanlock_server.workflow.models import (
    LIVE,
    Assignment,
    Case,
    Change,
    Round,
    Status,
    Variant,
    Verdict,
)

CHECK = jobs.JobType("check", Queue.CHECKS)


def new_variant(
    case: Case, round_: Round, slot: int, edits: Sequence[Edit], **fields: object
) -> Variant:
    """An unsaved variant at `slot` of the case, with its source and targets derived.

    `edits` must have passed the checks. `fields` are further fields of `Variant`.
    """
    derived = perturbed(case.original.pair, case.original.locks, edits)
    variant = Variant(
        project_id=case.project_id,
        case=case,
        round=round_,
        round_number=round_.number,
        slot=slot,
        source=derived.source,
        target=derived.target,
        other_targets=list(derived.other_targets),
        **fields,
    )
    variant.perturbation = edits
    return variant


def set_status(variants: Iterable[Variant | LiveVariant], status: Status, **fields: str) -> None:
    """Store `status`, and any other `fields`, for `variants`. The objects are not updated."""
    pks = [variant.pk for variant in variants]
    Variant.objects.filter(pk__in=pks).update(status=status, **fields)
    if status not in LIVE:
        Change.objects.filter(variant__in=pks).delete()


def renew(case: Case, cause: Round.Cause, variants: Sequence[Variant]) -> list[Variant]:
    """Supersede `variants` of a locked case with copies in a new round, which are checked anew.

    `cause` says why. A copy has the same maker, and no verdict. Call `flow.advance` afterwards.
    """
    set_status(variants, Status.SUPERSEDED, approval="")
    clear_gold(case)
    case.rounds.update(is_closed=True)
    case.round = round_ = case.rounds.create(cause=cause)
    copies = Variant.objects.bulk_create(_copied(case, round_, variant) for variant in variants)
    if copies:
        is_sent_back = cause in Round.SENT_BACK
        jobs.enqueue(CHECK, case.project_id, round_id=round_.pk, needs_review=is_sent_back)
    return copies


def send_back(
    case: Case,
    cause: Round.Cause,
    variants: Sequence[Variant],
    without_verdicts: Sequence[Variant] = (),
) -> None:
    """As `renew`, but the verdicts that count go with each copy, so nobody gives one twice.

    The variants in `without_verdicts` join the new round too, and are reviewed from the start.
    """
    given = list(trust.counted().filter(variant__in=variants).select_related("assignment__member"))
    copies = {copy.slot: copy for copy in renew(case, cause, [*variants, *without_verdicts])}
    originals = {variant.pk: variant for variant in variants}
    for verdict in given:
        original = originals[verdict.variant_id]
        verdict.pk, verdict.variant = None, copies[original.slot]
        if verdict.assignment.member.is_model:
            verdict.variant.screening = original.screening
            verdict.variant.save(update_fields=["screening"])
    Verdict.objects.bulk_create(given)


def clear_gold(case: Case) -> None:
    """Unmark all the gold of a locked case, which the caller then saves."""
    case.gold_round = None
    case.variants.filter(is_gold=True).update(is_gold=False)
    state = Assignment.State
    unfinished = case.assignments.filter(is_gold=True, state__in=(state.HELD, state.EXPIRED))
    unfinished.update(state=state.WITHDRAWN)


def _copied(case: Case, round_: Round, variant: Variant) -> Variant:
    made = ("author_id", "origin", "assisted", "model_name", "against")
    fields = {name: getattr(variant, name) for name in made}
    copy = new_variant(case, round_, variant.slot, variant.perturbation, **fields)
    copy.round_number = variant.round_number
    return copy
