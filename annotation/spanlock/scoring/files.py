"""Score one file against another, whatever their formats."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from spanlock.cases import Case, Pair
from spanlock.errors import InputError, Problem
from spanlock.files.inputs import InputFile, input_file
from spanlock.files.limits import too_long
from spanlock.files.problems import Problems, Tally
from spanlock.formats.benchmarks import NO_VARIANTS, read_benchmark_path
from spanlock.formats.corpus.opening import open_files
from spanlock.formats.corpus.reading import GUESS, read_corpus
from spanlock.formats.corpus.references import check_annotator, with_one_reference
from spanlock.formats.corpus.sentences import CorpusOptions, Format, Layout
from spanlock.formats.m2 import Block, read_m2
from spanlock.formats.predictions.reading import (
    Predictions,
    read_predictions,
    read_predictions_folder,
)
from spanlock.formats.spacing import in_language
from spanlock.languages import ENGLISH, get_language
from spanlock.languages.detection import mismatch, other_language
from spanlock.scoring import frames
from spanlock.scoring.gleu import corpus_gleu
from spanlock.scoring.m2 import of_annotator, references, surprises
from spanlock.scoring.report import Report
from spanlock.scoring.scorer import Options, score, score_references
from spanlock.scoring.settings import DEFAULTS, Settings, Tokenize

_NOT_CHERRANT = (
    "These figures come from Spanlock's own alignment by character. They are not ChERRANT's, so do"
    " not set them beside published MuCGEC scores."
)
# What a corpus's reader warns of, but which bears only on building a benchmark from it.
_NOT_FOR_SCORES = {
    "repeated_sentence",
    "repeated_id",
    "other_annotators",
    "header_as_sentence",
    "other_language",
}


class Benchmark:
    """A benchmark's file or folder, or a corpus, read once to score any number of systems.

    `targets` are the files of corrections, where `path` is parallel text. `options` correct what is
    guessed about a corpus, and may choose one annotator.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        *targets: str | PathLike[str],
        options: CorpusOptions = GUESS,
    ) -> None:
        self._blocks: list[Block] = []
        self._warnings = Tally(1)
        self._options = options
        self._unannotated: list[bool] = []
        self._open(path, targets, options)
        self.language = get_language(self.cases[0].language if self.cases else ENGLISH.code)
        found = other_language((case.original.source for case in self.cases), self.language)
        self._notes = [mismatch(found, self.language)] if found else []
        if self.language.name == "Chinese" and not any(case.variants for case in self.cases):
            self._notes.append(_NOT_CHERRANT)
        if count := sum(self._unannotated):
            self._notes.append(f"Sentences marked “cannot be annotated” are not scored: {count:,}.")

    def _open(
        self,
        path: str | PathLike[str],
        targets: Sequence[str | PathLike[str]],
        options: CorpusOptions,
    ) -> None:
        language = get_language(options.language) if options.language else None
        if Path(path).is_dir() and not targets:
            self.cases = [in_language(case, language) for case in read_benchmark_path(Path(path))]
            if options.annotator is not None:
                self.cases = [with_one_reference(case, options.annotator) for case in self.cases]
            return
        self._files = [input_file(Path(each)) for each in (path, *targets)]
        file = self._files[0]
        layout = _opened(self._files, options)
        if layout.options.format is Format.M2:
            check_annotator(file, options.annotator, layout.annotators)
            self._blocks = [of_annotator(block, options.annotator) for block in read_m2(file)]
            for block in self._blocks:
                if detail := too_long(block.source):
                    raise file.error("sentence_too_long", detail, block.line)
            sources = [block.source for block in self._blocks]
            self.cases = [in_language(Case(Pair(it, it), ()), language) for it in sources]
            if sources == [case.original.source for case in self.cases]:
                return
            self._blocks = []  # Its edits count words, where scores count characters.
        sentences = list(read_corpus(self._files, options, warn=self._warnings, every_line=True))
        self._unannotated = [sentence.is_unannotated for sentence in sentences]
        self.cases = [sentence.case for sentence in sentences]
        if any(sentence.variants for sentence in sentences):
            with Problems() as refuse:
                for sentence in (sentence for sentence in sentences if not sentence.variants):
                    refuse(Problem("no_variants", NO_VARIANTS, file.name, sentence.line))
            self._warnings = Tally()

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
        path, has_targets = Path(path), not self._blocks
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
            predictions = Predictions(tuple(predictions))
        settings = settings or self.defaults
        if settings.language == ENGLISH.code:
            settings = replace(settings, language=self.language.code)
        read = [str(it) for it in self._warnings.kept if it.code not in _NOT_FOR_SCORES]
        warnings = [*self._notes, *read, *predictions.warnings, *surprises(self._blocks)]
        if explain and not any(case.variants for case in self.cases):
            tier = 2 if self.language.is_english else 3
            explain, options["type_tier"] = False, options.get("type_tier") or tier
        if not self._blocks:
            cases, lines = self.cases, predictions.lines
            if any(self._unannotated) and len(lines) == len(cases):
                scored = [not flag for flag in self._unannotated]
                cases, lines = list(compress(cases, scored)), tuple(compress(lines, scored))
            return score(
                cases,
                lines,
                settings=settings,
                explain=explain,
                gleu=gleu,
                warnings=warnings,
                **options,
            )
        sources = [block.source for block in self._blocks]
        annotators = list(map(references, self._blocks))
        report = score_references(
            sources, annotators, predictions.lines, settings=settings, warnings=warnings, **options
        )
        if not gleu:
            return report
        pairs = list(read_corpus(self._files, self._options, every_line=True))
        outputs = [result.original.prediction for result in report.results]
        return replace(report, gleu=corpus_gleu(pairs, outputs))


def _opened(files: list[InputFile], options: CorpusOptions) -> Layout:
    try:
        return open_files(files, options)
    except InputError as error:
        if (problem := error.problems[0]).code != "no_targets":
            raise
        detail = f"This is not a benchmark. {problem.detail} The predictions come last."
        raise files[0].error("not_a_benchmark", detail) from None
