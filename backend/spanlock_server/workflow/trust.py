"""A verdict counts only while its reviewer is trusted.

A pause for mistakes marks every assignment that the reviewer has submitted as not `is_trusted`, for
good. What they submit after they are resumed counts again.
"""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from spanlock.cases import Approval
from spanlock_server.projects.models import Project
from spanlock_server.workflow.models import (
    Activity,
    Assignment,
    Screening,
    Status,
    Variant,
    Verdict,
)


def judgements(members: Collection[int]) -> QuerySet[Assignment]:
    """The reviews and adjudications that `members`, given by id, have submitted."""
    submitted = Assignment.objects.filter(member__in=members, state=Assignment.State.SUBMITTED)
    return submitted.exclude(kind=Activity.ANNOTATION)


def counted() -> QuerySet[Verdict]:
    """The verdicts that count. One on a gold item is about its reviewer, and not the variant."""
    return Verdict.objects.filter(assignment__is_gold=False, assignment__is_trusted=True)


def unsupported(variants: QuerySet[Variant]) -> QuerySet[Variant]:
    """Those of `variants` that are accepted, or partly reviewed, on a verdict that does not count.

    A trusted adjudicator's decision is final, whoever reviewed before. A model's verdict matters
    only where it was the last word.
    """
    its_own = Q(variant=OuterRef("pk"))
    distrusted = Verdict.objects.filter(
        its_own, assignment__is_gold=False, assignment__is_trusted=False
    )
    mattered = Q(assignment__member__model_kind="") | Q(variant__screening=Screening.ACCEPTED)
    ruling = counted().filter(its_own, assignment__kind=Activity.ADJUDICATION)
    relevant = variants.filter(status__in=(Status.REVIEW, Status.ACCEPTED))
    return relevant.exclude(approval=Approval.UNREVIEWED).filter(
        Exists(distrusted.filter(mattered)), ~Exists(ruling)
    )


def unsupported_in(project: Project) -> QuerySet[Variant]:
    """`unsupported` for a whole project. It costs nothing while every verdict counts."""
    distrusted = Assignment.objects.filter(member__project=project, is_trusted=False)
    return unsupported(Variant.objects.filter(case__in=distrusted.values("case")))
