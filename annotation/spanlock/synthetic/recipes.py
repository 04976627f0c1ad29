"""One way to make variants: a mix of methods, with or without a search."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from spanlock.checks import Limits
from spanlock.errors import SpanlockError
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import Language, get_language
from spanlock.synthetic import SYNTHETIC, Method, checked, masked, proposed, rules
from spanlock.synthetic.methods import Name, chosen
from spanlock.synthetic.mixing import Supplier, divided, fill
from spanlock.synthetic.original import Perturbation
from spanlock.synthetic.search import Search
from spanlock.synthetic.surround import Surround
from spanlock.synthetic.vetting import NO_LIMITS
from spanlock.synthetic.writer import KEPT, Writer

Choice = str | Method | Writer


@dataclass(frozen=True, slots=True)
class Recipe:
    """`method` is a `Name`, a function or a writer, or several, which get an even share of a case.

    Without one, the language decides: see `methods.chosen`. The name `llm` stands for `writer`.
    With a `search`, the methods share its budget, and each gives its best finds. A case gets
    `count` variants within `limits`, among which are those that it has if the recipe is to `keep`
    them. The odd variant goes to the methods `by_turns`, or else to the first.
    """

    method: Choice | Sequence[Choice] = ()
    search: Search | None = None
    count: int = 5
    seed: int = 0
    limits: Limits = NO_LIMITS
    writer: Writer | None = None
    keep: bool = False
    by_turns: bool = True

    def choices(self, language: Language, *, probes: bool = False) -> list[Choice]:
        """The methods for text in `language`. A SpanlockError says why a name cannot be used."""
        names = [it for it in self._given if isinstance(it, str)]
        others = [it for it in self._given if not isinstance(it, str)]
        if others and not (names or self.writer):
            return list(others)
        allowed = chosen(names, language, has_writer=bool(self.writer), probes=probes)
        return [*allowed, *others]

    def make(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Each of `sentences` with its locks and `count` variants, or as many as could be found."""
        if not (corpus := list(sentences)):
            return iter(())
        methods = [self._built(it, corpus) for it in self.choices(get_language(corpus[0].language))]
        # The original takes one call of the budget.
        tries = divided(self.search.budget - 1 if self.search else 0, len(methods))
        suppliers = list(map(self._supplier, methods, tries))
        return fill(corpus, suppliers, self.count, keep=self.keep, by_turns=self.by_turns)

    def usable(self, given: Sequence[Sentence], made: Sequence[Sentence]) -> list[Sentence]:
        """The cases to write, of those `made` from the `given` sentences: the full ones.

        A case whose own variants were kept stays too. If none is left, a SpanlockError says why.
        """
        pairs = zip(given, made, strict=True)
        found = [
            it
            for old, it in pairs
            if len(it.variants) >= self.count or (self.keep and old.variants)
        ]
        if found:
            return found
        if most := max((len(it.variants) for it in made), default=0):
            raise SpanlockError(
                f"No sentence has {self.count} variants that pass the checks. Lower the number of"
                f" variants per case to {most}."
            )
        is_surround = made and self.choices(get_language(made[0].language)) == [Name.SURROUND]
        why = (
            " A neighbour must be another correct sentence of the same split that ends with a full"
            " stop, ? or !."
        )
        raise SpanlockError(
            f"No sentence has a variant that passes the checks.{why if is_surround else ''}"
        )

    @property
    def _given(self) -> Sequence[Choice]:
        if isinstance(self.method, Sequence) and not isinstance(self.method, str):
            return self.method
        return [self.method]

    def _built(self, choice: Choice, corpus: Sequence[Sentence]) -> Method | Writer:
        if not isinstance(choice, str):
            return choice
        if choice == Name.LLM and self.writer:
            return self.writer
        if choice == Name.SURROUND:
            return Surround(corpus, self.seed, wanted=self.count if self.search else None)
        if choice == Name.MLM:
            return masked.by_masked_model
        # A search wants whatever breaks a system, however often it has come before.
        return rules.by_rules if self.search else rules.Varied()

    def _supplier(self, method: Method | Writer, tries: int) -> Supplier:
        if self.search:
            made = method.provenance if isinstance(method, Writer) else SYNTHETIC
            return partial(self.search.supply, partial(self._pools, method, tries), made, tries)
        if isinstance(method, Writer):
            return partial(method.supply, self.count, self.seed)
        return partial(checked, method, self.count, self.seed, self.limits)

    def _pools(
        self, method: Method | Writer, tries: int, batch: Sequence[Sentence]
    ) -> Iterable[Iterable[Perturbation]]:
        if not isinstance(method, Writer):
            return proposed(batch, method, self.seed)
        written = method.write(batch, count=max(self.count, tries), seed=self.seed)
        return [[variant.perturbation or () for variant in it.variants] for it in written]

    def summary(self) -> Iterator[str]:
        """The writer's yield by cause, and what the search has found, as lines for a person."""
        for writer in (*self._given, self.writer):
            if not (isinstance(writer, Writer) and (total := writer.outcomes.total())):
                continue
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
                cost = (
                    f", or {corrector.calls / finds:.1f} calls per variant found" if finds else ""
                )
                yield (
                    f"{corrector.name}: {finds:,} of {search.tries:,} variants changed its"
                    f" corrections, in {corrector.calls:,} calls{cost}."
                )
                if unanswered := len(corrector.unanswered):
                    yield f"  It did not answer {unanswered:,} of these calls."
            yield (
                f"Kept variants that break a system: {search.kept_finds:,}. A search tends to find"
                " variants that change the error itself, so have them reviewed."
            )
