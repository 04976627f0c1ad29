"""Whether predictions belong to their sources, and what the report should say of them.

No message quotes a source or a target.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby, islice
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import extractOne

from spanlock.cases import Pair, Variant
from spanlock.files.inputs import InputFile
from spanlock.formats.corpus.slips import first_misfit, first_slip

MOST_TOKENS = 3_000
MOST_CHARACTERS = 40_000
# Two unrelated English sentences share about 45% of their letters, in order.
ALIKE = 60
MOST_EMPTY = 0.02
# It ends the line of a sentence that got no answer, in a file of any format.
NO_ANSWER = "[no answer]"
_LONGEST_UNLIKE = 20  # Lines in a row. The variants of a sentence or two may all be rewritten.
_SURELY_ALIKE = 80
_SOUGHT = 100  # Lines unlike their sources, among which a swap is looked for.

# A Chinese or Japanese character counts as a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")
WORD_OR_MARK = re.compile(rf"{_WORD.pattern}|\S")
_CURLY = re.compile("[‘’“”]")
_MARKUP = re.compile(r"~~|</\w+>")
_HABITS: dict[str, Callable[[str, str], object]] = {
    "empty, and scored as deleting the sentence": lambda source, text: not text,
    "all in lower case, unlike the source, and scored as given": lambda source, text: (
        text.islower() and not source.islower()
    ),
    "written with added curly quotes, and scored as given": lambda source, text: (
        not text.isascii() and len(_CURLY.findall(text)) > len(_CURLY.findall(source))
    ),
    "written with <unk>, and scored as given": lambda source, text: (
        "<unk>" in text.lower() and "<unk>" not in source.lower()
    ),
    "unfinished, and scored as given": lambda source, text: _ends_early(source, text),
    "unlike the source, and scored as given": lambda source, text: is_unlike(source, text),
    "written with markup, and scored as given": lambda source, text: _has_markup(source, text),
}
# The share of the lines that may have each fault, the end of its message, and its test.
_FAULTS: dict[str, tuple[float, str, Callable[[Pair, str], object]]] = {
    "empty_predictions": (
        MOST_EMPTY,
        "are empty. Run the system again on them, or, where it changed nothing, repeat the source"
        " sentence.",
        lambda sample, text: not text and all(sample.targets),
    ),
    "marked_up": (
        MOST_EMPTY,
        "contain markup such as ~~ or </del>. Give the corrected sentences as plain text.",
        lambda sample, text: _has_markup(sample.source, text),
    ),
    "more_than_sentences": (
        0.5,
        "are much longer than their sources. Give only the corrected sentence, with no other text.",
        lambda sample, text: len(text) > 1.5 * len(sample.source) + 20,
    ),
}


class Note(StrEnum):
    """What reading found out about a prediction, in the words of its warning."""

    FIELDS = "written with an id or a score, which was removed"
    TOKENS = "written with model tokens such as <pad>, </s> or @@, which were removed"
    INVISIBLE = "written with zero-width spaces or soft hyphens, which were removed"
    REASONING = "written with reasoning such as <think>…</think>, which was removed"
    FORMATTING = "written with formatting such as ** or &quot;, which was turned into plain text"
    WRAPPER = "wrapped in a preamble, a prompt, quotation marks or a comment, which was removed"
    NO_EDIT_LINE = "without an A line, though others have noop, and scored as uncorrected"
    NO_CHANGE = "a remark that nothing needs to change, and scored as uncorrected"
    REFUSED = "refused by the model, and scored as uncorrected"
    UNANSWERED = "without an answer from the system, and scored as uncorrected"


class Prediction(NamedTuple):
    """One prediction, the line that it stands on, and its id if the file gives one."""

    text: str
    line: int
    id: str | None = None
    notes: tuple[Note, ...] = ()

    def changed(self, text: str, note: Note) -> "Prediction":
        """A copy with another `text`, and the `note` that says why."""
        return self._replace(text=text, notes=(*self.notes, note))


def are_too_many(unanswered: int, total: int) -> bool:
    """Whether so many sentences lack an answer that a score would mislead."""
    return unanswered > max(1, MOST_EMPTY * total) or unanswered == total > 0


def check(file: InputFile, predictions: Sequence[Prediction], samples: Sequence[Pair]) -> None:
    """Refuse predictions that are not corrections of these `samples`, in this order."""
    for prediction in predictions:
        check_length(file, prediction)
    if not any(prediction.text for prediction in predictions):
        raise file.error("empty_file", "The file contains no predictions, or only empty ones.")
    sources = [sample.source for sample in samples]
    if len(predictions) != len(sources):
        raise wrong_count(file, predictions, sources)
    _check_order(file, predictions, sources)
    rows = list(zip(samples, predictions, strict=True))
    _check_variants(file, rows)
    for code, (most, cause, shows) in _FAULTS.items():
        lines = [it.line for sample, it in rows if shows(sample, it.text)]
        if len(lines) > most * len(rows):
            detail = f"{len(lines):,} of {len(rows):,} predictions (more than {most:.0%}) {cause}"
            raise file.error(code, detail, min(lines))
    wrapped = _mostly_wrapped(rows)
    if are_varied([sample.source for sample, _ in wrapped]):
        detail = (
            f"{len(wrapped):,} of {len(rows):,} predictions have words before or after the"
            " sentence. Give only the corrected sentence, with no other text."
        )
        raise file.error("more_than_sentences", detail, min(it.line for _, it in wrapped))


def are_varied(sources: Sequence[str]) -> bool:
    """Whether there are three at least, and they are not all variants of one sentence."""
    return len(sources) >= 3 and any(fuzz.ratio(sources[0], other) < 70 for other in sources)


def words_and_marks(text: str) -> list[str]:
    return WORD_OR_MARK.findall(text.lower())


def check_end(
    file: InputFile, lines: Sequence[int], texts: Sequence[str], sources: Sequence[str]
) -> None:
    """Refuse `file` if its last prediction, and no other, breaks off before its last word."""
    early = [row for row in zip(lines, sources, texts, strict=True) if _ends_early(*row[1:])]
    if len(early) == 1:
        ((line, source, text),) = early
        if line == max(lines) and _WORD.findall(source)[-1:] != _WORD.findall(text)[-1:]:
            detail = "The last sentence of the file seems to be incomplete. Complete that line."
            raise file.error("cut_short", detail, line)


def notes(name: str, predictions: Sequence[Prediction], sources: Sequence[str]) -> Iterator[str]:
    """For the report: what was taken off the predictions of the file `name`, and their habits."""
    found: dict[str, list[int]] = {
        note: [it.line for it in predictions if note in it.notes] for note in Note
    }
    changed = [(s, it) for s, it in zip(sources, predictions, strict=False) if s != it.text]
    for habit, shows in _HABITS.items():
        found[habit] = [it.line for source, it in changed if shows(source, it.text)]
    for habit, lines in found.items():
        if len(lines) == 1:
            yield f"{name}: 1 prediction is {habit} (line {lines[0]})."
        elif lines:
            yield f"{name}: {len(lines):,} predictions are {habit} (first: line {min(lines)})."


def check_length(file: InputFile, prediction: Prediction) -> None:
    """Refuse `file` if `prediction` is longer than a sentence may be."""
    if len(prediction.text) <= MOST_TOKENS:
        return
    if len(prediction.text) > MOST_CHARACTERS:
        size = f"{len(prediction.text):,} characters, and the limit is {MOST_CHARACTERS:,}"
    elif (tokens := len(WORD_OR_MARK.findall(prediction.text))) > MOST_TOKENS:
        size = f"{tokens:,} tokens, and the limit is {MOST_TOKENS:,}"
    else:
        return
    detail = f"The sentence has {size}. Shorten it, or limit the length of the system's output."
    raise file.error("prediction_too_long", detail, prediction.line)


def shortened(text: str) -> str:
    """As much of the text as `check_length` lets pass."""
    if len(text) <= MOST_TOKENS:
        return text
    too_many = next(islice(WORD_OR_MARK.finditer(text), MOST_TOKENS, None), None)
    return text[: too_many.start() if too_many else None][:MOST_CHARACTERS]


def _check_order(
    file: InputFile, predictions: Sequence[Prediction], sources: Sequence[str]
) -> None:
    texts = [prediction.text for prediction in predictions]
    unlike = list(map(is_unlike, sources, texts))
    slip = first_slip(map(_letters, sources), map(_letters, texts))
    starts_well = slip is not None and 2 * sum(unlike[:slip]) < slip
    runs = [list(run) for flag, run in groupby(range(len(texts)), unlike.__getitem__) if flag]
    long = [run for run in runs if len(run) > _LONGEST_UNLIKE]
    if not starts_well and (long or (sum(unlike) >= 3 and 2 * sum(unlike) > len(texts))):
        detail = (
            f"{sum(unlike):,} of {len(texts):,} predictions don't resemble their sources. They seem"
            " to be shifted, shuffled, or for another benchmark or subset. Give one prediction for"
            " each line of this benchmark's input.txt, in its order."
        )
        raise file.error("unlike_sources", detail, predictions[(long or runs)[0][0]].line)
    if slip is None:
        slip = _first_swap(sources, texts, [at for run in runs for at in run][:_SOUGHT])
    if slip is not None:
        detail = (
            "From this line on, the predictions resemble other sources more than their own. Look"
            " for a missing, repeated or moved line, and keep the order of the benchmark's"
            " input.txt."
        )
        raise file.error("shifted_lines", detail, predictions[slip].line)


def _first_swap(sources: Sequence[str], texts: Sequence[str], unlike: Sequence[int]) -> int | None:
    """The first of the `unlike` lines that corrects another's source, if two do, however far."""
    theirs = [_letters(sources[at]) for at in unlike]
    moved = [
        at
        for at in unlike
        if extractOne(_letters(texts[at]), theirs, scorer=fuzz.ratio, score_cutoff=_SURELY_ALIKE)
    ]
    return moved[0] if moved[1:] else None


