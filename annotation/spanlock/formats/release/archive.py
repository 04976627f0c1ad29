"""The release archive: a zip file that is ready to publish."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import count
from tempfile import TemporaryFile
from typing import IO

from spanlock.cases import Case
from spanlock.errors import InputError, Problem
from spanlock.files.spreadsheets import write_csv
from spanlock.files.zips import Member, blocks, write_zip
from spanlock.formats import jsonl, m2, para
from spanlock.formats.corpus import rows
from spanlock.formats.folders import ARCHIVE_VERSION, CASES, MANIFEST
from spanlock.formats.release import parquet
from spanlock.formats.release.card import Configs, ReleaseInfo, write_card
from spanlock.formats.release.licenses import OTHER, hub_fields
from spanlock.formats.release.statistics import Statistics
from spanlock.formats.spacing import stated
from spanlock.languages import ENGLISH, get_language

_EVERY_SUBSET = "default"  # What `datasets` calls the configuration that it loads unasked.
_NO_SUBSET = "all"
_NO_SPLIT = "test"
_TABLE = "cases.csv"
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def write_release(cases: Iterable[Case], info: ReleaseInfo) -> Iterator[bytes]:
    """The archive of `cases`, in pieces. `info` gives its name, version and dataset card.

    The cases are read once. `cases.jsonl` is sent as they come; the other files wait in a temporary
    file.
    """
    with TemporaryFile() as file:
        yield from write_zip(_members(cases, info, _Contents(_Spool(file))))


def archive_name(info: ReleaseInfo) -> str:
    """The top folder of the release that `info` describes; with `.zip`, a safe file name."""
    return _slug(f"{info.name}-{info.version}", keep=".-") or "release"


def _members(cases: Iterable[Case], info: ReleaseInfo, contents: "_Contents") -> Iterator[Member]:
    checksums: dict[str, dict[str, object]] = {}

    def member(path: str, pieces: Iterable[bytes]) -> Member:
        def measured() -> Iterator[bytes]:
            digest, size = sha256(), 0
            for block in blocks(pieces):
                digest.update(block)
                size += len(block)
                yield block
            checksums[path] = {"bytes": size, "sha256": digest.hexdigest()}

        return f"{archive_name(info)}/{path}", measured()

    yield member(CASES, (contents.add(case, number) for number, case in enumerate(cases, 1)))
    if not contents.subsets:
        raise InputError(Problem("empty_release", "A release needs at least one case."))
    for path in sorted(contents.spool.paths() - contents.left_out.keys()):
        yield member(path, contents.read(path))
        if contents.needs_parquet and path.startswith("data/"):
            name = f"{path.removesuffix('.jsonl')}.parquet"
            shape = contents.has_references, contents.language, contents.has_names
            yield member(name, parquet.from_jsonl(contents.read(path), *shape))
    if hub_fields(info.license).get("license") == OTHER:
        yield member("LICENSE", [f"{info.license}\n\n{info.terms}".strip().encode(), b"\n"])
    subsets = dict(sorted(contents.subsets.items()))
    notes = [f"{path} is left out. {why}" for path, why in sorted(contents.left_out.items())]
    yield member(
        "README.md",
        [write_card(info, subsets, contents.configs(), notes, contents.language).encode()],
    )
    manifest = {
        "format_version": ARCHIVE_VERSION,
        "name": info.name,
        "version": info.version,
        "date": info.date,
        **stated(contents.language.code),
        "tools": dict(info.tools),
        "subsets": {
            name: {"folder": contents.folders[name], "cases": s.cases, "variants": s.variants}
            for name, s in subsets.items()
        },
        "left_out": contents.left_out,
        "files": checksums,
    }
    text = json.dumps(manifest, ensure_ascii=False, indent=2, sort_keys=True)
    yield f"{archive_name(info)}/{MANIFEST}", [f"{text}\n".encode()]


class _Contents:
    """Takes each case, and adds its part to every file."""

    def __init__(self, spool: "_Spool") -> None:
        self.spool = spool
        self.subsets: defaultdict[str, Statistics] = defaultdict(Statistics)
        self.folders = _Names(_NO_SUBSET, keep="-", taken={_EVERY_SUBSET})
        self.left_out: dict[str, str] = {}
        self.needs_parquet = self.has_references = self.has_names = False
        self.language = ENGLISH
        self._splits = _Names(_NO_SPLIT, keep="", taken={"all"})  # Reserved by `datasets`.

    def read(self, path: str) -> Iterator[bytes]:
        """A whole file. The table waits as JSON, as only the last case settles its columns."""
        pieces = self.spool.read(path)
        if path != _TABLE:
            return pieces
        cells = (row for it in pieces for line in it.splitlines() for row in json.loads(line))
        shape = self.language.code, self.has_references, self.has_names
        return write_csv(rows.case_table(cells, *shape))

    def add(self, case: Case, number: int) -> bytes:
        """Returns the case's line of `cases.jsonl`."""
        self.subsets[case.subset].add(case)
        self.language = get_language(case.language)
        add, home = self.spool.add, f"benchmark/{self.folders[case.subset]}"
        (line,), (block,) = jsonl.write_jsonl([case]), para.write_para([case])
        (inputs,) = para.write_inputs([case])
        self.has_references |= bool(case.original.other_targets)
        self.has_names |= case.has_names
        is_uneven = self.has_references or self.has_names
        self.needs_parquet = self.needs_parquet or is_uneven or parquet.has_date(line)
        add(f"{self._data_path(case.subset, case.split)}.jsonl", line)
        add(_TABLE, jsonl.json_line(list(rows.rows_of(case))))
        add("input.txt", inputs)
        add("input.jsonl", jsonl.input_lines(case, number))
        for folder in [home, f"{home}/{self._splits[case.split]}"] if case.split else [home]:
            add(f"{folder}/para.txt", block)
            add(f"{folder}/input.txt", inputs)
        self._add_m2(case, number, home)
        return line

    def _add_m2(self, case: Case, number: int, home: str) -> None:
        """An M2 file that can't have every block is left out, or its lines would be shifted."""
        written: list[str] = []
        why = f"The locks of case {case.id or number} are not known for every sample."
        try:
            for sample, locks in zip(case.samples, m2.known_locks(case), strict=True):
                if locks is None:
                    break
                written.append(m2.format_sample(sample, locks))
        except InputError as error:
            why = str(error)
        for name, wanted in (("originals.m2", 1), ("input.m2", len(case.variants) + 1)):
            if len(written) >= wanted:
                self.spool.add(f"{home}/{name}", "".join(written[:wanted]).encode())
            else:
                self.left_out.setdefault(f"{home}/{name}", why)

    def _data_path(self, subset: str, split: str) -> str:
        return f"data/{self.folders[subset]}/{self._splits[split]}"

    def configs(self) -> Configs:
        configs: dict[str, dict[str, list[str]]] = {_EVERY_SUBSET: {}}
        ending = "parquet" if self.needs_parquet else "jsonl"
        for subset, counts in sorted(self.subsets.items()):
            for split in sorted(counts.splits, reverse=True):
                for name in (_EVERY_SUBSET, self.folders[subset]):
                    paths = configs.setdefault(name, {}).setdefault(self._splits[split], [])
                    paths.append(f"{self._data_path(subset, split)}.{ending}")
        return configs


