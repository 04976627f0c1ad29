"""What a system did on each case. Every figure follows from these, so they are what to store."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from spanlock.edits import Edit
from spanlock.files.problems import quoted
from spanlock.locks import Lock
from spanlock.scoring.counts import Counts


class ChangeKind(StrEnum):
    APPEARED = "appeared"
    VANISHED = "vanished"
    CHANGED = "changed"


@dataclass(frozen=True, slots=True)
class Change:
    """A correction that differs: `before` is on the original's source, `after` on the variant's."""

    before: Edit | None
    after: Edit | None

    @property
    def kind(self) -> ChangeKind:
        if self.before and self.after:
            return ChangeKind.CHANGED
        return ChangeKind.APPEARED if self.after else ChangeKind.VANISHED


@dataclass(frozen=True, slots=True)
class SampleResult:
    """One sentence, tokenised as it was scored. `edits` are the system's.

    Types of edits are empty unless they were asked for. The last three fields are a variant's:
    how it differs from the original, how the system's edits differ, and its buckets in each
    breakdown (empty unless the score was explained).
    """

    source: str
    prediction: str
    edits: tuple[Lock, ...]
    reference: tuple[Lock, ...]
    counts: Counts
    perturbation: tuple[Edit, ...] = ()
    changes: tuple[Change, ...] = ()
    traits: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def is_consistent(self) -> bool:
        return not self.changes

    def __repr__(self) -> str:
        counts = f"{self.edit_count} edits, {len(self.changes)} changes"
        return f"<SampleResult: {quoted(self.source, 60)}, {counts}>"

    @property
    def edit_count(self) -> int:
        return sum(edit.is_corrected for edit in self.edits)

    def as_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "prediction": self.prediction,
            "edits": [_lock_dict(edit) for edit in self.edits],
            "reference": [_lock_dict(edit) for edit in self.reference],
            "counts": self.counts._asdict(),
            "perturbation": [_edit_dict(edit) for edit in self.perturbation],
            "changes": [
                {
                    "kind": change.kind.value,
                    "before": change.before and _edit_dict(change.before),
                    "after": change.after and _edit_dict(change.after),
                }
                for change in self.changes
            ],
            "traits": {name: list(buckets) for name, buckets in self.traits.items()},
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "SampleResult":
        return cls(
            data["source"],
            data["prediction"],
            tuple(Lock(**edit) for edit in data["edits"]),
            tuple(Lock(**edit) for edit in data["reference"]),
            Counts(**data["counts"]),
            tuple(Edit(**edit) for edit in data["perturbation"]),
            tuple(
                Change(*(Edit(**side) if side else None for side in (row["before"], row["after"])))
                for row in data["changes"]
            ),
            {name: tuple(buckets) for name, buckets in data["traits"].items()},
        )


@dataclass(frozen=True, slots=True)
class CaseResult:
    """The result of the case with this `id` in this `subset`.

    `samples` has the original's result, and then those of its variants, if it has any.
    """

    id: str
    subset: str
    samples: tuple[SampleResult, ...]

    @property
    def original(self) -> SampleResult:
        return self.samples[0]

    @property
    def variants(self) -> tuple[SampleResult, ...]:
        return self.samples[1:]

    @property
    def is_consistent(self) -> bool:
        return all(variant.is_consistent for variant in self.variants)

    def __repr__(self) -> str:
        unstable = sum(not variant.is_consistent for variant in self.variants)
        counts = f", {unstable} of {len(self.variants)} variants inconsistent" * bool(self.variants)
        return f"<CaseResult {self.id}: {quoted(self.original.source, 60)}{counts}>"

    def _repr_html_(self) -> str:
        from spanlock.reporting.notebooks import show  # noqa: PLC0415 - only Jupyter asks

        return show("", results=[self], in_full=True)

    @property
    def active_variants(self) -> int:
        """On how many variants the system edits either the variant or the original."""
        if self.original.edit_count:
            return len(self.variants)
        return sum(variant.edit_count > 0 for variant in self.variants)

    def without_targets(self) -> "CaseResult":
        """A copy for display that holds no reference edits and no counts.

        Counts go too, since they would tell which of the system's edits are the target's.
        """
        samples = (replace(sample, reference=(), counts=Counts()) for sample in self.samples)
        return replace(self, samples=tuple(samples))

    def as_dict(self) -> dict[str, Any]:
        samples = [sample.as_dict() for sample in self.samples]
        return {"id": self.id, "subset": self.subset, "samples": samples}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "CaseResult":
        """The result for which `as_dict` gave `data`."""
        return cls(data["id"], data["subset"], tuple(map(SampleResult.from_dict, data["samples"])))


def _edit_dict(edit: Edit) -> dict[str, int | str]:
    return {"start": edit.start, "end": edit.end, "text": edit.text}


def _lock_dict(lock: Lock) -> dict[str, int | str]:
    return {"start": lock.start, "end": lock.end, "correction": lock.correction, "type": lock.type}
