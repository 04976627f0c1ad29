"""What a model writes around its answers: a preamble, its prompt, quotation marks, a comment.

A wrapper is taken off only where the answer is nearer to its source without it. One that might be
a correction must also recur in the file, on sentences that have little to do with each other.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, Levenshtein

from spanlock.formats.predictions.checks import MOST_CHARACTERS, WORD_OR_MARK, Note, Prediction

# Given an answer and its source: what would be left, were a wrapper of one kind taken off.
_Kind = Callable[[str, str], Iterable[str]]

_PREAMBLE = re.compile(
    r"\W*(?:(?:sure|certainly|of course)\W+)?(?:here(?: is| ?['’]s| are) (?:the|a|your|my)"
    r"[\w ]{0,30}(?:correct|revis|fix)|(?:the )?corrected)[^:\n]{0,60}:",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\s[(*#]*(?:Explanation|Note|Changes|Corrections)\b[\w *]{0,12}:")
_ENCLOSED = re.compile(
    r"""(?:```(?:\w+\n)?|<\w+>|b?["'`“„«‘「]|[\[{(*]|\\boxed\{)(.+?)"""
    r"""(?:```|</\w+>|["'`”“»’」\]})*])""",
    re.DOTALL,
)
_BREAK = re.compile(r"[:：\n]|[-=]>|→")
_STRAY = re.compile(r'^(?:[-*•>] |["“])|["”]$')  # A bullet, or what another wrapper has left.
_RECURRING = 0.1  # The share of the lines that shows a habit.
_LAYERS = 6
_LONGEST = 80  # Words and marks of a wrapper that is the same on every line.


def unwrapped(predictions: Sequence[Prediction], sources: Sequence[str]) -> list[Prediction]:
    """The `predictions`, less the wrappers that their `sources` lack."""
    found = list(predictions)
    for _ in range(_LAYERS):
        for kind, is_certain in _kinds([it.text for it in found]):
            inner = {
                index: text
                for index, (it, source) in enumerate(zip(found, sources, strict=False))
                if it.text != source and (text := _inner(it.text, source, kind))
            }
            if inner and (is_certain or _recurs([sources[i] for i in inner], len(sources))):
                for index, text in inner.items():
                    found[index] = found[index].changed(text, Note.WRAPPER)
                break
        else:
            break
    return found


def _kinds(texts: Sequence[str]) -> Iterator[tuple[_Kind, bool]]:
    """Each kind of wrapper, and whether it is one even on a single line."""
    yield _after_echo, False
    yield (lambda text, _: [text[m.end() :]] if (m := _PREAMBLE.match(text)) else ()), True
    yield (lambda text, _: [m[1]] if (m := _ENCLOSED.fullmatch(text)) else ()), False
    yield (lambda text, _: (text[m.end() :] for m in _BREAK.finditer(text, 0, 500))), False
    yield (lambda text, _: (text[: m.start()] for m in _COMMENT.finditer(text, 0, 5000))), True
    yield (lambda text, _: text.rsplit("\n", 1)[:-1]), False
    for step in (1, -1):
        yield partial(_less_shared, _shared_starts([text[::step] for text in texts]), step), False
    yield (lambda text, _: [_STRAY.sub("", text, 1)] if _STRAY.search(text) else ()), False


def _inner(text: str, source: str, kind: _Kind) -> str | None:
    """The first candidate that is nearer to the source by over half of what it has lost."""
    for candidate in kind(text, source) if len(text) <= MOST_CHARACTERS else ():
        outer, inner, wanted = (
            WORD_OR_MARK.findall(it.lower()) for it in (text, candidate, source)
        )
        gain = Indel.distance(outer, wanted) - Indel.distance(inner, wanted)
        if 2 * gain > len(outer) - len(inner):
            return candidate.strip()
    return None


def _recurs(sources: Sequence[str], total: int) -> bool:
    """The variants of one sentence may all need the same correction, so they show no habit."""
    are_varied = any(fuzz.ratio(sources[0], other) < 70 for other in sources)
    return len(sources) == total or (are_varied and len(sources) >= max(3, _RECURRING * total))


def _after_echo(text: str, source: str) -> Iterator[str]:
    """What follows a copy of the source, if that is the sentence once more."""
    letters = source.replace(" ", "")
    if letters and len(text) > 1.5 * len(letters):
        places = [at for at, character in enumerate(text) if not character.isspace()]
        start = "".join(text.split()).find(letters)
        rest = text[places[start + len(letters) - 1] + 1 :] if start >= 0 else ""
        if 2 * len(rest) > len(letters) and fuzz.partial_ratio(source, rest) >= 70:
            yield rest


def _shared_starts(texts: Sequence[str]) -> list[str]:
    """Ever longer runs of words and marks with which over half of the `texts` start."""
    starts, most = [""], len(texts) / 2
    while len(texts) > 2 and len(starts) < _LONGEST:
        pieces = (WORD_OR_MARK.search(text, len(starts[-1])) for text in texts)
        common = Counter(it.string[: it.end()] for it in pieces if it).most_common(1)
        if not common or common[0][1] <= most:
            break
        starts.append(common[0][0])
        texts = [text for text in texts if text.startswith(starts[-1])]
    return starts[1:]


def _less_shared(shared: Sequence[str], step: int, text: str, source: str) -> Iterator[str]:
    """The text less the part of a shared start, or end, that costs it no word of the source."""
    rests = [text[::step][len(it) :][::step] for it in shared if text[::step].startswith(it)]
    if len(rests) >= 3:  # A word or two may be a correction that many sentences need.
        wanted = WORD_OR_MARK.findall(source.lower())
        # A corrected word in place of the source's is no gain for Levenshtein's distance.
        costs = [Levenshtein.distance(WORD_OR_MARK.findall(it.lower()), wanted) for it in rests]
        if (best := costs.index(min(costs))) >= 2:
            yield rests[best]
