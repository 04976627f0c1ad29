"""Stability by kind of perturbation: what it did, how near an error, and to which words."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from spanlock.edits import Action, Edit
from spanlock.languages import Language
from spanlock.languages.traits import DISTANCES, FREQUENCIES, NO_ERROR, distance, frequency
from spanlock.locks import Lock
from spanlock.perturbations.neighbours import SURROUND, action_of, is_neighbour, parted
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
_ORDER = [*Action, SURROUND, "mixed", "unchanged", *DISTANCES, *FREQUENCIES]


@dataclass(frozen=True, slots=True)
class Bucket:
    """Variants of one kind: how many, how many are consistent, how many keep the original's F.

    `active` of them have an edit, or their original has. It is None where it is not known or shown.
    """

    label: str
    variants: int
    consistent: int
    same_f: int
    active: int | None = None

    @property
    def strict_p_crs(self) -> float:
        return percent(self.consistent, self.variants)

    @property
    def p_crs(self) -> float:
        return percent(self.same_f, self.variants)

    @property
    def active_p_crs(self) -> float | None:
        inconsistent = self.variants - self.consistent
        return percent(self.active - inconsistent, self.active) if self.active else None

    def as_dict(self) -> dict[str, str | float | None]:
        names = ("label", "variants", "strict_p_crs", "p_crs", "active_p_crs")
        return {name: getattr(self, name) for name in names} | {"active_variants": self.active}


def breakdowns(results: Sequence[CaseResult], beta: float) -> dict[str, list[Bucket]]:
    """The buckets of each breakdown: on a scale where there is one, else the largest first."""
    variants: Counter[tuple[str, str]] = Counter()
    consistent, same_f, active = variants.copy(), variants.copy(), variants.copy()
    for result in results:
        for variant in (variant for variant in result.variants if variant.traits):
            keys = [(name, label) for name, labels in variant.traits.items() for label in labels]
            variants.update(keys)
            if variant.is_consistent:
                consistent.update(keys)
            if variant.counts.f(beta) == result.original.counts.f(beta):
                same_f.update(keys)
            if variant.edit_count or result.original.edit_count:
                active.update(keys)

    def place(key: tuple[str, str]) -> tuple[bool, int, int, str]:
        label = key[1]
        rank = _ORDER.index(label) if label in _ORDER else len(_ORDER)
        return label == NO_ERROR, rank, -variants[key], label

    tables: dict[str, list[Bucket]] = {name: [] for name in BREAKDOWNS if variants}
    for key in sorted(variants, key=place):
        bucket = Bucket(key[1], variants[key], consistent[key], same_f[key], active[key])
        tables[key[0]].append(bucket)
    return tables


def with_traits(
    results: Sequence[CaseResult],
    locks: Sequence[Sequence[Lock]],
    language: Language,
    *,
    jobs: int,
    progress: Callable[[float], None],
) -> Iterator[CaseResult]:
    """The results with each variant's buckets.

    `locks` are each original's, typed and of all its references, so that the buckets are the same
    for every system. `progress` is told what share of the work is done.
    """
    texts = [
        sample.source
        for result in results
        for sample in result.samples
        if sample is result.original or any(edit.is_gap for edit in _inside(result, sample))
    ]
    tags = {}
    tagged = zip(texts, language.parts_of_speech(texts, jobs=jobs), strict=True)
    for done, (text, its_tags) in enumerate(tagged, 1):
        tags[text] = its_tags
        progress(done / len(texts))
    for result, errors in zip(results, locks, strict=True):
        original = result.original
        variants = []
        for variant in result.variants:
            inside = _inside(result, variant)
            is_surround = variant.perturbation and not inside
            traits = {
                "action": (_action(original, variant),),
                "distance": () if is_surround else _if_any(distance(inside, errors)),
                "frequency": _if_any(frequency(variant.perturbation, language)),
                "part_of_speech": _parts(original, variant, tags),
                "error_type": _error_types(errors, language),
            }
            variants.append(replace(variant, traits=traits))
        yield replace(result, samples=(original, *variants))


def _inside(result: CaseResult, variant: SampleResult) -> tuple[Edit, ...]:
    """The edits of `variant` less its neighbours, which have no distance and no part of speech."""
    return parted(result.original.source.split(), variant.perturbation)[1]


def _parts(
    original: SampleResult, variant: SampleResult, tags: Mapping[str, list[str]]
) -> tuple[str, ...]:
    """A replaced or deleted word is tagged in the original, a new one in the variant."""
    found = set()
    for edit, span in zip(variant.perturbation, landed(variant.perturbation), strict=True):
        if is_neighbour(original.source.split(), edit):
            continue
        sample, where = (variant, span) if edit.is_gap else (original, edit)
        found.update(tags[sample.source][where.start : where.end])
    return tuple(sorted(found - {""}))


def _action(original: SampleResult, variant: SampleResult) -> str:
    actions = {action_of(original.source.split(), edit) for edit in variant.perturbation}
    if len(actions) == 1:
        return actions.pop()
    return "mixed" if actions else "unchanged"


def _error_types(locks: Sequence[Lock], language: Language) -> tuple[str, ...]:
    """Outside English most categories are `OTHER`, so the operation is kept with them."""
    categories = {
        lock.type.split(":", 1)[-1] if language.is_english else lock.type for lock in locks
    }
    return tuple(sorted(categories)) or (NO_ERROR,)


def _if_any(bucket: str) -> tuple[str, ...]:
    return (bucket,) if bucket else ()