class _Names(dict[str, str]):
    """For each name, one that any file system takes, and tells from the others."""

    def __init__(self, blank: str, keep: str, taken: set[str]) -> None:
        self._blank, self._keep, self._taken = blank, keep, taken

    def __missing__(self, name: str) -> str:
        stem = _slug(name, self._keep) or self._blank
        choices = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        self[name] = next(choice for choice in choices if choice.casefold() not in self._taken)
        self._taken.add(self[name].casefold())
        return self[name]


def _slug(name: str, keep: str) -> str:
    slug = re.sub(rf"[^\w{keep}]+", "_", name)[:60].strip("_.-")
    return f"{slug}_" if _RESERVED_ON_WINDOWS.fullmatch(slug) else slug


class _Spool:
    """Many files that grow side by side, in one temporary file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._end = file, 0
        self._waiting: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._parts: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def paths(self) -> set[str]:
        return set(self._waiting)

    def add(self, path: str, piece: bytes) -> None:
        waiting = self._waiting[path]
        waiting += piece
        if len(waiting) >= 2**16:
            self._parts[path].append((self._end, len(waiting)))
            self._end += self._file.write(waiting)
            waiting.clear()

    def read(self, path: str) -> Iterator[bytes]:
        for offset, size in self._parts[path]:
            self._file.seek(offset)
            yield self._file.read(size)
        yield bytes(self._waiting[path])
