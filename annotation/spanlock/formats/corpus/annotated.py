"""Corpora that number their annotators: M2, and MuCGEC's files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spanlock.errors import InputError, Problem
from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.problems import ProblemHandler, ignore
from spanlock.files.text import Lines
from spanlock.formats import m2, mucgec
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.references import kept_targets
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout, Sentence


def open_mucgec(lines: Lines, options: CorpusOptions) -> Layout:
    """A sentence with fewer references than the chosen one keeps its first."""

    def read(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        for line, id, source, corrections, is_unannotated in mucgec.read_rows(lines, refuse):
            if is_unannotated:
                yield Sentence(source, source, id=id, line=line, is_unannotated=True)
            elif corrections:
                target, *others = kept_targets(lines.file, line, corrections, options.annotator)
                yield Sentence(source, target, id=id, line=line, other_targets=tuple(others))
            else:
                detail = (
                    f"The source has no correction. Add one, or write {mucgec.NO_ERROR} if it has"
                    " no error."
                )
                refuse(Problem("missing_target", detail, lines.file.name, line))

    lines.check_count(r"\d")
    most = max((len(row.corrections) for row in mucgec.read_rows(lines, ignore)), default=1)
    annotators = tuple(range(min(most, limits.MAX_REFERENCES)))
    return Layout(
        replace(options, format=Format.MUCGEC, tokenized=False), read, annotators=annotators
    )


def open_m2(lines: Lines, options: CorpusOptions) -> Layout:
    """Each annotator gives a reference, unless `options` chooses one."""

    def read(refuse: ProblemHandler, notes: Notes) -> Iterator[Sentence]:
        habits = _Habits(m2.read_blocks(lines, ignore), annotators[0])
        for block in m2.read_blocks(lines, refuse):
            if not block.annotations and habits.are_bare_blocks_rare:
                notes.add("bare_sentence", block.line)
            added = [
                (x.start, x.correction, x.annotator) for x in block.annotations if x.start == x.end
            ]
            if len(set(added)) < len(added):
                notes.add("repeated_edit", block.line)
            kept = habits.annotators_of(block, options.annotator)
            try:
                yield _m2_sentence(block, kept, habits, lines.file)
            except InputError as error:
                refuse(error.problems[0])

    lines.check_count("S ")
    annotators = m2.annotators(lines)
    options = replace(options, format=Format.M2, tokenized=True)
    return Layout(options, read, annotators=annotators, has_edits=True)


class _Habits:
    """What an M2 file means by a missing line, by `UNK` and by the order of its edits."""

    def __init__(self, blocks: Iterable[m2.Block], first: int) -> None:
        count = bare = noops = unsorted = 0
        seen: Counter[int] = Counter()  # Changed sentences, by annotator.
        kinds: Counter[str] = Counter()
        alone = {first}
        for block in blocks:
            present = {edit.annotator for edit in block.annotations}
            is_changed = not all(edit.is_noop for edit in block.annotations)
            seen.update(dict.fromkeys(present, int(is_changed)))
            alone |= set() if first in present else present
            count += 1
            bare += not present
            noops += bool(present) and not is_changed
            unsorted += _step_back(block) is not None
            kinds.update(_kind(edit, block) for edit in block.annotations if not edit.is_noop)
        # Those who saw every sentence. The others add a reference to some.
        changed = count - bare - noops
        self._regulars = alone | {it for it in seen if changed - seen[it] <= max(1, changed // 4)}
        self._first = first
        # ERRANT writes a noop line for “no errors”. CoNLL-14's file leaves the line out.
        self._is_silence_noop = bool(bare)
        self.are_bare_blocks_rare = bare <= max(noops, count // 20, count > 4)
        self.is_sorted = unsorted < max(5, count // 50)
        self.is_untyped = not kinds["other"] and kinds["correction"] > kinds["empty"]

    def annotators_of(self, block: m2.Block, chosen: int | None) -> list[int]:
        """Those whose references `block` has. If the `chosen` one has none, the first stands in."""
        present = {edit.annotator for edit in block.annotations}
        if chosen is not None:
            return [chosen if chosen in present | self._regulars else self._first]
        silent = self._regulars if self._is_silence_noop else {self._first}
        return sorted(present | silent)[: limits.MAX_REFERENCES + 1]


def _kind(edit: m2.Annotation, block: m2.Block) -> str:
    """What an `UNK` edit carries. One that repeats its span is like any typed edit: `other`."""
    if edit.type.strip() != m2.UNKNOWN:
        return "other"
    if not edit.choices[0]:
        return "empty"
    return "correction" if m2.corrects(edit, block.source.split()) else "other"


def _step_back(block: m2.Block) -> int | None:
    """The line of an edit that cannot follow its annotator's last one in a sorted block."""
    last: dict[int, m2.Annotation] = {}
    for edit in block.annotations:
        if edit.is_reordering:  # It may stand before or after the edits inside it.
            continue
        if before := last.get(edit.annotator):
            is_back = edit.start < before.start and edit.end <= before.start
            if is_back or edit.is_noop != before.is_noop:
                return edit.line
        last[edit.annotator] = edit
    return None


def _m2_sentence(
    block: m2.Block, annotators: Sequence[int], habits: _Habits, file: InputFile
) -> Sentence:
    source = block.source
    if block.is_unannotated:
        return Sentence(source, source, line=block.line, is_unannotated=True)
    results = [m2.corrected(block, it, file, is_untyped=habits.is_untyped) for it in annotators]
    if habits.is_sorted and (line := _step_back(block)):
        detail = (
            "This edit does not follow the one before, so it seems to belong to another sentence."
            " Put its S line above it, or sort the edits by position."
        )
        raise file.error("lost_sentence", detail, line)
    target, *others = (target for target, _ in results)
    marks = tuple(dict.fromkeys(mark for _, marked in results for mark in marked))
    return Sentence(source, target, marks, line=block.line, other_targets=tuple(others))
