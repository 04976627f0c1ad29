"""`spanlock.audit`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from spanlock.checks import Limits
from spanlock.checks import audit as checking
from spanlock.checks.registry import CHECKS, Level
from spanlock.errors import SpanlockError
from spanlock.formats.corpus.sentences import Sentence
from spanlock.reporting.markup import Table
from spanlock.reporting.notebooks import show
from spanlock.scoring import Benchmark, frames
from spanlock.verbs.loading import load

_FINDINGS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class AuditFinding:
    """`case` and `variant` count from 1. `variant` is None for a finding on the whole case."""

    case: int
    id: str | None
    variant: int | None
    code: str
    level: Level
    detail: str

    @property
    def place(self) -> str:
        name = f" ({self.id})" if self.id else ""
        variant = f", variant {self.variant}" if self.variant else ""
        return f"case {self.case}{name}{variant}"


@dataclass(frozen=True, repr=False)
class Audit:
    """What the checks found in `benchmark`. `cases` has the details of each case."""

    benchmark: Benchmark
    cases: Sequence[checking.CaseAudit]

    @cached_property
    def findings(self) -> list[AuditFinding]:
        return [
            AuditFinding(
                number,
                case.id or None,
                None if it.variant is None else it.variant + 1,
                it.code,
                it.level,
                it.detail,
            )
            for number, (case, result) in enumerate(zip(self.benchmark, self.cases, strict=True), 1)
            for part in (result.findings, *(variant.findings for variant in result.variants))
            for it in part
        ]

    @property
    def counts(self) -> dict[str, int]:
        """How many findings have each code."""
        counts = Counter(finding.code for finding in self.findings)
        return {code: counts[code] for code in CHECKS if counts[code]}

    @cached_property
    def cleaning(self) -> checking.Cleaning:
        return checking.clean(self.benchmark.cases, self.cases)

    @property
    def cleaned(self) -> Benchmark:
        """The benchmark without the variants that have a finding, as `audit -o` writes it."""
        return self.benchmark.holding(map(Sentence.from_case, self.cleaning.cases))

    @property
    def totals(self) -> dict[str, int]:
        """Of the variants, `replayed` follow from the lock rules and `clean` have no refusal."""
        variants = [variant for case in self.cases for variant in case.variants]
        return {
            "cases": len(self.cases),
            "variants": len(variants),
            "replayed": sum(bool(variant.perturbation) for variant in variants),
            "clean": sum(variant.is_clean for variant in variants),
        }

    def as_dict(self) -> dict[str, Any]:
        """The JSON of `spanlock audit --json`."""
        return {**self.totals, "findings": list(map(asdict, self.findings))}

    def to_frame(self) -> Any:
        """A pandas frame with a row for each finding."""
        return frames.frame(map(asdict, self.findings))

    def __repr__(self) -> str:
        refusals = sum(finding.level is not Level.WARNING for finding in self.findings)
        found = f"{refusals:,} refusals, {len(self.findings) - refusals:,} warnings"
        return f"<Audit: {len(self.cases):,} cases, {self.totals['variants']:,} variants, {found}>"

    def _repr_html_(self) -> str:
        rows = [[code, CHECKS[code].level, f"{n:,}"] for code, n in self.counts.items()]
        first = [[it.place, it.code, it.detail] for it in self.findings[:_FINDINGS_SHOWN]]
        tables = [
            Table("Findings", ["", "Level", "Count"], rows, 2),
            Table("The first findings", ["", "Code", "Detail"], first, 3),
        ]
        return show(repr(self)[1:-1], tables if rows else ())


def audit(
    benchmark: Any,
    *,
    warnings: bool = True,
    limits: Limits = checking.NO_LIMITS,
    jobs: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Audit:
    """Check that variants keep the locked errors and add no new ones, as `spanlock audit` does.

    - `benchmark`: anything that `load` takes.
    - `warnings`: whether to look for new errors. Without it there are only refusals, which is
      quicker.
    - `limits`: a `spanlock.checks.Limits` on the number and the size of variants.
    - `jobs`: the number of processes.
    - `progress`: is called with the number of finished cases and the total.
    """
    benchmark = load(benchmark)
    if not isinstance(limits, Limits):
        raise TypeError("`limits` must be a spanlock.checks.Limits, such as Limits(max_edits=3).")
    if not benchmark.has_variants:
        raise SpanlockError("There are no variants to audit. Make some with spanlock.perturb.")
    benchmark.check_scorable()
    results = []
    for result in checking.audit(benchmark.cases, limits, warn=warnings, jobs=jobs):
        results.append(result)
        progress(len(results), len(benchmark))
    return Audit(benchmark, results)
