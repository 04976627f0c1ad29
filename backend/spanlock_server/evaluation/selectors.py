"""Who sees which leaderboard and submission, and how much of it."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from spanlock.scoring import Settings, signature
from spanlock_server.accounts.models import User
from spanlock_server.evaluation import disclosure, keys, splits
from spanlock_server.evaluation.models import Leaderboard, Output, Submission
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.selectors import worker_is_alive
from spanlock_server.projects.models import Member
from spanlock_server.projects.selectors import memberships
from spanlock_server.releases.models import Release
from spanlock_server.releases.selectors import READERS, release_for, sees_targets

PUBLISHED = Q(is_published=True, is_withdrawn=False, scored_at__isnull=False)


def board_for(user: User | AnonymousUser, pk: int) -> tuple[Member | None, Release] | None:
    """A release, and the viewer if they may submit to it. None asks the user to sign in."""
    public = Leaderboard.objects.filter(release_id=pk, is_public=True).first()
    if isinstance(user, AnonymousUser):
        return (None, public.release) if public else None
    if not public:
        return release_for(user, pk)
    member = memberships(user).filter(project=public.release.project_id).first()
    return member if member and set(member.roles) & set(READERS) else None, public.release


def submissions(actor: Member, release: Release) -> QuerySet[Submission]:
    """One's own, in any state. Admins get everyone's."""
    actor.require(*READERS)
    found = release.submissions.select_related("job", "owner__user")
    return found if actor.is_admin else found.filter(owner=actor)


def readable(actor: Member, release: Release) -> QuerySet[Submission]:
    """Those, and what others have published."""
    return submissions(actor, release) | release.submissions.filter(PUBLISHED)


def submission_for(user: User, pk: int) -> tuple[Member, Submission]:
    """A submission that the user may read, and the user's membership of its project."""
    actor, release = release_for(user, get_object_or_404(Submission, pk=pk).release_id)
    return actor, get_object_or_404(readable(actor, release), pk=pk)


def manages(viewer: Member | None, submission: Submission) -> bool:
    """Whether the viewer may see how it was run: its log, endpoint, warnings and predictions."""
    return viewer is not None and (viewer.is_admin or submission.owner_id == viewer.pk)


def scores(viewer: Member | None, submission: Submission, split: str = "") -> dict[str, Any] | None:
    """The figures that this viewer may have. Anonymous visitors get aggregates only."""
    split = splits.chosen(submission.release, split)
    stored = submission.scores_on(split)
    if stored is None or why_withheld(viewer, submission.release, split):
        return None
    figures = dict(stored)
    if not manages(viewer, submission):
        figures["warnings"] = disclosure.without_file_names(stored["warnings"])
    if viewer and sees_targets(viewer, submission.release):
        return figures
    return disclosure.aggregates(figures)


def why_withheld(viewer: Member | None, release: Release, split: str) -> str:
    """Why the viewer gets no figures on this split, if so. No total has them, to subtract from.

    The figures that a leaderboard ranks on are shown whatever their number of cases.
    """
    is_other = split not in ("", splits.TEST)
    is_small = is_other and splits.sizes(release)[split] < disclosure.FEWEST_CASES
    if not is_small or (viewer and sees_targets(viewer, release)):
        return ""
    return (
        f"The {split} split has fewer than {disclosure.FEWEST_CASES} cases, so its figures are"
        " shown only to people who may see the targets."
    )


def why_no_scores(viewer: Member | None, submission: Submission, split: str = "") -> str:
    """Why a submission that was scored has no figures for this viewer on this split, if so."""
    split = splits.chosen(submission.release, split)
    if not submission.scored_at:
        return ""
    if submission.scores_on(split):
        return why_withheld(viewer, submission.release, split)
    if submission.answered_split:
        return f"“{submission}” has predictions for the {submission.answered_split} split only."
    return (
        f"“{submission}” was scored on all splits together. It is now being scored on each split"
        " separately."
    )


def scored_on(split: str) -> Q:
    """The submissions for which `scores_on(split)` finds something."""
    if split == splits.TEST:
        return Q(scores__has_key="split")
    return Q(other_scores__has_key=split) if split else Q(scored_at__isnull=False)


