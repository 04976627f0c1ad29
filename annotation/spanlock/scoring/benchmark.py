"""A benchmark or a corpus in memory: read once, to be sliced, saved and scored."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import compress
from operator import index
from os import PathLike
from pathlib import Path
from typing import Any, Self, SupportsIndex, Unpack, overload

from spanlock.cases import Case
from spanlock.errors import InputError, Problem, SpanlockError
from spanlock.files.arguments import existing, kind_of
from spanlock.files.inputs import input_file
from spanlock.files.problems import ProblemHandler, Problems, Tally, ignore
from spanlock.formats import saving
from spanlock.formats.conversion import Output, convert
from spanlock.formats.corpus.notes import Notes
from spanlock.formats.corpus.references import check_annotator
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Sentence
from spanlock.formats.memory import inputs_of, values_of
from spanlock.formats.predictions.reading import (
    Predictions,
    held_predictions,
    read_predictions,
    read_predictions_folder,
)
from spanlock.formats.reading import GUESS, NO_VARIANTS, Need, Reading, only_sentences, read
from spanlock.formats.release.card import ReleaseInfo
from spanlock.languages import ENGLISH, get_language
from spanlock.scoring import frames, scorer
from spanlock.scoring.gleu import corpus_gleu
from spanlock.scoring.m2 import M2File
from spanlock.scoring.report import Report
from spanlock.scoring.scorer import Options
from spanlock.scoring.settings import DEFAULTS, Settings, Tokenize

_NOT_CHERRANT = (
    "Exact spans come from Spanlock's own alignment by character. The figures are not ChERRANT's,"
    " so do not compare them with published MuCGEC scores."
)
_OWN_EDITS = (
    "Only M2 can store an M2 file's own edits, so scores on this file will differ. Save it as .m2"
    " to keep them."
)
_EDITS_NOT_KEPT = (
    "Some cases come from an M2 file, but were changed, mixed with other data or loaded with"
    " options. The file's own edits are not kept, so scores may differ from those on the file."
)
# Among a saved case's `extra`. The file holds tokens, but a function must get what it got before.
_RAW = {"read_as": "raw text"}
_EMPTY = "There is nothing to score: the benchmark is empty."
_NO_TARGETS = (
    "These sentences have no corrections. Load (sentence, correction) pairs. To test a system"
    " without references, use spanlock.probe."
)


def marked_raw(sentences: Iterable[Sentence]) -> list[Sentence]:
    """`sentences` to save as JSONL, so that the benchmark `is_raw` when it is loaded again."""
    return [replace(it, extra={**it.extra, **_RAW}) for it in sentences]


def _warn(problem: Problem) -> None:
    warnings.warn(str(problem), stacklevel=3)


class _FromM2(dict[str, str]):
    """The `extra` of a case of an M2 file. It knows where the case's own edits are."""

    benchmark: "Benchmark"
    at: int

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # A copy for another process must not take the whole file along.


