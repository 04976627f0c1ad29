"""Run a submitted model over a release's inputs. No result here depends on a target.

A run is a chain of jobs, each one turn on a worker. A turn ends early only if another run needs
its place, and then not before the requests under way are answered.
"""

from collections.abc import Sequence
from functools import partial

from spanlock.cases import Case
from spanlock.errors import InputError, SpanlockError
from spanlock.formats.predictions.reading import given_predictions
from spanlock.specs import load_system
from spanlock.systems import Answer, check_answered, predict
from spanlock.systems.protocol import PausedError, PredictionError
from spanlock_server.evaluation import calling, guard, keys, splits
from spanlock_server.evaluation.answers import RunStore
from spanlock_server.evaluation.models import Output, Submission
from spanlock_server.evaluation.services import scoring
from spanlock_server.evaluation.services.watching import EarlierTurns, Turn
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
    turn, store = (
        Turn(run, submission, EarlierTurns(**earlier)),
        RunStore(run, submission.saved_answers),
    )
    spec, language = submission.system, submission.release.language
    if not earlier:
        part = f" of the {split} split" if split else ""
        turn.log(f"Starting {spec} on {len(sources):,} sentences{part}.")
    try:
        turn.check_owner()
        check = partial(guard.check, spec, prompt=submission.prompt)
        options = calling.options(submission, spec, submission.prompt, check)
        system = load_system(spec, turn.monitor, language, options)
        turn.note_loaded()
        try:
            answers = predict(system, sources, language=language, store=store, monitor=turn.monitor)
        except PausedError:
            turn.check_time()
            raise
        check_answered(answers)
        _finish(turn, submission, answers, cases)
    except PausedError:
        turn.log("Paused to let another run take its turn. This run will continue afterwards.")
        with run.finishing():
            start(submission, len(sources), **turn.so_far()._asdict())
    except SpanlockError:
        with run.step():
            keys.drop(submission)
            store.forget_missing()
            if kept := submission.saved_answers.count():
                run.claim.update(done=kept, total=len(sources))
        raise


def _finish(
    turn: Turn, submission: Submission, answers: Sequence[Answer], cases: Sequence[Case]
) -> None:
    """Clean or refuse the answers, as an upload would be."""

    def store(lines: Sequence[str], warnings: Sequence[str] = ()) -> None:
        output = Output.of(lines, [*turn.warnings, *warnings])
        output.submission = submission
        output.save()
        submission.saved_answers.all().delete()

    texts = [answer.text for answer in answers]
    try:
        predictions = given_predictions(texts, cases, use_targets=False, name="The model's answers")
    except InputError as error:
        with turn.run.step():
            store(texts)  # They were paid for, so they can be downloaded.
        raise PredictionError(
            "The model's answers do not look like corrections of the input sentences, starting at"
            f" line {error.problems[0].line or 1}. Download the answers to see why, and check the"
            " prompt."
        ) from None
    turn.log("The model has answered every sentence. The answers will now be scored.")
    with turn.run.finishing():
        keys.drop(submission)
        store(predictions.lines, predictions.warnings)
        scoring.start(scoring.SCORE, submission)
