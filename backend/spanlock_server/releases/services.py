"""Ask for a release: of the project's complete cases, of a file, or of the released RobustGEC.

`details` are the fields that an admin writes: see `DETAILS`. Each service returns the release with
its job, which makes it ready.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from django.db import transaction

from spanlock.cases import Case
from spanlock.files.inputs import InputFile
from spanlock.files.options import OptionError
from spanlock.formats import robustgec
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.jsonl import write_jsonl
from spanlock.formats.reading import GUESS, Need, read
from spanlock.formats.release.splits import Splits
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.importing.services import checked_uploads
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs import uploads
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.projects.services import lock_project, note
from spanlock_server.releases import candidates, secrecy
from spanlock_server.releases.freezing import FREEZE, NOTHING_COMPLETE
from spanlock_server.releases.models import Clean, Release
from spanlock_server.releases.secrecy import IfGivenAway

DETAILS = ["name", "version", "description", "license", "terms", "citation", "hides_targets"]


def freeze(
    actor: Member,
    *,
    subsets: Collection[str] = (),
    splits: Splits | None = None,
    if_given_away: str = "",
    **details: Any,
) -> Release:
    """Release the complete cases of `subsets`, or of all.

    `splits` divides those that have no split yet, by default as in the last release. If a hidden
    and an open release would share a case, this is refused until `if_given_away` says what to do.
    """
    actor.require(Role.ADMIN)
    scope = candidates.Scope.of(actor.project, subsets)
    if not (sizes := scope.sizes()):
        raise RefusedError("empty_release", NOTHING_COMPLETE)
    for name in subsets:
        if name not in sizes:
            detail = f"No complete case is in a subset named “{name}”."
            raise RefusedError("unknown_subset", detail, attr="subsets")
    details.setdefault("hides_targets", hides_by_default(actor.project))
    release = Release(chosen_subsets=sorted(set(subsets)), **details)
    if found := candidates.given_away(scope, is_hidden=release.hides_targets):
        found.check(if_given_away, scope.cases().count())
    with transaction.atomic():
        return _create(actor, release, splits or last_splits(actor.project), if_given_away)


def last_splits(project: Project) -> Splits | None:
    """How the project's last release was divided, if it was."""
    last = project.releases.filter(basis=Release.Basis.WORK).exclude(checksum="").first()
    return Splits.from_json(last.splits) if last and last.splits else None


def hides_by_default(project: Project) -> bool:
    """A new version holds the cases of the earlier ones, and would give their targets away."""
    return project.releases.filter(basis=Release.Basis.WORK, hides_targets=True).exists()


def load(
    actor: Member, given: InputFile | Path, reading: CorpusOptions = GUESS, **options: Any
) -> Release:
    """Release a benchmark unchanged, from a file in any format that has variants, or from a folder.

    The `options` are `details`, and `splits` and `if_given_away` as for `freeze`.
    """
    actor.require(Role.ADMIN)
    files = [given] if isinstance(given, Path) else checked_uploads(actor, [given])
    found = read(files, reading, need=Need.VARIANTS)
    # A para.txt states no language, and a project in any language may load an English benchmark.
    own = actor.project.text_language
    if not (own.is_english or found.stated_language or found.other_languages(own)):
        found = read(files, replace(reading, language=own.code), need=Need.VARIANTS)
    cases = found.cases()
    return _load(actor, as_file("cases.jsonl", cases), cases, basis=Release.Basis.FILE, **options)


def load_robustgec(
    actor: Member, file: InputFile | None = None, clean: str = Clean.NONE, **options: Any
) -> Release:
    """From a zip of the authors' repository; without one, the job downloads the benchmark.

    `clean` leaves variants out as `spanlock audit -o` does: see `Clean`.
    """
    cases: list[Case] = []
    for received in checked_uploads(actor, [file] if file else []):
        cases = robustgec.unpack(received, robustgec.RELEASED)
        file = as_file("cases.jsonl", cases)
    credit: dict[str, Any] = {
        "name": "RobustGEC (cleaned)" if clean else "RobustGEC",
        "description": f"The benchmark of {robustgec.REPOSITORY} at {robustgec.COMMIT[:7]}.",
        "terms": robustgec.TERMS,
        "citation": robustgec.CITATION,
    }
    given = {name: value for name, value in options.items() if value}
    return _load(actor, file, cases, basis=Release.Basis.ROBUSTGEC, clean=clean, **credit | given)


