"""Hidden targets stay hidden: a hidden and an open release share a case only if an admin says so.

Two cases are the same if any of their sources are, original or variant, spaces and capitals aside.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from django.db.models import TextChoices

from spanlock.cases import Case
from spanlock_server.audit.services import record
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Project
from spanlock_server.releases.models import Release

# A hash of each of a case's sources.
Keys = tuple[int, ...]


class IfGivenAway(TextChoices):
    HIDE = "hide", "Hide the targets in every release that has them. Downloaded copies stay known"
    LEAVE_OUT = "leave_out", "Leave the shared cases out of this release"
    KEEP = "keep", "Go ahead, and let researchers get the targets of the shared cases"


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

    def holds(self, case: Keys) -> bool:
        return not self.keys.isdisjoint(case)

    def check(self, choice: str, total: int = 0) -> None:
        """Refuse unless `choice` is one of `IfGivenAway`, and leaves some of `total` cases."""
        if choice == IfGivenAway.LEAVE_OUT and self.cases == total:
            detail = f"{self.warning} There is no other case, so the release would be empty."
            raise RefusedError("empty_release", detail, attr="if_given_away")
        if choice not in IfGivenAway.values:
            detail = f"{self.warning} Choose what to do about them."
            raise RefusedError("given_away", detail, attr="if_given_away")


def keys(sources: Iterable[str]) -> Keys:
    return tuple(hash("".join(source.split()).casefold()) for source in sources)


def keys_in(cases: Iterable[Case]) -> Iterator[Keys]:
    return (keys(sample.source for sample in case.samples) for case in cases)


@lru_cache(maxsize=8)
def _stored_keys(release: Release, checksum: str) -> Sequence[Keys]:
    records = map(json.loads, release.cases.values_list("line", flat=True).iterator(500))
    return [keys(it["source"] for it in (record, *record["variants"])) for record in records]


def given_away(project: Project, cases: Iterable[Keys], *, is_hidden: bool) -> GivenAway | None:
    """What a hidden release of these cases shares with the open ones, or the other way round."""
    others = project.releases.filter(hides_targets=not is_hidden).exclude(checksum="").reverse()
    wanted = list(cases) if others else []
    own = frozenset(chain.from_iterable(wanted))
    shared = {it: own.intersection(chain(*_stored_keys(it, it.checksum))) for it in others}
    if not (known := frozenset[int]().union(*shared.values())):
        return None
    count = sum(not known.isdisjoint(case) for case in wanted)
    return GivenAway(count, [release for release in shared if shared[release]], known, is_hidden)


def shared_by(release: Release) -> GivenAway | None:
    """`given_away` for a release whose cases are stored."""
    if not release.project.releases.exclude(hides_targets=release.hides_targets).exists():
        return None
    cases = _stored_keys(release, release.checksum)
    return given_away(release.project, cases, is_hidden=release.hides_targets)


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
