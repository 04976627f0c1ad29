"""Locks: the errors of an original, which every variant must keep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from spanlock.edits import Edit, Span, Tokens, apply, position

UNCORRECTED = "UNK"


@dataclass(frozen=True, slots=True)
class Lock(Span):
    """An error, its correction and its ERRANT type. A missing word is a lock of zero width.

    An error that the corpus marks without correcting has the type `UNK`, and its own words as its
    correction, as in ERRANT. Applying every lock therefore always gives the target.
    """

    correction: str
    type: str

    @property
    def is_corrected(self) -> bool:
        return self.type != UNCORRECTED

    @property
    def edit(self) -> Edit:
        return Edit(self.start, self.end, self.correction)


def with_marks(
    tokens: Sequence[str], locks: Sequence[Lock], marks: Iterable[Span]
) -> tuple[Lock, ...]:
    """`locks`, plus a lock for each part of an uncorrected error that they leave open."""
    result = list(locks)
    for mark in marks:
        parts = [mark] if mark.is_gap else _open_parts(mark, result)
        result += [
            Lock(part.start, part.end, " ".join(tokens[part.start : part.end]), UNCORRECTED)
            for part in parts
            if not any(part.collides(lock) for lock in result)
        ]
    return tuple(sorted(result, key=position))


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
    """Where the locks stand in the variant's source. The perturbation must touch none."""

    def shift(lock: Lock) -> Lock:
        offset = sum(edit.growth for edit in perturbation if edit.end <= lock.start)
        return replace(lock, start=lock.start + offset, end=lock.end + offset)

    return tuple(map(shift, locks))


def derive_target(
    tokens: Sequence[str], locks: Iterable[Lock], perturbation: Iterable[Edit]
) -> Tokens:
    """A variant's target: its perturbation and the original's corrections, applied together."""
    return apply(tokens, [*perturbation, *(lock.edit for lock in locks)])


def keeps_edits(locks: Iterable[Lock], perturbation: Sequence[Edit], found: Iterable[Lock]) -> bool:
    """Whether the edits `found` in a variant pair are the original's, shifted.

    Types are left out: the score compares spans and corrections, and a tagger may well name the
    same error differently in another context.
    """
    expected = [lock.edit for lock in shifted(locks, perturbation) if lock.is_corrected]
    return expected == [lock.edit for lock in found if lock.is_corrected]
