"""From a perturbation to its variant, and back from a variant that is known only as text.

The locks cut an original into free stretches. A variant keeps the locks when its source and its
target are the same new stretches, joined by the errors in one and by the corrections in the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq

from rapidfuzz.distance import Levenshtein

from spanlock.cases import Pair, Provenance, Variant
from spanlock.edits import Edit, Span, Tokens, apply, diff
from spanlock.locks import Lock, derive_targets, places, reading, touched
from spanlock.perturbations.neighbours import around, split_off


@dataclass(frozen=True, slots=True, order=True)
class _Alignment:
    """What the first free stretches have become, and how many tokens that changes."""

    cost: int
    stretches: tuple[Tokens, ...]


def perturbed(
    original: Pair,
    locks: Sequence[Lock],
    perturbation: Sequence[Edit],
    provenance: Provenance | None = None,
) -> Variant:
    """The variant that `perturbation` makes, with a target for each of the original's.

    `locks` are the original's, and the edits must touch none. `provenance` is passed on as it is.
    """
    tokens = original.source.split()
    target, *others = derive_targets(tokens, locks, perturbation, len(original.targets))
    source = " ".join(apply(tokens, perturbation))
    return Variant(source, target, tuple(perturbation), provenance, other_targets=tuple(others))


def recover(original: Pair, locks: Sequence[Lock], variant: Pair) -> tuple[Edit, ...] | None:
    """A small perturbation outside the locks that gives exactly this variant, if there is one."""
    tokens = tuple(original.source.split())
    # The first target determines the perturbation. The search needs locks that do not overlap.
    apart = [
        Lock(span.start, span.end, reading(tokens, span, inside), "")
        for span, inside in places(locks)
    ]
    found = _with_neighbours(tokens, apart, variant) or _recover(tokens, apart, variant)
    if found is None or not (original.other_targets or variant.other_targets):
        return found
    return found if perturbed(original, locks, found).targets == variant.targets else None


def _with_neighbours(tokens: Tokens, locks: Sequence[Lock], variant: Pair) -> tuple[Edit, ...]:
    """The perturbation of a variant that has a neighbour, in its source and its target alike."""
    neighbours, own = split_off(tokens, variant.source.split())
    if not neighbours or any(touched(edit, locks) for edit in neighbours):
        return ()
    before, after = (
        " ".join(it.text for it in neighbours if it.start == gap) for gap in (0, len(tokens))
    )
    if not (variant.target.startswith(before) and variant.target.endswith(after)):
        return ()
    target = variant.target.removeprefix(before).removesuffix(after)
    edits = _recover(tokens, locks, Pair(" ".join(own), target))
    return () if edits is None else around(neighbours, edits)


def _recover(tokens: Tokens, locks: Sequence[Lock], variant: Pair) -> tuple[Edit, ...] | None:
    starts = [0, *(lock.end for lock in locks)]
    ends = [*(lock.start for lock in locks), len(tokens)]
    free = list(map(Span, starts, ends))
    best = _best_alignment(tokens, locks, free, variant)
    if best is None:
        return None
    return tuple(
        edit
        for span, stretch in zip(free, best.stretches, strict=True)
        for edit in _edits(tokens, locks, span, stretch)
    )


def _best_alignment(
    tokens: Tokens, locks: Sequence[Lock], free: Sequence[Span], variant: Pair
) -> _Alignment | None:
    # Both sides get an end mark, which serves as the lock after the last stretch.
    source, target = (*variant.source.split(), ""), (*variant.target.split(), "")
    joints = [(tokens[lock.start : lock.end], lock.edit.tokens) for lock in locks]
    alignments = {0: _Alignment(0, ())}  # By the position reached in the variant's source.
    lead = 0  # How far the target runs ahead of the source.
    for span, (error, correction) in zip(free, [*joints, (("",), ("",))], strict=True):
        is_locked_gap = span.is_gap and touched(span, locks) is not None
        extended: dict[int, _Alignment] = {}
        for start, so_far in alignments.items():
            room = 0 if is_locked_gap else _shared(source[start:], target[start + lead :])
            for end in range(start, start + room + 1):
                if _has(source, end, error) and _has(target, end + lead, correction):
                    stretch = source[start:end]
                    cost = Levenshtein.distance(tokens[span.start : span.end], stretch)
                    longer = _Alignment(so_far.cost + cost, (*so_far.stretches, stretch))
                    reached = end + len(error)
                    extended[reached] = min(longer, extended.get(reached, longer))
        alignments = extended
        lead += len(correction) - len(error)
    return alignments.get(len(source))


def _shared(first: Tokens, second: Tokens) -> int:
    """How many tokens the two have in common before they part."""
    same = map(eq, first, second)
    return sum(takewhile(bool, same))


def _has(tokens: Tokens, start: int, words: Tokens) -> bool:
    return tokens[start : start + len(words)] == words


def _edits(tokens: Tokens, locks: Sequence[Lock], span: Span, stretch: Tokens) -> list[Edit]:
    """The edits from a free stretch to its new words.

    Nothing may be inserted at a locked gap, so new words there join a replacement of the word
    beside it.
    """
    edits: list[Edit] = []
    for step in diff(tokens[span.start : span.end], stretch):
        start, end = span.start + step.start, span.start + step.end
        if not touched(Span(start, end), locks):
            edits.append(Edit(start, end, step.text))
        elif start == span.start:
            edits.append(Edit(start, end + 1, f"{step.text} {tokens[end]}"))
        else:
            is_taken = edits and edits[-1].end == start
            word = edits.pop().text if is_taken else tokens[start - 1]
            edits.append(Edit(start - 1, end, f"{word} {step.text}"))
    return edits
