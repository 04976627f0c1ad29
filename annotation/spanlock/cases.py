"""What a benchmark is made of. Sources and targets are tokens joined by single spaces."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from spanlock.edits import Edit
from spanlock.locks import Lock

NAME_LISTS = ("approvers", "against")
_REPR_CHARACTERS = 60


class Origin(StrEnum):
    """Who or what wrote a variant."""

    PERSON = "person"
    MODEL = "model-written"
    SYNTHETIC = "synthetic"
    IMPORTED = "imported"


MACHINES = (Origin.SYNTHETIC, Origin.MODEL)


class Approval(StrEnum):
    """How a variant came to be accepted. `REVIEWED` and `ADJUDICATED` mean by people."""

    REVIEWED = "reviewed"
    ADJUDICATED = "adjudicated"
    UNREVIEWED = "unreviewed"
    DEMO = "demo"
    MODEL = "model-reviewed"


@dataclass(frozen=True, slots=True)
class Provenance:
    """Where a variant comes from. `assisted` means by a suggestion.

    `author` is a person's pseudonym or, for `Origin.MODEL`, the model's name. `approvers` passed
    it: people by pseudonym, and a model as `model:NAME`. `against` names the systems that it was
    made against, by a search or by a person who saw their corrections.
    """

    origin: Origin
    approval: Approval
    author: str = ""
    round: int = 1
    assisted: bool = False
    approvers: tuple[str, ...] = field(default=(), kw_only=True)
    against: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def names(self) -> dict[str, tuple[str, ...]]:
        """The lists of names that are not empty, by field. Files store only those."""
        return {name: getattr(self, name) for name in NAME_LISTS if getattr(self, name)}


@dataclass(frozen=True, slots=True)
class Pair:
    """A `source` with errors, and its corrected `target`. More references are `other_targets`."""

    source: str
    target: str
    other_targets: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def targets(self) -> tuple[str, ...]:
        """One for each reference. Two references may agree."""
        return (self.target, *self.other_targets)


@dataclass(frozen=True, slots=True)
class Variant(Pair):
    """An original in another context, with a `source`, a `target` and `other_targets` of its own.

    `perturbation` lists its edits of the original's source, and `provenance` says who made it. Each
    is None if the format does not store it.
    """

    perturbation: tuple[Edit, ...] | None = None
    provenance: Provenance | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """An `original` and its `variants`.

    `id`, `subset` and `split` are empty if the data has none, and `extra` has its other columns.
    `locks` are those of every reference, and a variant has a target for each reference. `locks` is
    None if the format does not store them. `language` is a BCP 47 code.
    """

    original: Pair
    variants: tuple[Variant, ...]
    id: str = ""
    subset: str = ""
    split: str = ""
    locks: tuple[Lock, ...] | None = None
    extra: Mapping[str, str] = field(default_factory=dict)
    language: str = "en"

    def __repr__(self) -> str:
        source, target = (
            repr(text[:_REPR_CHARACTERS] + "…" * (len(text) > _REPR_CHARACTERS))
            for text in (self.original.source, self.original.target)
        )
        name = f"Case {self.id}" if self.id else "Case"
        return f"<{name}: {source} → {target}, variants: {len(self.variants)}>"

    @property
    def samples(self) -> tuple[Pair, ...]:
        """The original, then the variants: the order of `input.txt` and of predictions."""
        return (self.original, *self.variants)

    @property
    def has_names(self) -> bool:
        """Whether some variant's provenance has approvers, or systems that it was made against."""
        return any(variant.provenance and variant.provenance.names for variant in self.variants)
