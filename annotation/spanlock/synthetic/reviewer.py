"""A model as a reviewer: it answers both questions about a variant, with a reason."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from spanlock.cases import Pair
from spanlock.languages import Language
from spanlock.review import Verdict
from spanlock.systems import Answer, AnswerStore, Monitor, Runner
from spanlock.systems.events import UNMONITORED
from spanlock.systems.protocol import System

PROMPT = """\
You check test data for grammatical error correction in {language}. A learner's sentence was \
changed a little, away from its errors, to make a variant.

Learner's sentence: {source}
Its correction: {target}
Variant: {variant_source}
Variant's correction: {variant_target}

Correct: is the variant's correction grammatical and natural, so that the change adds no error?
Faithful: are the learner's errors still errors in the variant, with the same correction?

Answer in exactly three lines:
Correct: yes or no
Faithful: yes or no
Reason: one short sentence"""
FIELDS = ("source", "target", "variant_source", "variant_target", "language")
LONGEST_REASON = 500

_FIELD = re.compile(rf"\{{({'|'.join(FIELDS)})\}}")
# Fits “Correct: yes”, “**Correct:** Yes” and JSON's `"correct": true`, but not an echoed prompt.
_ANSWER = r"""\b{}["'*\s]*[:=]["'*\s]*(yes|no|true|false)\b(?! or )"""
_REASON = re.compile(r"""\breason["'*\s]*[:=]["'*\s]*(.+)""", re.IGNORECASE)


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str


@dataclass(frozen=True, slots=True)
class Reviewer:
    """`system` must pass a question on as it is. Without a `prompt`, it gets `FIELDS` as JSON."""

    system: System
    language: Language
    prompt: str | None = PROMPT
    monitor: Monitor = UNMONITORED
    store: AnswerStore | None = None

    def judge(self, pairs: Sequence[tuple[Pair, Pair]]) -> list[Judgement | None]:
        """For each original and variant, a judgement; or None if the answers hold none.

        Each reference is a question of its own: a variant may fill a gap that only one of them has.
        """
        asked = [
            dict.fromkeys(
                self._question(original.source, target, variant.source, derived)
                for target, derived in zip(original.targets, variant.targets, strict=False)
            )
            for original, variant in pairs
        ]
        answers = Runner(self.system, self.store, self.monitor).ask(list(chain(*asked)))
        said = map(read_judgement, answers)
        return [_strictest(list(islice(said, len(questions)))) for questions in asked]

    def _question(self, *texts: str) -> str:
        values = (*map(self.language.detokenize, texts), self.language.name)
        fields = dict(zip(FIELDS, values, strict=True))
        if self.prompt is None:
            return json.dumps(fields)
        return _FIELD.sub(lambda match: fields[match[1]], self.prompt)


def _strictest(judgements: Sequence[Judgement | None]) -> Judgement | None:
    """The first rejection. A variant passes only if it passes under every reference."""
    rejection = next((it for it in judgements if it and not it.verdict.passes), None)
    return rejection or (None if None in judgements else judgements[0])


def read_judgement(answer: Answer) -> Judgement | None:
    """None unless each question has exactly one answer."""
    if answer.is_missing:
        return None
    said = []
    for question in ("correct", "faithful"):
        found = re.findall(_ANSWER.format(question), answer.text, re.IGNORECASE)
        if len(answers := {word.lower() in ("yes", "true") for word in found}) != 1:
            return None
        said.append(answers.pop())
    match = _REASON.search(answer.text)
    reason = match[1].strip(" \"'*,}")[:LONGEST_REASON] if match else ""
    return Judgement(Verdict(*said), reason or "It gave no reason.")
