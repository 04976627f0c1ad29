"""Who may be given which case. Throughout, `kind` is the activity in question."""

from datetime import timedelta
from typing import Protocol

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.expressions import Combinable
from django.utils import timezone

from spanlock_server.jobs.selectors import failed_jobs
from spanlock_server.projects import identity
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow import quotas
from spanlock_server.workflow.models import (
    Activity,
    Assignment,
    Case,
    Round,
    Stage,
    Status,
    Variant,
    Verdict,
)

TAKEN = (Assignment.State.HELD, Assignment.State.SUBMITTED)
UNDECIDED = {Activity.REVIEW: Status.REVIEW, Activity.ADJUDICATION: Status.DISPUTED}
# What a model reviewer is given. It never overrules a verdict that came along with a variant.
UNJUDGED = Q(screening="", verdicts=None)
# How long people wait for a model reviewer that judges nothing, and the kind of its jobs.
MODEL_PATIENCE = timedelta(minutes=2)
MODEL_JOB = "model_review"

# These are built once, since "Next" needs them.
# Without the sum, SQLite would go through all of the member's assignments for each variant.
_VERDICTS_ON_IT = Verdict.objects.alias(by=F("assignment__member") + 0).filter(
    variant=OuterRef("pk")
)
_MODEL_REVIEWERS = Member.with_staged.filter(model_kind=Member.Kind.REVIEWER)
# Given `stage = x`, PostgreSQL may walk the primary key past every finished case. Only the
# `case_pool` index gives this order over a range.
_WAITING = {
    kind: Case.objects.filter(stage__range=(kind.stage, kind.stage), places_left__gt=0).order_by(
        "stage", "pk"
    )
    for kind in Activity
}


def waiting(project_id: int, kind: Activity) -> QuerySet[Case]:
    """The project's cases that need another person for this activity, oldest first."""
    return _WAITING[kind].filter(project_id=project_id)


def pool(member: Member, kind: Activity) -> QuerySet[Case]:
    """The waiting cases that `member` may take."""
    if kind is Activity.ANNOTATION and is_kept_for_review(member):
        return Case.objects.none()
    if kind is Activity.ADJUDICATION and member.quota is not None:
        return Case.objects.none()
    conditions = _conditions(kind, member, OuterRef("pk"), OuterRef("round"), heed_exclusions=True)
    cases = waiting(member.project_id, kind).exclude(closed_to__contains=mark(member))
    cases = quotas.allowed(member, cases.filter(*conditions))
    if member.is_model:
        return cases if kind is Activity.ANNOTATION else cases.filter(_is_unscreened())
    if kind is Activity.REVIEW and _MODEL_REVIEWERS.filter(project=member.project_id).exists():
        is_busy = Exists(_busy_models(member.project_id))
        cases = cases.exclude(is_busy, is_untouched=True)
        return cases.filter(~_awaits_model(member.project_id))
    return cases


class Numbered(Protocol):
    @property
    def number(self) -> int: ...


def mark(member: Numbered) -> str:
    """What stands for the member in `Case.closed_to`."""
    return f" {member.number} "


def _is_unscreened() -> Q:
    """Whether a case's round has variants that no model has judged, and no person has it yet."""
    variants = Variant.objects.filter(UNJUDGED, round=OuterRef("round"), status=Status.REVIEW)
    reviews = Assignment.objects.filter(round=OuterRef("round"), kind=Activity.REVIEW)
    return Q(Exists(variants), ~Exists(reviews.filter(state__in=TAKEN, member__model_kind="")))


def awaiting_model(project_id: int) -> QuerySet[Case]:
    """The cases that are kept from people, because a working model reviewer sees them first."""
    return Case.objects.filter(_awaits_model(project_id), project=project_id, stage=Stage.REVIEW)


def _awaits_model(project_id: int) -> Q:
    """People go on without a model that is paused, has failed, or does not get on."""
    lately = timezone.now() - MODEL_PATIENCE
    is_new = Exists(Round.objects.filter(pk=OuterRef("round"), created_at__gt=lately))
    is_busy = Exists(_busy_models(project_id))
    return Q(Exists(_working_models(project_id)), is_busy | is_new, _is_unscreened())


def _working_models(project_id: int) -> QuerySet[Member]:
    return Member.objects.filter(
        ~Exists(failed_jobs(project_id).filter(kind=MODEL_JOB)),
        project=project_id,
        model_kind=Member.Kind.REVIEWER,
        state=Member.State.ACTIVE,
    )


def _busy_models(project_id: int) -> QuerySet[Member]:
    lately = timezone.now() - MODEL_PATIENCE
    judged = Assignment.objects.filter(
        member=OuterRef("pk"), state=Assignment.State.SUBMITTED, touched_at__gt=lately
    )
    return _working_models(project_id).filter(Q(active_since__gt=lately) | Exists(judged))


def candidates(case: Case, kind: Activity) -> QuerySet[Member]:
    """The members whom an admin may give `case` to, even if they have skipped it."""
    conditions = _conditions(kind, OuterRef("pk"), case.pk, case.round_id, heed_exclusions=False)
    held = case.assignments.filter(state=Assignment.State.HELD)
    workers = _takers(case.project, kind).exclude(pk__in=held.values("member"))
    return workers.filter(*conditions, quota=None).select_related("user")


def stuck(project: Project, kind: Activity) -> QuerySet[Case]:
    """The waiting cases that nobody may take."""
    return _closed_to(_takers(project, kind), project, kind)


