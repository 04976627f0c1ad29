"""A paper's tables and figures for chosen submissions. A worker makes them, as a zip."""

from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from itertools import islice
from zipfile import ZIP_DEFLATED, ZipFile

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from spanlock.cases import Pair
from spanlock.errors import SpanlockError
from spanlock.reporting.bundle import bundle
from spanlock.reporting.condensed import Condensed, condense
from spanlock.scoring.gleu import corpus_gleu
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.evaluation import selectors, splits
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.reports import report_of
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects.models import Member
from spanlock_server.releases.models import Release
from spanlock_server.releases.selectors import sees_targets

BUNDLE = jobs.JobType("bundle", Queue.BULK)
MOST_ENTRIES = 20


def ask(actor: Member, release: Release, entries: Sequence[int], split: str = "") -> Job:
    """Queue a bundle. It takes the place of the actor's last one for this release."""
    split = splits.chosen(release, split)
    chosen = _chosen(actor, release, entries, split).values()
    if not 0 < len(entries) <= MOST_ENTRIES:
        raise RefusedError(
            "invalid", f"Tick between 1 and {MOST_ENTRIES} submissions.", attr="entries"
        )
    if len(chosen) != len(set(entries)):
        detail = (
            "One of these submissions is not on this leaderboard, or its cases are not ready yet."
        )
        raise RefusedError("not_ready", detail, attr="entries")
    if why := selectors.why_withheld(actor, release, split):
        raise RefusedError("no_scores", why, attr="split")
    if len({(entry.scores or {}).get("signature") for entry in chosen}) > 1:
        detail = (
            "These submissions were scored with different signatures (scoring rules or tools). Ask"
            " an admin to rescore them."
        )
        raise RefusedError("other_signature", detail, attr="entries")
    _own(actor, release).delete()
    arguments = {"member_id": actor.pk, "release_id": release.pk, "entries": list(entries)}
    return jobs.enqueue(BUNDLE, release.project_id, split=split, **arguments)


def latest(actor: Member, release: Release) -> Job:
    """The job of the last bundle that the actor asked for on this release."""
    return get_object_or_404(_own(actor, release).order_by("-pk")[:1])


def names(actor: Member, release: Release, job: Job) -> list[str]:
    """The submissions in a bundle, as its tables name them."""
    if job.state == Job.State.DONE:
        return list(job.result.get("names", ()))
    return list(_chosen(actor, release, job.arguments["entries"], job.arguments.get("split", "")))


def content(actor: Member, release: Release) -> bytes:
    """The zip of the `latest` bundle, if it is ready and the actor may still see all of it."""
    job = latest(actor, release)
    if job.state != Job.State.DONE:
        raise ConflictError("not_ready", job.error or "The tables are still being created.")
    if job.result["sees_targets"] and not sees_targets(actor, release):
        raise ConflictError(
            "not_ready",
            "The release now hides its targets. Create the tables again from the leaderboard.",
        )
    return b64decode(job.result["zip"])


def _own(actor: Member, release: Release) -> QuerySet[Job]:
    asked = Job.objects.filter(project=release.project_id, kind=BUNDLE.name)
    return asked.filter(arguments__member_id=actor.pk, arguments__release_id=release.pk)


def _chosen(
    actor: Member, release: Release, entries: Sequence[int], split: str
) -> dict[str, Submission]:
    """Those that are ready, in order, each under a name of its own."""
    ready = selectors.readable(actor, release).filter(selectors.scored_on(split), is_explained=True)
    found = sorted(ready.filter(pk__in=entries), key=lambda entry: entries.index(entry.pk))
    counts = Counter(entry.name for entry in found)
    return {it.name if counts[it.name] == 1 else f"{it.name} (#{it.pk})": it for it in found}


def _originals(release: Release, split: str) -> list[Pair]:
    """In the tokens that are scored. Stored results keep one reference, and GLEU needs them all."""
    given = [case.original for case in splits.cases(release, split).values()]
    texts = [text for pair in given for text in (pair.source, *pair.targets)]
    tokenized, pairs = iter(release.language.retokenize(texts)), []
    for pair in given:
        source, target, *others = islice(tokenized, 1 + len(pair.targets))
        pairs.append(Pair(source, target, other_targets=tuple(others)))
    return pairs


def _condensed(actor: Member, entry: Submission, split: str, originals: list[Pair]) -> Condensed:
    """The entry's cases are in memory only until this returns."""
    results = entry.results(split)
    report = report_of(selectors.scores(actor, entry, split) or {})
    gleu = corpus_gleu(originals, [result.original.prediction for result in results])
    return condense(replace(report, results=results, gleu=gleu))


def make(run: Run, member_id: int, release_id: int, entries: list[int], split: str = "") -> None:
    """The job. It shows only the sentences and groups that the member may see on the pages."""
    actor, release = Member.objects.get(pk=member_id), Release.objects.get(pk=release_id)
    split = splits.chosen(release, split)
    chosen = _chosen(actor, release, entries, split)
    if len(chosen) != len(set(entries)) or selectors.why_withheld(actor, release, split):
        raise SpanlockError("One of the submissions has changed. Tick the submissions again.")
    reports, originals = {}, _originals(release, split)
    for done, (name, entry) in enumerate(chosen.items()):
        run.progress(done, len(chosen) + 1)
        reports[name] = [_condensed(actor, entry, split, originals)]
    sees = sees_targets(actor, release)
    files = bundle(reports, f"Systems on {release}", in_full=sees, split=split)
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    encoded = b64encode(packed.getvalue()).decode()
    with run.finishing(zip=encoded, sees_targets=sees, names=list(chosen)):
        pass
