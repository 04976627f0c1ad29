"""What will not move until an admin does something."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, F, OuterRef, Subquery
from django.template.defaultfilters import pluralize

from spanlock_server.jobs.selectors import failed_jobs
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.projects.selectors import out_of_attempts
from spanlock_server.workflow import eligibility, quotas
from spanlock_server.workflow.models import Activity, Assignment, Stage
from spanlock_server.workflow.selectors import rejections
from spanlock_server.workflow.selectors.remedies import Remedy, remedies

# A notice names this many cases, and lists the actions that free them.
CASES_NAMED = 10
# More people than this seldom have a part in one case.
WORKERS_TRIED = 10

VERBS = {
    Activity.ANNOTATION: "annotate",
    Activity.REVIEW: "review",
    Activity.ADJUDICATION: "adjudicate",
}
WHO_IS_EXCLUDED = {
    Activity.ANNOTATION: (
        "Annotators do not get a case that they skipped or used all their attempts on, or one "
        "that nobody else could review."
    ),
    Activity.REVIEW: "People cannot review their own variants, or the same variant twice.",
    Activity.ADJUDICATION: "This needs a reviewer who did not write or review the variant.",
}
STUDY_IS_OPEN = "New workers can take this work, as long as your open study has free places."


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
    for kind in kinds_at_risk(project):
        stuck, rule = eligibility.stuck(project, kind), WHO_IS_EXCLUDED[kind]
        if count := stuck.count():
            named = list(stuck[:CASES_NAMED])
            is_hiring = project.studies.filter(role=kind.role, state="open").exists()
            why = STUDY_IS_OPEN if is_hiring and kind is not Activity.ADJUDICATION else rule
            summary = f"Nobody can {VERBS[kind]} {_counted(count, 'case')}. {why}"
            ids, ways = [case.pk for case in named], remedies(actor, kind, named)
            next_step = _next_step(project, kind, count)
            found.append(Notice(f"no_one_for_{kind}", count, summary, ids, ways, next_step))
    flagged = project.cases.filter(stage=Stage.FLAGGED).order_by("pk")
    if count := flagged.count():
        ids = list(flagged.values_list("pk", flat=True)[:CASES_NAMED])
        summary = (
            f"Annotators reported a problem with {_counted(count, 'case')}. Open each flagged "
            "case, and correct its target, retire it or reopen it."
        )
        found.append(Notice("flagged", count, summary, ids))
    if count := project.members.filter(state=Member.State.PAUSED).exclude(pause_reason="").count():
        detail = (
            f"{_counted(count, 'reviewer')} {pluralize(count, 'was,were')} paused for mistakes. "
            "The variants that they passed will be reviewed again. Read their mistakes before you "
            "let them continue."
        )
        found.append(Notice("paused", count, detail))
    if strict := rejections.frequent(project):
        names = ", ".join(map(str, project.members.filter(pk__in=strict).select_related("user")))
        detail = (
            f"{names} recently rejected nearly every variant. Read their reasons to see whether "
            "the problem is in the reviews or in the variants."
        )
        found.append(Notice("rejects_most", len(strict), detail))
    if failed := out_of_attempts(actor):
        detail = (
            f"{', '.join(map(str, failed))} did not pass the qualification test, and cannot take "
            "it again. Allow another attempt, mark them as qualified, or remove them."
        )
        found.append(Notice("out_of_attempts", len(failed), detail))
    if count := failed_jobs(project.pk).exclude(cause="").count():
        found.append(Notice("failed_jobs", count, f"{_counted(count, 'background job')} failed."))
    return found


def kinds_at_risk(project: Project) -> list[Activity]:
    """The activities that are worth a search for stuck cases, which costs several times as much."""
    return [kind for kind in Activity if _is_at_risk(project, kind)]


def _is_at_risk(project: Project, kind: Activity) -> bool:
    """A worker may take any case in which they had no part. So a stuck case has met them all."""
    cases = eligibility.waiting(project.pk, kind)
    if not cases.exists():
        return False
    workers = quotas.present(project.members.working_as(kind.role), project)
    if kind is Activity.ADJUDICATION:
        workers = workers.filter(quota=None)
    tried = set(workers.values_list("pk", flat=True)[:WORKERS_TRIED])
    if kind is Activity.ANNOTATION:
        tried -= {member.pk for member in eligibility.kept_for_review(project)}
        exclusions = Assignment.objects.filter(member__in=tried, excludes_member=True)
        cases = cases.filter(pk__in=exclusions.values("case"))
    # Without the sum, the database would go through all of these workers' assignments.
    parts = Assignment.objects.alias(by=F("member") + 0).filter(by__in=tried, case=OuterRef("pk"))
    met = parts.values("case").annotate(n=Count("member", distinct=True)).values("n")
    return not tried or cases.alias(met=Subquery(met)).filter(met=len(tried)).exists()


def _next_step(project: Project, kind: Activity, count: int) -> str:
    """What `count` stuck cases wait for, or nothing if some of them need an admin."""
    if eligibility.needing_admin(project, kind).exists():
        return ""
    waiting = f"{_counted(count, 'case')} {pluralize(count, 'is,are')} ready for {kind}."
    if people := eligibility.untested(project, kind).select_related("user").order_by("pk"):
        names = ", ".join(map(str, people))
        return f"{waiting} Work can start once someone passes the qualification test: {names}."
    return f"{waiting} Next, add {kind.role}s to the project."


def _numbers(cases: Sequence[int]) -> str:
    return ", ".join(f"#{pk}" for pk in cases)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"