def needing_admin(project: Project, kind: Activity) -> QuerySet[Case]:
    """The `stuck` cases, less those that only wait for the team to get started.

    That is so while someone who could take them has yet to take the test, and until anyone has
    taken any work in the project.
    """
    cases = stuck(project, kind)
    if not cases.exists() or not has_begun(project):
        return cases.none()
    able = Q(pk__in=_takers(project, kind)) | Q(pk__in=untested(project, kind))
    return _closed_to(Member.objects.filter(able, project=project), project, kind)


def has_begun(project: Project) -> bool:
    """Whether any person has taken work in the project."""
    return Assignment.objects.filter(member__in=project.members.people()).exists()


def untested(project: Project, kind: Activity) -> QuerySet[Member]:
    """The team's members who could take this kind of work once they pass the test."""
    if not project.requires_qualification:
        return Member.objects.none()
    members = project.members.with_role(kind.role).filter(
        is_qualified=False, state=Member.State.ACTIVE, quota=None
    )
    kept = kept_for_review(project) if kind is Activity.ANNOTATION else []
    with_attempts = members.alias(used=Count("sittings")).filter(used__lt=F("attempts_allowed"))
    return with_attempts.exclude(pk__in=[member.pk for member in kept])


def _closed_to(members: QuerySet[Member], project: Project, kind: Activity) -> QuerySet[Case]:
    """The waiting cases that none of these `members` may take."""
    cases, workers = waiting(project.pk, kind), quotas.present(members, project)
    if kind is Activity.REVIEW:
        cases = cases.filter(~_awaits_model(project.pk))
    if not workers.exists():
        return cases
    if kind is Activity.ANNOTATION:  # Only an exclusion can be the cause, and few cases have one.
        exclusions = Assignment.objects.filter(excludes_member=True, member__in=workers)
        cases = cases.filter(pk__in=exclusions.values("case"))
    case, round_ = OuterRef(OuterRef("pk")), OuterRef(OuterRef("round"))
    conditions = _conditions(kind, OuterRef("pk"), case, round_, heed_exclusions=True)
    return cases.filter(~Exists(workers.filter(*conditions)))


def can_work(member: Member, kind: Activity) -> bool:
    """Whether `member` has the role and the qualification, and is neither paused nor removed.

    It is asked before work is returned. Crowd workers do not come back for it.
    """
    if member.quota is not None:
        return False
    if member.is_model:
        able = Member.objects.filter(state=Member.State.ACTIVE, **{f"is_{kind.role}": True})
        return able.filter(pk=member.pk).exists()
    return _workers(member.project_id, kind).filter(pk=member.pk).exists()


def kept_for_review(project: Project) -> list[Member]:
    """The reviewers who get no annotation, because it could not be reviewed if they wrote it.

    That is the only reviewer, or each of just enough reviewers while an annotator who does not
    review could write instead. Paused and unqualified people count, since they may yet work.
    Someone who is alone so far is not kept: they may write now, and find reviewers later.
    """
    if not project.review_share:
        return []
    team = project.members.current().filter(Q(is_annotator=True) | Q(is_reviewer=True))
    reviewers = list(team.filter(is_reviewer=True)[: project.reviewers_per_variant + 1])
    none_to_spare = len(reviewers) in (1, project.reviewers_per_variant)
    return reviewers if none_to_spare and team.filter(is_reviewer=False).exists() else []


def is_kept_for_review(member: Member) -> bool:
    return member.is_reviewer and member in kept_for_review(member.project)


def judgeable(
    member: Member | OuterRef, round_: int | OuterRef | None, kind: Activity
) -> QuerySet[Variant]:
    """A round's undecided variants, less those that the person wrote or has judged."""
    if isinstance(member, OuterRef):
        wrote, judged = Q(author=member), Q(by=OuterRef(member))
    else:
        own = identity.answers_for(member)
        wrote, judged = Q(author__in=own), Q(by__in=own)
    verdicts = _VERDICTS_ON_IT.filter(judged)
    return Variant.objects.filter(
        Q(author=None) | ~wrote, ~Exists(verdicts), round=round_, status=UNDECIDED[kind]
    )


def _takers(project: Project, kind: Activity) -> QuerySet[Member]:
    """The members who can be given new work of this kind."""
    kept = kept_for_review(project) if kind is Activity.ANNOTATION else []
    return _workers(project.pk, kind).exclude(pk__in=[member.pk for member in kept])


def _workers(project_id: int, kind: Activity) -> QuerySet[Member]:
    workers = Member.objects.working_as(kind.role).filter(project_id=project_id)
    return workers.filter(quota=None) if kind is Activity.ADJUDICATION else workers


def _conditions(
    kind: Activity,
    member: Member | OuterRef,
    case: int | OuterRef,
    round_: int | OuterRef | None,
    *,
    heed_exclusions: bool,
) -> list[Combinable]:
    """What must hold between a member and a case. Either may be the row of an outer query.

    A member is excluded from a case that they skipped or used up their rounds on. An admin may
    override that (`heed_exclusions=False`), but never the rules that keep verdicts impartial.
    """
    theirs = Assignment.objects.filter(member=member)
    conditions: list[Combinable] = []
    if heed_exclusions:
        conditions.append(~Exists(theirs.filter(case=case, kind=kind, excludes_member=True)))
    if kind is not Activity.ANNOTATION:
        conditions.append(Exists(judgeable(member, round_, kind)))
        conditions.append(~Exists(theirs.filter(round=round_, kind=kind, state__in=TAKEN)))
    return conditions
