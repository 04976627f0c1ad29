"""Send work back when it turns out that it cannot be trusted. Releases stay as they are."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet, TextChoices

from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects import identity
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.projects.services import lock_member, note
from spanlock_server.workflow import rounds, trust
from spanlock_server.workflow.models import LIVE, Assignment, Case, Round, Status, Variant
from spanlock_server.workflow.services import flow

REVIEW_AGAIN = jobs.JobType("review_again", Queue.BULK)
RECALL = jobs.JobType("recall", Queue.BULK)
UPGRADE = jobs.JobType("upgrade_trust", Queue.BULK)


class Back(TextChoices):
    REVIEW = "review", "Have other people review their variants again"
    POOL = "pool", "Have other people write new variants to replace theirs"


def distrust(project_id: int, judgements: QuerySet[Assignment]) -> None:
    """Stop counting `judgements` at once, and queue the job that has their cases reviewed again."""
    if judgements.filter(is_trusted=True).update(is_trusted=False):
        jobs.enqueue(REVIEW_AGAIN, project_id)


def review_again(run: Run) -> None:
    """The job: `flow.settle` sends back what rests on verdicts that do not count."""
    project = Project.objects.get(pk=run.job.project_id)
    flow.for_each_case(
        run, trust.unsupported_in(project).values_list("case", flat=True), flow.advance
    )


@transaction.atomic
def recall(actor: Member, member: Member, to: Back) -> int:
    """Send back all that `member` wrote or judged, and say on how many cases. Jobs do the work.

    The variants that they wrote go `to` review or to the pool. Their verdicts stop counting.
    """
    actor.require(Role.ADMIN)
    accounts = identity.accounts(lock_member(member))
    job = jobs.enqueue(RECALL, actor.project_id, member_id=member.pk, to=to)
    distrust(actor.project_id, trust.judgements(accounts).filter(is_gold=False))
    cases = actor.project.cases.filter(pk__in=held_back(actor.project).values("case"))
    count = cases.filter(
        Q(pk__in=_written(member, job.created_at).values("case"))
        | Q(pk__in=trust.judgements(accounts).values("case"))
    ).count()
    note(actor, "work.recalled", member=str(member), to=to, cases=count)
    return count


def held_back(project: Project) -> QuerySet[Variant]:
    """The variants that are yet to be sent back, and so may not be released."""
    waiting = Q(pk__in=trust.unsupported_in(project).values("pk"))
    unfinished = project.jobs.filter(state__in=(*Job.PENDING, Job.State.FAILED))
    for job in unfinished.filter(kind__in=(RECALL.name, UPGRADE.name)):
        if job.kind == UPGRADE.name:  # Until it is done, any verdict may turn out not to count.
            return project.variants.all()
        member = Member.objects.get(pk=job.arguments["member_id"])
        waiting |= Q(pk__in=_written(member, job.created_at).values("pk"))
    return Variant.objects.filter(waiting)


def recall_written(run: Run, member_id: int, to: str) -> None:
    """The job: send back the variants that the member had written when it was asked for."""
    member = Member.objects.get(pk=member_id)
    written = _written(member, run.job.created_at)

    def send_back(case: Case) -> None:
        if not (theirs := list(written.filter(case=case))):
            return
        flow.withdraw(case.assignments.all())
        case.assignments.filter(member=member, state=Assignment.State.SUBMITTED).update(
            excludes_member=True
        )
        rounds.set_status(theirs, Status.SUPERSEDED, approval="")
        # A case has one open round, so others' undecided variants move to the new one too.
        others = list(case.variants.filter(flow.UNDECIDED))
        anew = theirs if to == Back.REVIEW else []
        rounds.send_back(case, Round.Cause.RECALL, others, without_verdicts=anew)
        flow.log(case, "work.recalled", member=str(member))
        flow.advance(case)

    flow.for_each_case(run, written.values_list("case", flat=True), send_back)


def _written(member: Member, until: datetime) -> QuerySet[Variant]:
    """Their live variants, but for those that they wrote, or that were recalled, after `until`."""
    theirs = Variant.objects.filter(project=member.project_id, author__in=identity.accounts(member))
    since = Q(round__cause__in=("", Round.Cause.RECALL), round__created_at__gt=until)
    return theirs.filter(status__in=LIVE).exclude(since)
