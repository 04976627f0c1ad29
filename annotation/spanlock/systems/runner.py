"""Every call to a model: ask, keep each answer as it comes, and stop when told. It knows no GEC."""

import json
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from hashlib import sha256
from typing import Protocol

from spanlock.files.arguments import kind_of
from spanlock.files.problems import quoted
from spanlock.systems.events import UNMONITORED, Monitor, Resumed
from spanlock.systems.protocol import (
    ADVICE,
    Answer,
    Flaw,
    InterruptibleSystem,
    PausedError,
    PredictionError,
    RemoteSystem,
    System,
    UnsoundAnswersError,
)

BATCH_SIZE = 32
# An endpoint's run stops if this share of its first answers is flawed.
FIRST_ANSWERS = 20
MOSTLY = 0.9

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class AnswerStore(Protocol):
    """Where answers are kept: a file, or a server's table. A key is 32 hexadecimal digits.

    A store with a true `keeps_missing` also gets the replies that are no answer, with their flaws.
    It serves a run that goes on in many turns, and must drop them when that run ends.
    """

    @property
    def settings(self) -> str:
        """All that the answers depend on, but their questions. It is hashed into each key."""

    def get(self, keys: Sequence[str], /) -> Mapping[str, Answer]:
        """The answers that it holds for any of `keys`."""

    def put(self, key: str, answer: Answer, /) -> None:
        """Store `answer` under `key`."""

    def forget(self, keys: Sequence[str], /) -> None:
        """Delete any answers that are stored under `keys`."""


class Keys:
    """A question that is put again has another key, so a repeated run takes the same course."""

    def __init__(self, settings: str) -> None:
        self._settings = settings
        self._asked: Counter[str] = Counter()

    def next(self, question: str) -> str:
        self._asked[question] += 1
        asked = json.dumps([self._settings, question, self._asked[question]])
        return sha256(asked.encode()).hexdigest()[:32]


