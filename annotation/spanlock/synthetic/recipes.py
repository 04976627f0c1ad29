"""One way to make variants: a method or a writer, with or without a search."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spanlock.cases import Provenance
from spanlock.checks import Limits
from spanlock.formats.corpus.sentences import Sentence
from spanlock.synthetic import SYNTHETIC, Method, perturb, proposed
from spanlock.synthetic.original import Perturbation
from spanlock.synthetic.rules import by_rules
from spanlock.synthetic.search import Search
from spanlock.synthetic.vetting import NO_LIMITS
from spanlock.synthetic.writer import KEPT, Writer


@dataclass(frozen=True, slots=True)
class Recipe:
    method: Method | Writer = by_rules
    search: Search | None = None
    count: int = 5
    seed: int = 0
    limits: Limits = NO_LIMITS

    @property
    def provenance(self) -> Provenance:
        return self.method.provenance if isinstance(self.method, Writer) else SYNTHETIC

    def make(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Each sentence with its locks and `count` new variants, or as many as could be found."""
        if self.search:
            return self.search.run(sentences, self._pools, self.provenance, self.count)
        if isinstance(self.method, Writer):
            return self.method.write(sentences, count=self.count, seed=self.seed)
        return perturb(sentences, self.method, count=self.count, seed=self.seed, limits=self.limits)

    def _pools(self, batch: Sequence[Sentence]) -> Iterable[Iterable[Perturbation]]:
        if not isinstance(self.method, Writer):
            return proposed(batch, self.method, self.seed)
        count = max(self.count, self.search.budget - 1 if self.search else 0)
        written = self.method.write(batch, count=count, seed=self.seed)
        return [[variant.perturbation or () for variant in it.variants] for it in written]

    def summary(self) -> Iterator[str]:
        """The writer's yield by cause, and what the search has found, as lines for a person."""
        if isinstance(writer := self.method, Writer) and (total := writer.outcomes.total()):
            kept = writer.outcomes[KEPT]
            yield (
                f"{writer.name} gave {total:,} rewrites in {writer.calls:,} calls."
                f" Passed every check: {kept:,} ({kept / total:.0%})."
            )
            for cause, count in writer.outcomes.most_common():
                if cause != KEPT:
                    yield f"  {cause}: {count:,} ({count / total:.0%})"
        if search := self.search:
            for corrector in search.correctors:
                finds = search.finds[corrector.name]
                cost = f", or {corrector.calls / finds:.1f} calls a find" if finds else ""
                yield (
                    f"{corrector.name}: {finds:,} of {search.tries:,} variants changed its"
                    f" corrections, in {corrector.calls:,} calls{cost}."
                )
                if unanswered := len(corrector.unanswered):
                    yield f"  It did not answer {unanswered:,} of these calls."
            yield (
                f"Variants kept that break a system: {search.kept_finds:,}. A search favours"
                " variants that have changed the error, so have them reviewed."
            )
