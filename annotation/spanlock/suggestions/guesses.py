"""What a model gives to the choice of words. It needs no torch."""

from typing import NamedTuple


class Guess(NamedTuple):
    """A word as it is written. Its `score` is a sum of log-probabilities."""

    word: str
    score: float