class Benchmark:
    """Cases, with or without variants. The usual way to make one is `spanlock.load`.

    `path` and `targets` are the `data` and `targets` of `load`, and `options` are its reading
    options as one object. `language` is a BCP 47 code that replaces the detected one.

    A benchmark has a length, gives its `Case`s when iterated, and a slice of it is a `Benchmark`.
    `is_raw` says that it was read from ordinary, untokenised text. `notes` are the warnings from
    reading it. `left_out` are the sentences for which `spanlock.perturb` found too few variants.
    """

    def __init__(
        self,
        path: object,
        *targets: object,
        options: CorpusOptions = GUESS,
        language: str | None = None,
    ) -> None:
        options, notes = replace(options, language=language or options.language), Tally(1)
        reading = read(inputs_of(path, *targets), options, warn=notes, every_line=True)
        try:
            self._take(reading, notes)
        except InputError as error:
            if (problem := error.problems[0]).code != "no_targets":
                raise
            detail = f"This is not a benchmark. {problem.detail} The predictions come last."
            raise InputError(Problem("not_a_benchmark", detail, problem.file)) from None
        self.check_scorable()

    @classmethod
    def of(cls, reading: Reading, notes: Tally | None = None) -> Self:
        """What `reading` holds, even if that cannot be scored. `notes` is its `warn`, if kept."""
        benchmark = cls.__new__(cls)
        benchmark._take(reading, notes or Tally())
        return benchmark

    @staticmethod
    def of_m2_cases(rows: Sequence[object]) -> "Benchmark | None":
        """The part of an M2 file that `rows` are. None unless all are unchanged cases of it."""
        places = []
        for row in rows:
            if not (isinstance(row, Case) and isinstance(place := row.extra, _FromM2)):
                return None
            places.append(place)
            m2 = places[0].benchmark._m2
            if row != place.benchmark[place.at] or not (
                m2 and m2.is_same_file(place.benchmark._m2)
            ):
                return None
        return places[0].benchmark._part([it.benchmark._lines[it.at] for it in places])

    def _take(self, reading: Reading, notes: Tally) -> None:
        options, file = reading.layout.options, reading.files[0]
        self._name, self.is_raw = file.name, not options.tokenized
        self._m2: M2File | None = None
        self.left_out: list[Case] = []
        if options.format is Format.M2 and reading.every_line and reading.need is Need.TARGETS:
            check_annotator(file, options.annotator, reading.layout.annotators)
            self._m2 = M2File(reading)
            reading = read([file], options, need=Need.SOURCES, warn=reading.warn, every_line=True)
        sentences = list(reading)
        if all(_RAW.items() <= it.extra.items() for it in sentences):
            self.is_raw = True
            sentences = [
                replace(it, extra={key: it.extra[key] for key in it.extra if key not in _RAW})
                for it in sentences
            ]
        self.notes = [str(note) for note in notes.kept]
        if any(isinstance(it.extra, _FromM2) for it in sentences):
            self.notes.append(_EDITS_NOT_KEPT)
            sentences = [replace(it, extra=dict(it.extra)) for it in sentences]
        self._hold(sentences)
        self.language = get_language(self._lines[0].language)

    def _hold(self, sentences: Iterable[Sentence]) -> None:
        """What is scored. An M2 file's lines have no targets, since its own edits are scored."""
        self._lines = tuple(sentences)
        self._scored = [sentence.case for sentence in self._lines]
        self._corrected: list[Case] | None = None

    def holding(self, sentences: Iterable[Sentence]) -> Self:
        """A benchmark of other `sentences`, such as these with variants, in the same language."""
        other = copy(self)
        other._hold(sentences)
        other._m2, other.left_out, other.notes = None, [], []
        return other

    def _part(self, lines: Sequence[Sentence]) -> Self:
        part = self.holding(lines)
        part._m2 = self._m2 and self._m2.at([it.line for it in lines])
        part.notes = list(self.notes)
        return part

    @property
    def sentences(self) -> Sequence[Sentence]:
        """The cases as the reader gave them."""
        return list(map(self._m2.with_target, self._lines)) if self._m2 else self._lines

    @property
    def cases(self) -> list[Case]:
        if self._m2 and self._corrected is None:
            cases = []
            for at, sentence in enumerate(self.sentences):
                extra = _FromM2(sentence.extra)
                extra.benchmark, extra.at = self, at
                cases.append(replace(sentence.case, extra=extra))
            self._corrected = cases
        return self._corrected or self._scored

    @property
    def sources(self) -> list[str]:
        """Each original and then its variants, tokenised. A system must answer in this order."""
        return [self.language.show(it.source) for case in self._scored for it in case.samples]

    @property
    def has_variants(self) -> bool:
        return any(line.variants for line in self._lines)

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Case]:
        return iter(self.cases)

    @overload
    def __getitem__(self, key: SupportsIndex) -> Case: ...
    @overload
    def __getitem__(self, key: slice) -> Self: ...
    def __getitem__(self, key: SupportsIndex | slice) -> Case | Self:
        if isinstance(key, slice):
            return self._part(self._lines[key])
        if not hasattr(key, "__index__"):
            raise TypeError(
                f"A benchmark takes a number or a slice, not {kind_of(key)}. To choose cases:"
                " spanlock.load(case for case in benchmark if case.split == 'test')"
            )
        return self.cases[index(key)]

    def __repr__(self) -> str:
        variants = sum(len(line.variants) for line in self._lines)
        left_out = f", {len(self.left_out):,} left out" if self.left_out else ""
        counts = f"{len(self):,} cases, {variants:,} variants"
        return f"<Benchmark: {counts}, {self.language.name}{left_out}>"

    def _repr_html_(self) -> str:
        from spanlock.reporting.notebooks import show_benchmark  # noqa: PLC0415 - only Jupyter asks

        return show_benchmark(self)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each variant: its edits, buckets and provenance."""
        return frames.frame(frames.benchmark_rows(self.cases))

    def corpus(self, warn: ProblemHandler = ignore) -> list[Sentence]:
        """The sentences to build on, each with its target. `warn` hears of lines that are none."""
        notes = Notes()
        found = list(only_sentences(self.sentences, notes))
        if lacking := sum(not it.has_target for it in found):
            if not self._m2:
                raise SpanlockError(_NO_TARGETS)
            if self._m2.faults:
                raise InputError(*self._m2.faults)
            warn(
                Problem(
                    "faulty",
                    "Sentences that were left out because their edits cannot be applied:"
                    f" {lacking:,}.",
                    self._name,
                )
            )
        for problem in notes.problems(self._name):
            warn(problem)
        if not (found := [it for it in found if it.has_target]):
            raise SpanlockError("The benchmark is empty.")
        return found

    def save(
        self,
        path: str | PathLike[str],
        *,
        to: str | None = None,
        force: bool = False,
        description: str = "",
        jobs: int = 1,
        warn: Callable[[Problem], None] = _warn,
    ) -> None:
        """Write the cases to `path`, as `spanlock convert` does.

        JSONL keeps everything except an M2 file's own edits, which only M2 keeps.

        - `to`: the format. By default the file's extension chooses it.
        - `force`: whether to replace an existing file that has other content.
        - `description`: the text for the data card of a release.
        - `jobs`: the number of processes that find the locks.
        - `warn`: is called with each thing that the format cannot store. The default gives a Python
          warning.
        """
        if not isinstance(path, str | PathLike):
            raise TypeError(f"Give the path of the file to write, not {kind_of(path)}.")
        path, losses = Path(path).expanduser(), list[Problem]()
        form = saving.chosen_form(path, to)
        if self._m2 and self._lines and form is Output.M2:
            saving.write(path, self._m2.written([it.line for it in self._lines]), force=force)
            return
        is_input = form in (Output.SOURCES, Output.INPUTS) and self.sentences
        sentences = self.sentences if is_input else self.corpus(losses.append)
        if self._m2 and not is_input:
            losses.append(Problem("details_lost", _OWN_EDITS))
        if self.is_raw and form is Output.JSONL:
            sentences = marked_raw(sentences)
        info = ReleaseInfo(name=path.stem, version="1.0", description=description)
        lock = partial(with_locks, jobs=jobs)
        saving.write(path, convert(sentences, form, info, None, lock, losses.append), force=force)
        for problem in losses:
            warn(problem)

    @property
    def defaults(self) -> Settings:
        """The settings that give the published figures. ERRANT leaves a corpus its own tokens."""
        tokenize = DEFAULTS.tokenize if self.has_variants else Tokenize.NONE
        return replace(DEFAULTS, tokenize=tokenize, language=self.language.code)

    def check_scorable(self) -> None:
        """Refuse to be scored without corrections, or with variants in only some cases."""
        if not self._lines:
            raise SpanlockError(_EMPTY)
        if not self._m2 and not all(it.has_target for it in self._lines):
            raise SpanlockError(_NO_TARGETS)
        if self.has_variants:
            with Problems() as refuse:
                for it in (it for it in self._lines if not it.variants):
                    refuse(Problem("no_variants", NO_VARIANTS, it.file or self._name, it.line))

    def read(
        self, predictions: object, *, column: str | None = None, allow_unanswered: bool = False
    ) -> Predictions:
        """Read and check `predictions`, and put them in the order of `sources`.

        They are a file, a folder with one file per subset, or a list. `column` names the column or
        key that contains them. A list in which more than 2% of the answers are missing is refused,
        unless `allow_unanswered` is true.
        """
        cases, has_targets = self._scored, not self._m2
        if not isinstance(predictions, str | PathLike):
            return held_predictions(
                predictions,
                cases,
                column=column,
                use_targets=has_targets,
                allow_unanswered=allow_unanswered,
            )
        if (path := existing(predictions)).is_dir():
            return read_predictions_folder(path, cases, column=column, use_targets=has_targets)
        return read_predictions(input_file(path), cases, column=column, use_targets=has_targets)

    def score(
        self,
        predictions: object,
        *,
        settings: Settings | None = None,
        explain: bool = False,
        gleu: bool = False,
        **options: Unpack[Options],
    ) -> Report:
        """Score `predictions`, which are anything that `read` takes.

        `settings` replace this benchmark's `defaults`. `explain` adds stability by kind of
        perturbation or, without variants, counts by error type. `gleu` adds the GLEU score.
        `options` are `type_tier`, `resamples`, `seed`, `jobs` and `progress`, as for
        `spanlock.score`.
        """
        self.check_scorable()
        found = self.read(predictions)
        settings = settings or self.defaults
        if settings.language == ENGLISH.code:
            settings = replace(settings, language=self.language.code)
        notes = [*self.notes, *self._scoring_notes(), *found.warnings]
        if explain and not self.has_variants:
            tier = 2 if self.language.is_english else 3
            explain, options["type_tier"] = False, options.get("type_tier") or tier
        scored = [not it.is_unannotated for it in self._lines]
        cases = list(compress(self._scored, scored))
        lines: Sequence[str] = found.lines if all(scored) else list(compress(found.lines, scored))
        if not self._m2:
            return scorer.score(
                cases,
                lines,
                settings=settings,
                explain=explain,
                gleu=gleu,
                warnings=notes,
                **options,
            )
        report = self._m2.score(lines, settings, notes, **options)
        if not gleu:
            return report
        pairs = list(compress(self.sentences, scored))
        if not all(it.has_target for it in pairs):
            detail = "GLEU needs a target for every sentence, and some edits cannot be applied."
            raise InputError(*self._m2.faults or [Problem("faulty", detail, self._name)])
        outputs = [self.language.read(result.original.prediction) for result in report.results]
        return replace(report, gleu=corpus_gleu(pairs, outputs))

    def _scoring_notes(self) -> Iterator[str]:
        if self.language.name == "Chinese" and not self.has_variants:
            yield _NOT_CHERRANT
        if count := sum(it.is_unannotated for it in self._lines):
            yield f"Sentences marked “cannot be annotated” are not scored: {count:,}."


def score(cases: Iterable[Case], predictions: object, **options: Any) -> Report:
    """Check `predictions` against `cases`, and score them. `options` are `scorer.score`'s."""
    listed = values_of(cases, "a list of cases first, and the predictions next")
    if not all(isinstance(case, Case) for case in listed):
        raise TypeError("The first argument is not a list of cases. Use spanlock.score.")
    if not listed:
        raise SpanlockError(_EMPTY)
    found = held_predictions(predictions, listed)
    notes = [*options.pop("warnings", ()), *found.warnings]
    return scorer.score(listed, found.lines, warnings=notes, **options)
