"""Bootstrap intervals and the paired test. Cases are resampled whole, with their variants.

Every figure is a function of sums over cases, so a resample is one weighted sum. The samples
picked for the upper and lower bounds stay those picked in file order.

A bootstrap cannot draw what was never seen, so 197 stable cases alone would give 100 to 100. Each
resample therefore gets one more case: the worst for the lower end, and the best for the upper. Its
weight is exponential. For a share of cases, that is close to Clopper and Pearson's exact interval.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from math import ceil, floor, inf

import numpy as np
from numpy.typing import NDArray

from spanlock.errors import SpanlockError
from spanlock.scoring.metrics import Tally
from spanlock.scoring.rates import rate_warnings
from spanlock.scoring.results import CaseResult
from spanlock.scoring.tallies import SAME_F, VARIANTS, Integers, Tallies, counts_of

RESAMPLES = 1000
SEED = 1
LEVEL = 95
_CELLS_AT_ONCE = 2_000_000
_CELLS_COUNTED_AT_ONCE = 20_000  # More would not fit the processor's cache.

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Difference:
    """One figure of two systems, in percent.

    `difference` is `second` minus `first`. `low` and `high` are the ends of its 95% interval, and
    `p_value` is two-sided.
    """

    first: float
    second: float
    difference: float
    low: float
    high: float
    p_value: float

    def as_dict(self) -> dict[str, float]:
        return asdict(self)


class Comparison(dict[str, Difference]):
    """The difference in each figure that both systems have, and `warnings` on reading them.

    `causes` are the first system's and the second's. They are empty without variants.
    """

    causes: tuple[dict[str, int], ...] = ()
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        shown = {name: self[name] for name in ("f", "strict_crs") if name in self}
        gaps = (f"{name} {it.difference:+.2f} (p = {it.p_value:.2g})" for name, it in shown.items())
        return f"<Comparison, second minus first: {', '.join(gaps)}>"

    def _repr_html_(self) -> str:
        from spanlock.reporting.notebooks import show_comparison  # noqa: PLC0415 - for Jupyter

        return show_comparison(self)


def intervals(
    tallies: Sequence[Tally], beta: float, resamples: int, seed: int
) -> dict[str, tuple[float, float]]:
    """The 95% interval of each figure."""
    if not resamples:
        return {}
    rows = _rows(counts_of(tallies))
    sums = np.vstack([draw @ rows for draw in _draws(len(rows), resamples, seed)])
    evidence = _evidence(rows, beta)
    return {
        name: _bounds(values, evidence[name])
        for name, values in _figures(sums, beta).items()
        if not np.isnan(values).all()
    }


def share_intervals(
    parts: Floats, wholes: Floats, resamples: int, seed: int
) -> list[tuple[float, float] | None]:
    """For each column, the interval of its sum in `parts` as a percentage of that in `wholes`.

    A row is a case. A column that is empty has no interval.
    """
    if not resamples:
        return [None] * parts.shape[1]
    both = np.hstack([parts, wholes])
    draws = _kept_draws(len(both), resamples, seed)
    part, whole = np.hsplit(np.vstack([it.astype(np.float64) @ both for it in draws]), 2)
    shares = 100 * np.divide(part, whole, out=np.full_like(part, np.nan), where=whole > 0)
    columns = zip(shares.T, np.count_nonzero(wholes, axis=0), strict=True)
    return [None if np.isnan(values).all() else _bounds(values, cases) for values, cases in columns]


def compare(
    first: Sequence[CaseResult],
    second: Sequence[CaseResult],
    *,
    beta: float = 0.5,
    resamples: int = RESAMPLES,
    seed: int = SEED,
    names: Sequence[str] = ("A", "B"),
) -> Comparison:
    """For each figure, how two systems differ. `first` and `second` are results on the same cases.

    `beta` is the weight of recall in F. `resamples` and `seed` set the random draws. The interval
    is a paired bootstrap. The p-value is two-sided, by approximate randomisation: how often
    swapping the systems on random cases gives a difference at least as large. The warnings call
    the systems by their `names`.
    """
    if not all(isinstance(it, Sequence) for it in (first, second)):
        raise TypeError("Give two lists of results. For two reports, use spanlock.compare.")
    if not first or list(map(_identity, first)) != list(map(_identity, second)):
        raise SpanlockError("A paired test needs two results on the same cases, in the same order.")
    if resamples < 1:
        raise SpanlockError("A paired test needs at least one resample.")
    one, other = (Tallies.of(results, beta) for results in (first, second))
    return compare_tallies(one, other, beta, resamples, seed, names)


def compare_tallies(
    first: Tallies,
    second: Tallies,
    beta: float,
    resamples: int = RESAMPLES,
    seed: int = SEED,
    names: Sequence[str] = ("A", "B"),
) -> Comparison:
    """`compare`, for a caller who keeps only the counts."""
    one, two = _rows(first.counts), _rows(second.counts)
    sums = np.vstack([one.sum(axis=0), two.sum(axis=0)])

    def gaps(before: Floats, after: Floats) -> dict[str, Floats]:
        base = _figures(before, beta)
        return {name: values - base[name] for name, values in _figures(after, beta).items()}

    both = np.hstack([one, two])
    drawn = np.vstack([draw @ both for draw in _draws(len(one), resamples, seed)])
    spread = gaps(*np.hsplit(drawn, 2))
    rng = np.random.default_rng(seed)
    moved = np.vstack(
        [
            rng.integers(2, size=(size, len(one))) @ (two - one)
            for size in _sizes(len(one), resamples)
        ]
    )
    chance = gaps(sums[0] + moved, sums[1] - moved)
    evidence = _evidence(one, beta), _evidence(two, beta)
    differences = Comparison()
    for name, gap in gaps(sums[:1], sums[1:]).items():
        if np.isnan(spread[name]).all():
            continue
        # A swap that leaves the figure undefined counts as large, so it is no evidence.
        as_large = resamples - int(np.sum(np.abs(chance[name]) < np.abs(gap) - 1e-9))
        before, after = first.figures[name], second.figures[name]
        p_value = (as_large + 1) / (resamples + 1)
        # Where the test finds a difference, enough cases differ for the plain bootstrap.
        bounds = _bounds(spread[name], inf)
        if p_value >= 1 - LEVEL / 100 or bounds[0] == bounds[1]:
            bounds = _bounds(spread[name], min(it[name] for it in evidence), least=-100)
        differences[name] = Difference(before, after, round(after - before, 2), *bounds, p_value)
    differences.warnings = rate_warnings(first, second, names)
    if "strict_crs" in differences:
        differences.causes = first.causes, second.causes
    return differences


def _identity(result: CaseResult) -> list[str]:
    return [sample.source for sample in result.samples]


def _rows(counts: Integers) -> Floats:
    """What each case adds to the sums. P-CRS is a mean over cases, so a case adds its share."""
    rows = counts.astype(np.float64)
    rows[:, SAME_F] /= np.maximum(rows[:, VARIANTS], 1)
    return rows


def _figures(sums: Floats, beta: float) -> dict[str, Floats]:
    """Each figure in percent, for each row of sums. Active P-CRS is NaN without an edit."""

    def share(part: Floats, whole: Floats) -> Floats:
        return np.asarray(100 * np.divide(part, whole, out=np.ones_like(part), where=whole > 0))

    def f(counts: Floats) -> Floats:
        tp, fp, fn = counts.T
        return share((1 + beta**2) * tp, (1 + beta**2) * tp + fp + beta**2 * fn)

    tp, fp, fn = sums[:, :3].T
    figures = {"precision": share(tp, tp + fp), "recall": share(tp, tp + fn), "f": f(sums[:, :3])}
    cases, stable, same_f, strict, variants, consistent, active, active_consistent = sums[:, 9:].T
    if not cases.any():
        return figures
    upper, lower = f(sums[:, 3:6]), f(sums[:, 6:9])
    return figures | {
        "upper_f": upper,
        "lower_f": lower,
        "delta_f": upper - lower,
        "crs": share(stable, cases),
        "p_crs": share(same_f, cases),
        "strict_crs": share(strict, cases),
        "strict_p_crs": share(consistent, variants),
        "active_p_crs": np.where(active > 0, share(active_consistent, active), np.nan),
    }


def _evidence(rows: Floats, beta: float) -> dict[str, float]:
    """How many cases each figure rests on."""

    def cases(columns: Floats) -> float:
        return float(np.count_nonzero(columns.any(axis=1)))

    def f(counts: Floats) -> float:
        """A missed edit weighs less in F than a made one, so many count as fewer."""
        tp, fp, fn = counts.sum(axis=0)
        return min(cases(counts), float(tp + (fp + beta**2 * fn) / (1 + beta**2)))

    upper, lower = f(rows[:, 3:6]), f(rows[:, 6:9])
    return {
        "precision": cases(rows[:, [0, 1]]),
        "recall": cases(rows[:, [0, 2]]),
        "f": f(rows[:, :3]),
        "upper_f": upper,
        "lower_f": lower,
        "delta_f": max(upper, lower),
        **dict.fromkeys(("crs", "p_crs", "strict_crs", "strict_p_crs"), cases(rows[:, [9]])),
        "active_p_crs": cases(rows[:, [15]]),
    }


def _draws(cases: int, resamples: int, seed: int) -> Iterator[Floats]:
    """How often each case is drawn, one row a resample, a few rows at a time."""
    rng = np.random.default_rng(seed)
    for size in _sizes(cases, resamples):
        draws = np.empty((size, cases))
        for rows in np.array_split(draws, min(size, 1 + draws.size // _CELLS_COUNTED_AT_ONCE)):
            cells = rng.integers(cases, size=rows.shape) + cases * np.arange(len(rows))[:, None]
            rows[:] = np.bincount(cells.ravel(), minlength=rows.size).reshape(rows.shape)
        yield draws


@lru_cache(maxsize=1)
def _kept_draws(cases: int, resamples: int, seed: int) -> list[NDArray[np.uint8]]:
    """A table needs the same draws for each of its systems. No case is drawn 256 times."""
    return [draws.astype(np.uint8) for draws in _draws(cases, resamples, seed)]


def _sizes(cases: int, resamples: int) -> list[int]:
    step = max(1, _CELLS_AT_ONCE // cases)
    return [min(step, resamples - done) for done in range(0, resamples, step)]


def _bounds(values: Floats, cases: float, least: float = 0) -> tuple[float, float]:
    """The interval of a figure that rests on `cases`, and can range from `least` to 100."""
    weights = -np.log((np.arange(len(values)) + 0.5) / len(values))
    pull = weights / (cases + weights)
    low = np.nanpercentile(values + pull * (least - values), (100 - LEVEL) / 2)
    high = np.nanpercentile(values + pull * (100 - values), (100 + LEVEL) / 2)
    return outward((float(low), float(high)), 2)


def outward(interval: Sequence[float], digits: int) -> tuple[float, float]:
    """`interval` rounded to `digits` decimals, so that it never becomes narrower."""
    low, high = (round(end * 10**digits, 6) for end in interval)
    return floor(low) / 10**digits, ceil(high) / 10**digits
