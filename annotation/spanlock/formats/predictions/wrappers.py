"""What a model writes around its answers: a preamble, its prompt, quotation marks, a comment.

A wrapper is taken off only where the answer is nearer to its source without it. One that might be
a correction must also recur in the file, on sentences that have little to do with each other.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Levenshtein

from spanlock.formats.predictions.checks import (
    MOST_CHARACTERS,
    WORD_OR_MARK,
    Note,
    Prediction,
    are_varied,
    words_and_marks,
)

NO_CHANGE = (
    r"no (?:grammatical )?(?:change|correction|error|mistake)s?(?: is| are| were)?"
    r"(?: needed| necessary| required| found)?"
    r"|(?:the|this) sentence is (?:already |grammatically )*correct"
)
_PREAMBLE = re.compile(
    r"\W*(?:(?:sure|certainly|of course)\W+)?(?:here(?: is| ?['’]s| are) (?:the|a|your|my)"
    r"[\w ]{0,30}(?:correct|revis|fix)|(?:the )?corrected)[^:\n]{0,60}:"
    r"|(?:sure|certainly)[!.]\s",
    re.IGNORECASE,
)
_COMMENT = re.compile(
    r"\s(?:[(*#]*(?:Explanation|Note|Changes|Corrections)\b[\w *]{0,12}:"
    rf"|(?<=[.?!]\s)\s*(?:I changed [\"“'‘]|[(\[]?(?i:{NO_CHANGE})\W*$))"
)
_ENCLOSED = re.compile(
    r"""(?:```(?:\w+\n)?|<\w+>|b?["'`“„«‘「]|[\[{(*_]|\\boxed\{)(.*?)"""
    r"""(?:```|</\w+>|["'`”“»’」\]})*_])""",
    re.DOTALL,
)
_BREAK = re.compile(r"[:：\n]|[-=]>|→")
_STRAY = re.compile(r'^(?:[-*•>] |["“])|["”}]$')  # A bullet, or what another wrapper has left.
# For each kind of wrapper: what may be left of an answer without it, and whether it must recur.
_KINDS: tuple[tuple[Callable[[str], Iterable[str]], bool], ...] = (
    (lambda text: [text[m.end() :]] if (m := _PREAMBLE.match(text)) else (), False),
    (lambda text: [m[1]] if (m := _ENCLOSED.fullmatch(text)) else (), True),
    (lambda text: (text[m.end() :] for m in islice(_BREAK.finditer(text), 5)), True),
    (lambda text: [text[: m.start()]] if (m := _COMMENT.search(text)) else (), False),
    (lambda text: text.rsplit("\n", 1)[:-1], True),
    (lambda text: [_STRAY.sub("", text, count=1)] if _has_stray(text) else (), True),
)
_RECURRING = 0.1  # The share of the lines that shows a habit.
_LAYERS = 6
# Words and marks of a wrapper that is the same on most lines. Fewer may be a common correction.
_SHORTEST, _LONGEST = 3, 80
_JUDGED = 200  # Lines that decide what most lines have.

# Each answer that differs from its source, and that source, by index.
_Rows = dict[int, tuple[str, str]]


def unwrapped(predictions: Sequence[Prediction], sources: Sequence[str]) -> list[Prediction]:
    """The `predictions`, less the wrappers that their `sources` lack."""
    found = list(predictions)
    for _ in range(_LAYERS):
        rows = {
            index: (it.text, source)
            for index, (it, source) in enumerate(zip(found, sources, strict=False))
            if it.text != source and len(it.text) <= MOST_CHARACTERS
        }
        if not (inner := next(filter(None, _layers(rows, len(found))), None)):
            break
        for index, text in inner.items():
            found[index] = found[index].changed(text.strip(), Note.WRAPPER)
    return found


def _layers(rows: _Rows, total: int) -> Iterator[dict[int, str]]:
    """For each kind of wrapper, what is left of the answers that have it."""
    if 2 * len(rows) > total:
        some = list(rows.values())[:: len(rows) // _JUDGED + 1]
        most = len(some) * total / len(rows) / 2
        if sum(_is_repeated(*row) for row in some) > most:
            yield {i: rest for i, row in rows.items() if (rest := _after_source(*row))}
        if start := _shared_start(some, most):
            yield {i: it[len(start) :] for i, (it, _) in rows.items() if it.startswith(start)}
        if end := _shared_start([(text[::-1], source[::-1]) for text, source in some], most)[::-1]:
            yield {i: it[: -len(end)] for i, (it, _) in rows.items() if it.endswith(end)}
    for candidates, must_recur in _KINDS:
        inner = {}
        for index, (text, source) in rows.items():
            if rests := [it for it in candidates(text) if _is_nearer(it, text, source)]:
                inner[index] = rests[0]
        if not must_recur or _recurs([rows[index][1] for index in inner], total):
            yield inner


def _has_stray(text: str) -> bool:
    """Only the ends are searched, which is many times quicker."""
    return bool(_STRAY.search(text[:2] + text[-2:]))


def _is_nearer(rest: str, text: str, source: str) -> bool:
    """Whether `rest` is nearer to the source than `text`, by over half of what it has lost."""
    inner, outer, wanted = map(words_and_marks, (rest, text, source))
    gain = Indel.distance(outer, wanted) - Indel.distance(inner, wanted)
    return 2 * gain > len(outer) - len(inner)


def _recurs(sources: Sequence[str], total: int) -> bool:
    """The variants of one sentence may all need the same correction, so they show no habit."""
    return len(sources) == total or (are_varied(sources) and len(sources) >= _RECURRING * total)


def _after_source(text: str, source: str) -> str:
    """What follows a copy of the source, however that is spaced."""
    letters = source.replace(" ", "")
    start = "".join(text.split()).find(letters) if letters else -1
    places = [at for at, character in enumerate(text) if not character.isspace()]
    return text[places[start + len(letters) - 1] + 1 :] if start >= 0 else ""


def _is_repeated(text: str, source: str) -> bool:
    rest = _after_source(text, source)
    return 2 * len(rest) > len(source) and fuzz.partial_ratio(source, rest[:2000]) >= 70


def _shared_start(rows: Sequence[tuple[str, str]], most: float) -> str:
    """The words that over `most` answers start with, as far as they are not the sources'."""
    starts = [""]
    while len(rows) > 2 and len(starts) < _LONGEST:
        pieces = (WORD_OR_MARK.search(text, len(starts[-1])) for text, _ in rows)
        common = Counter(it.string[: it.end()] for it in pieces if it).most_common(1)
        if not common or common[0][1] <= most:
            break
        starts.append(common[0][0])
        rows = [row for row in rows if row[0].startswith(starts[-1])]

    def distance(start: str) -> int:
        # For Levenshtein, nothing is gained by taking off a word that replaces the source's.
        return sum(
            Levenshtein.distance(words_and_marks(a[len(start) :]), words_and_marks(b))
            for a, b in rows
        )

    best = min(starts, key=distance) if len(starts) > _SHORTEST else ""
    return best if starts.index(best) >= _SHORTEST else ""
