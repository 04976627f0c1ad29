"""The perturbation behind a rewritten sentence. The editor's `pasting.js` has the same rule."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from spanlock.edits import Edit, Span, Tokens
from spanlock.locks import Lock, derive_target, of_reference, touched

# Keeping one locked word outweighs keeping any number of others.
LOCKED = 10_000

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


def edits_to(
    tokens: Sequence[str], locks: Sequence[Lock], rewritten: Sequence[str]
) -> tuple[Edit, ...]:
    """The edits from a source to its `rewritten` form. They touch a lock only if they must.

    `tokens` and `locks` are the source's. Quotation marks that differ only in their curl are
    no edit.
    """
    changes: list[Edit] = []
    start = first = 0
    for end, last in (*_common(tokens, locks, rewritten), (len(tokens), len(rewritten))):
        if start < end or first < last:
            changes += _parted_at_gaps(Edit(start, end, " ".join(rewritten[first:last])), locks)
        start, first = end + 1, last + 1
    return _beside_gaps(tokens, locks, changes)


def with_errors(
    tokens: Sequence[str], locks: Sequence[Lock], rewritten: Sequence[str]
) -> Tokens | None:
    """A `rewritten` target with the source's errors put back. None if it changed a correction."""
    first = of_reference(locks)
    shifts = accumulate((lock.edit.growth for lock in first), initial=0)
    reverse = [
        Lock(
            lock.start + shift,
            lock.end + shift + lock.edit.growth,
            " ".join(tokens[lock.start : lock.end]),
            lock.type,
        )
        for lock, shift in zip(first, shifts, strict=False)
    ]
    target = derive_target(tokens, locks, ())
    edits = edits_to(target, reverse, rewritten)
    if any(touched(edit, reverse) for edit in edits):
        return None
    return derive_target(target, reverse, edits)


def _common(
    tokens: Sequence[str], locks: Sequence[Lock], rewritten: Sequence[str]
) -> Iterator[tuple[int, int]]:
    """The heaviest common subsequence, as pairs of positions."""
    left, right = ([word.translate(_STRAIGHT) for word in side] for side in (tokens, rewritten))
    locked = {at for lock in locks for at in range(lock.start, lock.end)}
    weights = [LOCKED if at in locked else 1 for at in range(len(left))]
    best = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        row, below = best[i], best[i + 1]
        for j in reversed(range(len(right))):
            matched = weights[i] + below[j + 1] if left[i] == right[j] else 0
            row[j] = max(matched, below[j], row[j + 1])
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j] and best[i][j] == weights[i] + best[i + 1][j + 1]:
            yield i, j
            i, j = i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            i += 1
        else:
            j += 1


def _parted_at_gaps(edit: Edit, locks: Sequence[Lock]) -> Iterator[Edit]:
    """An edit across locked gaps, as one for each stretch. All but the last keep their length."""
    gaps = {lock.start for lock in locks if lock.is_gap and edit.start < lock.start < edit.end}
    start, words = edit.start, edit.tokens
    for gap in sorted(gaps):
        yield Edit(start, gap, " ".join(words[: gap - start]))
        start, words = gap, words[gap - start :]
    yield Edit(start, edit.end, " ".join(words))


def _beside_gaps(
    tokens: Sequence[str], locks: Sequence[Lock], edits: Sequence[Edit]
) -> tuple[Edit, ...]:
    """New words at a locked gap join the word after it or, if that is locked, the word before."""
    result: list[Edit] = []

    def is_free(at: int) -> bool:
        is_taken = bool(result) and result[-1].end == at + 1
        return 0 <= at < len(tokens) and not is_taken and not touched(Span(at, at + 1), locks)

    for edit in edits:
        at = edit.start
        is_at_gap = edit.is_gap and any(lock.is_gap and lock.start == at for lock in locks)
        if is_at_gap and is_free(at):
            result.append(Edit(at, at + 1, f"{edit.text} {tokens[at]}"))
        elif is_at_gap and is_free(at - 1):
            result.append(Edit(at - 1, at, f"{tokens[at - 1]} {edit.text}"))
        elif is_at_gap and result and result[-1].end == at:
            result[-1] = Edit(result[-1].start, at, f"{result[-1].text} {edit.text}")
        else:
            result.append(edit)
    return tuple(result)
