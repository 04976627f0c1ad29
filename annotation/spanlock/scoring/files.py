"""Score one file against another, whatever their formats."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from spanlock.errors import InputError, Problem
from spanlock.files.inputs import input_file
from spanlock.files.problems import Problems, Tally
from spanlock.formats.corpus.references import check_annotator
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Sentence
from spanlock.formats.predictions.reading import (
    Predictions,
    given_predictions,
    read_predictions,
    read_predictions_folder,
)
from spanlock.formats.reading import GUESS, NO_VARIANTS, Need, Reading, Rows, read
from spanlock.languages import ENGLISH, get_language
from spanlock.scoring import frames
from spanlock.scoring.gleu import corpus_gleu
from spanlock.scoring.m2 import M2File
from spanlock.scoring.report import Report
from spanlock.scoring.scorer import Options, score
from spanlock.scoring.settings import DEFAULTS, Settings, Tokenize

_NOT_CHERRANT = (
    "Exact spans come from Spanlock's own alignment by character. The figures are not ChERRANT's,"
    " so do not set them beside published MuCGEC scores."
)


class Benchmark:
    """A benchmark's file or folder, or a corpus, read once to score any number of systems.

    `targets` are the files of corrections, where `path` is parallel text. `options` correct what is
    guessed about a corpus, and may choose one annotator. `path` may also be `Rows` in memory.
    `language` is a BCP 47 code; without it, the text is read in the language that it is plainly in.
    """

    def __init__(
        self,
        path: str | PathLike[str] | Rows,
        *targets: str | PathLike[str],
        options: CorpusOptions = GUESS,
        language: str | None = None,
    ) -> None:
        options = replace(options, language=language or options.language)
        notes = Tally(1)
        inputs = path if isinstance(path, Rows) else [Path(path), *map(Path, targets)]
        self._reading = reading = read(inputs, options, warn=notes, every_line=True)
        self._m2: M2File | None = None
        if (found := reading.layout.options).format is Format.M2:
            check_annotator(reading.files[0], found.annotator, reading.layout.annotators)
            self._m2 = M2File(reading.files[0], found.encoding, found.annotator)
            reading = read(reading.files, options, need=Need.SOURCES, warn=notes, every_line=True)
        sentences = _all_or_no_variants(reading)
        self.cases = [sentence.case for sentence in sentences]
        self.language = get_language(self.cases[0].language)
        self._unannotated = [sentence.is_unannotated for sentence in sentences]
        self._notes = [str(note) for note in notes.kept]
        if self.language.name == "Chinese" and not any(case.variants for case in self.cases):
            self._notes.append(_NOT_CHERRANT)
        if count := sum(self._unannotated):
            self._notes.append(f"Sentences marked “cannot be annotated” are not scored: {count:,}.")

    @property
    def defaults(self) -> Settings:
        """The settings that give the published figures. ERRANT leaves a corpus its own tokens."""
        has_variants = any(case.variants for case in self.cases)
        tokenize = DEFAULTS.tokenize if has_variants else Tokenize.NONE
        return replace(DEFAULTS, tokenize=tokenize, language=self.language.code)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each variant: its edits, buckets and provenance."""
        return frames.frame(frames.benchmark_rows(self.cases))

    def _repr_html_(self) -> str:
        from spanlock.reporting.notebooks import show_cases  # noqa: PLC0415 - only Jupyter asks

        return show_cases(self.cases)

    def read(self, path: str | PathLike[str], *, column: str | None = None) -> Predictions:
        """The predictions in a file, or in a folder with one file a subset."""
        path, has_targets = Path(path), not self._m2
        if path.is_dir():
            return read_predictions_folder(path, self.cases, column=column, use_targets=has_targets)
        return read_predictions(
            input_file(path), self.cases, column=column, use_targets=has_targets
        )

    def score(
        self,
        predictions: Predictions | Sequence[str],
        *,
        settings: Settings | None = None,
        explain: bool = False,
        gleu: bool = False,
        **options: Unpack[Options],
    ) -> Report:
        """As `spanlock.scoring.score`. A corpus has no variants to explain, only error types."""
        if not isinstance(predictions, Predictions):
            predictions = given_predictions(predictions, self.cases, use_targets=not self._m2)
        settings = settings or self.defaults
        if settings.language == ENGLISH.code:
            settings = replace(settings, language=self.language.code)
        warnings = [*self._notes, *predictions.warnings]
        if explain and not any(case.variants for case in self.cases):
            tier = 2 if self.language.is_english else 3
            explain, options["type_tier"] = False, options.get("type_tier") or tier
        cases, lines = self.cases, predictions.lines
        if any(self._unannotated) and len(lines) == len(cases):
            scored = [not flag for flag in self._unannotated]
            cases, lines = list(compress(cases, scored)), tuple(compress(lines, scored))
        if not self._m2:
            return score(
                cases,
                lines,
                settings=settings,
                explain=explain,
                gleu=gleu,
                warnings=warnings,
                **options,
            )
        report = self._m2.score(lines, settings, warnings, **options)
        if not gleu:
            return report
        pairs = [sentence for sentence in self._reading if not sentence.is_unannotated]
        outputs = [self.language.read(result.original.prediction) for result in report.results]
        return replace(report, gleu=corpus_gleu(pairs, outputs))


def _all_or_no_variants(reading: Reading) -> list[Sentence]:
    name = reading.files[0].name
    try:
        sentences = list(reading)
    except InputError as error:
        if (problem := error.problems[0]).code != "no_targets":
            raise
        detail = f"This is not a benchmark. {problem.detail} The predictions come last."
        raise InputError(Problem("not_a_benchmark", detail, name)) from None
    if any(sentence.variants for sentence in sentences):
        with Problems() as refuse:
            for it in (it for it in sentences if not it.variants):
                refuse(Problem("no_variants", NO_VARIANTS, it.file or name, it.line))
    return sentences
