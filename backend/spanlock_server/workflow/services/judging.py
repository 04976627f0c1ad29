"""Verdicts of reviewers and adjudicators."""

from collections.abc import Collection, Sequence

from django.utils.translation import gettext as _

from spanlock.cases import Approval
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Member
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.inputs import VerdictInput, verdict_digest
from spanlock_server.workflow.models import (
    Activity,
    Assignment,
    Comment,
    Screening,
    Status,
    Variant,
    Verdict,
)
from spanlock_server.workflow.services import flow, gold, leases, planting, screening


def to_judge(assignment: Assignment) -> list[Variant]:
    """The variants that a review or an adjudication must give a verdict on."""
    return planting.shown(assignment, _real_variants(assignment))


def _real_variants(assignment: Assignment) -> list[Variant]:
    if assignment.is_gold:
        return gold.shown(assignment)
    kind = Activity(assignment.kind)
    variants = eligibility.judgeable(assignment.member, assignment.round_id, kind)
    return list(variants.filter(eligibility.UNJUDGED) if assignment.member.is_model else variants)


def submit(
    actor: Member,
    kind: Activity,
    pk: int,
    answers: Sequence[VerdictInput],
    version: int | None = None,
) -> Assignment:
    """Store `answers`, one for each variant to judge, and move the case on.

    `pk` is the id of the actor's assignment, of the activity `kind`. `version` is that of the draft
    that the actor last saw. The same submit again changes nothing.
    """
    with leases.locked(actor, kind, pk) as assignment:
        digest = verdict_digest(answers)
        if leases.is_repeat(assignment, digest):
            return assignment
        leases.require_lease(assignment, version)
        real = _real_variants(assignment)
        _validate(kind, answers, sorted(item.pk for item in planting.shown(assignment, real)))
        leases.finish(assignment, digest)
        if planting.score_if_planted(assignment, real, answers):
            return assignment
        variants = {variant.pk: variant for variant in real}
        verdicts = [
            Verdict(
                assignment=assignment,
                variant=variants[item.variant],
                correct=item.correct,
                faithful=item.faithful,
                comment=item.comment.strip(),
            )
            for item in (*planting.earlier_verdicts(assignment, real), *answers)
        ]
        if not assignment.is_gold:
            Verdict.objects.bulk_create(verdicts)
            if assignment.member.is_model:
                screening.apply(assignment.case, verdicts)
            elif kind is Activity.ADJUDICATION:
                for verdict in verdicts:
                    decided = [verdict.value]
                    flow.decide(assignment.case, [verdict.variant], decided, Approval.ADJUDICATED)
            flow.log(assignment.case, f"{kind}.submitted", actor)
            flow.advance(assignment.case)
        else:
            gold.score(assignment, verdicts)
    return assignment


def leave_to_people(model: Member, pk: int, unread: Collection[int]) -> bool:
    """Take the variants on which a model gave no verdict out of its review `pk`.

    `unread` has the ids of those variants. If that leaves nothing to submit, the review ends,
    and the result is False.
    """
    with leases.locked(model, Activity.REVIEW, pk) as assignment:
        leases.require_lease(assignment)
        case = assignment.case
        if not assignment.is_gold:
            left = case.variants.filter(pk__in=unread, status=Status.REVIEW)
            left.update(screening=Screening.UNREAD)
            if _real_variants(assignment):
                return True
        flow.withdraw(case.assignments.filter(pk=pk))
        flow.advance(case)
        return False


def comment(actor: Member, pk: int, text: str) -> Comment:
    """Add `text` to the comments on a case. `pk` is the id of the actor's adjudication."""
    with leases.locked(actor, Activity.ADJUDICATION, pk) as assignment:
        leases.require_lease(assignment)
        last = assignment.case.comments.last()
        if last and (last.author_id, last.text) == (actor.pk, text):
            return last  # Sent again, because the first answer was lost.
        return assignment.case.comments.create(author=actor, text=text)


def _validate(kind: Activity, answers: Sequence[VerdictInput], expected: list[int]) -> None:
    if sorted(item.variant for item in answers) != expected:
        ids = ", ".join(map(str, expected))
        detail = _("Give one verdict for each of the variants %(ids)s.") % {"ids": ids}
        raise RefusedError("wrong_variants", detail)
    for item in answers:
        if item.comment.strip():
            continue
        if kind is Activity.ADJUDICATION:
            detail = _("Give a reason for each decision.")
            raise RefusedError("reason_required", detail, variant=item.variant)
        if not (item.correct and item.faithful):
            detail = _("Give a reason for each variant that you reject.")
            raise RefusedError("reason_required", detail, variant=item.variant)