def predictions(actor: Member, submission: Submission) -> list[str]:
    """The stored predictions, one per input sentence, for their owner or an admin."""
    if not manages(actor, submission):
        raise PermissionDenied(
            "Only admins and the person who submitted these predictions can download them."
        )
    return get_object_or_404(Output, submission=submission).lines


def quota_left(actor: Member, board: Leaderboard) -> int | None:
    """How many more submissions today. Admins have no limit."""
    if actor.is_admin:
        return None
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    today = Submission.objects.filter(release=board.pk, owner=actor, created_at__gte=midnight)
    lost = Q(scored_at=None, job__state__in=[Job.State.FAILED, Job.State.CANCELLED])
    return max(0, board.daily_quota - today.exclude(lost).count())


def comparable(actor: Member, submission: Submission, split: str) -> QuerySet[Submission]:
    """The other submissions to its release that the actor can compare `submission` with."""
    ready = readable(actor, submission.release).filter(is_explained=True, is_withdrawn=False)
    return ready.filter(scored_on(split)).exclude(pk=submission.pk)


def scored(release: Release) -> QuerySet[Submission]:
    """The submissions that have a score and are not withdrawn."""
    return release.submissions.filter(is_withdrawn=False).exclude(scored_at=None)


def outdated_count(release: Release) -> int:
    """How many scores have another signature than today's scorer gives."""
    return (
        scored(release)
        .exclude(scores__signature=signature(Settings(language=release.language.code)))
        .count()
    )


def pending_count(release: Release) -> int:
    """How many published submissions wait for the score that ranks them."""
    waiting = Q(scored_at=None, job__state__in=Job.PENDING)
    pooled = Q(scored_at__isnull=False) & ~scored_on(splits.chosen(release))
    return release.submissions.filter(waiting | pooled, is_published=True).count()


def has_predictions(submission: Submission) -> bool:
    return Output.objects.filter(submission=submission).exists()


def can_resume(submission: Submission) -> bool:
    """Whether it is a model's run that stopped with sentences left to ask."""
    job = submission.job
    has_stopped = submission.state in (Job.State.FAILED, Job.State.CANCELLED)
    is_run = job is not None and job.queue == Queue.MODELS
    return has_stopped and is_run and not (submission.is_withdrawn or has_predictions(submission))


def needs_key(submission: Submission) -> bool:
    """Whether resuming this run needs its API key again."""
    return bool(submission.endpoint) and not submission.is_keyless


def unscored_submission(job: Job) -> Submission | None:
    """The submission that the job is for, unless that has its score."""
    wanted = job.arguments.get("submission_id")
    return Submission.objects.filter(pk=wanted, scored_at=None).first() if wanted else None


def retry_obstacle(job: Job) -> str:
    """Why an admin cannot retry this failed job, if so."""
    submission = unscored_submission(job)
    if submission is None or submission.owner is None:
        return ""
    if submission.job_id != job.pk:
        return "The researcher has already resumed this run."
    if submission.is_withdrawn or submission.owner.state != Member.State.ACTIVE:
        return "The submission was withdrawn, or the researcher was paused or removed."
    if job.queue != Queue.MODELS:
        return ""
    if not can_resume(submission):
        return "The model answered every sentence, but its answers could not be scored."
    if needs_key(submission) or keys.HIDDEN in submission.endpoint:
        return (
            "The run needs its API key again, so only the researcher who started it can resume it."
        )
    return ""


def waiting_reason(submission: Submission) -> str:
    """Why the submission's job has not started, if so."""
    job = submission.job
    if job is None or job.state != Job.State.QUEUED:
        return ""
    earlier = Q(state=Job.State.RUNNING) | Q(state=Job.State.QUEUED, pk__lt=job.pk)
    ahead = Job.objects.filter(earlier, queue=job.queue).count()
    if not ahead:
        stopped = (
            ""
            if worker_is_alive()
            else " No background worker seems to be running. Tell the person who runs this server."
        )
        return f"Waiting to start.{stopped}"
    noun = "run" if job.queue == Queue.MODELS else "job"
    reason = f"Waiting for its turn, behind {ahead:,} other {noun}{'s' if ahead > 1 else ''}."
    if job.queue == Queue.MODELS:
        return f"{reason} Runs take short turns, so this one can start before the others finish."
    return reason
