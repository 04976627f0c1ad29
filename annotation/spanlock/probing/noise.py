"""How often a system differs from itself. That much instability needs no context to explain it."""

from collections.abc import Sequence
from dataclasses import dataclass

from spanlock.sampling_error import Estimate
from spanlock.scoring import CaseResult
from spanlock.scoring.counts import percent
from spanlock.scoring.rates import noise_verdict
from spanlock.synthetic.correctors import Corrector


@dataclass(frozen=True, slots=True)
class Noise:
    """Of `asked` originals, `differing` got another answer the second time."""

    differing: int
    asked: int

    @classmethod
    def of(cls, corrector: Corrector, sources: Sequence[str]) -> "Noise":
        distinct = list(dict.fromkeys(sources))
        first, second = corrector.outputs(distinct), corrector.ask(distinct)
        return cls(sum(map(str.__ne__, first, second)), len(distinct))

    @property
    def percentage(self) -> float:
        return percent(self.differing, self.asked)

    def remark(self, results: Sequence[CaseResult]) -> str:
        """What the noise means for the instability in `results`. Empty if there is none."""
        cases = [result.variants for result in results if result.variants]
        shares = [sum(not it.is_consistent for it in case) / len(case) for case in cases]
        if not self.differing or not any(shares):
            return ""
        # A case's variants stand or fall together, so the cases are the sample.
        seen = Estimate(round(sum(shares)), len(cases))
        return (
            f"{noise_verdict(Estimate(self.differing, self.asked), seen)}. When it was asked again,"
            f" the system answered {self.percentage:.1f}% of the originals differently, and"
            f" {percent(sum(shares), len(cases)):.1f}% of the variants are inconsistent."
        )
