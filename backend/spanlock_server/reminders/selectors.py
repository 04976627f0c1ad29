"""The counts that the navigation and the mail both give."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from spanlock_server.evaluation.models import Submission
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Member
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import Activity, Assignment, Stage
from spanlock_server.workflow.selectors.attention import kinds_at_risk


@dataclass(frozen=True, slots=True)
class Waiting:
    """`page` names the route of the project's page where it is dealt with."""

    page: str
    label: str
    count: int


def waiting(member: Member, *, may_be_stuck: bool = True) -> list[Waiting]:
    """What waits for someone of the team. Crowd workers do not come back, so nothing does.

    A caller who has just found that no case is stuck can save the search, with `may_be_stuck`.
    """
    if member.quota is not None or member.state != Member.State.ACTIVE:
        return []
    held = member.assignments.filter(state=Assignment.State.HELD)
    found = []
    if member.is_annotator:
        found.append(
            Waiting("annotate", _("Cases returned to you"), held.filter(is_return=True).count())
        )
    if member.is_reviewer and not member.must_qualify:
        kind = Activity.ADJUDICATION
        count = held.filter(kind=kind).count() + eligibility.pool(member, kind).count()
        found.append(Waiting("adjudicate", _("Cases to adjudicate"), count))
    if member.is_admin:
        kinds = kinds_at_risk(member.project) if may_be_stuck else []
        count = sum(eligibility.needing_admin(member.project, kind).count() for kind in kinds)
        count += member.project.cases.filter(stage=Stage.FLAGGED).count()
        found.append(Waiting("project", _("Cases that are stuck or flagged"), count))
    if member.is_admin or member.is_researcher:
        runs = Submission.objects.filter(owner=member, is_unseen=True, is_withdrawn=False)
        ended = runs.exclude(scored_at=None, job__state__in=Job.PENDING)
        found.append(Waiting("releases", _("Your model runs that have ended"), ended.count()))
    return [item for item in found if item.count]
