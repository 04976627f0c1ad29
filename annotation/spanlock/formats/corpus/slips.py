"""Targets that have slipped: they stand beside another sentence than the one that they correct.

A corpus's references and a system's predictions are judged alike.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

from rapidfuzz.distance import Indel
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from spanlock.errors import Problem
from spanlock.files.problems import ProblemHandler
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.sentences import Sentence

_WORDS = re.compile(r"[\u3040-\u9fff]|\w+")
# Likeness is that of the characters, from 0 to 100. Unrelated English sentences have about 40.
_SURELY_OWN = 90
_ALIKE = 70
_UNLIKE = 50
_MARGIN = 20  # By which another source must be the better fit.
_WORD = 4  # Characters to delete and insert that make another word, and not just another form.
_IN_STEP = 3  # Targets that must have moved by as many lines, where the sources differ little.
_REACH = 6  # Sentences on either side.
_SOUGHT = 20  # Targets of a longer stretch whose sources are looked for in all of it.
_SHORTEST = 8  # Characters. “Yes .” and “Hi !” fit anywhere.
_LONGEST_WAIT = 1_000  # Sentences that are held back while it is unclear whether they slipped.


def resemble(source: str, target: str) -> bool:
    """Whether the two share enough words to be a sentence and its correction."""
    ours, theirs = (set(_WORDS.findall(text.lower())) for text in (source, target))
    return 3 * len(ours & theirs) >= max(len(ours), len(theirs))


def without_slips(
    sentences: Iterable[Sentence], reference: int, file: str, refuse: ProblemHandler, notes: Notes
) -> Iterator[Sentence]:
    """The `sentences`, but for each stretch where reference number `reference` has slipped.

    A stretch is a run of targets that fit their own sources badly. It has slipped if two of them
    clearly belong to sources nearby or in the run. Among sources that differ by a word, as variants
    do, three must have moved in step. Then `refuse` gets a problem that names `file`.
    """
    stretch = _Stretch(reference, file, refuse, notes)
    window: deque[Sentence | None] = deque([None] * _REACH, maxlen=2 * _REACH + 1)
    for ahead in chain(sentences, repeat(None, _REACH)):
        window.append(ahead)
        if len(window) > 2 * _REACH and (sentence := window[_REACH]):
            if stretch.takes(sentence, window):
                continue
            if stretch.first:
                yield from stretch.end()
            yield sentence
    yield from stretch.end()


class _Stretch:
    def __init__(self, reference: int, file: str, refuse: ProblemHandler, notes: Notes) -> None:
        self._reference, self._file, self._refuse, self._notes = reference, file, refuse, notes
        self._start()

    def _start(self) -> None:
        self.first = self._last = 0
        self._held: list[Sentence] = []
        self._strays: set[tuple[int, int, str]] = set()  # A target's line, its source's, its text.
        self._doubtful: list[int] = []
        self._moves: dict[int, int] = {}  # A target's line, and that of a source that fits better.

    def takes(self, sentence: Sentence, window: Sequence[Sentence | None]) -> bool:
        """Whether `sentence` starts the stretch or continues it. `window` has its neighbours."""
        target = self._target(sentence)
        own = ratio(sentence.source, target)
        if (own == 100 and not self.first) or len(self._held) > _LONGEST_WAIT:
            return False
        if not target and not self._strays:
            return False  # Empty targets are common, and no sign of a slip by themselves.
        others = [other for other in window if other and other is not sentence]
        nearest = extractOne(target, [it.source for it in others], scorer=ratio, score_cutoff=own)
        _, best, at = nearest or ("", 0, 0)
        goes_on = self.first and own < _ALIKE and not resemble(sentence.source, target)
        if best <= own and own >= _UNLIKE and not goes_on:
            return False
        self.first, self._last = self.first or sentence.line, sentence.line
        if len(self._strays) < 2:
            self._held.append(sentence)
            if best >= max(_ALIKE, own + _MARGIN) and len(target) >= _SHORTEST:
                other = others[at]
                self._note_stray(sentence, other, best)
                self._note_move(sentence, other)
                if own < _ALIKE or best >= _SURELY_OWN:
                    self._doubtful.append(sentence.line)
            elif best > max(own, _ALIKE):
                self._note_move(sentence, others[at])
            if len(self._held) == _LONGEST_WAIT:
                self._seek_afar()
        return True

    def _seek_afar(self) -> None:
        """A slip of many lines puts a target's source out of reach, but still in the stretch."""
        sources = [sentence.source for sentence in self._held]
        for sentence in self._held[:: len(sources) // _SOUGHT + 1]:
            target = self._target(sentence)
            least = min(max(_ALIKE, ratio(sentence.source, target) + _MARGIN), 100)
            best = extractOne(target, sources, scorer=ratio, score_cutoff=least)
            if best and len(target) >= _SHORTEST:
                self._note_stray(sentence, self._held[best[2]], best[1])

    def _note_stray(self, sentence: Sentence, other: Sentence, fit: float) -> None:
        # Where many learners write the same sentence, the other source has its own target.
        if fit >= ratio(other.source, self._target(other)) + _MARGIN:
            self._strays.add((sentence.line, other.line, self._target(sentence)))

    def _note_move(self, sentence: Sentence, other: Sentence) -> None:
        """The target fits the `other` source a little better than its own."""
        target = self._target(sentence)
        gap = Indel.distance(other.source, target)
        if gap >= Indel.distance(other.source, self._target(other)):
            return
        self._moves[sentence.line] = other.line
        steps = Counter(source - line for line, source in self._moves.items())
        is_swap = self._moves.get(other.line) == sentence.line
        is_clear = Indel.distance(sentence.source, target) >= gap + _WORD
        if steps[other.line - sentence.line] >= _IN_STEP or (is_swap and is_clear):
            self._strays |= {(line, source, "") for line, source in self._moves.items()}

    def end(self) -> list[Sentence]:
        """The sentences that were held back, unless they slipped."""
        held = self._held
        if len(self._strays) < 2 and len(held) > _REACH:
            self._seek_afar()
        # Beside a doubled line a target is no stray, as the source that it fits has its own too.
        if len(self._strays) < (1 if len(self._doubtful) > 1 else 2):
            for line in self._doubtful:
                self._notes.add("misplaced_target", line)
        else:
            held, (line, source, _) = [], min(self._strays)
            detail = (
                f"The targets are shifted from here to line {self._last}: the target on line {line}"
                f" corrects the source on line {source}. Look for a missing, repeated or moved"
                " line."
            )
            self._refuse(Problem("slipped_lines", detail, self._file, self.first))
        self._start()
        return held

    def _target(self, sentence: Sentence) -> str:
        references = sentence.references or (sentence.target,)
        return references[self._reference] if self._reference < len(references) else ""


def first_slip(sources: Iterable[str], targets: Iterable[str]) -> int | None:
    """Where the `targets` first slip against their `sources`, counted from 0, if they do."""
    line = _line_of_slip(sources, targets, Notes())
    return line and line - 1


def first_misfit(sources: Iterable[str], targets: Iterable[str]) -> int:
    """The line where two texts of unequal length part: at the latest, after the shorter one.

    Each is read twice.
    """
    notes = Notes()
    if line := _line_of_slip(sources, targets, notes):
        return line
    if misplaced := notes.lines("misplaced_target"):
        return misplaced[0]
    fits = bytes(map(resemble, sources, targets))
    return fits.find(bytes([False] * 3)) + 1 or len(fits) + 1


def _line_of_slip(sources: Iterable[str], targets: Iterable[str], notes: Notes) -> int | None:
    pairs = enumerate(zip(sources, targets, strict=False), 1)
    sentences = (Sentence(source, target, line=line) for line, (source, target) in pairs)
    slips: list[Problem] = []
    for _ in without_slips(sentences, 0, "", slips.append, notes):
        if slips:
            break
    return slips[0].line if slips else None
