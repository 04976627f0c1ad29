"""What the choice of words needs of a model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from spanlock.edits import Edit, Span, Tokens
from spanlock.languages import Language


class Guess(NamedTuple):
    """A word as it is written. Its `score` is a sum of log-probabilities."""

    word: str
    score: float


class Guesser(Protocol):
    """See `MaskedModel`."""

    def guess(
        self, sentence: Tokens, spans: Sequence[Span], language: Language
    ) -> list[list[Guess]]: ...

    def shifts(
        self, sentence: Tokens, edits: Sequence[Edit], language: Language
    ) -> list[float]: ...
