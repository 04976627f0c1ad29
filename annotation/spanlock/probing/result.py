"""What a probe found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import compress
from typing import Any

from spanlock.formats.corpus.sentences import Sentence
from spanlock.reporting.display import CAUSES_HELP
from spanlock.scoring import CaseResult, Report
from spanlock.scoring.causes import count_causes, count_flips, with_causes
from spanlock.scoring.fixes import false_alarms, flipping
from spanlock.scoring.gate import Gate
from spanlock.scoring.rates import edit_rate
from spanlock.scoring.report import Summary, build_report
from spanlock.scoring.resampling import Comparison

STABILITY = ("strict_crs", "strict_p_crs", "active_p_crs")
ACCURACY = ("precision", "recall", "f")
CAVEAT = (
    "These variants were made by a program, and nobody has reviewed them. A variant may change an"
    " error that no system or reference found, or make a correction unnecessary, so some unstable"
    " cases are caused by the variant and not by the system. Use the figure only to compare systems"
    " on these sentences and variants. It is not a RobustGEC score, and does not show that the"
    " corrections are right."
)


@dataclass(frozen=True, slots=True)
class Subject:
    """One system. `accuracy` is over the sentences that have a reference, if any do."""

    name: str
    report: Report = field(repr=False)
    accuracy: Summary | None = field(repr=False)
    results: tuple[CaseResult, ...] = field(repr=False)

    @classmethod
    def of(cls, name: str, report: Report, referenced: Sequence[bool]) -> "Subject":
        """Where a system's own corrections stood in for a reference, they are taken out again."""
        known = [replace(it, samples=it.samples[:1]) for it in compress(report.results, referenced)]
        pairs = zip(report.results, referenced, strict=True)
        results = tuple(it if has_one else it.without_targets() for it, has_one in pairs)
        accuracy = build_report(known, report.settings).overall if known else None
        flips = count_flips(list(compress(results, referenced)))
        report = replace(report, overall=replace(report.overall, flips=flips), results=results)
        return cls(name, report, accuracy, results)

    @property
    def figures(self) -> dict[str, tuple[float, tuple[float, float] | None]]:
        """Each figure that is defined, with its interval."""
        return {
            name: (values[name], summary.intervals.get(name))
            for summary, names in ((self.report.overall, STABILITY), (self.accuracy, ACCURACY))
            if summary and (values := summary.scores.figures())
            for name in names
            if name in values
        }

    @property
    def active_variants(self) -> int:
        return sum(result.active_variants for result in self.results)

    def as_dict(self) -> dict[str, Any]:
        figures = self.figures
        return {
            "name": self.name,
            **{name: figures[name][0] if name in figures else None for name in STABILITY},
            "causes": self.report.overall.causes,
            "flips": self.report.overall.flips,
            "flipping": [fix.as_dict() for fix in flipping(self.results)],
            "false_alarms": [fix.as_dict() for fix in false_alarms(self.results)],
            "active_variants": self.active_variants,
            "edits_in_100_sentences": edit_rate(self.results),
            **({"original": self.accuracy.as_dict()["original"]} if self.accuracy else {}),
            "intervals": {name: list(bounds) for name, (_, bounds) in figures.items() if bounds},
            "breakdowns": {
                name: [
                    {key: value for key, value in it.as_dict().items() if key != "p_crs"}
                    for it in buckets
                ]
                for name, buckets in self.report.breakdowns.items()
            },
        }


@dataclass(frozen=True, slots=True)
class Probe:
    """`noise` is the percentage of originals that the system answered differently a second time."""

    system: Subject
    baseline: Subject | None
    differences: Comparison | None = field(repr=False)
    gate: Gate
    sentences: Sequence[Sentence] = field(repr=False)
    noise: float
    is_synthetic: bool
    were_answers_stale: bool = False

    def __repr__(self) -> str:
        figures = f"strict_crs={self.strict_crs:.2f}, {len(self.unstable):,} unstable"
        return f"<Probe: {self.verdict}, {self.cases:,} cases, {figures}>"

    def _repr_html_(self) -> str:
        from spanlock.probing.output import notebook  # noqa: PLC0415 - only Jupyter asks

        return notebook(self)

    @property
    def passed(self) -> bool:
        """Whether no condition failed. `verdict` tells "passed" from "not judged"."""
        return self.gate.passed

    @property
    def verdict(self) -> str:
        return self.gate.verdict

    @property
    def causes(self) -> dict[str, int]:
        """How many of the system's inconsistent variants have each cause."""
        return count_causes(self.system.results)

    @property
    def reason(self) -> str:
        return self.gate.reason

    @property
    def strict_crs(self) -> float:
        return self.system.figures["strict_crs"][0]

    @property
    def cases(self) -> int:
        """The sentences that have variants."""
        return sum(bool(result.variants) for result in self.system.results)

    @property
    def newly_unstable(self) -> list[CaseResult]:
        """The system's unstable cases on which the baseline is stable."""
        pairs = zip(
            self.system.results, self.baseline.results if self.baseline else (), strict=False
        )
        return [now for now, before in pairs if before.is_consistent and not now.is_consistent]

    @property
    def unstable(self) -> list[CaseResult]:
        """The newly unstable come first."""
        new = set(map(id, self.newly_unstable))
        found = (result for result in self.system.results if not result.is_consistent)
        return sorted(found, key=lambda result: id(result) not in new)

    @property
    def notes(self) -> list[str]:
        """What a reader must know to read the figures."""
        report = self.system.report
        notes = [CAVEAT] if self.is_synthetic else []
        notes += [it for it in report.warnings if not (self.is_synthetic and it == report.caveat)]
        notes += [CAUSES_HELP] if self.unstable else []
        if bare := len(self.sentences) - self.cases:
            notes.append(
                f"Sentences that got no variant: {bare:,}. They do not count toward stability."
            )
        if self.were_answers_stale:
            notes.append(
                "The baseline no longer gives its saved answers, so it was run again on all"
                " sentences. Use --save to store its new answers."
            )
        return [*notes, *(self.differences.warnings if self.differences else ())]

    def as_dict(self) -> dict[str, Any]:
        """The JSON of `spanlock probe --json`. The system's figures stand at the top."""
        new, accuracy = len(self.newly_unstable), self.system.accuracy
        differences = self.differences or Comparison()
        return {
            "passed": self.passed,
            "verdict": self.verdict,
            "reason": self.reason,
            "conditions": [asdict(condition) for condition in self.gate.conditions],
            "sentences": len(self.sentences),
            "references": accuracy.scores.cases if accuracy else 0,
            "cases": self.cases,
            "variants": self.system.report.overall.scores.variants,
            "noise": self.noise,
            **self.system.as_dict(),
            "baseline": self.baseline and self.baseline.as_dict(),
            "differences": {k: it.as_dict() for k, it in differences.items() if k in STABILITY},
            "unstable": [
                with_causes(result) | {"is_new": at < new}
                for at, result in enumerate(self.unstable)
            ],
            "notes": self.notes,
            "signature": self.system.report.signature,
        }
