"""Hidden targets stay hidden: a hidden and an open release share a case only if an admin says so.

Two cases are the same if their originals' sources are, but for spaces and capitals.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import TextChoices

from spanlock_server.audit.services import record
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Project
from spanlock_server.releases.models import Release


class IfGivenAway(TextChoices):
    HIDE = "hide", "Hide the targets in all these releases. Downloaded copies stay known"
    LEAVE_OUT = "leave_out", "Leave those cases out of this release"
    KEEP = "keep", "Go ahead, and let researchers get those targets"


@dataclass(frozen=True, slots=True)
class GivenAway:
    """The `cases` that a release shares with `releases`, by the `keys` of their sources.

    With `is_hidden` it hides their targets and those releases do not. Otherwise it is the reverse.
    """

    cases: int
    releases: list[Release]
    keys: frozenset[int]
    is_hidden: bool

    @property
    def release_ids(self) -> list[int]:
        return [release.pk for release in self.releases]

    @property
    def warning(self) -> str:
        names, these = ", ".join(map(str, self.releases)), f"{self.cases:,} of these cases"
        if self.is_hidden:
            return f"Researchers can get the targets of {these} from {names}."
        return f"Researchers would get the targets of {these}, which are hidden in {names}."

    def check(self, choice: str, total: int = 0) -> None:
        """Refuse unless `choice` is one of `IfGivenAway`, and leaves some of `total` cases."""
        if choice == IfGivenAway.LEAVE_OUT and self.cases == total:
            detail = f"{self.warning} There is no other case, so the release would be empty."
            raise RefusedError("empty_release", detail, attr="if_given_away")
        if choice not in IfGivenAway.values:
            detail = f"{self.warning} Choose what to do about them."
            raise RefusedError("given_away", detail, attr="if_given_away")


def key(source: str) -> int:
    return hash("".join(source.split()).casefold())


def keys_of(release: Release) -> Sequence[int]:
    """The `key` of each case that is stored for `release`."""
    return _keys(release, release.checksum)


@lru_cache(maxsize=32)
def _keys(release: Release, checksum: str) -> Sequence[int]:
    lines = release.cases.values_list("line", flat=True).iterator(500)
    return [key(json.loads(line)["source"]) for line in lines]


def given_away(project: Project, keys: Iterable[int], *, is_hidden: bool) -> GivenAway | None:
    """What a hidden release of these cases shares with the open ones, or the other way round."""
    others = project.releases.filter(hides_targets=not is_hidden).exclude(checksum="").reverse()
    wanted = list(keys) if others else []
    shared = {release: set(keys_of(release)).intersection(wanted) for release in others}
    if not (known := frozenset[int]().union(*shared.values())):
        return None
    cases = sum(it in known for it in wanted)
    return GivenAway(cases, [release for release in shared if shared[release]], known, is_hidden)


def shared_by(release: Release) -> GivenAway | None:
    """`given_away` for a release whose cases are stored."""
    if not release.project.releases.exclude(hides_targets=release.hides_targets).exists():
        return None
    return given_away(release.project, keys_of(release), is_hidden=release.hides_targets)


def enforce(release: Release, choice: str) -> None:
    """Do as the admin chose about what `release`, just saved, shares with others, or refuse.

    The project must be locked, so that two releases cannot pass this at the same moment.
    """
    if choice == IfGivenAway.KEEP or not (found := shared_by(release)):
        return
    # Cases that were to be left out can be here only if another release has changed meanwhile.
    found.check(choice if choice == IfGivenAway.HIDE else "")
    waiting = [release]
    while waiting:  # Each release that is now hidden may share further cases with an open one.
        _hide(current := waiting.pop())
        if found := shared_by(current):
            waiting += [other for other in found.releases if other not in waiting]


def _hide(release: Release) -> None:
    if not release.hides_targets:
        release.hides_targets = True
        release.save(update_fields=["hides_targets"])
        name, project_id = str(release), release.project_id
        record("release.changed", project_id=project_id, release=name, hides_targets=True)
