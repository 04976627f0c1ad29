"""The files that a release can be downloaded as. All are streamed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponseBase
from django.utils.text import slugify

from spanlock.cases import Case
from spanlock.files import spreadsheets, xlsx
from spanlock.formats import jsonl, m2, para
from spanlock.formats.corpus import rows
from spanlock_server.downloads import attachment
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.jobs.models import Chunk
from spanlock_server.projects.models import Member
from spanlock_server.releases import selectors
from spanlock_server.releases.models import Release

ARCHIVE = "release.zip"
_TEXT = "text/plain; charset=utf-8"
_JSONL = "application/x-ndjson"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True, slots=True)
class Part:
    """A release, or one subset or split of it."""

    release: Release
    subset: str | None = None
    split: str | None = None

    def lines(self) -> Iterator[bytes]:
        found = selectors.frozen(self.release, self.subset, self.split)
        return (f"{line}\n".encode() for line in found.values_list("line", flat=True).iterator())

    def cases(self) -> Iterator[Case]:
        return selectors.cases(self.release, self.subset, self.split)

    def rows(self) -> spreadsheets.Rows:
        records = selectors.records(self.release, self.subset, self.split)
        return rows.record_rows(records, self.release.has_references, self.release.has_names)

    def inputs(self) -> Iterator[bytes]:
        """A case without an id goes by its number in the whole release."""
        found = selectors.frozen(self.release, self.subset, self.split)
        return map(jsonl.input_lines, self.cases(), found.values_list("number", flat=True))

    def archive(self) -> Iterator[bytes]:
        chunks = Chunk.objects.filter(upload=self.release.archive_id).order_by("pk")
        return map(bytes, chunks.values_list("content", flat=True).iterator(1))

    def samples_m2(self) -> Iterator[bytes]:
        for case in self.cases():
            for sample, locks in zip(case.samples, m2.known_locks(case), strict=True):
                yield m2.format_sample(sample, locks or ()).encode()


@dataclass(frozen=True, slots=True)
class File:
    name: str
    description: str
    media_type: str
    write: Callable[[Part], Iterator[bytes]]
    has_targets: bool = True


FILES = [
    File(
        "input.txt",
        "The sentences for your system to correct, one per line",
        _TEXT,
        lambda part: para.write_inputs(part.cases()),
        has_targets=False,
    ),
    File(
        "input.jsonl", "The same sentences, each with an id", _JSONL, Part.inputs, has_targets=False
    ),
    File(
        "para.txt",
        "The sentences and their corrections, in RobustGEC's format",
        _TEXT,
        lambda part: para.write_para(part.cases()),
    ),
    File(
        "cases.jsonl",
        "All cases, with ids, locked errors, edits and where each variant comes from",
        _JSONL,
        Part.lines,
    ),
    File(
        "cases.csv",
        "All cases as a table, with one row per sentence",
        "text/csv; charset=utf-8",
        lambda part: spreadsheets.write_csv(part.rows()),
    ),
    File(
        "cases.xlsx",
        "The same table as an Excel workbook",
        _XLSX,
        lambda part: xlsx.write_xlsx(part.rows()),
    ),
    File(
        "originals.m2",
        "The corrections of the originals in M2 format, for errant_compare",
        _TEXT,
        lambda part: m2.write_m2(part.cases()),
    ),
    File(
        "input.m2",
        "The corrections of every line of input.txt in M2 format",
        _TEXT,
        Part.samples_m2,
    ),
    File(
        ARCHIVE,
        "Everything needed to publish: RobustGEC's folder layout, a dataset card and checksums",
        "application/zip",
        Part.archive,
    ),
]


def available(actor: Member, release: Release) -> list[File]:
    """The files that this person may have, and that this release can be written as."""
    return [
        _described(file, release)
        for file in FILES
        if release.is_ready
        and file.name not in release.contents.get("unavailable", ())
        and (selectors.sees_targets(actor, release) or not file.has_targets)
    ]


def _described(file: File, release: Release) -> File:
    if file.name == "para.txt" and release.has_references:
        return replace(file, description=f"{file.description} (first reference only)")
    return file


def download(actor: Member, part: Part, name: str) -> HttpResponseBase:
    """`content` as a response, under a file name that includes the subset and the split."""
    pieces, archive = content(actor, part, name), part.release.archive
    prefixes = (slugify(label, allow_unicode=True) for label in (part.subset, part.split) if label)
    saved_as = archive.name if archive and name == ARCHIVE else "-".join([*prefixes, name])
    return attachment(saved_as, _named(name).media_type, pieces)


def content(actor: Member, part: Part, name: str) -> Iterator[bytes]:
    """The file of `FILES` called `name`, for `part`. Any refusal comes before the first byte."""
    actor.require(*selectors.READERS)
    release, file = part.release, _named(name)
    if file.has_targets and not selectors.sees_targets(actor, release):
        raise PermissionDenied(
            "This release hides its targets. Download input.txt or input.jsonl instead."
        )
    if not release.is_ready:
        raise ConflictError("not_ready", "This release is not ready yet.")
    if why := release.contents.get("unavailable", {}).get(name):
        raise RefusedError("file_unavailable", why)
    is_whole = part == Part(release)
    if name == ARCHIVE and not is_whole:
        raise RefusedError(
            "whole_only",
            "The zip is available only for the whole release, not for one subset or split.",
        )
    asked = f"{part.subset}{part.split}"
    if "\0" in asked or not selectors.frozen(release, part.subset, part.split).exists():
        raise RefusedError("unknown_part", "This release has no such subset or split.")
    return file.write(part)


def _named(name: str) -> File:
    for file in FILES:
        if file.name == name:
            return file
    raise Http404(
        f"There is no such file. A release has: {', '.join(file.name for file in FILES)}."
    )
