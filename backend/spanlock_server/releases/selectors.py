import json
from collections.abc import Iterator

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from spanlock.cases import Case
from spanlock.formats.jsonl import Json, from_json
from spanlock_server.accounts.models import User
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.selectors import actor_for
from spanlock_server.releases import candidates, secrecy
from spanlock_server.releases.models import FrozenCase, Release
from spanlock_server.workflow.models import Round

READERS = (Role.ADMIN, Role.RESEARCHER)


def releases(actor: Member) -> QuerySet[Release]:
    """Admins also see those that are still being frozen, or failed."""
    actor.require(*READERS)
    found = Release.objects.filter(project=actor.project).select_related("job")
    return found if actor.is_admin else found.exclude(checksum="")


def release_for(user: User, pk: int) -> tuple[Member, Release]:
    """A release, and the user's place in its project."""
    actor = actor_for(user, get_object_or_404(Release, pk=pk).project_id)
    return actor, get_object_or_404(releases(actor), pk=pk)


def sees_targets(actor: Member, release: Release) -> bool:
    """Whether this person may get a target, a lock, or the result for a single case."""
    return actor.is_admin or not release.hides_targets


def given_away(actor: Member, release: Release) -> secrecy.GivenAway | None:
    """For an admin: what open releases reveal of one that hides its targets."""
    if not (actor.is_admin and release.hides_targets):
        return None
    if release.is_ready:
        return secrecy.shared_by(release)
    if release.basis == Release.Basis.WORK and not release.only_secret_cases:
        return candidates.given_away(candidates.Scope.of(actor.project, release.chosen_subsets))
    return None


def sent_back_since(release: Release) -> int:
    """How many of its cases have gone back since, because someone's work was not to be trusted."""
    rounds = Round.objects.filter(
        cause__in=Round.SENT_BACK,
        created_at__gt=release.created_at,
        case__project=release.project_id,
    )
    return release.cases.filter(original_key__in=rounds.values("case__original")).count()


def frozen(
    release: Release, subset: str | None = None, split: str | None = None
) -> QuerySet[FrozenCase]:
    """The rows of a release in order: all, or those of one subset or split."""
    part = {"subset": subset, "split": split}
    given = {name: value for name, value in part.items() if value is not None}
    return release.cases.filter(**given).order_by("number")


def records(
    release: Release, subset: str | None = None, split: str | None = None
) -> Iterator[Json]:
    """The rows that `frozen` gives, as JSON objects. That is several times as fast as `cases`."""
    lines = frozen(release, subset, split).values_list("line", flat=True)
    return map(json.loads, lines.iterator(500))


def cases(release: Release, subset: str | None = None, split: str | None = None) -> Iterator[Case]:
    """The rows that `frozen` gives, as the library's cases."""
    return map(from_json, records(release, subset, split))
