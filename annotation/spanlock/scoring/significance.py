"""The gate's paired test."""

from collections.abc import Sequence

import numpy as np

# The gate has several tests, and together they may fail at most one equally good system in twenty.
SIGNIFICANT = 0.01
SWAPS, ROUNDS = 1000, 10


def chance_of_rise(rises: Sequence[float]) -> float:
    """The one-sided p-value of the sum of `rises`: how far a count rose on each case.

    It is how often swapping the two systems on random cases gives a sum at least as large.
    """
    moved = np.array([rise for rise in rises if rise])
    rng = np.random.default_rng(1)
    sums = np.hstack([rng.integers(2, size=(SWAPS, len(moved))) @ moved for _ in range(ROUNDS)])
    # The sum is at least as large if the cases that were swapped had not risen in all.
    return (int(np.sum(sums <= 1e-9)) + 1) / (len(sums) + 1)
