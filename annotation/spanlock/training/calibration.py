"""Choose a tagger's KEEP bias, and measure a model on held-out cases."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from spanlock.cases import Case
from spanlock.edits import Tokens
from spanlock.scoring import Report
from spanlock.scoring.scorer import score
from spanlock.training.decoding import Proposal, decode, proposals
from spanlock.training.tagger import Tagger

COARSE = [half / 2 for half in range(-8, 7)]


class Dial:
    """A tagger at any KEEP bias. It tags each sentence once, so another bias costs little."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._known: dict[Tokens, list[Proposal]] = {}

    def correct(self, cases: Sequence[Case], bias: float) -> list[str]:
        sources = [tuple(sample.source.split()) for case in cases for sample in case.samples]
        return [*map(" ".join, decode(sources, self._propose, bias, self._tagger.passes))]

    def score(self, cases: Sequence[Case], bias: float) -> Report:
        return score(cases, self.correct(cases, bias), resamples=0)

    def best_bias(self, cases: Sequence[Case]) -> float:
        """The one with the highest F0.5 on the originals, to an eighth. Of equals, the nearest 0.

        It is sought from above and only while F0.5 holds up, since low biases take many passes.
        """

        @cache
        def merit(bias: float) -> tuple[float, float]:
            return self.figure(cases, bias, "f"), -abs(bias)

        best = COARSE[-1]
        for bias in reversed(COARSE):
            if merit(bias)[0] < 0.8 * merit(best)[0] and bias < min(best - 1, 0):
                break
            best = max(best, bias, key=merit)
        for step in (0.25, 0.125):
            best = max(best - step, best, best + step, key=merit)
        return best

    def figure(self, cases: Sequence[Case], bias: float, name: str) -> float:
        """The figure `name` on the originals."""
        originals = [replace(case, variants=()) for case in cases]
        return self.score(originals, bias).overall.scores.figures()[name]

    def _propose(self, sentences: Sequence[Tokens]) -> list[list[Proposal]]:
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._known]
        self._known |= zip(new, proposals(self._tagger, new), strict=True)
        return [self._known[sentence] for sentence in sentences]
