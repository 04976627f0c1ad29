"""What moves stability with no effect of context: how often a system edits, and its noise."""

from collections.abc import Sequence

from spanlock.sampling_error import Estimate
from spanlock.scoring.results import CaseResult
from spanlock.scoring.tallies import Tallies

# A fifth fewer edits can already raise a tagger's strict CRS by over ten points.
FAR_APART = 1.25
SMALLEST_GAP = 3


def edit_rate(results: Sequence[CaseResult]) -> float:
    """Edits in 100 sentences, originals and variants alike."""
    counts = [sample.edit_count for result in results for sample in result.samples]
    return round(100 * sum(counts) / len(counts), 2)


def rate_warnings(first: Tallies, second: Tallies, names: Sequence[str]) -> tuple[str, ...]:
    """A warning if two systems' results on the same cases hold very different numbers of edits."""
    fewer, more = sorted((first.edits, second.edits))
    is_near = more < FAR_APART * fewer or more - fewer < SMALLEST_GAP
    if is_near or "strict_crs" not in first.figures:
        return ()
    return (
        f"The systems edit at very different rates: {first.edit_rate:.1f} edits per 100 sentences"
        f" for {names[0]}, and {second.edit_rate:.1f} for {names[1]}. A system that edits less is"
        " more stable for that reason alone, which may explain a difference in stability.",
    )


def noise_verdict(noise: Estimate, inconsistent: Estimate) -> str:
    """By noise alone, a variant differs from its original as often as a second answer does.

    On few cases any two intervals meet, so the noise must also be a third of the instability.
    """
    may_be_equal = noise.interval[1] >= inconsistent.interval[0]
    is_enough = may_be_equal and 3 * (noise.share or 0) >= (inconsistent.share or 0)
    return f"Noise {'could explain' if is_enough else 'explains only part of'} the instability"
