"""Run a submitted model over a release's inputs. No result here depends on a target.

A run is a chain of jobs, each one turn on a worker. A turn ends early only if another run needs
its place, and then not before the requests under way are answered.
"""

from collections.abc import Sequence
from typing import Any

from django.views.decorators.debug import sensitive_variables

from spanlock.cases import Case
from spanlock.errors import SpanlockError
from spanlock.specs import load_system
from spanlock.systems import Answer, Monitor, predict
from spanlock.systems.protocol import PausedError, PredictionError, System
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation import guard, keys, splits
from spanlock_server.evaluation.answers import DatabaseJournal, checked
from spanlock_server.evaluation.models import Output, Submission
from spanlock_server.evaluation.services import scoring
from spanlock_server.evaluation.services.watching import EarlierTurns, Watch
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType

PREDICT = JobType("run_model", Queue.MODELS)


def start(submission: Submission, total: int, **earlier: float) -> None:
    """Queue the next turn of a run that has begun before. Its progress stays in sight."""
    scoring.start(PREDICT, submission, **earlier)
    Submission.objects.filter(pk=submission.pk).update(is_unseen=True)
    if job := submission.job:
        job.done, job.total = submission.saved_answers.count(), total
        job.save(update_fields=["done", "total"])


def calls_an_endpoint(job: Job) -> bool:
    return Submission.objects.filter(job=job).exclude(endpoint="").exists()


def run_model(run: Run, submission_id: int, **earlier: float) -> None:
    submission = Submission.objects.select_related("release").get(pk=submission_id)
    split = submission.answered_split
    cases = list(splits.cases(submission.release, split).values())
    sources = [sample.source for case in cases for sample in case.samples]
    watch = Watch(run, submission, EarlierTurns(**earlier))
    journal = DatabaseJournal(run, submission)
    if not earlier:
        part = f" of the {split} split" if split else ""
        watch.log(f"Starting {submission.system} on {len(sources):,} sentences{part}.")
    try:
        watch.check_owner()
        system = _load(submission, watch.monitor)
        watch.note_loaded()
        try:
            answers = predict(
                system,
                sources,
                language=submission.release.language,
                journal=journal,
                monitor=watch.monitor,
            )
        except PausedError:
            watch.check_limits()
            raise
        _finish(run, submission, answers, cases, watch)
    except PausedError:
        watch.log("Another run has its turn. This one goes on after it.")
        with run.finishing():
            start(submission, len(sources), **watch.so_far()._asdict())
    except SpanlockError:
        with run.step():
            keys.drop(submission)
            if kept := submission.saved_answers.count():
                run.claim.update(done=kept, total=len(sources))
        raise


def _finish(
    run: Run,
    submission: Submission,
    answers: Sequence[Answer],
    cases: Sequence[Case],
    watch: Watch,
) -> None:
    def store(lines: Sequence[str], warnings: Sequence[str] = ()) -> None:
        output = Output.of(lines, [*watch.warnings, *warnings])
        output.submission = submission
        output.save()
        submission.saved_answers.all().delete()

    try:
        predictions = checked(answers, cases)
    except PredictionError:
        with run.step():
            store([it.text for it in answers])  # They were paid for, so they can be downloaded.
        raise
    watch.log("Every sentence is answered. Scoring comes next.")
    with run.finishing():
        keys.drop(submission)
        store(predictions.lines, predictions.warnings)
        scoring.start(scoring.SCORE, submission)


@sensitive_variables()
def _load(submission: Submission, monitor: Monitor) -> System:
    """The system, if the operator still allows it."""
    key = keys.unseal(submission.sealed_key)
    url = keys.unseal(submission.sealed_query_secret) or submission.endpoint
    options: dict[str, Any] = {
        "prompt": submission.prompt or None,
        "max_new_tokens": submission.max_new_tokens,
    }
    try:
        guard.check(submission.system, url, key, submission.prompt)
    except RefusedError as error:
        raise PredictionError(error.detail) from None
    if url:
        options |= {"base_url": url, "api_key": key, "address": guard.address_of(url)}
        options["extra_body"] = submission.extra_body
    return load_system(submission.system, monitor, submission.release.language, **options)
