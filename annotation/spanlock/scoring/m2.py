"""Score against an M2 file, by `errant_compare`'s rules and by MaxMatch."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import Self, Unpack

from spanlock.cases import Case, Pair
from spanlock.errors import InputError, Problem, SpanlockError
from spanlock.files.inputs import InputFile
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.m2 import (
    NONE,
    UNKNOWN,
    Annotation,
    Block,
    corrected,
    format_annotations,
    read_m2,
)
from spanlock.formats.reading import Reading, read
from spanlock.languages import Language, get_language
from spanlock.locks import Lock
from spanlock.scoring.counts import OPERATIONS
from spanlock.scoring.report import Report
from spanlock.scoring.resampling import RESAMPLES, SEED
from spanlock.scoring.scorer import Options, Spaced, score, score_maxmatch, score_references, spaced
from spanlock.scoring.settings import Metric, Settings

# Where `errant_compare` takes an edit more literally than MaxMatch, or an import, does.
_LITERAL: dict[str, Callable[[Annotation], bool]] = {
    f"have the correction {NONE}, which no deletion matches": lambda a: a.correction == NONE,
    "give alternatives with ||, which no correction matches": lambda a: "||" in a.correction,
    "have the type Um, and count as corrections to be made": lambda a: a.type == "Um",
}


class M2File:
    """The edits of an M2 file as they are written: every annotator's, or the chosen one's.

    `faults` say why some sentences have no target. They are known once `with_target` was called.
    """

    def __init__(self, reading: Reading) -> None:
        options, name = reading.layout.options, reading.files[0].name
        with reading.files[0].open() as stream:
            self._file = InputFile.from_bytes(name, stream.read())
        self._options, annotator = options, options.annotator
        self._corrected: dict[int, Sentence] = {}
        self.faults: list[Problem] = []
        blocks = (it for it in read_m2(self._file, options.encoding) if not it.is_unannotated)
        self._blocks = [
            replace(
                it, annotations=tuple(a for a in it.annotations if annotator in (None, a.annotator))
            )
            for it in blocks
        ]
        self._by_line = {block.line: block for block in self._blocks}
        self._edits = [it for block in self._blocks for it in block.annotations if not it.is_noop]

    def with_target(self, sentence: Sentence) -> Sentence:
        """`sentence` with its edits applied, if they can be. Scoring needs no target."""
        if not (self._corrected or self.faults):
            try:
                for it in read([self._file], self._options, every_line=True):
                    self._corrected[it.line] = it
            except InputError as error:
                self.faults += error.problems
        return self._corrected.get(sentence.line, sentence)

    def at(self, lines: Sequence[int]) -> Self:
        """Only the sentences that start on these `lines`, in that order."""
        part = copy(self)
        part._blocks = [self._by_line[line] for line in lines if line in self._by_line]
        return part

    def is_same_file(self, other: "M2File | None") -> bool:
        """Whether both are parts of one reading of a file."""
        return other is not None and other._file is self._file

    def written(self, lines: Sequence[int]) -> Iterator[bytes]:
        """The sentences that start on these `lines`, as M2 with the file's own edits."""
        every = chain(read_m2(self._file, self._options.encoding), self._blocks)
        blocks = {block.line: block for block in every}  # A chosen annotator's take the place.
        for block in map(blocks.__getitem__, lines):
            yield format_annotations(block.source, block.annotations).encode()

    def score(
        self,
        predictions: Sequence[str],
        settings: Settings,
        warnings: Sequence[str],
        **options: Unpack[Options],
    ) -> Report:
        """By each metric that `settings` allow. `predictions` are for the annotated sentences."""
        language, warnings = get_language(settings.language), [*warnings, *self._notes()]
        ready = spaced([block.source for block in self._blocks], predictions, settings)
        if settings.metric is Metric.ERRANT or not settings.suits_maxmatch:
            return self._by_spans(ready, self._as_cases(language), settings, warnings, options)
        maxmatch = score_maxmatch(
            self._blocks,
            ready,
            settings=settings,
            resamples=options.get("resamples", RESAMPLES),
            seed=options.get("seed", SEED),
            warnings=warnings,
        )
        if settings.metric is Metric.MAXMATCH:
            return maxmatch
        try:
            language.versions()
            cases = self._as_cases(language)
        except SpanlockError as error:
            note = f"Only the MaxMatch scores could be computed, not ERRANT's. {error}"
            return replace(maxmatch, warnings=(*maxmatch.warnings, note))
        report = self._by_spans(ready, cases, settings, warnings, options)
        notes = tuple(dict.fromkeys([*report.warnings, *maxmatch.warnings]))
        leads = not self._has_errant_types()
        return replace(report, beside=maxmatch, maxmatch_leads=leads, warnings=notes)

    def _has_errant_types(self) -> bool:
        types = {edit.type for edit in self._edits} - {UNKNOWN}
        return bool(types) and all(name.startswith(OPERATIONS) for name in types)

    def _by_spans(
        self,
        ready: Spaced,
        cases: Sequence[Case],
        settings: Settings,
        warnings: Sequence[str],
        options: Options,
    ) -> Report:
        if cases:
            notes = [*warnings, *ready.notes]
            return score(cases, ready.outputs, settings=settings, warnings=notes, **options)
        sources = [block.source for block in self._blocks]
        notes = [*warnings, *self._surprises()]
        if options.get("type_tier") and not self._has_errant_types():
            notes.append(
                "The file has its own error types, but a false positive gets one of Spanlock's. So"
                " in the figures by type, only recall is meaningful."
            )
        given = list(map(_references, self._blocks))
        return score_references(sources, given, ready, settings=settings, warnings=notes, **options)

    def _as_cases(self, language: Language) -> list[Case]:
        """The file as pairs to align again, if its edits count words where tokens are characters.

        An annotator whose edits overlap has no target, so that raises an InputError.
        """
        sources = (block.source for block in self._blocks)
        if not language.by_character or all(language.read(it) == it for it in sources):
            return []
        return [self._as_case(block, language) for block in self._blocks]

    def _as_case(self, block: Block, language: Language) -> Case:
        sound = replace(block, annotations=tuple(filter(block.holds, block.annotations)))
        annotators = sorted({edit.annotator for edit in block.annotations})
        targets = [corrected(sound, annotator, self._file)[0] for annotator in annotators]
        source, target, *others = map(language.read, [block.source, *(targets or [block.source])])
        return Case(Pair(source, target, other_targets=tuple(others)), (), language=language.code)

    def _notes(self) -> Iterator[str]:
        """What bears on both metrics."""
        edits = ((block, it) for block in self._blocks for it in block.annotations)
        if lines := [it.line for block, it in edits if not (it.is_noop or block.holds(it))]:
            yield (
                "MaxMatch leaves out reference edits whose span does not fit their sentence, as the"
                f" official scorer does: {_counted(lines)}."
            )
        present = [{edit.annotator for edit in block.annotations} for block in self._blocks]
        everyone = set().union(*present)
        pairs = zip(self._blocks, present, strict=True)
        if lines := [block.line for block, some in pairs if some and some != everyone]:
            yield (
                "As in the standard scorers, an annotator who has no line for a sentence is"
                " ignored for that sentence. This does not count as “no change”. Such sentences:"
                f" {_counted(lines)}."
            )

    def _surprises(self) -> Iterator[str]:
        """Each way in which exact spans may not score what the file's authors meant."""
        for habit, shows in _LITERAL.items():
            if lines := [edit.line for edit in self._edits if shows(edit)]:
                yield f"As in errant_compare, reference edits {habit}: {_counted(lines)}."
        if {edit.type for edit in self._edits} == {UNKNOWN}:
            yield "errant_compare ignores UNK edits, so only MaxMatch is suitable for this file."


def _references(block: Block) -> list[list[Lock]]:
    """The edits of each annotator who has a line in the block, exactly as they are written."""
    found: dict[int, list[Lock]] = {}
    for edit in block.annotations:
        edits = found.setdefault(edit.annotator, [])
        if not edit.is_noop:
            edits.append(Lock(edit.start, edit.end, edit.correction, edit.type))
    return list(found.values())


def _counted(lines: Sequence[int]) -> str:
    return f"{len(lines):,} in all, the first on line {lines[0]}"
