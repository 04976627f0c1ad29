"""Work that a person had begun and that a colleague now has."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spanlock_server.projects.models import Member
from spanlock_server.workflow.eligibility import TAKEN
from spanlock_server.workflow.models import Activity, Assignment

State = Assignment.State

# How long after a person last touched a case they are still told that it went to someone else.
REMEMBERED = timedelta(days=14)

_OUT_OF_ATTEMPTS = _(
    "Case #%(case)s was given to someone else, because you used all your attempts."
)
_OUT_OF_TIME = {
    Activity.ANNOTATION: _("Case #%(case)s was given to someone else, because your time ran out."),
    Activity.REVIEW: _(
        "Your unfinished review was given to someone else, because your time ran out."
    ),
    Activity.ADJUDICATION: _(
        "Your unfinished adjudication was given to someone else, because your time ran out."
    ),
}
_WITHDRAWN = {
    Activity.ANNOTATION: _("Case #%(case)s was given to someone else."),
    Activity.REVIEW: _("Your unfinished review was given to someone else."),
    Activity.ADJUDICATION: _("Your unfinished adjudication was given to someone else."),
}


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
    messages = _OUT_OF_TIME if assignment.state == State.EXPIRED else _WITHDRAWN
    is_submitted = assignment.state == State.SUBMITTED
    message = _OUT_OF_ATTEMPTS if is_submitted else messages[Activity(assignment.kind)]
    return message % {"case": assignment.case_id}
