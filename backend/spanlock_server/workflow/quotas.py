"""A crowd worker does as many cases as their `quota`. One that they lost does not count."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow.models import Assignment, Case

State = Assignment.State

# They may skip or flag one case in this many. It counts as done, since they have seen it.
ONE_IN = 5
LONGEST_SILENCE = timedelta(hours=1)


def _cases(member: Member, *states: str) -> set[int]:
    return set(member.assignments.filter(state__in=states).values_list("case", flat=True))


def _done(member: Member) -> set[int]:
    return _cases(member, State.SUBMITTED, State.SKIPPED) - _cases(member, State.HELD)


def has_room(member: Member) -> bool:
    """Whether they may be given another case."""
    counted = (State.SUBMITTED, State.SKIPPED, State.HELD)
    return member.quota is None or len(_cases(member, *counted)) < member.quota


def allowed(member: Member, cases: QuerySet[Case]) -> QuerySet[Case]:
    """Those of `cases` that the member's quota still lets them take."""
    if member.quota is None:
        return cases
    return cases.exclude(pk__in=_done(member)) if has_room(member) else cases.none()


def is_met(member: Member) -> bool:
    return member.quota is not None and len(_done(member)) >= member.quota


def progress(member: Member) -> str:
    """What to call the case that they hold. It is empty without a quota."""
    if member.quota is None:
        return ""
    numbers = {"number": len(_done(member)) + 1, "total": member.quota}
    return _("Case %(number)s of %(total)s") % numbers


def check_leaving(member: Member) -> None:
    """Refuse a skip or a flag beyond their share."""
    if not member.quota or len(_cases(member, State.SKIPPED)) < (most := member.quota // ONE_IN):
        return
    if most:
        limit = ngettext(
            "You can skip or flag only %(count)s case in this study.",
            "You can skip or flag only %(count)s cases in this study.",
            most,
        ) % {"count": most}
    else:
        limit = _("You cannot skip or flag cases in this study.")
    raise RefusedError("no_skips", f"{limit} " + _("Do this one as well as you can."))


def left_before(project: Project) -> datetime:
    """A worker who has done nothing since then is taken to have left."""
    return timezone.now() - min(project.lease, LONGEST_SILENCE)


def present(members: QuerySet[Member], project: Project) -> QuerySet[Member]:
    """`members`, less the crowd workers who have neither joined nor worked lately."""
    since = left_before(project)
    worked = Assignment.objects.filter(member=OuterRef("pk"), touched_at__gt=since)
    return members.filter(Q(quota=None) | Q(active_since__gt=since) | Exists(worked))


@dataclass(frozen=True, slots=True)
class Tally:
    """Numbers of cases. `done` is what counts towards the quota, and so includes skips."""

    submitted: int = 0
    done: int = 0


def tallies(members: QuerySet[Member]) -> dict[int, Tally]:
    """By member. Those who have had no case are left out."""

    def cases(*states: str) -> Count:
        return Count("case", distinct=True, filter=Q(state__in=states))

    done = cases(State.SUBMITTED, State.SKIPPED, State.HELD) - cases(State.HELD)
    rows = Assignment.objects.filter(member__in=members).values_list("member")
    return {pk: Tally(*counts) for pk, *counts in rows.annotate(n=cases(State.SUBMITTED), m=done)}
