"""M2: a tokenised sentence on an `S` line, and each annotator's edits on `A` lines below it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from spanlock.cases import Case, Pair
from spanlock.edits import Edit, Span, apply, position
from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile
from spanlock.files.problems import ProblemHandler, Problems, quoted
from spanlock.files.text import Lines, read_lines, tidy
from spanlock.locks import Lock, by_reference, derive_targets, shifted, touched

NONE = "-NONE-"
NOOP = "noop"
UNKNOWN = "UNK"
UNCLEAR = "Um"
CANNOT_BE_ANNOTATED = "NA"  # ChERRANT's.

# The correction is matched greedily, and the last three fields hold no bar, so a correction keeps
# its own bars.
_A_LINE = re.compile(
    r"A (-?\d{1,9}) (-?\d{1,9}) ?\|\|\|([^|]*)\|\|\|(.*)\|\|\|[^|]*\|\|\|[^|]*\|\|\| ?(\d{1,9})"
)
_ALTERNATIVES = re.compile(r"(?<!\|)\|\|(?!\|)")
# ChERRANT writes each target above its edits, once for each way in which it can align them.
_T_LINE = re.compile(r"T\d+(?:-A(\d+))?(?: .*)?")
_WORD_ORDER = re.compile(r"WO|^W$|(?i:order)")


@dataclass(frozen=True, slots=True)
class Annotation(Span):
    """An `A` line as written: `-NONE-`, `a||the` and `noop` are not interpreted."""

    type: str
    correction: str
    annotator: int
    line: int

    @property
    def choices(self) -> list[str]:
        """The alternative corrections. A deletion is an empty one."""
        choices = map(tidy, _ALTERNATIVES.split(self.correction))
        return ["" if choice == NONE else choice for choice in choices]

    @property
    def is_noop(self) -> bool:
        """Whether the line stands for no edit at all."""
        return self.type.strip() == NOOP or self.start == self.end == -1

    @property
    def is_reordering(self) -> bool:
        return bool(_WORD_ORDER.search(self.type))


@dataclass(frozen=True, slots=True)
class Block:
    """An `S` line and the `A` lines of every annotator, in file order."""

    source: str
    annotations: tuple[Annotation, ...]
    line: int

    def holds(self, edit: Annotation) -> bool:
        """Whether the span of `edit` lies in the sentence."""
        return 0 <= edit.start <= edit.end <= len(self.source.split())

    @property
    def is_unannotated(self) -> bool:
        return {(it.type, it.start) for it in self.annotations} == {(CANNOT_BE_ANNOTATED, -1)}


def looks_like_m2(lines: Lines) -> bool:
    """Whether `lines` starts as an M2 file does."""
    start = lines.start()
    has_edit = re.search(r"^\s*A\s+-?\d+\s+-?\d+\s*\|\|\|", start[:4096], re.MULTILINE)
    return bool(has_edit or re.match(r"\s*S\s.*\n[^\S\n]*\n\s*S\s", start))


def read_m2(file: InputFile, encoding: str | None = None) -> Iterator[Block]:
    """Every block. Spans are not checked, as `errant_compare` does not check them."""
    with Problems() as refuse:
        yield from read_blocks(read_lines(file, encoding), refuse)


def read_blocks(lines: Lines, refuse: ProblemHandler) -> Iterator[Block]:
    """The blocks whose lines can all be read. A blank line ends a block."""
    source, start, is_sound, previous = "", 0, False, ""
    annotations: list[Annotation] = []
    is_realigned = False
    for number, line in enumerate(lines, 1):
        if line.startswith("S ") or line == "S":
            if is_sound:
                yield Block(source, tuple(annotations), start)
            source, start, is_sound, annotations = line[2:], number, True, []
            is_realigned = False
        elif start and (match := _T_LINE.fullmatch(line)):
            is_realigned = match[1] not in (None, "0")
        elif start and not previous and line.startswith("A "):
            if is_sound and annotations:  # A bare S line may be the one that these edits lost.
                yield Block(source, tuple(annotations), start)
            detail = (
                "This edit follows a blank line, so it has no sentence."
                " Put its S line above it, or remove the blank line."
            )
            refuse(Problem("lost_sentence", detail, lines.file.name, number))
            is_sound = False
        elif start and (match := _A_LINE.fullmatch(line)):
            first, last, kind, correction, annotator = match.groups()
            span = int(first), int(last)
            if not is_realigned:
                annotations.append(Annotation(*span, kind, correction, int(annotator), number))
        elif line:
            refuse(Problem("bad_m2_line", _what_is_wrong(line, start), lines.file.name, number))
            is_sound = False
        previous = line
    if is_sound:
        yield Block(source, tuple(annotations), start)


def annotators(lines: Lines) -> tuple[int, ...]:
    """The ids in the file, in order. A file without edits has annotator 0, who changed nothing."""
    ends = (line.rpartition("|||")[2].strip() for line in lines.raw() if line.lstrip()[:1] == "A")
    ids = {int(end) for end in ends if end.isdecimal() and len(end) < 10}
    return tuple(sorted(ids)) or (0,)


def _what_is_wrong(line: str, start: int) -> str:
    if not line.startswith("A "):
        return f"An M2 line must start with S or A, but this line is {quoted(line)}."
    if not start:
        return "This edit has no sentence. Put its S line above it."
    return (
        "An edit must have the form “A start"
        " end|||type|||correction|||REQUIRED|||-NONE-|||annotator”."
    )


def corrected(
    block: Block, annotator: int, file: InputFile, *, is_untyped: bool = False
) -> tuple[str, tuple[Span, ...]]:
    """One annotator's target, and the errors that they marked without correcting them.

    `is_untyped` says that `file` calls every edit `UNK`, so that an empty one is a deletion.
    """
    tokens = block.source.split()
    edits: list[Annotation] = []
    marks: list[Span] = []
    for edit in block.annotations:
        if edit.annotator != annotator or edit.is_noop:
            continue
        if not block.holds(edit):
            detail = (
                f"The span {edit.start} {edit.end} is outside the sentence, which has {len(tokens)}"
                " tokens."
            )
            raise file.error("span_out_of_range", f"{detail} Correct its start and end.", edit.line)
        kind = edit.type.strip()
        if kind == UNCLEAR or (kind == UNKNOWN and not (is_untyped or corrects(edit, tokens))):
            marks.append(Span(edit.start, edit.end))
        else:
            edits.append(edit)
    for outer in [edit for edit in edits if edit.is_reordering]:
        edits = [edit for edit in edits if not _holds(outer, edit, tokens)]
    edits.sort(key=position)
    for before, edit in pairwise(edits):
        if edit.start < before.end:
            first, last = sorted((before.line, edit.line))
            detail = f"The span overlaps the span on line {first}. Merge the edits, or remove one."
            raise file.error("overlapping_spans", detail, last)
    target = apply(tokens, (Edit(e.start, e.end, e.choices[0]) for e in edits))
    return " ".join(target), tuple(marks)


def corrects(edit: Annotation, tokens: Sequence[str]) -> bool:
    """Whether `edit` gives other words than those of its span in `tokens`."""
    return edit.choices[0] not in ("", " ".join(tokens[edit.start : edit.end]))


def _holds(outer: Annotation, inner: Annotation, tokens: Sequence[str]) -> bool:
    """Whether `inner` lies in the span of `outer`, whose correction already makes its change."""
    is_inside = outer.start <= inner.start <= inner.end <= outer.end
    if not is_inside or outer.end - outer.start == inner.end - inner.start:
        return False

    def words(text: Iterable[str]) -> Counter[str]:
        return Counter(map(str.casefold, text))

    before, after = words(tokens[outer.start : outer.end]), words(outer.choices[0].split())
    old, new = words(tokens[inner.start : inner.end]), words(inner.choices[0].split())
    return new - old <= after - before and old - new <= before - after


def format_block(source: str, *references: Sequence[Lock]) -> str:
    """A sentence with the locks of each reference, as `errant_parallel` writes it."""
    annotations: list[Annotation] = []
    for annotator, locks in enumerate(references):
        edits = [(lock.start, lock.end, lock.type, _writable(lock, source)) for lock in locks]
        annotations += [Annotation(*it, annotator, 0) for it in edits or [(-1, -1, NOOP, NONE)]]
    return format_annotations(source, annotations)


def format_annotations(source: str, annotations: Iterable[Annotation]) -> str:
    """A block with these `A` lines."""
    lines = (
        f"A {it.start} {it.end}|||{it.type}|||{it.correction}|||REQUIRED|||{NONE}|||{it.annotator}"
        for it in annotations
    )
    return "\n".join([f"S {source}", *lines, "\n"])


def format_sample(sample: Pair, locks: Sequence[Lock]) -> str:
    """The block of `sample`, with an annotator for each of its references."""
    return format_block(sample.source, *by_reference(locks, len(sample.targets)))


def _writable(lock: Lock, source: str) -> str:
    """M2 has no escapes: two bars part alternatives, and a last bar would join the delimiter."""
    if "||" not in f"{lock.correction}|":
        return lock.correction
    if not lock.is_corrected:
        return ""  # Readers take only the span of an uncorrected error.
    detail = (
        f"M2 cannot store the correction {quoted(lock.correction)} of {quoted(source)}, because “|”"
        " has a special meaning in M2. Export JSONL instead."
    )
    raise InputError(Problem("not_m2", detail))


def known_locks(case: Case) -> Iterator[tuple[Lock, ...] | None]:
    """The locks of the original, then of each variant; None where only ERRANT could tell."""
    yield case.locks
    tokens = case.original.source.split()
    for variant in case.variants:
        edits = variant.perturbation
        if case.locks is None or edits is None or any(touched(edit, case.locks) for edit in edits):
            yield None
            continue
        # An imported variant may have a target that does not follow from its perturbation.
        follows = derive_targets(tokens, case.locks, edits, len(variant.targets)) == variant.targets
        yield shifted(case.locks, edits) if follows else None


def write_m2(cases: Iterable[Case]) -> Iterator[bytes]:
    """A block for each original, which must have its locks."""
    for case in cases:
        if case.locks is None:
            raise ValueError("extract the locks before writing M2")
        yield format_sample(case.original, case.locks).encode()
