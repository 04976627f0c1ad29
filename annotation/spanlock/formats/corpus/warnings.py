"""Notes on how a corpus was read: counts of what was taken off or left out, and repeats."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from rapidfuzz.fuzz import ratio

from spanlock.errors import Problem
from spanlock.formats.corpus.sentences import Sentence

_LINES_IN_A_NOTE = 10
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")

_NOTES = {
    "empty_target": (
        "Empty targets: {}. Each may mean “no change” or “delete the sentence”. Say which with"
        " --empty-target no-change, deletion or leave-out, or in the form."
    ),
    "empty_no-change": "Empty targets, read as “no change”: {}.",
    "empty_deletion": "Empty targets, read as “delete the sentence”: {}.",
    "empty_leave-out": "Sentences left out for their empty targets: {}.",
    "instruction": "Sources that open with an instruction, which is taken off: {}.",
    "id_prefix": "Sentences that open with an id, which is taken off: {}.",
    "error_tags": "Sentences with tags that mark an error, which are taken off: {}.",
    "wrapper": (
        "Sentences with a label, a model's token or quotation marks on one side only,"
        " which are taken off: {}."
    ),
    "essay": "Essays, which are split into sentences: {}.",
    "typography": (
        "Sentences with zero-width characters, or with quotation marks that are curly on one side"
        " and straight on the other: {}. These are not locked as errors."
    ),
    "entity": "Sentences with an HTML entity such as &quot; on one side, which is unescaped: {}.",
    "misplaced_target": "Targets that fit a source nearby better than their own: {}. Check them.",
    "unlike_target": "Targets that rewrite much of their sources, and are read as written: {}.",
    "document_header": "Headers of documents, such as “# 0002”, which are left out: {}.",
    "unannotated": "Sentences marked “cannot be annotated”, which are left out: {}.",
    "bare_sentence": (
        "Sentences with no A line, which is unusual in this file: {}."
        " They are read as having no errors."
    ),
}


def resemble(source: str, target: str) -> bool:
    """Whether the two share enough words to be a sentence and its correction."""
    ours, theirs = (set(_WORD.findall(text.lower())) for text in (source, target))
    return 3 * len(ours & theirs) >= max(len(ours), len(theirs))


class Notes:
    """Counts the sentences of each kind, for one warning that names the first lines."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._lines: dict[str, list[int]] = defaultdict(list)

    def add(self, code: str, line: int) -> None:
        self._counts[code] += 1
        if self._counts[code] <= _LINES_IN_A_NOTE:
            self._lines[code].append(line)

    def count(self, code: str) -> int:
        return self._counts[code]

    def lines(self, code: str) -> list[int]:
        return sorted(set(self._lines[code]))

    def problems(self, file: str) -> Iterator[Problem]:
        for code in filter(self.count, _NOTES):
            count, lines = self._counts[code], self.lines(code)
            listed = ", ".join(map(str, lines)) + (" and more" if count > _LINES_IN_A_NOTE else "")
            figure = f"{count:,} (line{'s' * (len(lines) > 1)} {listed})"
            yield Problem(code, _NOTES[code].format(figure), file, lines[0])


class CorpusWarnings:
    """Takes each sentence, then gives the warnings. It keeps hashes, not text.

    Targets that the file made from edits, as `has_edits` says, are meant however odd they look.
    """

    def __init__(self, file: str, notes: Notes, has_edits: bool) -> None:
        self._file, self._notes, self._has_edits = file, notes, has_edits
        self._sources, self._ids = _Repeats(), _Repeats()
        self._count = 0
        self._has_errors = False

    def add(self, sentence: Sentence) -> None:
        source = sentence.source
        self._count += 1
        self._sources.add(source, sentence.line)
        if sentence.id:
            self._ids.add((sentence.subset, sentence.id), sentence.line)
        self._has_errors |= {source} != set(sentence.targets) or bool(sentence.marks)
        if sentence.target and not self._has_edits and _is_rewritten(sentence):
            self._notes.add("unlike_target", sentence.line)

    def __iter__(self) -> Iterator[Problem]:
        if self._count > 2 and not self._has_errors:
            detail = "Every target equals its source, so there is no error to lock."
            yield Problem("no_errors", detail, self._file)
        yield from self._notes.problems(self._file)
        for name, repeats in (("sentence", self._sources), ("id", self._ids)):
            for line, first in repeats:
                detail = f"The same {name} is on line {first}. Both are read."
                yield Problem(f"repeated_{name}", detail, self._file, line)


def _is_rewritten(sentence: Sentence) -> bool:
    source, target = sentence.source.lower(), sentence.target.lower()
    if "essay" not in sentence.extra:
        return ratio(source, target) < 60
    # Aligning makes the best of two essays that don't match, and so could hide that they don't.
    return ratio(source, target) < 75 or abs(source.count(" ") - target.count(" ")) > 5


class _Repeats:
    def __init__(self) -> None:
        self._hashes, self._lines = array("q"), array("I")

    def add(self, key: object, line: int) -> None:
        self._hashes.append(hash(key))
        self._lines.append(line)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """The line of each repeat, and that of the first of its kind."""
        _, first, kind = np.unique(self._hashes, return_index=True, return_inverse=True)
        for index in np.flatnonzero(first[kind] != np.arange(len(kind))):
            yield self._lines[index], self._lines[first[kind[index]]]
