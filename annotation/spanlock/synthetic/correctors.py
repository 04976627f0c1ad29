"""A system as a function from a sentence to its edits, and how a variant changes those."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spanlock.extraction.batch import Request
from spanlock.formats.predictions.checks import is_unlike
from spanlock.languages import ENGLISH, Language
from spanlock.locks import Lock
from spanlock.scoring.consistency import changes
from spanlock.scoring.respacing import respace
from spanlock.scoring.results import Change
from spanlock.synthetic.vetting import Proposal
from spanlock.systems import Answer, AnswerStore, Monitor, Runner
from spanlock.systems.events import UNMONITORED
from spanlock.systems.protocol import System
from spanlock.systems.run import as_shown, corrections

# A mark with no space before the next word.
_RUN_TOGETHER = re.compile(r"[,;:!?][^\W\d]|[a-z]\.[A-Z]")


@dataclass
class Corrector:
    """Asks `system` once for each sentence. `calls` counts the sentences.

    `unanswered` holds the reply to each source that got no answer. Its output is the source.
    `misspaced` holds the sources whose answer spoils their spacing, which the output hides.
    `settings` are all that its answers depend on, where that is known.
    """

    system: System
    name: str
    language: Language = ENGLISH
    raw_text: bool | None = None
    store: AnswerStore | None = None
    monitor: Monitor = UNMONITORED
    settings: str = ""
    _outputs: dict[str, str] = field(default_factory=dict, init=False, repr=False)
    unanswered: dict[str, Answer] = field(default_factory=dict, init=False)
    misspaced: set[str] = field(default_factory=set, init=False)

    def __post_init__(self) -> None:
        self._runner = Runner(self.system, self.store, self.monitor)

    @property
    def calls(self) -> int:
        return len(self._outputs)

    def remember(self, outputs: Mapping[str, str]) -> None:
        """Take `outputs`, by source, as answers that the system has given."""
        self._outputs |= outputs

    def known(self, sources: Sequence[str]) -> dict[str, str]:
        """The answers given so far to any of `sources`."""
        answered = (it for it in sources if it in self._outputs and it not in self.unanswered)
        return {source: self._outputs[source] for source in answered}

    def outputs(self, sources: Sequence[str]) -> list[str]:
        """The correction of each of the tokenised `sources`, spaced as its source is."""
        if new := [source for source in dict.fromkeys(sources) if source not in self._outputs]:
            self._outputs.update(zip(new, self.ask(new), strict=True))
        return [self._outputs[source] for source in sources]

    def ask(self, sources: Sequence[str]) -> list[str]:
        """As `outputs`, but from the system itself, whatever it has answered before.

        The earlier output stands if either reply is no answer.
        """
        sentences = as_shown(self.system, sources, self.raw_text, self.language)
        answers = corrections(self._runner, sentences, sources, self.language)
        for source, shown, answer in zip(sources, sentences, answers, strict=True):
            if len(_RUN_TOGETHER.findall(answer.text)) > len(_RUN_TOGETHER.findall(shown)):
                self.misspaced.add(source)
        return list(map(self._output, sources, answers))

    def _output(self, source: str, answer: Answer) -> str:
        if source in self.unanswered or (answer.is_missing and source in self._outputs):
            return self._outputs.get(source, source)
        if answer.is_missing:
            self.unanswered[source] = answer
        if self.language.by_character:
            return " ".join(self.language.tokenize(answer.text))
        return respace(source, answer.text, self.language)

    def edits(self, sources: Sequence[str], *, typed: bool = False) -> list[tuple[Lock, ...]]:
        pairs = zip(sources, self.outputs(sources), strict=True)
        requests = [Request(source, output, typed) for source, output in pairs]
        return list(self.language.find_edits(requests, jobs=1))

    def changes(self, proposals: Sequence[Proposal]) -> list[tuple[Change, ...] | None]:
        """For each variant, the corrections that differ from those on its original.

        None where either got no answer, or a reply that is no correction of it.
        """
        originals = [proposal.sentence.source for proposal in proposals]
        variants = [proposal.variant().source for proposal in proposals]
        found = self.edits([*originals, *variants])
        return [
            changes(originals[at], found[at], found[len(proposals) + at], proposal.perturbation)
            if self._is_answered(originals[at]) and self._is_answered(variants[at])
            else None
            for at, proposal in enumerate(proposals)
        ]

    def leaves_alone(self, sources: Sequence[str]) -> list[bool]:
        """Whether the system answers each of `sources`, and finds nothing in it to edit."""
        found = zip(sources, self.edits(sources), strict=True)
        return [not edits and self._is_answered(source) for source, edits in found]

    def _is_answered(self, source: str) -> bool:
        return source not in self.unanswered and not is_unlike(source, self._outputs[source])
