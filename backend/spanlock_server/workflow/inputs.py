"""What annotators and reviewers submit, and the digests by which a repeated submit is known.

Digests are stored with assignments, so the text that is hashed is spelled out here. It must not
depend on the name of a class or a field.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from spanlock.cases import Origin
from spanlock.edits import Edit


@dataclass(frozen=True, slots=True)
class VariantInput:
    """A variant as its author sends it. `assisted` says that it uses a model's suggestion."""

    edits: tuple[Edit, ...]
    assisted: bool = False
    origin: Origin = Origin.PERSON


@dataclass(frozen=True, slots=True)
class VerdictInput:
    """A verdict as its author sends it. `variant` is the id of the variant that it judges."""

    variant: int
    correct: bool
    faithful: bool
    comment: str = ""


def variant_digest(variants: Sequence[VariantInput]) -> str:
    """The digest of `variants` as they were sent: in their order, and not yet tokenised."""
    rows = [
        [[[edit.start, edit.end, edit.text] for edit in item.edits], item.assisted, item.origin]
        for item in variants
    ]
    return _digest(rows)


def verdict_digest(verdicts: Sequence[VerdictInput]) -> str:
    """The digest of `verdicts`, whose order does not matter."""
    ordered = sorted(verdicts, key=lambda item: item.variant)
    return _digest([[item.variant, item.correct, item.faithful, item.comment] for item in ordered])


def _digest(rows: object) -> str:
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()
