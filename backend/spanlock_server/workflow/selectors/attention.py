"""What will not move until an admin does something."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from spanlock_server.jobs.selectors import failed_jobs
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.projects.selectors import out_of_attempts
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import Activity, Stage
from spanlock_server.workflow.selectors import rejections
from spanlock_server.workflow.selectors.remedies import Remedy, remedies

# A notice names this many cases, and lists the actions that free them.
CASES_NAMED = 10

RULES = {
    Activity.ANNOTATION: (
        "Nobody is given a case that they skipped or used all their rounds on, or that would "
        "leave nobody to review them."
    ),
    Activity.REVIEW: "Nobody reviews a variant that they wrote, or the same one twice.",
    Activity.ADJUDICATION: "It takes a reviewer who neither wrote nor reviewed the variant.",
}


@dataclass(frozen=True, slots=True)
class Notice:
    """`cases` has the ids of the first cases that it is about. `remedies` are for those.

    With a `next_step`, nothing is wrong: the team is getting started, and pages say only that.
    """

    code: str
    count: int
    summary: str
    cases: Sequence[int] = ()
    remedies: Sequence[Remedy] = ()
    next_step: str = ""

    @property
    def detail(self) -> str:
        """All of it as plain text."""
        ways = (f"{remedy.text} ({_numbers(remedy.cases)})." for remedy in self.remedies)
        return " ".join([self.summary, *(["Do one of these:"] if self.remedies else []), *ways])


def notices(actor: Member) -> list[Notice]:
    """What is waiting for an admin in the project of `actor`, who must be one."""
    actor.require(Role.ADMIN)
    project, found = actor.project, []
    for kind, rule in RULES.items():
        stuck = eligibility.stuck(project, kind)
        if count := stuck.count():
            named = list(stuck[:CASES_NAMED])
            summary = f"Nobody is eligible for the {kind} of {_some(count, 'case')}. {rule}"
            ids, ways = [case.pk for case in named], remedies(actor, kind, named)
            next_step = _next_step(project, kind, count)
            found.append(Notice(f"no_one_for_{kind}", count, summary, ids, ways, next_step))
    flagged = project.cases.filter(stage=Stage.FLAGGED).order_by("pk")
    if count := flagged.count():
        ids = list(flagged.values_list("pk", flat=True)[:CASES_NAMED])
        summary = f"{_some(count, 'flagged original')}: correct the target, retire or reopen."
        found.append(Notice("flagged", count, summary, ids))
    if count := project.members.filter(state=Member.State.PAUSED).exclude(pause_reason="").count():
        detail = (
            f"{_some(count, 'reviewer')} paused for mistakes. What was accepted on their verdicts "
            "goes back for review. Look at what they missed before you resume them."
        )
        found.append(Notice("paused", count, detail))
    if strict := rejections.frequent(project):
        names = ", ".join(map(str, project.members.filter(pk__in=strict).select_related("user")))
        detail = (
            f"Rejecting nearly every variant of late: {names}. Read their reasons, to see whether "
            "the reviews or the variants are at fault."
        )
        found.append(Notice("rejects_most", len(strict), detail))
    if failed := out_of_attempts(actor):
        detail = (
            f"No attempts left at the qualification test: {', '.join(map(str, failed))}. "
            "Grant another, or qualify or remove them."
        )
        found.append(Notice("out_of_attempts", len(failed), detail))
    if count := failed_jobs(project.pk).exclude(cause="").count():
        found.append(Notice("failed_jobs", count, f"{_some(count, 'job')} failed: see the cause."))
    return found


def _next_step(project: Project, kind: Activity, count: int) -> str:
    """What `count` stuck cases wait for, or nothing if some of them need an admin."""
    if eligibility.needing_admin(project, kind).exists():
        return ""
    waiting = f"{_some(count, 'case')} {pluralize(count, 'is,are')} ready for {kind}."
    if people := eligibility.untested(project, kind).select_related("user").order_by("pk"):
        names = ", ".join(map(str, people))
        return f"{waiting} Work can start once someone passes the qualification test: {names}."
    return f"{waiting} Next, add {kind.role}s to the project."


def _numbers(cases: Sequence[int]) -> str:
    return ", ".join(f"#{pk}" for pk in cases)


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"
