"""What a benchmark is made of. Sources and targets are tokens joined by single spaces."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from spanlock.edits import Edit
from spanlock.locks import Lock


class Origin(StrEnum):
    """Who or what wrote a variant."""

    PERSON = "person"
    MODEL = "model-written"
    SYNTHETIC = "synthetic"
    IMPORTED = "imported"


class Approval(StrEnum):
    """How a variant came to be accepted."""

    REVIEWED = "reviewed"
    ADJUDICATED = "adjudicated"
    UNREVIEWED = "unreviewed"
    DEMO = "demo"


@dataclass(frozen=True, slots=True)
class Provenance:
    """Where a variant comes from. `author` is a pseudonym; `assisted` means by a suggestion."""

    origin: Origin
    approval: Approval
    author: str = ""
    round: int = 1
    assisted: bool = False


@dataclass(frozen=True, slots=True)
class Pair:
    """A sentence with errors, and its correction."""

    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Variant(Pair):
    """An original in another context. Formats without a perturbation or provenance give None."""

    perturbation: tuple[Edit, ...] | None = None
    provenance: Provenance | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """An original and its variants. `locks` is None where the format does not store them."""

    original: Pair
    variants: tuple[Variant, ...]
    id: str = ""
    subset: str = ""
    split: str = ""
    locks: tuple[Lock, ...] | None = None
    extra: Mapping[str, str] = field(default_factory=dict)

    @property
    def samples(self) -> tuple[Pair, ...]:
        """The original, then the variants: the order of `input.txt` and of predictions."""
        return (self.original, *self.variants)
