"""Score predictions on a benchmark of cases, or against the annotators of an M2 file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, TypedDict

from spanlock.cases import Case, Pair
from spanlock.cleaned import lines_before
from spanlock.edits import Edit
from spanlock.errors import SpanlockError
from spanlock.extraction.batch import Request
from spanlock.files.text import tidy
from spanlock.formats.m2 import Block
from spanlock.formats.predictions.checks import Prediction, notes
from spanlock.formats.predictions.cleaning import alone
from spanlock.languages import ENGLISH, get_language
from spanlock.locks import Lock, joined
from spanlock.scoring.breakdowns import with_traits
from spanlock.scoring.consistency import changes, perturbation_of
from spanlock.scoring.counts import Counts, best_reference
from spanlock.scoring.gleu import corpus_gleu
from spanlock.scoring.maxmatch import counting
from spanlock.scoring.provenance import provenance_notes
from spanlock.scoring.report import Report, build_report
from spanlock.scoring.resampling import RESAMPLES, SEED
from spanlock.scoring.respacing import is_raw, look_raw, respace
from spanlock.scoring.results import CaseResult, Change, SampleResult
from spanlock.scoring.settings import DEFAULTS, Metric, Respace, Settings, Tokenize

Progress = Callable[[int, int], None]
# Edits arrive in batches, so the pace of single cases would make an estimate of the time swing.
CASES_PER_REPORT = 50


class Spaced(NamedTuple):
    """Predictions that are ready to score, whether any was respaced, and notes for the report."""

    outputs: list[str]
    respaced: bool
    notes: list[str]


class Options(TypedDict, total=False):
    """The options that `score` and `score_references` share, for callers that pass them on."""

    type_tier: int | None
    resamples: int
    seed: int
    jobs: int
    progress: Progress | None


class _Extracted(NamedTuple):
    """A sample with the system's output, the edits of each reference, and the system's."""

    pair: Pair
    output: str
    references: list[tuple[Lock, ...]]
    edits: tuple[Lock, ...]


def score(
    cases: Sequence[Case],
    predictions: Sequence[str],
    *,
    settings: Settings = DEFAULTS,
    explain: bool = False,
    gleu: bool = False,
    type_tier: int | None = None,
    resamples: int = RESAMPLES,
    seed: int = SEED,
    jobs: int = 1,
    warnings: Sequence[str] = (),
    progress: Progress | None = None,
) -> Report:
    """Score `predictions`, one for each sample of each of `cases`, in `Case.samples` order.

    `settings` decides what counts as a match. `explain` adds the breakdowns, and `type_tier` the
    originals' counts by error type; both parse more sentences. `resamples` and `seed` set the
    bootstrap, and `jobs` the number of processes. `warnings`, such as a reader's, join the report's
    own. `progress` is called with the steps done and the steps in all. `gleu` adds the originals'
    GLEU. Of several references, each sentence gets the one that `errant_compare` would pick.
    """
    if settings.metric is Metric.MAXMATCH:
        raise SpanlockError(
            "MaxMatch needs an M2 file. To make one, run: spanlock convert CORPUS gold.m2"
        )
    if cases and settings.language == ENGLISH.code:
        settings = replace(settings, language=cases[0].language)
    language = get_language(settings.language)
    samples = [sample for case in cases for sample in case.samples]
    if len(predictions) != len(samples) and (lines := lines_before(cases).get(len(predictions))):
        predictions = [predictions[line] for line in lines]  # They are for the uncleaned benchmark.
    outputs, respaced, told = spaced([sample.source for sample in samples], predictions, settings)
    pairs, outputs = _tokenized(samples, outputs, settings)
    is_original = [index == 0 for case in cases for index in range(len(case.samples))]
    typed = settings.needs_types or type_tier is not None
    requests = []
    for pair, output, first in zip(pairs, outputs, is_original, strict=True):
        requests += [Request(pair.source, it, typed or (explain and first)) for it in pair.targets]
        requests.append(Request(pair.source, output, typed))
    steps = len(cases) * (2 if explain else 1)
    tell = progress or (lambda done, total: None)
    found = language.find_edits(requests, jobs=jobs)

    extracted = (
        _Extracted(pair, output, list(islice(found, len(pair.targets))), next(found))
        for pair, output in zip(pairs, outputs, strict=True)
    )
    results, originals = [], []
    so_far = Counts()
    for number, case in enumerate(cases, 1):
        original, *variants = islice(extracted, len(case.samples))
        scored = _scored(original, variants, so_far, settings)
        so_far = so_far.plus(scored[0].counts)
        results.append(CaseResult(case.id or str(number), case.subset, scored))
        originals.append(original)
        if number % CASES_PER_REPORT == 0 or number == len(cases):
            tell(number, steps)
    if explain:
        explained = with_traits(
            results,
            [joined(original.references) for original in originals],
            language,
            jobs=jobs,
            progress=lambda share: tell(len(cases) + int(share * len(cases)), steps),
        )
        results = list(explained)
    report = build_report(
        results,
        settings,
        type_tier=type_tier,
        resamples=resamples,
        seed=seed,
        respaced=respaced,
        warnings=[*provenance_notes(cases), *warnings, *told],
    )
    if not gleu:
        return report
    figure = corpus_gleu([it.pair for it in originals], [it.output for it in originals])
    return replace(report, gleu=figure)


def score_maxmatch(
    blocks: Sequence[Block],
    predictions: Spaced,
    *,
    settings: Settings,
    resamples: int = RESAMPLES,
    seed: int = SEED,
    warnings: Sequence[str] = (),
) -> Report:
    """Score against the annotators of an M2 file's `blocks`, as the M² scorer does."""
    settings = replace(settings, metric=Metric.MAXMATCH)
    language = get_language(settings.language)
    outputs, respaced, told = predictions
    if language.by_character:
        outputs, more = counting.divided_alike(blocks, outputs, language)
        told = [*told, *more]
    elif settings.tokenize is Tokenize.SPACY:
        outputs = language.retokenize(outputs)
    results = counting.results(blocks, outputs, settings.beta)
    report = build_report(
        results,
        settings,
        resamples=resamples,
        seed=seed,
        respaced=respaced,
        warnings=[*warnings, *told],
    )
    return replace(report, error_types=counting.recall_by_type(results))


