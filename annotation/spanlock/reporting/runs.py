"""A report's systems, each with one run or several, and what can make their stability mislead."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from spanlock.reporting.condensed import Condensed
from spanlock.sampling_error import Estimate
from spanlock.scoring.counts import percent
from spanlock.scoring.rates import FAR_APART, noise_verdict

Runs = Sequence[Condensed]
Systems = Mapping[str, Runs]


def first_of(systems: Systems) -> Condensed:
    return next(iter(systems.values()))[0]


def _rates(systems: Systems, subset: str | None) -> dict[str, float]:
    return {
        name: fmean(run.parts[subset].tallies.edit_rate for run in runs)
        for name, runs in systems.items()
    }


def barely_editing(systems: Systems, subset: str | None) -> set[str]:
    """The systems that edit too little, on `subset` or on the whole, to be ranked for stability.

    Such a system makes at most a twentieth of the references' edits; or at most a third of them,
    and at most half of another system's. So one that edits far too much shuts out no sound one.
    """
    wanted = first_of(systems).parts[subset].wanted_rate
    rates = _rates(systems, subset)
    limit = max(wanted / 20, min(wanted / 3, max(rates.values()) / 2))
    found = {name for name, rate in rates.items() if rate <= limit}
    return found if subset is None else found | barely_editing(systems, None)


def noise(runs: Runs) -> float:
    """The percentage of originals that two of the `runs` answer differently: the mean of pairs."""
    return percent(fmean(fmean(a.answers != b.answers) for a, b in combinations(runs, 2)))


def remarks(systems: Systems) -> Iterator[str]:
    """Where noise, or the rate of edits, may explain the stability."""
    if not first_of(systems).overall.scores.robustness:
        return
    yield from noise_remarks(systems)
    rates = _rates(systems, None)
    if max(rates.values()) > FAR_APART * min(rates.values()):
        listed = ", ".join(f"{name} {rate:.1f}" for name, rate in rates.items())
        yield (
            "The systems make very different numbers of edits, and a system that edits less looks"
            f" more stable. Edits per 100 sentences: {listed}."
        )


def noise_remarks(systems: Systems) -> Iterator[str]:
    for name, runs in systems.items():
        unstable = 100 - fmean(it.overall.scores.figures().get("strict_p_crs", 100) for it in runs)
        if len(runs) > 1 and unstable and (share := noise(runs)):
            cases = runs[0].overall.scores.cases
            noisy, seen = (Estimate(round(it * cases / 100), cases) for it in (share, unstable))
            yield (
                f"{name}: {noise_verdict(noisy, seen)}. Two runs answer {share:.1f}% of the"
                f" originals differently, and {unstable:.1f}% of the variants are inconsistent."
            )
