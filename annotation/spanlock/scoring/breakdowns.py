"""Stability by kind of perturbation: what it did, how near an error, and to which words."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from spanlock.edits import Action
from spanlock.extraction.cached import parts_of_speech
from spanlock.scoring.consistency import landed
from spanlock.scoring.counts import percent
from spanlock.scoring.results import CaseResult, SampleResult

BREAKDOWNS = {
    "action": "Action",
    "distance": "Tokens between the perturbation and the nearest error",
    "frequency": "Frequency of the replacing word",
    "part_of_speech": "Part of speech of the perturbed word",
    "error_type": "Error type in the original",
}
NO_ERROR = "no error"
# Each bucket with the least value that it takes. Zipf 3 is once in a million words, 4 ten times.
_DISTANCES = {"0": 0, "1": 1, "2": 2, "3–5": 3, "6–10": 6, "11+": 11}
_FREQUENCIES = {"rare": 0, "uncommon": 3, "common": 4, "very common": 5}
_ORDER = [*Action, "mixed", "unchanged", *_DISTANCES, *_FREQUENCIES]


@dataclass(frozen=True, slots=True)
class Bucket:
    """Variants of one kind: how many, how many are consistent, how many keep the original's F."""

    label: str
    variants: int
    consistent: int
    same_f: int

    @property
    def strict_p_crs(self) -> float:
        return percent(self.consistent, self.variants)

    @property
    def p_crs(self) -> float:
        return percent(self.same_f, self.variants)

    def as_dict(self) -> dict[str, str | float]:
        return {
            name: getattr(self, name) for name in ("label", "variants", "strict_p_crs", "p_crs")
        }


def breakdowns(results: Sequence[CaseResult], beta: float) -> dict[str, list[Bucket]]:
    """The buckets of each breakdown: on a scale where there is one, else the largest first."""
    variants: Counter[tuple[str, str]] = Counter()
    consistent, same_f = variants.copy(), variants.copy()
    for result in results:
        for variant in (variant for variant in result.variants if variant.traits):
            keys = [(name, label) for name, labels in variant.traits.items() for label in labels]
            variants.update(keys)
            if variant.is_consistent:
                consistent.update(keys)
            if variant.counts.f(beta) == result.original.counts.f(beta):
                same_f.update(keys)

    def place(key: tuple[str, str]) -> tuple[bool, int, int, str]:
        label = key[1]
        rank = _ORDER.index(label) if label in _ORDER else len(_ORDER)
        return label == NO_ERROR, rank, -variants[key], label

    tables: dict[str, list[Bucket]] = {name: [] for name in BREAKDOWNS if variants}
    for key in sorted(variants, key=place):
        tables[key[0]].append(Bucket(key[1], variants[key], consistent[key], same_f[key]))
    return tables


def with_traits(
    results: Sequence[CaseResult], *, jobs: int, progress: Callable[[float], None]
) -> Iterator[CaseResult]:
    """The results with each variant's buckets. The originals' references must be typed.

    `progress` is told what share of the work is done.
    """
    texts = [
        sample.source
        for result in results
        for sample in result.samples
        if sample is result.original or any(edit.is_gap for edit in sample.perturbation)
    ]
    tags = parts_of_speech(texts, jobs=jobs, progress=lambda done: progress(done / len(texts)))
    for result in results:
        original = result.original
        variants = []
        for variant in result.variants:
            traits = {
                "action": (_action(variant),),
                "distance": _distance(original, variant),
                "frequency": _frequency(variant),
                "part_of_speech": _parts(original, variant, tags),
                "error_type": _error_types(original),
            }
            variants.append(replace(variant, traits=traits))
        yield replace(result, samples=(original, *variants))


def _parts(
    original: SampleResult, variant: SampleResult, tags: Mapping[str, list[str]]
) -> tuple[str, ...]:
    """A replaced or deleted word is tagged in the original, a new one in the variant."""
    found = set()
    for edit, span in zip(variant.perturbation, landed(variant.perturbation), strict=True):
        sample, where = (variant, span) if edit.is_gap else (original, edit)
        found.update(tags[sample.source][where.start : where.end])
    return tuple(sorted(found))


def _action(variant: SampleResult) -> str:
    actions = {edit.action.value for edit in variant.perturbation}
    if len(actions) == 1:
        return actions.pop()
    return "mixed" if actions else "unchanged"


def _distance(original: SampleResult, variant: SampleResult) -> tuple[str, ...]:
    if not original.reference:
        return (NO_ERROR,)
    gaps = [edit.distance(lock) for edit in variant.perturbation for lock in original.reference]
    return (_bucket(min(gaps), _DISTANCES),) if gaps else ()


def _frequency(variant: SampleResult) -> tuple[str, ...]:
    """The bucket of the rarest word that took another's place."""
    from wordfreq import zipf_frequency  # noqa: PLC0415 - slow, and only explanations need it

    scale = [
        zipf_frequency(word, "en")
        for edit in variant.perturbation
        if edit.action is Action.REPLACE
        for word in edit.tokens
        if any(map(str.isalpha, word))
    ]
    return (_bucket(min(scale), _FREQUENCIES),) if scale else ()


def _error_types(original: SampleResult) -> tuple[str, ...]:
    categories = {lock.type.split(":", 1)[-1] for lock in original.reference}
    return tuple(sorted(categories)) or (NO_ERROR,)


def _bucket(value: float, floors: dict[str, int]) -> str:
    return next(label for label in reversed(floors) if value >= floors[label])
