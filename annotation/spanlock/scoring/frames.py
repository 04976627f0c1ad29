"""Benchmarks and results with a row for each variant. Only `frame` needs pandas."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from importlib import import_module
from typing import Any

from spanlock.cases import Case
from spanlock.errors import SpanlockError
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import get_language
from spanlock.locks import Lock
from spanlock.scoring.breakdowns import BREAKDOWNS, with_traits
from spanlock.scoring.causes import cause_of
from spanlock.scoring.consistency import perturbation_of
from spanlock.scoring.counts import Counts
from spanlock.scoring.results import CaseResult, SampleResult

Row = dict[str, Any]
# A variant may be in several buckets of these, so their cells are tuples.
SEVERAL = ("part_of_speech", "error_type")


def frame(rows: Iterable[Row]) -> Any:
    try:
        pandas = import_module("pandas")
    except ModuleNotFoundError:
        raise SpanlockError("to_frame() needs pandas: pip install pandas") from None
    return pandas.DataFrame(list(rows))


def described(cases: Sequence[Case], jobs: int = 1) -> list[CaseResult]:
    """`cases` as the results of no system. An original's `reference` has all its locks."""
    results, locks = [], []
    sentences = with_locks(map(Sentence.from_case, cases), jobs=jobs)
    for number, (case, sentence) in enumerate(zip(cases, sentences, strict=True), 1):
        locks.append(own := sentence.locks or ())
        variants = (
            SampleResult(
                variant.source,
                "",
                (),
                (),
                Counts(),
                variant.perturbation or perturbation_of(case.original, own, variant),
            )
            for variant in case.variants
        )
        original = SampleResult(case.original.source, "", (), own, Counts())
        results.append(CaseResult(case.id or str(number), case.subset, (original, *variants)))
    if not any(case.variants for case in cases):
        return results
    language = get_language(cases[0].language)
    return list(with_traits(results, locks, language, jobs=jobs, progress=lambda share: None))


def benchmark_rows(cases: Sequence[Case]) -> Iterator[Row]:
    for case, result in zip(cases, described(cases), strict=True):
        for number, sample in _numbered(result):
            pair = case.samples[number]
            made = case.variants[number - 1].provenance if number else None
            yield _row(result, number, sample) | {
                "target": pair.target,
                "split": case.split,
                "locks": _edits(result.original.reference),
                "origin": made and made.origin.value,
                "approval": made and made.approval.value,
                "author": made and made.author,
            }


def result_rows(results: Sequence[CaseResult], beta: float) -> Iterator[Row]:
    for result in results:
        original = result.original
        for number, sample in _numbered(result):
            yield _row(result, number, sample) | {
                "prediction": sample.prediction,
                "original_prediction": original.prediction,
                "edits": _edits(sample.edits),
                "original_edits": _edits(original.edits),
                "reference": _edits(sample.reference),
                **sample.counts._asdict(),
                "consistent": sample.is_consistent,
                "active": bool(sample.edit_count or original.edit_count),
                "same_f": sample.counts.f(beta) == original.counts.f(beta),
                "changes": tuple(change.kind.value for change in sample.changes),
                "cause": (cause := cause_of(sample)) and cause.value,
            }


def _numbered(result: CaseResult) -> list[tuple[int, SampleResult]]:
    """The variants, from 1. A sentence without any stands for itself, as number 0."""
    return list(enumerate(result.variants, 1)) or [(0, result.original)]


def _row(result: CaseResult, number: int, sample: SampleResult) -> Row:
    buckets = {name: sample.traits.get(name, ()) for name in BREAKDOWNS}
    return {
        "case": result.id,
        "subset": result.subset,
        "variant": number,
        "original": result.original.source,
        "source": sample.source,
        "perturbation": tuple(map(astuple, sample.perturbation)),
        **{k: it if k in SEVERAL else next(iter(it), None) for k, it in buckets.items()},
    }


def _edits(locks: Iterable[Lock]) -> tuple[tuple[int, int, str], ...]:
    return tuple((lock.start, lock.end, lock.correction) for lock in locks)
