"""Apply the rules of trust to verdicts that an earlier version stored, once.

A migration queues the job for a database or a backup. A project's restore calls `apply_rules`.
"""

from collections import defaultdict

from spanlock_server.jobs.running import Run
from spanlock_server.projects import identity
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow import trust
from spanlock_server.workflow.models import Assignment
from spanlock_server.workflow.services import recalling


def upgrade_trust(run: Run) -> None:
    """The job."""
    with run.finishing():
        apply_rules(Project.objects.get(pk=run.job.project_id))


def apply_rules(project: Project) -> None:
    """Doing this again, or for what this version stored, changes nothing."""
    for member, pauses in _pauses(project).items():
        if len(pauses) > len(member.pauses):
            Member.objects.filter(pk=member.pk).update(pauses=pauses)
            given = trust.judgements(identity.accounts(member))
            recalling.distrust(project.pk, given.filter(touched_at__lte=pauses[-1]["at"]))
    recalling.distrust(project.pk, Assignment.objects.filter(pk__in=_partial_judgements(project)))


def _pauses(project: Project) -> dict[Member, list[dict[str, str]]]:
    """`Member.pauses` from the events, which are all that was kept of a pause once it was over."""
    tests = Assignment.objects.filter(member__project=project, gold_judged__gt=0)
    found = defaultdict(list)
    for event in project.events.filter(verb="member.paused"):
        before = tests.filter(touched_at__lte=event.at).order_by("-touched_at")
        tested = [test.member for test in before.select_related("member__user")[:20]]
        # A restore may have renamed them. A pause always comes right after the person's test.
        named = [member for member in tested if str(member) == event.data["member"]]
        for member in (named or tested)[:1]:
            found[member].append({"at": event.at.isoformat(), "reason": event.data["reason"]})
    return found


def _partial_judgements(project: Project) -> set[int]:
    """The reviews in which a worker judged what they wrote or judged under another account."""
    person = {pk: first.pk for pk, first in identity.first_accounts(project.pk).items()}
    later = [pk for pk in person if person[pk] != pk]
    verdicts = trust.counted().filter(assignment__member__in={*later, *map(person.get, later)})
    rows = verdicts.values_list("assignment", "assignment__member", "variant", "variant__author")
    judged, found = set(), set()
    for assignment, judge, variant, author in rows:
        if person[judge] == person.get(author or 0) or (person[judge], variant) in judged:
            found.add(assignment)
        judged.add((person[judge], variant))
    return found
