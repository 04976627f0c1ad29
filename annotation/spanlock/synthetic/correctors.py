"""A system as a function from a sentence to its edits, and how a variant changes those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spanlock.extraction.batch import Request
from spanlock.languages import ENGLISH, Language
from spanlock.locks import Lock
from spanlock.scoring.consistency import changes
from spanlock.scoring.respacing import respace
from spanlock.scoring.results import Change
from spanlock.synthetic.vetting import Proposal
from spanlock.systems import Monitor, predict
from spanlock.systems.journal import AnswerStore
from spanlock.systems.protocol import UNMONITORED, System


@dataclass
class Corrector:
    """Asks `system` once for each sentence. `calls` counts the sentences."""

    system: System
    name: str
    language: Language = ENGLISH
    raw_text: bool | None = None
    journal: AnswerStore | None = None
    monitor: Monitor = UNMONITORED
    _outputs: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    @property
    def calls(self) -> int:
        return len(self._outputs)

    def remember(self, outputs: Mapping[str, str]) -> None:
        """Take `outputs`, by source, as answers that the system has given."""
        self._outputs |= outputs

    def known(self, sources: Sequence[str]) -> dict[str, str]:
        """The answers given so far to any of `sources`."""
        return {source: self._outputs[source] for source in sources if source in self._outputs}

    def outputs(self, sources: Sequence[str]) -> list[str]:
        """The correction of each of the tokenised `sources`, spaced as its source is."""
        if new := [source for source in dict.fromkeys(sources) if source not in self._outputs]:
            self._outputs.update(zip(new, self.ask(new), strict=True))
        return [self._outputs[source] for source in sources]

    def ask(self, sources: Sequence[str]) -> list[str]:
        """As `outputs`, but from the system itself, whatever it has answered before."""
        answers = predict(
            self.system,
            sources,
            raw_text=self.raw_text,
            language=self.language,
            journal=self.journal,
            monitor=self.monitor,
        )
        if self.language.by_character:
            return [" ".join(self.language.tokenize(answer.text)) for answer in answers]
        pairs = zip(sources, answers, strict=True)
        return [respace(source, answer.text, self.language) for source, answer in pairs]

    def edits(self, sources: Sequence[str], *, typed: bool = False) -> list[tuple[Lock, ...]]:
        pairs = zip(sources, self.outputs(sources), strict=True)
        requests = [Request(source, output, typed) for source, output in pairs]
        return self.language.find_edits(requests, jobs=1, progress=lambda done: None)

    def changes(self, proposals: Sequence[Proposal]) -> list[tuple[Change, ...]]:
        """For each variant, the corrections that differ from those on its original."""
        originals = [proposal.sentence.source for proposal in proposals]
        found = self.edits([*originals, *(proposal.variant().source for proposal in proposals)])
        return [
            changes(found[at], found[len(proposals) + at], proposal.perturbation)
            for at, proposal in enumerate(proposals)
        ]
