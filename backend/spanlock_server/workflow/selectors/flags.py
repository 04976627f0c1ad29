"""What admins have replied to the flags that a person raised."""

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from spanlock_server.audit.models import Event
from spanlock_server.projects.models import Member
from spanlock_server.workflow.handovers import REMEMBERED
from spanlock_server.workflow.models import Activity, Assignment

FLAGGED, REOPENED = "case.flagged", "case.reopened"
ENDS_A_FLAG = (REOPENED, "case.retired", "case.completed")


def replies(actor: Member) -> dict[int, str]:
    """What to tell `actor` of their recently answered flags, by the id of their assignment."""
    # A flag ends the assignment. If that was reserved for them, reopening gives it back.
    left = Q(state__in=(Assignment.State.WITHDRAWN, Assignment.State.SKIPPED))
    ended = actor.assignments.filter(left | Q(is_reserved=True), kind=Activity.ANNOTATION)
    events = Event.objects.filter(case__in=ended.values("case"), verb__in=(FLAGGED, *ENDS_A_FLAG))
    since = timezone.now() - REMEMBERED
    unanswered: dict[int | None, Event] = {}
    found = {}
    for event in events:
        flag = unanswered.pop(event.case_id, None)
        if event.verb == FLAGGED and event.actor_id == actor.user_id:
            unanswered[event.case_id] = event
        elif flag and event.verb == REOPENED and event.at >= since:
            assignment = ended.filter(case=event.case_id).order_by("pk").last()
            if assignment and (reply := event.data.get("reason")):
                found[assignment.pk] = _(
                    "You flagged case #%(case)s. An admin reopened it, and replied: “%(reply)s”"
                ) % {"case": event.case_id, "reply": reply}
    return found
