"""The counts that a paper gives for a benchmark, gathered case by case."""

from collections import Counter
from dataclasses import dataclass, field, fields

from spanlock.cases import Case, Origin
from spanlock.locks import of_reference
from spanlock.perturbations.neighbours import action_of


@dataclass(slots=True)
class Statistics:
    """`locked` counts the cases whose locks are known; only those have `error_types`.

    The types are those of each case's first reference. `references` counts the cases by how many
    they have. `authors` are people and `writers` models; like `approvers` and `against`, they count
    variants by name.
    """

    cases: int = 0
    variants: int = 0
    tokens: int = 0
    error_free: int = 0
    locked: int = 0
    assisted: int = 0
    splits: Counter[str] = field(default_factory=Counter)
    error_types: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)
    approvals: Counter[str] = field(default_factory=Counter)
    rounds: Counter[int] = field(default_factory=Counter)
    authors: Counter[str] = field(default_factory=Counter)
    references: Counter[int] = field(default_factory=Counter)
    writers: Counter[str] = field(default_factory=Counter)
    approvers: Counter[str] = field(default_factory=Counter)
    against: Counter[str] = field(default_factory=Counter)

    @property
    def has_names(self) -> bool:
        """Whether some case `has_names`."""
        return bool(self.approvers or self.against)

    @property
    def has_references(self) -> bool:
        """Whether some case has more than one."""
        return any(count > 1 for count in self.references)

    def add(self, case: Case) -> None:
        self.cases += 1
        self.variants += len(case.variants)
        self.tokens += case.original.source.count(" ") + 1
        self.error_free += {case.original.source} == set(case.original.targets) and not case.locks
        self.references[len(case.original.targets)] += 1
        self.locked += case.locks is not None
        self.splits[case.split] += 1
        for lock in of_reference(case.locks or ()):
            self.error_types[lock.type] += 1
        for variant in case.variants:
            for edit in variant.perturbation or ():
                self.actions[action_of(case.original.source.split(), edit)] += 1
            if made := variant.provenance:
                self.origins[made.origin] += 1
                self.approvals[made.approval] += 1
                self.rounds[made.round] += 1
                self.assisted += made.assisted
                if made.author:
                    names = self.writers if made.origin is Origin.MODEL else self.authors
                    names[made.author] += 1
                self.approvers.update(made.approvers)
                self.against.update(made.against)

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))
