"""A toy system for the demo's leaderboard, as fragile as the benchmark is meant to show."""

from collections.abc import Sequence

from spanlock.cases import Case
from spanlock.edits import Edit, apply


def predict(cases: Sequence[Case], window: int) -> list[str]:
    """Repeat a memorised correction wherever `window` tokens on each side are as they were.

    It memorises the originals' own corrections, leaving out every fourth case.
    """
    predictions = []
    for number, case in enumerate(cases):
        seen = case.original.source.split()
        memorised = (case.locks or ()) if number % 4 else ()
        for sample in case.samples:
            tokens, edits = sample.source.split(), []
            for lock in memorised:
                first = max(lock.start - window, 0)
                context = seen[first : lock.end + window]
                shifts = (
                    at - first
                    for at in range(len(tokens))
                    if tokens[at : at + len(context)] == context
                )
                if (shift := next(shifts, None)) is not None:
                    edits.append(Edit(lock.start + shift, lock.end + shift, lock.correction))
            predictions.append(" ".join(apply(tokens, edits)))
    return predictions
