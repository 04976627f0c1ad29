"""Score a submission in two jobs: its figures first, then the slower breakdowns and cases."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.utils import timezone

from spanlock.cases import Case
from spanlock.extraction.workers import default_jobs
from spanlock.scoring import Report, Respace, Settings, score
from spanlock.systems import Identity, predict
from spanlock_server.audit.services import record
from spanlock_server.evaluation.models import Outcome, Output, Submission
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType, enqueue
from spanlock_server.releases.selectors import cases

SCORE = JobType("score", Queue.BULK)
EXPLAIN = JobType("explain_score", Queue.BULK)

# Progress is coarse, since the exact count of cached pairs would tell who has guessed a target.
STEPS = 20
PATIENCE_SECONDS = 0.25


class _InTheWayError(Exception):
    """Someone is waiting for the worker."""


def start(kind: JobType, submission: Submission, **arguments: object) -> None:
    """Hand the submission to its next job."""
    submission.job = enqueue(
        kind, submission.release.project_id, submission_id=submission.pk, **arguments
    )
    submission.save(update_fields=["job"])


def score_submission(run: Run, submission_id: int) -> None:
    submission, benchmark, output = _load(submission_id)
    report = score(
        benchmark,
        output.lines,
        jobs=default_jobs(),
        warnings=output.warnings,
        progress=lambda done, total: run.progress(STEPS * done // total, STEPS),
    )
    with run.finishing():
        _store(submission, report.as_dict(), is_explained=False)
        start(EXPLAIN, submission)
        record("submission.scored", project_id=run.job.project_id, submission_id=submission.pk)


def explain_submission(run: Run, submission_id: int) -> None:
    """Nobody waits for this as for a score, so it goes to the back of the queue for other jobs.

    The scorer's cache keeps most of what it had done.
    """
    looked = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal looked
        run.progress(STEPS * done // total, STEPS)
        if time.monotonic() - looked >= PATIENCE_SECONDS:
            looked = time.monotonic()
            if _waited_on(run.job):
                raise _InTheWayError

    try:
        progress(0, 1)
        submission, benchmark, output = _load(submission_id)
        report = score(
            benchmark, output.lines, explain=True, warnings=output.warnings, progress=progress
        )
        # Types take a parse, and only the originals' are counted.
        by_type = score(
            [replace(case, variants=()) for case in benchmark],
            [result.original.prediction for result in report.results],
            settings=Settings(respace=Respace.NEVER),
            type_tier=2 if submission.release.language.is_english else 3,
            resamples=0,
            progress=lambda done, total: progress(1, 1),
        )
    except _InTheWayError:
        with run.finishing():
            start(EXPLAIN, Submission.objects.get(pk=submission_id))
        return
    _finish_explaining(run, submission, replace(report, error_types=by_type.error_types))


def _finish_explaining(run: Run, submission: Submission, report: Report) -> None:
    outcomes = [Outcome.of(submission, *numbered) for numbered in enumerate(report.results, 1)]
    with run.finishing():
        _store(submission, report.as_dict(), is_explained=True)
        submission.outcomes.all().delete()
        Outcome.objects.bulk_create(outcomes, batch_size=500)


def _waited_on(job: Job) -> bool:
    """Whether a later job has found no free worker. So no job is given way to twice."""
    since = timezone.now() - timedelta(seconds=PATIENCE_SECONDS)
    later = Job.objects.filter(pk__gt=job.pk, queue=job.queue, created_at__lte=since)
    return later.filter(state=Job.State.QUEUED).exclude(kind=job.kind).exists()


def _load(submission_id: int) -> tuple[Submission, Sequence[Case], Output]:
    submission = Submission.objects.select_related("release").get(pk=submission_id)
    benchmark = list(cases(submission.release))
    if not submission.is_baseline:
        return submission, benchmark, submission.output
    sources = [sample.source for case in benchmark for sample in case.samples]
    answers = predict(Identity(), sources, language=submission.release.language)
    return submission, benchmark, Output.of([answer.text for answer in answers], ())


def _store(submission: Submission, scores: dict[str, Any], *, is_explained: bool) -> None:
    Submission.objects.filter(pk=submission.pk).update(
        scores=scores, scored_at=timezone.now(), is_explained=is_explained
    )
