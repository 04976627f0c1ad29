"""A model's answers on the server: kept as they arrive, and checked before they are scored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self

from spanlock.cases import Case
from spanlock.errors import InputError
from spanlock.formats.predictions.checks import MOST_EMPTY
from spanlock.formats.predictions.reading import Predictions, given_predictions
from spanlock.systems import Answer, Flaw
from spanlock.systems.protocol import PredictionError
from spanlock_server.evaluation.models import SavedAnswer, Submission
from spanlock_server.jobs.running import Run


class DatabaseJournal:
    """What a journal's file is to `spanlock predict`."""

    def __init__(self, run: Run, submission: Submission) -> None:
        self._run, self._submission = run, submission
        rows = submission.saved_answers.values_list("index", "text", "flaw")
        self.saved = {
            index: Answer(text, Flaw(flaw) if flaw else None) for index, text, flaw in rows
        }

    @contextmanager
    def open(self, sentences: Sequence[str], /) -> Iterator[Self]:
        yield self

    def add(self, index: int, answer: Answer) -> None:
        with self._run.step():
            SavedAnswer.objects.create(
                submission=self._submission, index=index, text=answer.text, flaw=answer.flaw or ""
            )

    def keep(self, count: int) -> None:
        rows = self._submission.saved_answers
        with self._run.step():
            rows.filter(pk__in=rows.order_by("pk").values("pk")[count:]).delete()


def checked(answers: Sequence[Answer], cases: Sequence[Case]) -> Predictions:
    """The answers, cleaned or refused as an upload would be.

    An answer that never came stands as its source, and so would pass for a stable system's.
    """
    missing = sum(not a.text or a.flaw in (Flaw.REFUSED, Flaw.TOO_LONG) for a in answers)
    if 2 * missing > len(answers):
        raise PredictionError(
            f"{missing:,} of {len(answers):,} answers are empty or refused, or their sentences are"
            " too long for the model. Check the prompt and the length limit."
        )
    unfinished = sum(a.flaw in (Flaw.TRUNCATED, Flaw.EMPTY) for a in answers)
    if unfinished > MOST_EMPTY * len(answers):
        raise PredictionError(
            f"{unfinished:,} of {len(answers):,} answers, over {MOST_EMPTY:.0%}, are empty or cut"
            " off. Check the prompt, raise the length limit, and submit again."
        )
    texts = [answer.text for answer in answers]
    try:
        return given_predictions(texts, cases, use_targets=False, name="The model's answers")
    except InputError as error:
        raise PredictionError(
            "The model's answers are not corrections of their sentences, as from line"
            f" {error.problems[0].line or 1}. Download them to see why, and check the prompt."
        ) from None