def score_references(
    sources: Sequence[str],
    references: Sequence[Sequence[Sequence[Lock]]],
    predictions: Spaced,
    *,
    settings: Settings,
    type_tier: int | None = None,
    resamples: int = RESAMPLES,
    seed: int = SEED,
    jobs: int = 1,
    warnings: Sequence[str] = (),
    progress: Progress | None = None,
) -> Report:
    """Score against given edits, one list for each annotator of each source, as ERRANT does.

    Sources keep their tokens, which the edits count; `settings.tokenize` is for predictions only.
    """
    outputs, respaced, told = predictions
    language = get_language(settings.language)
    if settings.tokenize is Tokenize.SPACY or language.by_character:
        outputs = language.retokenize(outputs)
    tell = progress or (lambda done, total: None)
    typed = settings.needs_types or bool(type_tier)
    found = language.find_edits(
        [Request(source, output, typed) for source, output in zip(sources, outputs, strict=True)],
        jobs=jobs,
    )
    results = []
    so_far = Counts()
    rows = zip(sources, outputs, found, references, strict=True)
    for number, (source, output, edits, annotators) in enumerate(rows, 1):
        wanted, counts = best_reference(edits, annotators or [()], so_far, settings)
        so_far = so_far.plus(counts)
        sample = SampleResult(source, output, edits, wanted, counts)
        results.append(CaseResult(str(number), "", (sample,)))
        if number % CASES_PER_REPORT == 0 or number == len(sources):
            tell(number, len(sources))
    return build_report(
        results,
        settings,
        type_tier=type_tier,
        resamples=resamples,
        seed=seed,
        respaced=respaced,
        warnings=[*warnings, *told],
    )


def spaced(sources: Sequence[str], predictions: Sequence[str], settings: Settings) -> Spaced:
    """The `predictions` for these `sources`, respaced if `settings` say that they should be."""
    if not sources:
        raise SpanlockError("There is nothing to score: the benchmark is empty.")
    if len(predictions) != len(sources):
        raise SpanlockError(
            f"There are {len(predictions):,} predictions for {len(sources):,} sentences."
        )
    language = get_language(settings.language)
    numbered = [Prediction(text, line) for line, text in enumerate(predictions, 1)]
    found = alone(numbered, list(map(language.show, sources)))
    told = list(notes("The predictions", found, sources=()))
    given = [tidy(prediction.text) for prediction in found]
    if settings.respace is Respace.NEVER or language.by_character:
        return Spaced(given, False, told)
    are_raw = settings.respace is Respace.ALWAYS or look_raw(sources, given)
    outputs = [
        respace(source, text, language) if are_raw or is_raw(source, text) else text
        for source, text in zip(sources, given, strict=True)
    ]
    if changed := sum(map(str.__ne__, given, outputs)):
        told.append(
            f"The predictions were read as raw text: {changed:,} of {len(given):,} got spaces at"
            " punctuation and contractions, to match their sources."
        )
    return Spaced(outputs, changed > 0, told)


def _tokenized(
    samples: Sequence[Pair], outputs: Sequence[str], settings: Settings
) -> tuple[list[Pair], list[str]]:
    """The samples and the predictions in the tokens that are scored."""
    texts = [text for sample in samples for text in (sample.source, *sample.targets)]
    texts += outputs
    language = get_language(settings.language)
    if settings.tokenize is Tokenize.SPACY or language.by_character:
        tokenized = iter(language.retokenize(texts))
    else:
        tokenized = map(tidy, texts)
    pairs = []
    for sample in samples:
        source, target, *others = islice(tokenized, 1 + len(sample.targets))
        pairs.append(Pair(source, target, other_targets=tuple(others)))
    return pairs, list(tokenized)


def _scored(
    original: _Extracted, variants: Sequence[_Extracted], so_far: Counts, settings: Settings
) -> tuple[SampleResult, ...]:
    """The results of one case. `so_far` sums the originals before it.

    Each variant picks its reference as if it stood in the original's place. So a variant that is
    corrected like its original gets the original's reference, and its counts.
    """
    results, locks = [], joined(original.references)
    for sample in (original, *variants):
        wanted, counts = best_reference(sample.edits, sample.references, so_far, settings)
        perturbation: tuple[Edit, ...] = ()
        differences: tuple[Change, ...] = ()
        if sample is not original:
            perturbation = perturbation_of(original.pair, locks, sample.pair)
            differences = changes(original.pair.source, original.edits, sample.edits, perturbation)
        source, output, edits = sample.pair.source, sample.output, sample.edits
        results.append(
            SampleResult(source, output, edits, wanted, counts, perturbation, differences)
        )
    return tuple(results)