def _check_variants(file: InputFile, rows: Sequence[tuple[Pair, Prediction]]) -> None:
    """Refuse predictions that lack what most variants changed: they answer other variants.

    A system may well drop a neighbouring sentence, or answer a variant as it did the original.
    """
    original, answer, count, lines = "", "", 0, []
    for sample, prediction in rows:
        source, text = _letters(sample.source), _letters(prediction.text)
        if not isinstance(sample, Variant):
            original, answer = source, text
        elif text and original not in source:
            count += 1
            if text != answer and Indel.distance(original, text) < Indel.distance(source, text):
                lines.append(prediction.line)
    if len(lines) >= 3 and 2 * len(lines) > count:
        detail = (
            f"{len(lines):,} predictions for variants are closer to the original than to their"
            " variant. They seem to be for other variants of these sentences, such as those made"
            " with another random seed. Run the system on this benchmark."
        )
        raise file.error("other_variants", detail, lines[0])


def wrong_count(
    file: InputFile, predictions: Sequence[Prediction], sources: Sequence[str], advice: str = ""
) -> Exception:
    """The refusal of too many or too few `predictions`. `advice` ends its message."""
    expected = len(sources)
    counts = (
        f"There are {len(predictions):,} predictions, but the benchmark has {expected:,} sentences."
    )
    start = first_misfit(sources, [prediction.text for prediction in predictions]) - 1
    empty = [prediction.line for prediction in predictions if not prediction.text]
    if len(empty) > 1 and len(predictions) - len(empty) == expected:
        line = empty[0]
        hint = f"The extra lines are empty. Remove them, starting at line {line}."
    elif start < min(len(predictions), expected):
        line = predictions[start].line
        hint = (
            f"Line {line} is the first that looks shifted: look for a missing or extra line there."
        )
    elif len(predictions) > expected:
        line = predictions[expected].line
        hint = f"Nothing before line {line} looks shifted: remove the extra lines from there on."
    else:
        line = predictions[-1].line
        hint = f"No line looks shifted, so the lines after line {line} seem to be missing."
    return file.error("wrong_count", f"{counts} {hint}{advice}", line)


