"""Locks: the errors of an original, which every variant must keep.

An original's locks are those of all its references, by reference and then in reading order. One
reference's locks never overlap, but those of different references may.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from spanlock.edits import Edit, Span, Tokens, apply, position

UNCORRECTED = "UNK"


@dataclass(frozen=True, slots=True)
class Lock(Span):
    """An error in the tokens from `start` to `end`, with its `correction` and its ERRANT `type`.

    A missing word is a lock of zero width. An error that the corpus marks without correcting has
    the type `UNK`, and its own words as its correction, as in ERRANT. Applying a reference's locks
    therefore always gives its target.
    `reference` counts from 0, in the order of `Pair.targets`.
    """

    correction: str
    type: str
    reference: int = 0

    @property
    def is_corrected(self) -> bool:
        return self.type != UNCORRECTED

    @property
    def edit(self) -> Edit:
        return Edit(self.start, self.end, self.correction)

    def as_dict(self) -> dict[str, int | str]:
        """The lock in JSON, where the first reference goes without saying."""
        span = {"start": self.start, "end": self.end}
        reference = {"reference": self.reference} if self.reference else {}
        return {**span, "correction": self.correction, "type": self.type, **reference}


def categories(locks: Iterable[Lock]) -> list[str]:
    """The types among `locks` without their operations, as in `DET` and `VERB:SVA`."""
    return sorted({lock.type.split(":", 1)[-1] for lock in locks})


def of_reference(locks: Iterable[Lock], reference: int = 0) -> tuple[Lock, ...]:
    """The locks of one `reference`, which counts from 0."""
    return tuple([lock for lock in locks if lock.reference == reference])


def by_reference(locks: Sequence[Lock], count: int) -> list[tuple[Lock, ...]]:
    """The locks of each of `count` references. One that changes nothing has none."""
    return [of_reference(locks, reference) for reference in range(count)]


def joined(references: Iterable[Iterable[Lock]]) -> tuple[Lock, ...]:
    """The locks of several references as an original's: the reverse of `by_reference`."""
    return tuple(
        lock if lock.reference == reference else replace(lock, reference=reference)
        for reference, locks in enumerate(references)
        for lock in locks
    )


def places(locks: Sequence[Lock]) -> list[tuple[Span, tuple[Lock, ...]]]:
    """The locked spans in reading order, each with its locks. Locks that overlap share a span."""
    is_single = not any(lock.reference for lock in locks)
    found: list[tuple[Span, tuple[Lock, ...]]] = []
    for lock in sorted(locks, key=position):
        if found and not is_single and found[-1][0].collides(lock):
            span, others = found.pop()
            found.append((Span(span.start, max(span.end, lock.end)), (*others, lock)))
        else:
            found.append((Span(lock.start, lock.end), (lock,)))
    return found


def reading(tokens: Sequence[str], span: Span, locks: Iterable[Lock], reference: int = 0) -> str:
    """How `reference` corrects `span` of the original's `tokens`. `locks` are those in the span."""
    edits = [
        Edit(lock.start - span.start, lock.end - span.start, lock.correction)
        for lock in of_reference(locks, reference)
    ]
    return " ".join(apply(tokens[span.start : span.end], edits))


def with_marks(
    tokens: Sequence[str], locks: Sequence[Lock], marks: Iterable[Span]
) -> tuple[Lock, ...]:
    """`locks`, plus a lock for each part of the `marks` that they leave open.

    `marks` are the spans of `tokens` that the corpus calls errors without correcting them.
    """
    result = list(locks)
    for mark in marks:
        parts = [mark] if mark.is_gap else _open_parts(mark, result)
        result += [
            Lock(part.start, part.end, " ".join(tokens[part.start : part.end]), UNCORRECTED)
            for part in parts
            if not any(part.collides(lock) for lock in result)
        ]
    return tuple(sorted(result, key=lambda lock: (lock.reference, *position(lock))))


def _open_parts(mark: Span, locks: Sequence[Lock]) -> list[Span]:
    """The runs of a mark's tokens that no lock covers or splits."""
    free = [
        index
        for index in range(mark.start, mark.end)
        if not any(lock.start <= index < lock.end for lock in locks)
    ]
    runs = groupby(free, key=lambda index: sum(lock.end <= index for lock in locks))
    return [Span(run[0], run[-1] + 1) for run in (list(indices) for _, indices in runs)]


def touched(edit: Span, locks: Iterable[Lock]) -> Lock | None:
    """The first lock that the edit would break, if any."""
    return next((lock for lock in locks if edit.collides(lock)), None)


def shifted(locks: Iterable[Lock], perturbation: Sequence[Edit]) -> tuple[Lock, ...]:
    """Where the locks are in the variant's source. The perturbation must touch none."""

    def shift(lock: Lock) -> Lock:
        offset = sum(edit.growth for edit in perturbation if edit.end <= lock.start)
        return replace(lock, start=lock.start + offset, end=lock.end + offset)

    return tuple(map(shift, locks))


def derive_target(
    tokens: Sequence[str], locks: Iterable[Lock], perturbation: Iterable[Edit], reference: int = 0
) -> Tokens:
    """A variant's target: its perturbation and one reference's corrections, applied together."""
    return apply(tokens, [*perturbation, *(lock.edit for lock in of_reference(locks, reference))])


def derive_targets(
    tokens: Sequence[str], locks: Sequence[Lock], perturbation: Sequence[Edit], count: int
) -> tuple[str, ...]:
    """A variant's target for each of the original's `count` references."""
    return tuple(" ".join(derive_target(tokens, locks, perturbation, at)) for at in range(count))


def keeps_edits(locks: Iterable[Lock], perturbation: Sequence[Edit], found: Iterable[Lock]) -> bool:
    """Whether the edits `found` in a variant pair are the original's, shifted, for each reference.

    Types are left out: the score compares spans and corrections, and a tagger may well name the
    same error differently in another context.
    """
    return _corrections(shifted(locks, perturbation)) == _corrections(found)


def _corrections(locks: Iterable[Lock]) -> list[tuple[int, Edit]]:
    return [(lock.reference, lock.edit) for lock in locks if lock.is_corrected]
