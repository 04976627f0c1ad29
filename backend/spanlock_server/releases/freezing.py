"""The job that makes a release: gather its cases, store them, and seal them with a checksum."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from importlib.metadata import version
from itertools import zip_longest
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO

from django.utils import timezone

from spanlock.cases import Case
from spanlock.checks import audit
from spanlock.errors import InputError, Problem
from spanlock.extraction.workers import batches
from spanlock.files.inputs import InputFile
from spanlock.formats import jsonl, robustgec
from spanlock.formats.conversion import with_perturbations
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import CorpusOptions, Sentence
from spanlock.formats.reading import Need, read
from spanlock.formats.release.archive import archive_name, write_release
from spanlock.formats.release.splits import Splits, assign_splits, check_neighbours
from spanlock.languages import get_language
from spanlock_server.audit.services import record
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs import uploads
from spanlock_server.jobs.models import Queue, Upload
from spanlock_server.jobs.running import Run
from spanlock_server.projects.services import lock_project
from spanlock_server.releases import candidates, history, secrecy
from spanlock_server.releases.contents import Contents
from spanlock_server.releases.history import Entry
from spanlock_server.releases.models import Clean, FrozenCase, Release
from spanlock_server.releases.snapshots import snapshot

FREEZE = jobs.JobType("freeze", Queue.BULK)
NOTHING_COMPLETE = "No case is complete yet, so there is nothing to release."


def freeze(run: Run, if_given_away: str = "", language: str | None = None, clean: str = "") -> None:
    release = Release.objects.select_related("project").filter(job=run.job).first()
    if release is None:  # An old job was retried after its release was discarded.
        return
    release.card = {"date": timezone.localdate().isoformat()}
    with TemporaryFile() as spool, NamedTemporaryFile() as archive:
        originals = []
        if release.basis == Release.Basis.WORK:
            originals = _gather_work(release, spool)
        else:
            _gather_benchmark(run, release, spool, language, clean)
        spoken = get_language(next(_read(spool)).language)
        release.card["tools"] = {"spanlock": version("spanlock"), **spoken.versions()}
        with run.step():
            release.cases.all().delete()
        cases = _stored(run, release, _finished(spool, release, originals), originals)
        archive.writelines(write_release(cases, release.info))
        archive.flush()
        name = f"{archive_name(release.info)}.zip"
        file = replace(InputFile.from_path(Path(archive.name)), name=name)
        secrecy.shared_by(release)  # It reads whole releases, which is done before any lock.
        with uploads.storing([file]) as (stored,), run.finishing():
            _seal(release, stored, if_given_away)


def _seal(release: Release, archive: Upload, if_given_away: str) -> None:
    lock_project(release.project_id)
    upload, release.upload = release.upload, None
    release.archive = archive
    release.save()
    secrecy.enforce(release, if_given_away)
    if upload:
        upload.delete()
    name, checksum = str(release), release.checksum
    record("release.frozen", project_id=release.project_id, release=name, checksum=checksum)


def _gather_work(release: Release, spool: IO[bytes]) -> list[int]:
    """Returns the key of each case's original."""
    originals = []
    with snapshot():
        scope = candidates.Scope.of(release.project, release.chosen_subsets)
        if release.only_secret_cases:
            scope = candidates.not_given_away(scope, is_hidden=release.hides_targets)
        preview = candidates.preview(scope)
        release.card |= candidates.review_figures(scope)
        for original, case in candidates.complete_cases(scope):
            originals.append(original)
            spool.writelines(jsonl.write_jsonl([case]))
    if not preview.cases:
        raise InputError(Problem("empty_release", NOTHING_COMPLETE))
    release.case_count = preview.cases
    release.left_out = [asdict(item) for item in preview.left_out]
    return originals