@dataclass
class Runner:
    """Asks `system` what `store` does not hold. `monitor` follows the run, and can cancel it."""

    system: System
    store: AnswerStore | None = None
    monitor: Monitor = UNMONITORED

    def __post_init__(self) -> None:
        self._keys = Keys("" if self.store is None else self.store.settings)
        self._answers: dict[str, Answer] = {}
        self._keeps_missing = getattr(self.store, "keeps_missing", False)

    def ask(
        self,
        questions: Sequence[str],
        tidy: Callable[[str, Answer], Answer] = lambda question, answer: answer,
    ) -> list[Answer]:
        """The answer to each of `questions`, in order. One that `is_missing` is not stored.

        `tidy` gets each question and its new answer, and returns what is kept. To send whole
        prompts, load the system with the prompt `{sentence}`.
        """
        keys, earlier = list(map(self._keys.next, questions)), len(self._answers)
        saved = {} if self.store is None else self.store.get(keys)
        self._answers |= {key: it for key, it in saved.items() if self._is_kept(it)}
        unasked = [at for at, key in enumerate(keys) if key not in self._answers]

        def advance() -> None:
            self.monitor.progress(len(self._answers) - earlier, len(keys))
            self.monitor.check()

        if 0 < len(unasked) < len(keys):
            self.monitor.report(Resumed(len(keys) - len(unasked), len(keys)))
        advance()
        size = getattr(self.system, "batch_size", BATCH_SIZE) or max(len(keys), 1)
        for start in range(0, len(unasked), size):
            if start and self.monitor.is_pausing():
                raise PausedError
            batch = {at: questions[at] for at in unasked[start : start + size]}
            try:
                with closing(self._arriving(batch)) as arriving:
                    for at, answer in arriving:
                        self._keep(keys[at], tidy(questions[at], _as_text(answer)))
                        advance()
            except UnsoundAnswersError:
                self._forget([keys[at] for at in batch])
                raise
        return [self._answers[key] for key in keys]

    def forget_all(self) -> None:
        """Take this run's answers out of the store, since they have proved of no use."""
        self._forget(list(self._answers))

    def _forget(self, keys: Sequence[str]) -> None:
        if self.store is not None:
            self.store.forget(keys)

    def _is_kept(self, answer: Answer) -> bool:
        return self._keeps_missing or not answer.is_missing

    def _keep(self, key: str, answer: Answer) -> None:
        self._answers[key] = answer
        if self.store is not None and self._is_kept(answer):
            self.store.put(key, answer)
        if isinstance(self.system, RemoteSystem) and (found := self._reason_to_stop()):
            flaw, reason = found
            self._forget([key for key, it in self._answers.items() if it.flaw])
            raise PredictionError(
                f"{reason} {ADVICE[flaw]} The run was stopped to avoid further costs.", flaw.setting
            )

    def _reason_to_stop(self) -> tuple[Flaw, str] | None:
        answers = self._answers.values()
        if len(answers) == 1 and Answer("", Flaw.TRUNCATED) in answers:
            return Flaw.TRUNCATED, "The model reached its length limit before it began to answer."
        if len(answers) == FIRST_ANSWERS:
            flaws = Counter(answer.flaw for answer in answers if answer.flaw)
            if flaws.total() >= MOSTLY * FIRST_ANSWERS:
                [(flaw, _)] = flaws.most_common(1)
                return flaw, (
                    f"{flaws.total()} of the first {FIRST_ANSWERS} answers have a problem. Most"
                    f" often the reply was {flaw.wording}."
                )
        return None

    def _arriving(self, batch: Mapping[int, str]) -> Generator[tuple[int, Answer], None, None]:
        indexes, questions = list(batch), list(batch.values())
        if isinstance(self.system, RemoteSystem):
            with closing(self.system.as_answered(questions, self.monitor)) as arriving:
                yield from ((indexes[place], answer) for place, answer in arriving)
        else:
            yield from self._in_order(questions, indexes)

    def _in_order(
        self, batch: Sequence[str], indexes: Sequence[int]
    ) -> Iterator[tuple[int, Answer]]:
        if isinstance(self.system, InterruptibleSystem):
            given = self.system.correct_checking(batch, self.monitor.check)
        else:
            given = _corrected(self.system, batch)
        if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
            raise PredictionError(
                f"The system's `correct` gave {kind_of(given)}. It gets a list of sentences, and"
                " must give a list of their corrections."
            )
        count, opening = 0, ""
        # Closing a generator at once stops the program behind it.
        with closing(given) if isinstance(given, Generator) else nullcontext():
            for count, item in enumerate(given, 1):
                if count > len(batch):
                    break
                answer = _as_answer(item, indexes[count - 1] + 1)
                opening = opening or answer.text.strip()
                yield indexes[count - 1], answer
        if count != len(batch):
            amount = f"only {count:,}" if count < len(batch) else "more"
            began = f" It began: {quoted(opening)}" if count else ""
            raise UnsoundAnswersError(
                f"The system was given {len(batch):,} sentences and gave {amount} answers."
                f" It must give one for each sentence, and nothing else.{began}"
            )


def _corrected(system: System, batch: Sequence[str]) -> Iterable[str | Answer]:
    try:
        return system.correct(batch)
    except AttributeError as error:
        if error.obj is not batch:
            raise
        raise PredictionError(
            "The system's `correct` seems to take one sentence, but it gets a list of them. Make it"
            " correct each sentence in the list, or pass the method itself as a function."
        ) from error


def _as_answer(item: object, line: int) -> Answer:
    if isinstance(item, str):
        return Answer(item)
    if isinstance(item, Answer):
        return item
    raise PredictionError(
        f"The answer for line {line} is a {type(item).__name__}, not text. A function gets one"
        " sentence and gives one string. For batches, give an object whose `correct` takes a list."
        " For a Hugging Face pipeline, give 'hf:NAME', or take the text out of its result."
    )


def _as_text(answer: Answer) -> Answer:
    """The answer as any store can hold it. An empty one is flagged."""
    if not (answer.text.strip() or answer.is_missing):
        return Answer("", Flaw.EMPTY)
    return Answer(_NOT_TEXT.sub("\ufffd", answer.text), answer.flaw)
