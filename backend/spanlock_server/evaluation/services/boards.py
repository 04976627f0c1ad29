"""A release's leaderboard: its baseline, its rules and rescoring."""

from collections.abc import Mapping

from django.db import transaction

from spanlock_server.errors import ConflictError
from spanlock_server.evaluation import selectors
from spanlock_server.evaluation.models import Leaderboard, Submission
from spanlock_server.evaluation.services import scoring
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.services import note
from spanlock_server.releases.models import Release

SETTINGS = ("is_public", "daily_quota")


def open_board(release: Release) -> Leaderboard:
    """The release's leaderboard. Whoever needs it first has the identity baseline scored."""
    if board := Leaderboard.objects.filter(release=release).first():
        return board
    if not release.is_ready:
        raise ConflictError("not_ready", "The release is not ready, so it has no leaderboard yet.")
    with transaction.atomic():
        board, is_new = Leaderboard.objects.get_or_create(release=release)
        if is_new:
            baseline = Submission.objects.create(
                release=release,
                name="Identity baseline",
                family="baseline",
                description="This system changes nothing. It is as stable as possible, but"
                " corrects no errors.",
                system="identity",
            )
            scoring.start(scoring.SCORE, baseline)
    return board


@transaction.atomic
def configure(actor: Member, release: Release, changes: Mapping[str, object]) -> Leaderboard:
    """Apply `changes` to the release's leaderboard. Keys outside `SETTINGS` are ignored."""
    actor.require(Role.ADMIN)
    board = open_board(release)
    changes = {name: changes[name] for name in SETTINGS if name in changes}
    for name, value in changes.items():
        setattr(board, name, value)
    board.full_clean()
    board.save(update_fields=list(changes))
    note(actor, "leaderboard.changed", release_id=release.pk, **changes)
    return board


@transaction.atomic
def rescore(actor: Member, release: Release) -> int:
    """Score all stored predictions again, and say how many. Old scores are shown till then."""
    actor.require(Role.ADMIN)
    entries = selectors.scored(release)
    for entry in entries.select_related("job").order_by("pk"):
        scoring.start_again(entry)
    note(actor, "leaderboard.rescored", release_id=release.pk)
    return entries.count()
