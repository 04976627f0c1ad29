"""Variants spoiled on purpose, to find out whether a reviewer reads.

The errors come from `english_faults` in English, and from `mistakes` in any other language.
A corpus's own mistakes are mostly misspellings, so English keeps its rules for errors of grammar.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from random import Random

from spanlock.checks import Limits, refusals
from spanlock.edits import Edit, Span, apply, position
from spanlock.languages import Language
from spanlock.locks import Lock


class FaultKind(StrEnum):
    NEW_ERROR = "new_error"
    LOST_REASON = "lost_reason"


@dataclass(frozen=True, slots=True)
class Slip:
    """An edit that makes an error while the words at `needs` stay. `weight` is for the draw."""

    edit: Edit
    needs: tuple[Span, ...]
    detail: str
    weight: float
    kind: FaultKind = FaultKind.NEW_ERROR


@dataclass(frozen=True, slots=True)
class Fault:
    """A spoiled variant: its whole `perturbation`, and in `detail` what is wrong with it."""

    kind: FaultKind
    perturbation: tuple[Edit, ...]
    detail: str


@dataclass(frozen=True, slots=True)
class Spoiler:
    """Spoils the variants of an original in `language`, which has these `tokens` and `locks`.

    It draws from the `slips` that fit the original, and keeps within `limits`.
    """

    tokens: Sequence[str]
    locks: Sequence[Lock]
    slips: Sequence[Slip]
    limits: Limits
    language: Language

    def spoil(
        self, perturbation: Sequence[Edit], seed: str, *, keep_edits: bool = False
    ) -> Fault | None:
        """The variant with this `perturbation`, given a fault drawn by `seed`; None if none fits.

        The faulty edit takes the place of one of the variant's own, so that their number gives
        nothing away; with `keep_edits` it joins them.
        """
        rng, real = Random(seed), apply(self.tokens, perturbation)
        for slip in sorted(self.slips, key=lambda slip: rng.expovariate(slip.weight)):
            kept = list(perturbation)
            if kept and not keep_edits:
                kept.remove(min(kept, key=slip.edit.distance))
            edits = tuple(sorted([*kept, slip.edit], key=position))
            if (
                not any(_could_undo(edit, slip) for edit in kept)
                and not refusals(self.tokens, self.locks, [edits], self.limits, self.language)
                and apply(self.tokens, edits) != real
            ):
                return Fault(slip.kind, edits, slip.detail)
        return None


def _could_undo(edit: Edit, slip: Slip) -> bool:
    """Whether one of the author's edits is near enough to make the slip correct."""
    return any(edit.distance(span) < 2 for span in (slip.edit, *slip.needs))
