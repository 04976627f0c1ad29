"""What a project's earlier releases mean for a new one: ids and splits that last."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from django.db.models import QuerySet

from spanlock.cases import Case
from spanlock.formats.jsonl import from_json
from spanlock_server.corpora.models import Original
from spanlock_server.releases.models import Release

# Of a case without a split, in a release where others have one. A later release may draw it one.
UNASSIGNED = "unassigned"


class Entry(NamedTuple):
    """What tells a case from others. `original` is the key of its `Original`, where known."""

    original: int | None
    id: str
    subset: str
    split: str
    source: str
    variants: int

    @classmethod
    def of(cls, case: Case, original: int | None) -> "Entry":
        variants = hash(tuple(variant.source for variant in case.variants))
        split = "" if case.split == UNASSIGNED else case.split
        return cls(original, case.id, case.subset, split, case.original.source, variants)

    @property
    def stem(self) -> str:
        """The id without the suffix that a repeated one gets."""
        return re.sub(r"\.\d+$", "", self.id)


# How a row is matched with a case when its original is unknown or was deleted, surest first.
_LIKENESSES: Sequence[Callable[[Entry], Hashable]] = (
    lambda entry: (entry.source, entry.subset, entry.id, entry.variants),
    lambda entry: (entry.source, entry.subset, entry.stem, entry.variants),
    lambda entry: (entry.source, entry.subset, entry.stem),
    lambda entry: (entry.source, entry.variants),
    lambda entry: entry.source,
)


def lasting(release: Release, entries: Sequence[Entry]) -> list[Entry]:
    """`entries` with the ids and splits that they were last released with.

    A new case gets an id that no case has had, and the split of any released case with its source.
    """
    ids: dict[int, str] = {}
    splits: dict[str, str] = {}
    own_splits: dict[int, str] = {}
    claimed: set[str] = set()
    ever: set[str] = set()
    originals = Original.objects.filter(case__in=release.project.cases.all())
    present = set(originals.values_list("pk", flat=True))
    for earlier in _earlier_releases(release):
        rows = list(_entries(earlier))
        for index, row in _matched(entries, rows, present):
            if index not in ids and row.id not in claimed:
                ids[index] = row.id
                claimed.add(row.id)
            if row.split:
                own_splits.setdefault(index, row.split)
        ever.update(row.id for row in rows)
        splits = {row.source: row.split for row in rows if row.split} | splits
    names = _unique(entries, ids, ever)
    return [
        entry._replace(
            id=name, split=own_splits.get(index) or splits.get(entry.source, entry.split)
        )
        for index, (entry, name) in enumerate(zip(entries, names, strict=True))
    ]


def lasting_in_file(release: Release, entries: Sequence[Entry]) -> list[Entry]:
    """For a loaded benchmark, whose ids are its own.

    Splits that are asked for replace the file's, and follow earlier versions that were split alike.
    """
    if release.splits:
        versions = _earlier_releases(release).filter(name=release.name).reverse()
        alike = (earlier for earlier in versions if earlier.splits == release.splits)
        splits = {row.source: row.split for earlier in alike for row in _entries(earlier)}
        entries = [entry._replace(split=splits.get(entry.source, "")) for entry in entries]
    names = _unique(entries, {}, set())
    return [entry._replace(id=name) for entry, name in zip(entries, names, strict=True)]


def _unique(entries: Sequence[Entry], kept: Mapping[int, str], taken: set[str]) -> Iterator[str]:
    for index, entry in enumerate(entries):
        name = kept.get(index, entry.id)
        if name and index not in kept and name in taken:
            choices = (f"{entry.id}.{number}" for number in count(index + 1))
            name = next(choice for choice in choices if choice not in taken)
        taken.add(name)
        yield name


def _matched(
    entries: Sequence[Entry], rows: Sequence[Entry], present: Collection[int]
) -> Iterator[tuple[int, Entry]]:
    """Each row of one release that is among `entries`, with its index there.

    `present` are the keys of the project's originals. Undoing an import deletes some.
    """
    known = {row.original: row for row in rows if row.original in present}
    yield from ((at, known[it.original]) for at, it in enumerate(entries) if it.original in known)
    rows = [row for row in rows if row.original not in present]
    free = {index: entry for index, entry in enumerate(entries) if entry.original not in known}
    for likeness in _LIKENESSES if rows else ():
        waiting = defaultdict(list)
        for index in reversed(free):
            waiting[likeness(free[index])].append(index)
        unmatched = []
        for row in rows:
            if alike := waiting.get(likeness(row)):
                del free[index := alike.pop()]
                yield index, row
            else:
                unmatched.append(row)
        rows = unmatched


def _earlier_releases(release: Release) -> QuerySet[Release]:
    """The project's ready releases of the same basis, newest first."""
    return release.project.releases.filter(basis=release.basis).exclude(checksum="")


def _entries(release: Release) -> Iterator[Entry]:
    rows = release.cases.order_by("number").values_list("line", "original_key")
    return (Entry.of(from_json(json.loads(line)), key) for line, key in rows.iterator(500))
