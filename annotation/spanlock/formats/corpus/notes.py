"""Notes on how a corpus was read: counts of what was taken off or left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from spanlock.errors import Problem

_LINES_IN_A_NOTE = 10

_NOTES = {
    "empty_target": (
        "Empty targets: {}. A placeholder such as “-” counts too. Each may mean “no change” or"
        " “delete the sentence”. Say no-change, deletion or leave-out with --empty-target."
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
    "blank_line": "Lines that are blank in every file, which are left out: {}.",
    "repeated_header": "Rows that repeat the header, which are left out: {}.",
    "repeated_edit": "Sentences with the same insertion twice, which is made twice: {}.",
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


class Notes:
    """Counts the sentences of each kind, for one warning that names the first lines."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._lines: dict[str, list[int]] = defaultdict(list)

    def add(self, code: str, line: int) -> None:
        self._counts[code] += 1
        if self._counts[code] <= _LINES_IN_A_NOTE:
            self._lines[code].append(line)

    def lines(self, code: str) -> list[int]:
        return sorted(set(self._lines[code]))

    def problems(self, file: str) -> Iterator[Problem]:
        for code in filter(self._counts.get, _NOTES):
            count, lines = self._counts[code], self.lines(code)
            listed = ", ".join(map(str, lines)) + (" and more" if count > _LINES_IN_A_NOTE else "")
            figure = f"{count:,} (line{'s' * (len(lines) > 1)} {listed})"
            yield Problem(code, _NOTES[code].format(figure), file, lines[0])
