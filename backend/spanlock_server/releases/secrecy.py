"""Hidden targets stay hidden: a hidden and an open release share a case only if an admin says so.

Two cases are the same if any of their sources are, original or variant, spaces and capitals aside.
A corrected target is also given away as a neighbouring sentence in a variant of any release, since
even a release that hides its targets shows its sources.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from django.db.models import QuerySet, TextChoices

from spanlock.cases import Case
from spanlock.formats import jsonl
from spanlock.perturbations.neighbours import split_off
from spanlock_server.audit.services import record
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Project
from spanlock_server.releases.models import Release


class Keys(NamedTuple):
    """A case as hashes: its sources, its targets that correct something, and its neighbours."""

    sources: tuple[int, ...]
    targets: tuple[int, ...]
    neighbours: tuple[int, ...]


class KeySets(NamedTuple):
    """The `Keys` of many cases."""

    sources: frozenset[int]
    targets: frozenset[int]
    neighbours: frozenset[int]

    @classmethod
    def of(cls, cases: Sequence[Keys]) -> "KeySets":
        return cls(*(frozenset(key for case in cases for key in case[at]) for at in range(3)))

    def meets(self, case: Keys) -> bool:
        return not all(map(frozenset.isdisjoint, self, case))


class IfGivenAway(TextChoices):
    HIDE = (
        "hide",
        "Hide the targets in every release that has them (this cannot affect copies that were"
        " already downloaded)",
    )
    LEAVE_OUT = "leave_out", "Leave those cases out of this release"
    KEEP = "keep", "Continue, and let researchers download the targets of those cases"


@dataclass(frozen=True, slots=True)
class GivenAway:
    """The `cases` of a release by which a hidden target gets known, and the `keys` that tell them.

    `shared` of them are in `releases` too. With `is_hidden` it hides their targets and those
    releases do not. Otherwise it is the reverse. The targets of `quoted` cases are neighbours in
    some release, and `quoting` cases have a neighbour that is a hidden target of another release.
    """

    cases: int
    releases: list[Release]
    keys: KeySets
    is_hidden: bool
    shared: int
    quoted: int
    quoting: int

    @property
    def release_ids(self) -> list[int]:
        return [release.pk for release in self.releases]

    @property
    def warning(self) -> str:
        names, these = ", ".join(map(str, self.releases)), f"{self.shared:,} of these cases"
        if self.is_hidden:
            shared = f"Researchers can download the targets of {these} from {names}."
        else:
            shared = (
                f"Researchers could then download the targets of {these}, which are hidden in"
                f" {names}."
            )
        return f"{shared if self.shared else ''} {self.about_neighbours}".strip()

    @property
    def about_neighbours(self) -> str:
        """The part of the warning that hiding other releases would not end. It may be empty."""
        quoted = (
            f"The targets of {self.quoted:,} of these cases appear as neighbouring sentences in"
            " variants, which researchers can download."
        )
        quoting = (
            f"Variants of {self.quoting:,} of these cases show another release's hidden targets."
        )
        return f"{quoted if self.quoted else ''} {quoting if self.quoting else ''}".strip()

    def includes(self, case: Keys) -> bool:
        return self.keys.meets(case)

    def check(self, choice: str, total: int = 0) -> None:
        """Refuse unless `choice` is one of `IfGivenAway` that helps, and leaves some of `total`."""
        if choice == IfGivenAway.LEAVE_OUT and self.cases == total:
            detail = f"{self.warning} There is no other case, so the release would be empty."
            raise RefusedError("empty_release", detail, attr="if_given_away")
        if choice == IfGivenAway.HIDE and self.about_neighbours:
            detail = (
                f"{self.about_neighbours} Hiding the targets would not prevent that. Choose another"
                " option."
            )
            raise RefusedError("given_away", detail, attr="if_given_away")
        if choice not in IfGivenAway.values:
            detail = f"{self.warning} Choose what to do about them."
            raise RefusedError("given_away", detail, attr="if_given_away")


def keys(source: str, targets: Iterable[str], variants: Sequence[str]) -> Keys:
    """Those of a case, from its original's `source` and `targets` and its `variants`' sources."""
    tokens, changed = source.split(), [it.split() for it in variants]
    longer = [words for words in changed if len(words) > len(tokens)]
    neighbours = [edit.tokens for words in longer for edit in split_off(tokens, words)[0]]
    corrected = [target.split() for target in targets if target != source]
    return Keys(_hashes([tokens, *changed]), _hashes(corrected), _hashes(neighbours))


def _hashes(sentences: Iterable[Sequence[str]]) -> tuple[int, ...]:
    return tuple([hash("".join(words).casefold()) for words in sentences])


def keys_in(cases: Iterable[Case]) -> Iterator[Keys]:
    for case in cases:
        yield keys(case.original.source, case.original.targets, [it.source for it in case.variants])


@lru_cache(maxsize=8)
def _stored_keys(release: Release, checksum: str) -> Sequence[Keys]:
    records = map(json.loads, release.cases.values_list("line", flat=True).iterator(500))
    if release.language.by_character:  # Its lines are stored without spaces between the tokens.
        return list(keys_in(map(jsonl.from_json, records)))
    return list(map(_keys_of_record, records))


def _keys_of_record(record: jsonl.Json) -> Keys:
    targets = [record["target"], *record.get(jsonl.OTHER_TARGETS, ())]
    return keys(record["source"], targets, [it["source"] for it in record["variants"]])


@lru_cache(maxsize=256)  # Every release is asked for these, and most have few or none.
def _stored_neighbours(release: Release, checksum: str) -> frozenset[int]:
    return KeySets.of(_stored_keys(release, checksum)).neighbours


def given_away(
    project: Project, cases: Iterable[Keys], *, is_hidden: bool, stored_as: Release | None = None
) -> GivenAway | None:
    """What a release of `cases` that `is_hidden`, or is open, would give away or have given away.

    `stored_as` is that release, if the project has it already.
    """
    others = [it for it in _ready(project) if it != stored_as]
    if not (is_hidden or any(other.hides_targets for other in others)):
        return None
    wanted = list(cases)
    own = KeySets.of(wanted)
    shared: dict[Release, frozenset[int]] = {}
    shown, secret = set(own.neighbours if is_hidden else ()), set[int]()
    for other in others:
        if is_hidden:
            shown |= _stored_neighbours(other, other.checksum)
        if other.hides_targets != is_hidden or (other.hides_targets and own.neighbours):
            theirs = KeySets.of(_stored_keys(other, other.checksum))
            if other.hides_targets != is_hidden:
                shared[other] = own.sources & theirs.sources
            if other.hides_targets:
                secret |= theirs.targets
    known = KeySets(
        frozenset[int]().union(*shared.values()),
        own.targets & shown,
        own.neighbours & secret,
    )
    if not any(known):
        return None
    counts = (sum(not known[at].isdisjoint(case[at]) for case in wanted) for at in range(3))
    releases = [release for release in shared if shared[release]]
    return GivenAway(sum(map(known.meets, wanted)), releases, known, is_hidden, *counts)


def shared_by(release: Release) -> GivenAway | None:
    """`given_away` for a release whose cases are stored."""
    project, hides = release.project, release.hides_targets
    is_alike = not project.releases.exclude(hides_targets=hides).exists()
    releases = {release, *_ready(project)} if hides else ()
    if is_alike and not any(_stored_neighbours(it, it.checksum) for it in releases):
        return None
    cases = _stored_keys(release, release.checksum)
    return given_away(project, cases, is_hidden=hides, stored_as=release)


def _ready(project: Project) -> QuerySet[Release]:
    return project.releases.exclude(checksum="").reverse()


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
            found.check(choice)
            waiting += [other for other in found.releases if other not in waiting]


def _hide(release: Release) -> None:
    if not release.hides_targets:
        release.hides_targets = True
        release.save(update_fields=["hides_targets"])
        name, project_id = str(release), release.project_id
        record("release.changed", project_id=project_id, release=name, hides_targets=True)
