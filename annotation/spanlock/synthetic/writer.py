"""Variants from a language model: it rewrites a sentence, and the edits are derived and checked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, repeat
from random import Random

from spanlock.cases import Approval, Origin, Provenance, Variant
from spanlock.checks import Limits
from spanlock.files import limits as file_limits
from spanlock.files.problems import quoted
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import Language, get_language
from spanlock.locks import touched
from spanlock.rewrites import edits_to, with_errors
from spanlock.scoring.respacing import respace
from spanlock.synthetic.mixing import Filling, Supply, fill
from spanlock.synthetic.original import Perturbation
from spanlock.synthetic.tasks import FREE, Balance
from spanlock.synthetic.vetting import Proposal, objections
from spanlock.systems import Answer, AnswerStore, Monitor, Runner
from spanlock.systems.events import UNMONITORED
from spanlock.systems.prompts import PLACEHOLDER, Prompt
from spanlock.systems.protocol import System, UnsoundAnswersError
from spanlock.systems.run import as_shown

# Models correct a learner's errors even when told not to. So they rewrite the corrected sentence,
# and the errors are put back afterwards.
PROMPT = (
    "A learner of {language} wrote: {sentence}\n\n"
    "Make one small change to the corrected sentence below, so that it is still correct and"
    " natural {language}. {task} Keep every other word as it is. Reply with the new sentence"
    " alone.\n\n{target}"
)
CALLS_PER_VARIANT = 4
# A writer that has given a sentence nothing new this often in a row is not asked again.
REPEATS = 3
LINES_PER_ANSWER = 20
# A writer is given up if this many calls bring no rewrite at all, or none that passes the checks.
CALLS_TO_REWRITE, CALLS_TO_PASS = 20, 100
SMALL_CHANGE = Limits(max_edits=4, max_tokens=12)

KEPT = "kept"
_FIELD = re.compile(r"\{(sentence|target|task|language)\}")
_LIST_MARK = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")
_OPENING_QUOTES = '"“”„«»「『'
_QUOTED = re.compile(rf'[{_OPENING_QUOTES}]\s*(.*?)\s*["”“»«」』]')


@dataclass(slots=True)
class _Work:
    sentence: Sentence
    questions: Iterator[str]
    seen: set[str] = field(default_factory=set)
    found: list[Variant] = field(default_factory=list)
    repeats: int = 0


@dataclass
class Writer:
    """`system` must pass a question on as it is: load a model with the prompt `{sentence}`.

    `prompt` may hold `{sentence}`, `{target}`, `{task}` and `{language}`. A program that only
    rewrites takes `{sentence}` alone. `outcomes` counts each rewrite as `KEPT`, or under the code
    of the check or flaw that stopped it. A writer of no use ends early in `UnsoundAnswersError`.
    """

    system: System
    name: str
    prompt: str = PROMPT
    limits: Limits = SMALL_CHANGE
    balanced: bool = True
    raw_text: bool | None = None
    store: AnswerStore | None = None
    monitor: Monitor = UNMONITORED
    outcomes: Counter[str] = field(default_factory=Counter, init=False)
    calls: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        Prompt(self.prompt.replace("{target}", PLACEHOLDER))
        self._balance = Balance(self.limits.actions)
        self._runner = Runner(self.system, self.store, self.monitor)
        self._has_rewritten = False
        self.provenance = Provenance(Origin.MODEL, Approval.UNREVIEWED, self.name)

    def write(
        self, sentences: Iterable[Sentence], *, count: int = 5, seed: int = 0
    ) -> Iterator[Sentence]:
        """Each sentence with its locks and `count` new variants, or as many as could be had."""
        return fill(sentences, [partial(self.supply, count, seed)], count)

    def supply(self, count: int, seed: int, cases: Sequence[Filling]) -> Supply:
        """The supply of checked rewrites for `cases`, with calls for at most `count` in each."""
        work = [
            _Work(
                it.sentence, islice(self._questions(it.sentence, seed), count * CALLS_PER_VARIANT)
            )
            for it in cases
        ]

        def questions(item: _Work, case: Filling, goal: int) -> Iterator[str]:
            """Hand over what has been found, and ask for what is then lacking."""
            while item.found and len(case.variants) < goal:
                case.add(item.found.pop(0))
            return islice(
                item.questions, goal - len(case.variants) if item.repeats < REPEATS else 0
            )

        def supply(goals: Sequence[int]) -> None:
            while asked := [
                (item, question)
                for item, case, goal in zip(work, cases, goals, strict=True)
                for question in questions(item, case, goal)
            ]:
                while asked:
                    size = len(asked) if self.outcomes[KEPT] else CALLS_TO_REWRITE
                    self._round(asked[:size])
                    del asked[:size]

        return supply

    def _questions(self, sentence: Sentence, seed: int) -> Iterator[str]:
        language = get_language(sentence.language)
        pair = as_shown(self.system, [sentence.source, sentence.target], self.raw_text, language)
        fields = {"sentence": pair[0], "target": pair[1], "language": language.name}
        tasks = self._balance.tasks(sentence, Random(f"{seed} {sentence.source}"))
        for task in chain((it.wording for it in tasks) if self.balanced else (), repeat(FREE)):
            fields["task"] = task
            yield _FIELD.sub(lambda match: fields[match[1]], self.prompt)

    def _round(self, asked: Sequence[tuple[_Work, str]]) -> None:
        questions = [question for _, question in asked]
        answers = self._runner.ask(questions)
        self.calls += len(answers)
        tries = []
        for (item, question), answer in zip(asked, answers, strict=True):
            new = list(self._new_in(answer, item))
            is_same_question = question in item.seen
            item.seen.add(question)
            item.repeats = 0 if new else item.repeats + is_same_question
            tries += [(item, Proposal(item.sentence, edits)) for edits in new]
        verdicts = objections([proposal for _, proposal in tries], self.limits)
        for (item, proposal), objection in zip(tries, verdicts, strict=True):
            self.outcomes[objection.code if objection else KEPT] += 1
            if not objection:
                item.found.append(proposal.variant(self.provenance))
                self._balance.add(*proposal)
        self._has_rewritten |= bool(tries)
        patience = CALLS_TO_PASS if self._has_rewritten else CALLS_TO_REWRITE
        if self.calls >= patience and not self.outcomes[KEPT]:
            self._give_up(answers[-1])

    def _give_up(self, example: Answer) -> None:
        self._runner.forget_all()
        lack = "passed the checks" if self._has_rewritten else "was a rewrite of its sentence"
        [(cause, _)] = self.outcomes.most_common(1)
        raise UnsoundAnswersError(
            f"{self.name} was stopped, because none of its first {self.calls:,} replies {lack}"
            f" (most often: {cause.replace('_', ' ')}). One was {quoted(example.text, 120)}."
            " Try another prompt or model."
        )

    def _new_in(self, answer: Answer, item: _Work) -> Iterator[Perturbation]:
        if answer.flaw and answer.is_missing:
            self.outcomes[answer.flaw] += 1
            return
        for line in list(filter(str.strip, answer.text.splitlines()))[:LINES_PER_ANSWER]:
            edits = _perturbation(item.sentence, line)
            if isinstance(edits, str):
                self.outcomes[edits] += 1
            elif edits and repr(edits) in item.seen:
                self.outcomes["duplicate"] += 1
            elif edits:
                item.seen.add(repr(edits))
                yield edits
            else:
                self.outcomes["unchanged"] += 1


def _perturbation(sentence: Sentence, line: str) -> Perturbation | str:
    """The edits of a line that rewrites the source or the target; or the code of why it is none."""
    language, locks = get_language(sentence.language), sentence.locks or ()
    if ("\ufffd" in line and "\ufffd" not in sentence.source) or file_limits.too_long(line):
        return "not_a_rewrite"
    tokens, words = sentence.source.split(), _words(line, sentence, language)
    readings = [edits_to(tokens, locks, words)]
    if locks and (source := with_errors(tokens, locks, words)) is not None:
        readings.append(edits_to(tokens, locks, source))
    edits = min(readings, key=lambda it: (any(touched(edit, locks) for edit in it), _size(it)))
    # Such as “Here is the sentence:”.
    return "not_a_rewrite" if _size(edits) > max(3, 0.6 * len(tokens)) else edits


def _words(line: str, sentence: Sentence, language: Language) -> list[str]:
    text = line.strip()
    if not _LIST_MARK.match(language.detokenize(sentence.source)):
        text = _LIST_MARK.sub("", text)
    if sentence.source[0] not in _OPENING_QUOTES and (inner := _QUOTED.fullmatch(text)):
        text = inner[1]
    if language.by_character:
        return list(language.tokenize(text))
    return respace(sentence.source, text, language).split()


def _size(edits: Perturbation) -> int:
    return sum(edit.size for edit in edits)
