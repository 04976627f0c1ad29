"""What is waiting for one person."""

from collections import Counter
from dataclasses import dataclass

from spanlock_server.projects.models import Member
from spanlock_server.workflow import eligibility, handovers
from spanlock_server.workflow.models import Activity, Assignment
from spanlock_server.workflow.selectors import flags, mix, quality


@dataclass(frozen=True, slots=True)
class Handover:
    """An assignment that went to a colleague, or whose flag got a reply, and what to say of it."""

    id: int
    kind: str
    detail: str


@dataclass(frozen=True, slots=True)
class Standing:
    """A person's own figures. Gold accuracy is left out, or it would show which items are gold."""

    annotations: int
    reviews: int
    adjudications: int
    acceptance: quality.Share
    returned: int
    hint: str
    handed_on: list[Handover]


def standing(actor: Member) -> Standing:
    """The actor's own figures, which the editor shows beside their work."""
    record = quality.own_contribution(actor)
    held = actor.assignments.filter(kind=Activity.ANNOTATION, state=Assignment.State.HELD)
    return Standing(
        record.annotations,
        record.reviews,
        record.adjudications,
        record.acceptance,
        returned=held.filter(is_return=True).count(),
        hint=mix.hint(actor.project) if actor.is_annotator else "",
        handed_on=_handed_on(actor),
    )


def _handed_on(actor: Member) -> list[Handover]:
    replies = flags.replies(actor)
    gone = handovers.handed_on(actor).exclude(pk__in=replies)
    return [
        *(Handover(item.pk, item.kind, handovers.explain(item)) for item in gone),
        *(Handover(pk, Activity.ANNOTATION, reply) for pk, reply in replies.items()),
    ]


def assigned(actor: Member) -> dict[str, int]:
    """For each activity, how many cases an admin has given the actor."""
    held = actor.assignments.filter(state=Assignment.State.HELD, is_reserved=True, is_return=False)
    return dict(Counter(held.values_list("kind", flat=True)))


def waiting(actor: Member) -> dict[str, int]:
    """For each activity of the actor's roles, how many cases they hold or could take."""
    held = actor.assignments.filter(state=Assignment.State.HELD)
    return {
        kind.value: held.filter(kind=kind).count() + eligibility.pool(actor, kind).count()
        for kind in Activity
        if kind.role in actor.roles
    }
