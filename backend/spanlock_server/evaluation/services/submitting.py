"""Submit predictions or a model, and change or withdraw a submission."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from django.utils.text import normalize_newlines

from spanlock.files.inputs import InputFile
from spanlock.files.text import tidy
from spanlock_server.accounts import throttling
from spanlock_server.errors import ConflictError, RefusedError, ThrottledError
from spanlock_server.evaluation import guard, keys, splits
from spanlock_server.evaluation.models import Leaderboard, Output, Submission
from spanlock_server.evaluation.selectors import quota_left
from spanlock_server.evaluation.services import boards, predicting, scoring
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.services import JobType
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.services import note
from spanlock_server.releases.models import Release
from spanlock_server.releases.selectors import READERS, sees_targets

DETAILS = ("name", "family", "description", "link", "is_published")
MODEL_FIELDS = ("system", "endpoint", "api_key", "prompt", "max_new_tokens", "extra_body")


@dataclass(frozen=True, slots=True)
class Listing:
    """How a submission appears on the leaderboard."""

    name: str
    family: str = ""
    description: str = ""
    link: str = ""
    is_published: bool = True


@dataclass(frozen=True, slots=True)
class Model:
    """A system for the server to run: `hf:NAME`, or `openai:MODEL` at an endpoint."""

    system: str
    endpoint: str = field(default="", repr=False)
    api_key: str = field(default="", repr=False)
    prompt: str = ""
    max_new_tokens: int | None = None
    extra_body: Mapping[str, object] | None = None


def submit_file(
    actor: Member, release: Release, listing: Listing, file: InputFile, *, column: str = ""
) -> Submission:
    """Submit the predictions in `file` to `release`, under the name and details of `listing`.

    `column` says where they are in a table or in JSON. A bad file is refused at once, and stores
    nothing. The submission's job scores a good one.
    """
    submission = _draft(actor, release, listing)
    # A refusal costs no quota, so it must not depend on targets that are hidden.
    submission.answered_split, predictions = splits.read(
        file, release, column or None, use_targets=sees_targets(actor, release)
    )
    output = Output.of(predictions.lines, predictions.warnings)
    with transaction.atomic():
        _save_and_start(actor, submission, scoring.SCORE)
        output.submission = submission
        output.save()
    return submission


def submit_model(actor: Member, release: Release, listing: Listing, model: Model) -> Submission:
    """Have the server run `model` on the cases that `release` ranks on, and list the result."""
    guard.check(model.system, model.endpoint, model.api_key, model.prompt)
    if keys.HIDDEN in model.endpoint:
        detail = (
            f"Replace {keys.HIDDEN} with the real value. That part of the URL was not saved,"
            " because it can contain a key."
        )
        raise RefusedError("invalid", detail, attr="endpoint")
    extra_body = {} if model.extra_body is None else model.extra_body
    guard.check_extra_body(model.system, extra_body)
    submission = _draft(
        actor,
        release,
        listing,
        answered_split=splits.chosen(release),
        system=model.system,
        prompt=normalize_newlines(model.prompt),
        max_new_tokens=model.max_new_tokens,
        extra_body=extra_body,
        is_keyless=not model.api_key,
        **keys.sealed_fields(model.endpoint, model.api_key),
    )
    with transaction.atomic():
        _save_and_start(actor, submission, predicting.PREDICT)
    return submission


@transaction.atomic
def change(actor: Member, submission: Submission, changes: Mapping[str, object]) -> Submission:
    """Apply `changes`, whose keys are among `DETAILS`, to one's own submission."""
    require_owner(actor, submission)
    submission = Submission.objects.select_for_update().get(pk=submission.pk)
    if submission.is_withdrawn:
        raise ConflictError(
            "withdrawn", "The submission was withdrawn, so it can no longer be changed."
        )
    names = [name for name in DETAILS if name in changes]
    for name in names:
        setattr(submission, name, changes[name])
    _validate(submission)
    submission.save(update_fields=names)
    note(actor, "submission.changed", submission_id=submission.pk, fields=names)
    return submission


@transaction.atomic
def withdraw(actor: Member, submission: Submission) -> Submission:
    """Take a submission off the leaderboard for good. If it was scored, its quota stays spent."""
    require_owner_or_admin(actor, submission)
    actor.require_active(*READERS)
    _stop(submission)
    standing = Submission.objects.filter(pk=submission.pk, is_withdrawn=False)
    if standing.update(is_withdrawn=True, is_published=False):
        note(actor, "submission.withdrawn", submission_id=submission.pk)
    submission.refresh_from_db()
    return submission


@transaction.atomic
def cancel(actor: Member, submission: Submission) -> Submission:
    """Stop a submission that has no score yet. It uses no quota."""
    require_owner_or_admin(actor, submission)
    if not _stop(submission):
        raise ConflictError("finished", "The submission has finished, so it cannot be cancelled.")
    note(actor, "submission.cancelled", submission_id=submission.pk)
    submission.refresh_from_db()
    return submission


def _draft(actor: Member, release: Release, listing: Listing, **model: Any) -> Submission:
    """An unsaved submission, after the checks that cost little."""
    actor.require_active(*READERS)
    throttling.UPLOADS.hit(actor.user_id)
    submission = Submission(release=release, owner=actor, **asdict(listing), **model)
    _validate(submission)
    require_quota(actor, boards.open_board(release))
    return submission


def _validate(submission: Submission) -> None:
    submission.name, submission.family = tidy(submission.name), tidy(submission.family)
    submission.clean_fields(exclude=["job", "scores", "scored_at"])


def _save_and_start(actor: Member, submission: Submission, first_job: JobType) -> None:
    submission.is_unseen = bool(submission.system)
    require_quota(actor, Leaderboard.objects.select_for_update().get(release=submission.release))
    submission.created_at = timezone.now()
    submission.save()
    scoring.start(first_job, submission)
    note(actor, "submission.created", submission_id=submission.pk, release_id=submission.release_id)


def require_quota(actor: Member, board: Leaderboard) -> None:
    """Refuse if the actor has no submission left today on `board`."""
    if quota_left(actor, board) != 0:
        return
    if not board.daily_quota:
        raise ThrottledError("quota", "This leaderboard is closed to new submissions.")
    raise ThrottledError(
        "quota",
        f"You have reached today's submission limit of {board.daily_quota} for this release. You"
        f" can submit again after midnight, {timezone.get_current_timezone_name()} time.",
    )


def require_owner(actor: Member, submission: Submission) -> None:
    """Refuse unless the actor made `submission`, and is still an active member."""
    if submission.owner_id != actor.pk:
        raise PermissionDenied("Only the person who made a submission can change it.")
    actor.require_active(*READERS)


def require_owner_or_admin(actor: Member, submission: Submission) -> None:
    if submission.is_baseline:
        raise PermissionDenied("The baseline cannot be removed from the leaderboard.")
    if submission.owner_id != actor.pk:
        actor.require(Role.ADMIN)


def _stop(submission: Submission) -> bool:
    """Cancel the job that the score waits for. A model's run may just have handed over to one."""
    for _ in range(2):
        submission.refresh_from_db()
        if submission.is_pending and submission.job and jobs.cancel(submission.job):
            keys.drop(submission)
            return True
    return False


def note_seen(actor: Member, submission: Submission) -> None:
    """Once its owner has seen how a run ended, it no longer waits for them."""
    if submission.is_unseen and submission.owner_id == actor.pk and not submission.is_pending:
        Submission.objects.filter(pk=submission.pk).update(is_unseen=False)
