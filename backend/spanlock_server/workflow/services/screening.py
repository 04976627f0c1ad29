"""What a model's verdict does to a variant. It never counts among people's.

Every function here expects the case to be locked, and `flow.advance` to follow.
"""

from collections.abc import Sequence

from spanlock import review
from spanlock.cases import Approval
from spanlock_server.projects.models import Project
from spanlock_server.workflow import rounds
from spanlock_server.workflow.models import Case, Round, Screening, Stage, Status, Variant, Verdict
from spanlock_server.workflow.services import flow


def apply(case: Case, verdicts: Sequence[Verdict]) -> None:
    """Return, accept or pass on to people each variant of `case` that has one of the `verdicts`."""
    for verdict in verdicts:
        variant = verdict.variant
        if not verdict.value.passes:
            fields = {"approval": Approval.MODEL, "screening": Screening.REJECTED}
            rounds.set_status([variant], Status.RETURNED, **fields)
        elif variant.was_searched or not case.project.accepts_model_passes:
            rounds.set_status([variant], Status.REVIEW, screening=Screening.PASSED)
        elif is_sampled(case.project, variant):
            rounds.set_status([variant], Status.REVIEW, screening=Screening.SAMPLED)
        else:
            passes = [verdict.value]
            flow.decide(case, [variant], passes, Approval.MODEL, screening=Screening.ACCEPTED)


def is_sampled(project: Project, variant: Variant) -> bool:
    """Whether the audit draws it. The text seeds the draw, so a larger share only adds more."""
    return review.is_drawn(f"audit {variant.source}", project.audit_share)


def enlarge_sample(case: Case) -> None:
    """Send to people the accepted variants of a complete case that a larger share now draws."""
    accepted = case.variants.filter(status=Status.ACCEPTED, screening=Screening.ACCEPTED)
    drawn = [variant.pk for variant in accepted if is_sampled(case.project, variant)]
    if drawn and case.stage == Stage.COMPLETE and not case.gold_round_id:
        case.round = case.rounds.create(cause=Round.Cause.AUDIT)
        accepted.filter(pk__in=drawn).update(
            round=case.round, status=Status.REVIEW, approval="", screening=Screening.SAMPLED
        )
        flow.log(case, "audit.drawn", variants=len(drawn))
