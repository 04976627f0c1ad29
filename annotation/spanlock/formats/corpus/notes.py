"""Notes on how a corpus was read: counts of what was taken off or left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from spanlock.errors import Problem

_LINES_IN_A_NOTE = 10

_NOTES = {
    "empty_target": (
        "Empty targets: {}. A placeholder such as “-” also counts as empty. An empty target can"
        " mean “no change” or “delete the sentence”. Choose what it means with --empty-target."
    ),
    "empty_no-change": "Empty targets that were read as “no change”: {}.",
    "empty_deletion": "Empty targets that were read as “delete the sentence”: {}.",
    "empty_leave-out": "Sentences that were left out because their target is empty: {}.",
    "instruction": "Sources that start with an instruction: {}. The instruction was removed.",
    "id_prefix": "Sentences that start with an id: {}. The id was removed.",
    "error_tags": "Sentences with tags that mark an error: {}. The tags were removed.",
    "wrapper": (
        "Sentences with a label, a model's token or quotation marks in only the source or only the"
        " target: {}. These additions were removed."
    ),
    "blank_line": "Lines that are blank in every file: {}. They were left out.",
    "repeated_header": "Rows that repeat the header: {}. They were left out.",
    "repeated_edit": "Sentences with the same insertion twice: {}. Both insertions were applied.",
    "essay": "Essays that were split into sentences: {}.",
    "typography": (
        "Sentences with zero-width characters, or with quotation marks that are curly on one side"
        " and straight on the other: {}. These are not locked as errors."
    ),
    "entity": "Sentences with an HTML entity such as &quot; in only the source or only the target:"
    " {}. It was replaced with its character.",
    "misplaced_target": "Targets that match a nearby source better than their own source: {}. Check"
    " them.",
    "unlike_target": "Targets that rewrite much of their sources: {}. They were kept as they are.",
    "document_header": "Document headers, such as “# 0002”: {}. They were left out.",
    "unannotated": "Sentences marked “cannot be annotated”: {}. They were left out.",
    "bare_sentence": (
        "Sentences with no A line, which is unusual in this file: {}. They were read as having no"
        " errors."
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