def as_file(name: str, cases: Iterable[Case]) -> InputFile:
    """Cases in a form that can travel to a worker."""
    return InputFile.from_bytes(name, b"".join(write_jsonl(cases)))


def parse_splits(weights: str, seed: int = 0) -> Splits | None:
    """From `80/10/10`. An empty text asks for no splits."""
    if not weights:
        return None
    try:
        return Splits.parse(weights, seed)
    except OptionError:
        detail = "Give the sizes of train, dev and test, such as 80/10/10."
        raise RefusedError("bad_splits", detail, attr="splits") from None


def set_hidden(
    actor: Member, release: Release, *, hides_targets: bool, if_given_away: str = ""
) -> None:
    """Who may see the targets is the one thing about a ready release that can change.

    `if_given_away` is as for `freeze`, but no case can be left out.
    """
    actor.require(Role.ADMIN)
    if not release.is_ready:
        raise ConflictError("not_ready", "This release is not ready yet.")
    if if_given_away == IfGivenAway.HIDE and not hides_targets:
        if_given_away = ""  # It cannot both show and hide them.
    with transaction.atomic():
        stored = lock_project(actor.project_id).releases.get(pk=release.pk)
        if stored.hides_targets != hides_targets or if_given_away:
            stored.hides_targets = hides_targets
            stored.save(update_fields=["hides_targets"])
            secrecy.enforce(stored, if_given_away)
            changes = {"hides_targets": hides_targets, "if_given_away": if_given_away}
            note(actor, "release.changed", release=str(release), **changes)
    release.hides_targets = hides_targets


@transaction.atomic
def discard(actor: Member, release: Release) -> None:
    """Stop and forget a release that is not ready."""
    actor.require(Role.ADMIN)
    if release.job:
        jobs.cancel(release.job)
    if Release.objects.filter(pk=release.pk).exclude(checksum="").exists():
        raise ConflictError("frozen", "A finished release cannot be discarded.")
    note(actor, "release.discarded", release=str(release))
    _delete(release)


def _load(
    actor: Member,
    file: InputFile | None,
    cases: Sequence[Case],
    splits: Splits | None = None,
    if_given_away: str = "",
    clean: str = Clean.NONE,
    **fields: Any,
) -> Release:
    release = Release(**fields)
    keys = secrecy.keys_in(cases)
    if found := secrecy.given_away(actor.project, keys, is_hidden=release.hides_targets):
        found.check(if_given_away, len(cases))
    with uploads.storing([file] if file else []) as stored:
        release.upload = stored[0] if stored else None
        language = cases[0].language if cases else None
        return _create(actor, release, splits, if_given_away, language=language, clean=clean)


def _create(
    actor: Member,
    release: Release,
    splits: Splits | None,
    if_given_away: str,
    **for_job: str | None,
) -> Release:
    """The job asks again what is given away, since other releases may change while it waits."""
    release.only_secret_cases = if_given_away == IfGivenAway.LEAVE_OUT
    release.project = lock_project(actor.project_id)
    namesakes = release.project.releases.filter(name=release.name)
    for failed in namesakes.filter(job__state=Job.State.FAILED):
        _delete(failed)
    taken = set(namesakes.values_list("version", flat=True))
    if release.version in taken:
        detail = f"The release {release} already exists. Enter a different version."
        raise RefusedError("version_taken", detail, attr="version")
    release.version = release.version or next(f"{n}.0" for n in count(1) if f"{n}.0" not in taken)
    release.clean_fields(exclude={field.name for field in Release._meta.fields} - set(DETAILS))
    release.splits = splits and splits.to_json()
    release.job = jobs.enqueue(FREEZE, actor.project_id, if_given_away=if_given_away, **for_job)
    release.save()
    note(actor, "release.requested", release=str(release), if_given_away=if_given_away)
    return release


def _delete(release: Release) -> None:
    if release.upload:
        release.upload.delete()
    release.delete()
