"""Score a submission in two jobs: its figures first, then the slower breakdowns and cases."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from django.utils import timezone

from spanlock.cases import Case
from spanlock.extraction.workers import batches, default_jobs
from spanlock.scoring import Report, Settings
from spanlock.scoring.scorer import Progress, score
from spanlock.scoring.settings import Respace
from spanlock.systems import predict
from spanlock.systems.protocol import Identity
from spanlock_server.audit.services import record
from spanlock_server.evaluation import splits
from spanlock_server.evaluation.models import Analysis, Outcome, Output, Submission
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType, cancel, enqueue

SCORE = JobType("score", Queue.BULK)
EXPLAIN = JobType("explain_score", Queue.BULK)

# Progress is coarse, since the exact count of cached pairs would tell who has guessed a target.
STEPS = 20
PATIENCE_SECONDS = 0.25
OUTCOMES_AT_ONCE = 500


class _Part(NamedTuple):
    """A split is scored alone, so its figures do not depend on what else the file answers."""

    split: str
    cases: Mapping[int, Case]
    lines: Sequence[str]
    warnings: Sequence[str]


class _InTheWayError(Exception):
    """Someone is waiting for the worker."""


def start(kind: JobType, submission: Submission, **arguments: object) -> None:
    """Hand the submission to its next job."""
    submission.job = enqueue(
        kind, submission.release.project_id, submission_id=submission.pk, **arguments
    )
    submission.save(update_fields=["job"])


def start_again(submission: Submission) -> None:
    """Score its stored predictions again. Its old scores are shown until the new ones are ready."""
    if submission.job:
        cancel(submission.job)
    start(SCORE, submission)


def score_submission(run: Run, submission_id: int) -> None:
    submission, parts = _load(submission_id)
    reports = {
        part.split: score(
            list(part.cases.values()),
            part.lines,
            jobs=default_jobs(),
            warnings=part.warnings,
            progress=partial(_show_progress, run, index, len(parts)),
        )
        for index, part in enumerate(parts)
    }
    with run.finishing():
        _store(submission, reports, is_explained=False)
        start(EXPLAIN, submission)
        record("submission.scored", project_id=run.job.project_id, submission_id=submission.pk)


def explain_submission(run: Run, submission_id: int) -> None:
    """Nobody waits for this as for a score, so it goes to the back of the queue for other jobs.

    The scorer's cache keeps most of what it had done.
    """
    looked = 0.0

    def progress(index: int, count: int, done: int, total: int) -> None:
        nonlocal looked
        _show_progress(run, index, count, done, total)
        if time.monotonic() - looked >= PATIENCE_SECONDS:
            looked = time.monotonic()
            if _waited_on(run.job):
                raise _InTheWayError

    try:
        progress(0, 1, 0, 1)
        submission, parts = _load(submission_id)
        reports = {
            part.split: _explained(submission, part, partial(progress, index, len(parts)))
            for index, part in enumerate(parts)
        }
    except _InTheWayError:
        with run.finishing():
            start(EXPLAIN, Submission.objects.get(pk=submission_id))
        return
    outcomes = (
        Outcome.of(submission, part.split, number, result)
        for part in parts
        for number, result in zip(part.cases, reports[part.split].results, strict=True)
    )
    # No page reads them until the submission is explained, so they can be stored in short turns.
    with run.step():
        Submission.objects.filter(pk=submission.pk).update(is_explained=False)
        submission.outcomes.all().delete()
    for batch in batches(outcomes, lambda _: 1, OUTCOMES_AT_ONCE):
        with run.step():
            Outcome.objects.bulk_create(batch)
    analyses = [Analysis.of(submission, split, report) for split, report in reports.items()]
    with run.finishing():
        _store(submission, reports, is_explained=True)
        submission.analyses.all().delete()
        Analysis.objects.bulk_create(analyses)


def _explained(submission: Submission, part: _Part, progress: Progress) -> Report:
    cases = list(part.cases.values())
    report = score(cases, part.lines, explain=True, warnings=part.warnings, progress=progress)
    # Types take a parse, and only the originals' are counted.
    by_type = score(
        [replace(case, variants=()) for case in cases],
        [result.original.prediction for result in report.results],
        settings=Settings(respace=Respace.NEVER),
        type_tier=2 if submission.release.language.is_english else 3,
        resamples=0,
        progress=lambda done, total: progress(1, 1),
    )
    return replace(report, error_types=by_type.error_types)


def _show_progress(run: Run, index: int, count: int, done: int, total: int) -> None:
    """Of part `index` of `count`."""
    run.progress((STEPS * index + STEPS * done // total) // count, STEPS)


def _waited_on(job: Job) -> bool:
    """Whether a later job has found no free worker. So no job is given way to twice."""
    since = timezone.now() - timedelta(seconds=PATIENCE_SECONDS)
    later = Job.objects.filter(pk__gt=job.pk, queue=job.queue, created_at__lte=since)
    return later.filter(state=Job.State.QUEUED).exclude(kind=job.kind).exists()


def _load(submission_id: int) -> tuple[Submission, list[_Part]]:
    submission = Submission.objects.select_related("release").get(pk=submission_id)
    release = submission.release
    answered = splits.cases(release, submission.answered_split)
    if submission.is_baseline:
        sources = [sample.source for case in answered.values() for sample in case.samples]
        answers = predict(Identity(), sources, language=release.language)
        output = Output.of([answer.text for answer in answers], ())
    else:
        output = submission.output
    owners = [number for number, case in answered.items() for _ in case.samples]
    numbered = list(zip(owners, output.lines, strict=True))
    parts = []
    for split in splits.sizes(release) or [""]:
        if cases := {number: it for number, it in answered.items() if split in ("", it.split)}:
            lines = [line for number, line in numbered if number in cases]
            parts.append(_Part(split, cases, lines, output.warnings))
    return submission, parts


def _store(submission: Submission, reports: Mapping[str, Report], *, is_explained: bool) -> None:
    scores = {
        split: report.as_dict() | ({"split": split} if split else {})
        for split, report in reports.items()
    }
    ranked = scores.pop(splits.chosen(submission.release))
    Submission.objects.filter(pk=submission.pk).update(
        scores=ranked, other_scores=scores, scored_at=timezone.now(), is_explained=is_explained
    )
