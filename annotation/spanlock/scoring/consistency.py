"""Whether a system made the same corrections on a variant as on its original."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from spanlock.cases import Pair
from spanlock.edits import Edit, Span
from spanlock.locks import Lock, touched
from spanlock.perturbations import recover
from spanlock.perturbations.neighbours import around, is_neighbour, split_off
from spanlock.scoring.results import Change


def perturbation_of(original: Pair, locks: Sequence[Lock], variant: Pair) -> tuple[Edit, ...]:
    """The fewest changes from one source to the other, outside the locks where that can be."""
    tokens = original.source.split()
    neighbours, words = split_off(tokens, variant.source.split())
    edits: list[Edit] = []
    start = first = 0
    for block in Indel.editops(tokens, words).as_matching_blocks():
        if start < block.a or first < block.b:
            edits.append(Edit(start, block.a, " ".join(words[first : block.b])))
        start, first = block.a + block.size, block.b + block.size
    found = around(neighbours, edits)
    if any(touched(edit, locks) for edit in found):
        return recover(original, locks, variant) or found
    return found


def landed(perturbation: Sequence[Edit]) -> list[Span]:
    """Where each edit of a perturbation stands in the variant. A deletion leaves a gap."""
    spans = []
    offset = 0
    for edit in perturbation:
        spans.append(Span(edit.start + offset, edit.end + offset + edit.growth))
        offset += edit.growth
    return spans


def changes(
    source: str,
    on_original: Sequence[Lock],
    on_variant: Sequence[Lock],
    perturbation: Sequence[Edit],
) -> tuple[Change, ...]:
    """The corrections that appeared, vanished or changed. None means the variant is consistent.

    `source` is the original's, and `perturbation` makes the variant of it. `on_original` and
    `on_variant` are the system's edits.
    """
    unmatched = [lock.edit for lock in on_original if lock.is_corrected]
    if not unmatched and not on_variant:
        return ()
    moves = list(zip(perturbation, landed(perturbation), strict=True))
    # An insertion at a neighbour's outer edge is as far from the original as it can be.
    edges = [
        Span(span.end, span.end) if step.start else Span(0, 0)
        for step, span in moves
        if is_neighbour(source.split(), step)
    ]
    strays: list[tuple[Edit, list[Edit]]] = []
    for edit in (lock.edit for lock in on_variant if lock.is_corrected):
        images = [] if any(map(edit.collides, edges)) else _on_original(edit, moves)
        if same := next((image for image in images if image in unmatched), None):
            unmatched.remove(same)
        else:
            strays.append((edit, images))
    found = []
    for edit, images in strays:
        before = next((old for old in unmatched if any(map(old.collides, images))), None)
        if before:
            unmatched.remove(before)
        found.append(Change(before, edit))
    return (*found, *(Change(before, None) for before in unmatched))


def _on_original(edit: Edit, moves: Sequence[tuple[Edit, Span]]) -> list[Edit]:
    """An edit of the variant, in the original's positions. One on perturbed words has no image.

    An insertion where words were deleted has two: before those words, and after them.
    """
    offset = 0
    for step, span in moves:
        if edit.is_gap and span.is_gap and edit.start == span.start:
            return [Edit(gap, gap, edit.text) for gap in (step.start, step.end)]
        if edit.collides(span):
            return []
        if span.end <= edit.start:
            offset = step.end - span.end
    return [Edit(edit.start + offset, edit.end + offset, edit.text)]
