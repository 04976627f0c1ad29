"""Work that a person had begun and that a colleague now has."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from spanlock_server.projects.models import Member
from spanlock_server.workflow.eligibility import TAKEN
from spanlock_server.workflow.models import Activity, Assignment

State = Assignment.State

# How long after a person last touched a case they are still told that it went to someone else.
REMEMBERED = timedelta(days=14)


def handed_on(member: Member) -> QuerySet[Assignment]:
    """The member's recent assignments whose work went to a colleague, not by their own skip."""
    is_annotation = Q(kind=Activity.ANNOTATION)
    interrupted = Q(state__in=(State.EXPIRED, State.WITHDRAWN))
    out_of_rounds = is_annotation & Q(state=State.SUBMITTED, excludes_member=True)
    on_the_case = Assignment.objects.filter(case=OuterRef("case"), kind=OuterRef("kind"))
    later = on_the_case.filter(touched_at__gt=OuterRef("touched_at"))
    colleagues = later.filter(state__in=TAKEN).exclude(member=member)
    return member.assignments.filter(
        (is_annotation & Exists(colleagues)) | Exists(colleagues.filter(round=OuterRef("round"))),
        interrupted | out_of_rounds,
        ~Exists(later.filter(member=member)),
        is_gold=False,
        touched_at__gte=timezone.now() - REMEMBERED,
    ).order_by("pk")


def explain(assignment: Assignment) -> str:
    """What to tell the person. Reviewers are not told which case they judge."""
    is_annotation = assignment.kind == Activity.ANNOTATION
    what = f"Case #{assignment.case_id}" if is_annotation else f"Your unfinished {assignment.kind}"
    if assignment.state == State.SUBMITTED:
        return f"{what} has gone to a colleague, because you had used all its rounds."
    if assignment.state == State.EXPIRED:
        return f"{what} has gone to a colleague, because your time on it ran out."
    return f"{what} has gone to a colleague."
