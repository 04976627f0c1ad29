"""Seeded train, dev and test splits. Cases with the same original stay together."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import accumulate
from math import isfinite
from typing import Self

from spanlock.cases import Case
from spanlock.errors import InputError, Problem
from spanlock.files.options import JsonOptions, OptionError
from spanlock.perturbations.neighbours import split_off

NAMES = ("train", "dev", "test")


@dataclass(frozen=True, slots=True, kw_only=True)
class Splits(JsonOptions):
    """The weight of each split, in any unit: 80, 10 and 10, or 0.8, 0.1 and 0.1."""

    train: float = 80
    dev: float = 10
    test: float = 10
    seed: int = 0

    def __post_init__(self) -> None:
        for name, weight in self.weights.items():
            if weight < 0 or not isfinite(weight):
                raise OptionError(name, "It must be 0 or more.")
        if not any(self.weights.values()):
            raise OptionError("test", "At least one split must be more than 0.")

    @classmethod
    def parse(cls, weights: str, seed: int = 0) -> Self:
        """From a text such as `80/10/10`."""
        try:
            train, dev, test = map(float, weights.split("/"))
        except ValueError:
            raise OptionError("splits", "Give three numbers, such as 80/10/10.") from None
        return cls(train=train, dev=dev, test=test, seed=seed)

    @property
    def weights(self) -> dict[str, float]:
        return dict(zip(NAMES, (self.train, self.dev, self.test), strict=True))


def assign_splits(cases: Iterable[Case], splits: Splits, *, keep: bool = False) -> list[str]:
    """Each case's split, in order. Every subset is divided in the given proportions.

    With `keep`, a case that has a split stays in it, and those with its source join it. The others
    go where the proportions fall short. A case's split does not depend on the order of the cases.
    """
    keys: list[bytes] = []
    kept: list[str] = []
    subsets: dict[bytes, str] = {}
    for case in cases:
        keys.append(key := sha256(f"{splits.seed} {case.original.source}".encode()).digest())
        kept.append(case.split if keep else "")
        subsets[key] = min(case.subset, subsets.get(key, case.subset))
    names = dict(sorted(pair for pair in zip(keys, kept, strict=True) if pair[1]))
    free: defaultdict[str, dict[bytes, int]] = defaultdict(dict)
    filled: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key, size in sorted(Counter(keys).items()):
        if key in names:
            filled[subsets[key]][names[key]] += size
        else:
            free[subsets[key]][key] = size
    for subset, sizes in free.items():
        names.update(_divided(sizes, _lacking(splits, filled[subset], sum(sizes.values()))))
    return [own or names[key] for key, own in zip(keys, kept, strict=True)]


def check_neighbours(cases: Iterable[Case]) -> None:
    """Refuse splits in which a variant contains a sentence of another split as its neighbour.

    No division avoids that: neighbours link nearly all the cases of a corpus with each other.
    """
    homes: defaultdict[str, set[str]] = defaultdict(set)
    used: Counter[tuple[str, str]] = Counter()
    for case in cases:
        for text in (case.original.source, *case.original.targets):
            homes[text].add(case.split)
        for variant in case.variants:
            neighbours, _ = split_off(case.original.source.split(), variant.source.split())
            used.update((edit.text, case.split) for edit in neighbours)
    if count := sum(times for (text, split), times in used.items() if homes[text] - {split}):
        detail = (
            f"These splits would share sentences: variants would contain {count:,} neighbouring"
            " sentences from another split. Leave the splits out, or divide the corpus first and"
            " then make the variants."
        )
        raise InputError(Problem("splits_share_sentences", detail))


def _lacking(splits: Splits, filled: Counter[str], new: int) -> list[float]:
    """The weights by which `new` cases bring the splits nearest to their proportions."""
    weights = splits.weights
    if not filled:
        return list(weights.values())
    scale = (new + sum(filled[name] for name in NAMES)) / sum(weights.values())
    return [max(weights[name] * scale - filled[name], 0) for name in NAMES]


def _divided(sizes: dict[bytes, int], weights: list[float]) -> Iterator[tuple[bytes, str]]:
    """Lay the shuffled groups end to end, and cut. A group goes where its middle falls."""
    scale = sum(sizes.values()) / sum(weights)
    cuts = [weights[0] * scale, (weights[0] + weights[1]) * scale]
    for (key, size), end in zip(sizes.items(), accumulate(sizes.values()), strict=True):
        yield key, NAMES[bisect(cuts, end - size / 2)]
