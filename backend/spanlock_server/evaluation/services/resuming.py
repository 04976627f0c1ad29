"""Go on with a submission that stopped: its owner resumes a run, and an admin retries a job."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables

from spanlock_server.accounts import throttling
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.evaluation import guard, keys, selectors
from spanlock_server.evaluation.models import Leaderboard, Submission
from spanlock_server.evaluation.services import predicting, submitting
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Member, Role


@sensitive_variables()
def resume(
    actor: Member, submission: Submission, *, api_key: str = "", endpoint: str = ""
) -> Submission:
    """Go on with one's own failed or cancelled run. It counts as a submission of today.

    The key was dropped when the run stopped, and so was a query in the endpoint's URL.
    """
    submitting.require_owner(actor, submission)
    throttling.UPLOADS.hit(actor.user_id)
    with transaction.atomic():
        board = Leaderboard.objects.select_for_update().get(release=submission.release_id)
        submission = Submission.objects.get(pk=submission.pk)
        if not selectors.can_resume(submission):
            raise ConflictError(
                "not_resumable", "You can resume only a model run that failed or was cancelled."
            )
        endpoint = endpoint or submission.endpoint
        if keys.HIDDEN in endpoint or keys.public_url(endpoint) != keys.public_url(
            submission.endpoint
        ):
            detail = "Enter the same URL that the run started with, including the part after “?”."
            raise RefusedError("invalid", detail, attr="endpoint")
        if selectors.needs_key(submission) and not api_key:
            detail = "The API key was deleted when the run stopped. Enter it again."
            raise RefusedError("required", detail, attr="api_key")
        guard.check(submission.system, endpoint, api_key, submission.prompt)
        submitting.require_quota(actor, board)
        Submission.objects.filter(pk=submission.pk).update(
            created_at=timezone.now(), **keys.sealed_fields(endpoint, api_key)
        )
        if stopped := submission.job:
            jobs.dismiss(stopped)
            predicting.start(submission, stopped.total)
        projects.note(actor, "submission.resumed", submission_id=submission.pk)
    submission.refresh_from_db()
    return submission


@transaction.atomic
def retry_job(actor: Member, pk: int) -> Job:
    """Retry any failed job. One that would bring a new score must pass the leaderboard's rules."""
    actor.require(Role.ADMIN)
    job = get_object_or_404(actor.project.jobs, pk=pk)
    submission = selectors.unscored_submission(job)
    if submission and submission.owner and job.state == Job.State.FAILED:
        board = Leaderboard.objects.select_for_update().get(release=submission.release_id)
        if obstacle := selectors.retry_obstacle(job):
            raise ConflictError("not_retryable", obstacle)
        if selectors.quota_left(submission.owner, board) == 0:
            detail = (
                "The leaderboard is closed, or the researcher has reached today's submission limit."
            )
            raise ConflictError("quota", detail)
        Submission.objects.filter(pk=submission.pk).update(created_at=timezone.now())
    return projects.retry_job(actor, pk)
