"""A system's corrections of a benchmark's sources."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from spanlock.files.arguments import kind_of
from spanlock.files.limits import MAX_SENTENCE_CHARACTERS, MAX_TOKENS
from spanlock.formats.predictions.checks import MOST_EMPTY, are_too_many, is_unlike, shortened
from spanlock.languages import ENGLISH, Language
from spanlock.systems.events import UNMONITORED, Caveat, Monitor
from spanlock.systems.journal import Journal
from spanlock.systems.protocol import ADVICE, Answer, Flaw, PredictionError, RemoteSystem, System
from spanlock.systems.runner import AnswerStore, Runner

LINES_NAMED = 10

# Most models refuse in plain words, with nothing else in the reply to show it.
_REFUSAL = re.compile(
    r"\bI(?: can ?not| can['’]t| won['’]t| will not| must|(?: am|['’]m) (?:unable|not able) to)"
    r" (?:help|assist|comply|fulfil|provide|correct|process|continue|engage|decline|do that)",
    re.IGNORECASE,
)


class Answers(list[Answer]):
    """A system's answer to each sentence, in order."""

    def __repr__(self) -> str:
        return (
            f"<Answers: {len(self):,}, of which {sum(it.is_missing for it in self):,} are missing>"
        )

    def _repr_html_(self) -> str:
        from spanlock.reporting.notebooks import show_answers  # noqa: PLC0415 - only Jupyter asks

        return show_answers(self)


def predict(
    system: System,
    sources: Sequence[str],
    *,
    raw_text: bool | None = None,
    language: Language = ENGLISH,
    journal: Journal | None = None,
    store: AnswerStore | None = None,
    monitor: Monitor = UNMONITORED,
) -> Answers:
    """The answer of `system` to each of the tokenised `sources`, on one line each.

    An answer that `is_missing` has its source as its text: see `check_answered`. `raw_text`
    overrides whether the system gets detokenised text. Where the `language` writes no spaces, no
    system gets any. With a `journal` or another `store`, the run resumes where it stopped.
    `monitor` gets progress and events, among them a count of each flaw.
    """
    if isinstance(system, type) or not isinstance(system, System | RemoteSystem):
        raise TypeError(f"Give an object with a method `correct` first, not {kind_of(system)}.")
    if isinstance(sources, str) or not all(isinstance(source, str) for source in sources):
        raise TypeError("Give a list of sentences, or use spanlock.predict(benchmark, system).")
    sentences = as_shown(system, sources, raw_text, language)
    with journal.open(sentences) if journal else nullcontext(store) as opened:
        answers = corrections(Runner(system, opened, monitor), sentences, sources, language)
    for caveat in _caveats(answers):
        monitor.report(caveat)
    return Answers(answers)


def check_answered(answers: Sequence[Answer]) -> None:
    """Refuse `answers` if more than 2% are missing, since the system would then seem stable."""
    flaws = Counter(answer.flaw for answer in answers if answer.flaw and answer.is_missing)
    if are_too_many(flaws.total(), len(answers)):
        [(flaw, _)] = flaws.most_common(1)
        raise PredictionError(
            f"{flaws.total():,} of {len(answers):,} sentences (more than {MOST_EMPTY:.0%}) got no"
            f" answer. Most often the reply was {flaw.wording}. {ADVICE[flaw]}",
            flaw.setting,
        )


def as_shown(
    system: System, sources: Sequence[str], raw_text: bool | None, language: Language
) -> list[str]:
    """The tokenised `sources` as the system gets them."""
    is_raw = getattr(system, "raw_text", False) if raw_text is None else raw_text
    return list(map(language.detokenize if is_raw else language.show, sources))


def corrections(
    runner: Runner, sentences: Sequence[str], sources: Sequence[str], language: Language
) -> list[Answer]:
    """The answer to each of `sentences` as one line, or its source where there is none."""
    return [
        Answer(language.show(source), answer.flaw) if answer.is_missing else answer
        for source, answer in zip(sources, runner.ask(sentences, _as_line), strict=True)
    ]


def _as_line(sentence: str, answer: Answer) -> Answer:
    if answer.is_missing:
        return answer
    words = answer.text.split()
    text = " ".join(words)
    if _REFUSAL.search(text) and not _REFUSAL.search(sentence) and is_unlike(sentence, text):
        return Answer(text, Flaw.REFUSED)
    if words[MAX_TOKENS:] or len(text) > MAX_SENTENCE_CHARACTERS or shortened(text) != text:
        return Answer(text, Flaw.TRUNCATED)  # A repetition loop.
    return Answer(text, Flaw.MULTILINE if "\n" in answer.text.strip() else answer.flaw)


def _caveats(answers: Sequence[Answer]) -> Iterator[Caveat]:
    for flaw in Flaw:
        if found := [line for line, answer in enumerate(answers, 1) if answer.flaw is flaw]:
            fate = (
                "so its lines were joined"
                if flaw is Flaw.MULTILINE
                else "so the sentence was left uncorrected"
            )
            named = ", ".join(map(str, found[:LINES_NAMED])) + ", …" * (len(found) > LINES_NAMED)
            lines = f"{'lines' if found[1:] else 'line'} {named}"
            yield Caveat(
                f"The reply was {flaw.wording}, {fate}: {len(found):,} of {len(answers):,}"
                f" ({lines})."
            )
