"""Predictions as plain lines, which may have an id, a score or a model's reasoning around them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from spanlock import reasoning
from spanlock.files.text import Lines
from spanlock.formats.predictions.checks import Note, Prediction

_SCORE = r"[-+−]?\d{1,9}\.\d{1,20}(?:[eE][-+]?\d{1,3})?"
_ID = r"(?:[A-Za-z]{1,12}[-_])?\d{1,9}|\S{1,200}-(?:O|A\d{1,4})"
_NO_SCORE = r"-?inf|nan|NaN|n/a|N/A|NA|None|null"
_NUMBER = r"[^\w\s]?\d(?:[\deE]|[^\w\s|]){0,30}"
_ANY = rf"{_ID}|{_NUMBER}|{_NO_SCORE}|tensor\([^\t]{{1,80}}\)"
# Each pattern, and the share of a file's lines that must have it to show that it is a field.
_FIELDS = (
    (re.compile(rf"^ *(?P<field>{_ANY}) ?(?:\t|\|\|\|)"), 0.0),
    (re.compile(rf"^\s?[\[(]?(?P<field>{_SCORE}|{_ID})[\]).:,]?(?:\s|$)"), 0.8),
    (
        re.compile(rf"(?:\t|\|\|\|(?:[^|]{{1,200}}=[^|]{{1,200}}\|\|\|)?) ?(?P<field>{_ANY})\s?$"),
        0.0,
    ),
    (re.compile(rf"[\s,;][\[(]?(?P<field>{_SCORE})[\])]?\s?$"), 0.8),
)
_MOST_FIELDS = 4
_IS_ID = re.compile(_ID).fullmatch
_DIGITS = re.compile(r"\d+")


def from_lines(lines: Lines, expected: int) -> Iterator[Prediction]:
    """One prediction a line. Where that makes more than `expected`, reasoning may span lines."""
    found = (Prediction(text, line) for line, text in enumerate(lines.raw(), 1))
    if next(islice(lines, expected, None), None) is None:
        return found
    closings = lines.count(f"(?i:.*{reasoning.CLOSING.pattern})")
    return _after_reasoning(found, is_in_every_reply=closings >= expected) if closings else found


def _after_reasoning(lines: Iterator[Prediction], is_in_every_reply: bool) -> Iterator[Prediction]:
    """Each answer: the first text after its reasoning, whose opening tag the prompt may hold."""
    start: Prediction | None = None  # Of the reply whose answer is still to come.
    is_closed = False
    for line in lines:
        opens = reasoning.OPENING.match(line.text)
        if start and opens:
            yield start
        if opens or (not start and is_in_every_reply and line.text.strip()):
            start, is_closed = Prediction("", line.line, notes=(Note.REASONING,)), False
        if start:
            *thoughts, text = reasoning.CLOSING.split(line.text)
            is_closed |= bool(thoughts)
            if is_closed and text.strip():
                yield start._replace(text=text, line=line.line)
                start = None
        elif not is_in_every_reply:
            yield line
    if start:
        yield start


def without_fields(lines: Sequence[Prediction], sources: Sequence[str]) -> list[Prediction]:
    """The `lines`, less the ids and scores at their ends."""
    found = list(lines)
    filled = sum(1 for line in lines if line.text.strip())
    for _ in range(_MOST_FIELDS):
        for pattern, share in _FIELDS:
            matches = {
                index: match
                for index, prediction in enumerate(found)
                if (match := pattern.search(prediction.text))
                and not (index < len(sources) and _is_in_source(match, sources[index]))
            }
            # A system that writes “3” for “Three” in every variant has numbered nothing.
            kinds = {m["field"] if _IS_ID(m["field"]) else i for i, m in matches.items()}
            if matches and len(kinds) >= share * max(filled, 2):
                for index, match in matches.items():
                    found[index] = _without(found[index], match)
                break
        else:
            break
    return found


def _is_in_source(match: re.Match[str], source: str) -> bool:
    """Whether the line would have a number less often than its source, were the match taken off."""
    numbers = _DIGITS.findall(match["field"])
    if not numbers or not any(number in source for number in numbers):
        return match["field"] in source.split()
    line, wanted = _DIGITS.findall(match.string), _DIGITS.findall(source)
    return all(line.count(number) <= wanted.count(number) for number in numbers)


def _without(prediction: Prediction, match: re.Match[str]) -> Prediction:
    text = prediction.text[: match.start()] + prediction.text[match.end() :]
    is_id = prediction.id is None and _IS_ID(match["field"])
    name = match["field"] if is_id else prediction.id
    return prediction.changed(text, Note.FIELDS)._replace(id=name)