def _mostly_wrapped(rows: Sequence[tuple[Pair, Prediction]]) -> list[tuple[Pair, Prediction]]:
    """The rows that have words before or after the sentence, but none unless most rows do."""
    new = [(pair, it) for pair, it in rows if it.text not in (pair.source, *pair.targets)]
    wrapped, left = [], len(new)
    for sample, prediction in new:
        if 2 * left <= len(rows):
            break
        if _has_more(sample, prediction.text):
            wrapped.append((sample, prediction))
        else:
            left -= 1
    return wrapped if 2 * left > len(rows) else []


def _has_more(sample: Pair, text: str) -> bool:
    """Whether `text` has a first or last word that the source and the targets lack."""
    known = {sample.source, *sample.targets}
    # A missing full stop is a common error.
    words, *others = (words_and_marks(it.rstrip(".?!。？！।؟ ")) for it in (text, *known))
    return any(
        all(Levenshtein.distance(less, it) < Levenshtein.distance(words, it) for it in others)
        for less in (words[1:], words[:-1])
    )


def _ends_early(source: str, text: str) -> bool:
    return source.endswith((".", "?", "!")) and text.rstrip(",")[-1:] not in ".?!\"'”’)"


def _letters(text: str) -> str:
    return text.replace(" ", "").lower()


def is_unlike(source: str, text: str) -> bool:
    """A loop, or an answer with comments, is not: most words of one are in the other."""
    if text in ("", source) or fuzz.ratio(_letters(text), _letters(source)) >= ALIKE:
        return False
    words, wanted = set(_WORD.findall(text.lower())), set(_WORD.findall(source.lower()))
    return 3 * len(words & wanted) <= 2 * min(len(words), len(wanted))


def _has_markup(source: str, text: str) -> bool:
    return any(mark not in source.replace(" ", "") for mark in _MARKUP.findall(text))
