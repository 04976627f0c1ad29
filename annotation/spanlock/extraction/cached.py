"""Extraction for scoring."""

from collections.abc import Callable, Sequence

from spanlock.cases import Pair
from spanlock.extraction import extract, tokenize
from spanlock.locks import Lock


def retokenize(texts: Sequence[str]) -> list[str]:
    """Each text as spaCy's tokens, joined by spaces."""
    return [" ".join(tokenize(text)) for text in texts]


def find_edits(
    pairs: Sequence[Pair], typed: Sequence[bool], *, jobs: int, progress: Callable[[int], None]
) -> list[tuple[Lock, ...]]:
    """ERRANT's edits for each pair."""
    found = []
    for edits in extract(pairs, jobs=jobs):
        found.append(edits)
        progress(len(found))
    return found