def _gather_benchmark(
    run: Run, release: Release, spool: IO[bytes], language: str | None, clean: str
) -> None:
    """The text is not changed. Locks and perturbations are added where the file has none."""
    if release.upload:
        with uploads.opened(release.upload) as file:
            cases = read([file], CorpusOptions(language=language), need=Need.VARIANTS).cases()
    else:
        cases = robustgec.download(robustgec.RELEASED)
    if clean:
        cases = _cleaned(run, release, cases, warn=clean == Clean.FINDINGS)
    if release.only_secret_cases:
        cases = _not_given_away(release, cases)
    release.case_count = len(cases)
    for done, sentence in enumerate(with_locks(map(Sentence.from_case, cases)), 1):
        spool.writelines(jsonl.write_jsonl([with_perturbations(sentence)]))
        run.progress(done, len(cases))


def _cleaned(run: Run, release: Release, cases: list[Case], warn: bool) -> list[Case]:
    """The description says so, because the page, the API and the dataset card all show it."""
    audits = []
    for result in audit.audit(cases, warn=warn):
        audits.append(result)
        run.progress(len(audits), len(cases))
    cleaning = audit.clean(cases, audits)
    release.description = f"{release.description}\n\n{cleaning.description(warn)}".strip()
    return cleaning.cases


def _not_given_away(release: Release, cases: list[Case]) -> list[Case]:
    keys = list(secrecy.keys_in(cases))
    if not (found := secrecy.given_away(release.project, keys, is_hidden=release.hides_targets)):
        return cases
    found.check(secrecy.IfGivenAway.LEAVE_OUT, total=len(cases))
    why = candidates.LeftOut("given_away", candidates.REASONS["given_away"], found.cases)
    release.left_out = [asdict(why)]
    return [case for case, key in zip(cases, keys, strict=True) if not found.includes(key)]


def _finished(spool: IO[bytes], release: Release, originals: Sequence[int]) -> Iterator[Case]:
    """The gathered cases, with their splits, and with ids that predictions can go by."""
    entries = [Entry.of(case, key) for case, key in zip_longest(_read(spool), originals)]
    if release.basis == Release.Basis.WORK:
        entries = history.lasting(release, entries)
        blank = history.UNASSIGNED if any(entry.split for entry in entries) else ""
        splits = [entry.split or blank for entry in entries]
    else:
        entries = history.lasting_in_file(release, entries)
        splits = [case.split for case in _read(spool)]
    if release.splits:
        kept = (replace(c, split=e.split) for c, e in zip(_read(spool), entries, strict=True))
        splits = assign_splits(kept, Splits.from_json(release.splits), keep=True)
        check_neighbours(replace(c, split=s) for c, s in zip(_read(spool), splits, strict=True))
    for case, entry, split in zip(_read(spool), entries, splits, strict=True):
        yield replace(case, id=entry.id, split=split)


def _read(spool: IO[bytes]) -> Iterator[Case]:
    spool.seek(0)
    return (jsonl.from_json(json.loads(line)) for line in spool)


def _stored(
    run: Run, release: Release, cases: Iterable[Case], originals: Sequence[int]
) -> Iterator[Case]:
    """Pass the cases on as they are stored. After the last, the release has its checksum."""
    digest, contents = sha256(), Contents()
    for batch in batches(enumerate(cases, 1), lambda _: 1, candidates.CASES_AT_ONCE):
        rows = []
        for number, case in batch:
            (encoded,) = jsonl.write_jsonl([case])
            digest.update(encoded)
            line = encoded.decode().removesuffix("\n")
            contents.add(case, line)
            place = {"number": number, "subset": case.subset, "split": case.split}
            key = originals[number - 1] if originals else None
            rows.append(FrozenCase(release_id=release.pk, line=line, original_key=key, **place))
        with run.step():
            FrozenCase.objects.bulk_create(rows)
        if release.basis == Release.Basis.WORK:
            run.progress(rows[-1].number, release.case_count)
        yield from (case for _, case in batch)
    release.checksum, release.contents = digest.hexdigest(), contents.to_json()
