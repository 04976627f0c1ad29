"""Search for checked variants on which a system's corrections change.

A small logistic model learns, from every try so far, which places and words matter. Each round
tries the candidates that it rates highest. When they run out, it tries two harmless ones together.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from math import exp, sqrt
from random import Random

from spanlock.cases import Provenance
from spanlock.checks import Limits
from spanlock.edits import Span
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages.traits import distance
from spanlock.perturbations.neighbours import is_neighbour
from spanlock.scoring.consistency import landed
from spanlock.scoring.results import Change
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.mixing import Filling, Supply
from spanlock.synthetic.original import Perturbation
from spanlock.synthetic.vetting import NO_LIMITS, Proposal, objections

BUDGET = 50
TRIES_PER_ROUND = 4
CANDIDATES_PER_CALL = 12
LEARNING_RATE = 0.7
# What a case's next try at the same place loses, until a try there breaks the system.
REPEATED_PLACE = 0.7

Pools = Callable[[Sequence[Sentence]], Iterable[Iterable[Perturbation]]]
Features = tuple[object, ...]


class _Odds:
    """Logistic regression, learnt online by AdaGrad."""

    def __init__(self) -> None:
        self._weights: dict[object, float] = {}
        self._squares: dict[object, float] = defaultdict(lambda: 0.5)

    def of(self, features: Features) -> float:
        return sum(self._weights.get(feature, 0) for feature in features) - 2

    def learn(self, features: Features, broke: bool) -> None:
        error = broke - 1 / (1 + exp(-max(self.of(features), -30)))
        for feature in features:
            self._squares[feature] += error**2
            step = LEARNING_RATE * error / sqrt(self._squares[feature])
            self._weights[feature] = self._weights.get(feature, 0) + step


@dataclass(slots=True)
class _Case:
    filling: Filling
    candidates: dict[Perturbation, Features]
    most_tries: int
    wanted: int = 0
    # How many systems each variant that was tried has broken.
    tried: dict[Perturbation, int] = field(default_factory=dict)
    features: dict[Perturbation, Features] = field(default_factory=dict)
    sources: set[str] = field(default_factory=set)
    misses: Counter[int] = field(default_factory=Counter)
    is_pairing: bool = False

    @property
    def sentence(self) -> Sentence:
        return self.filling.sentence

    @property
    def left(self) -> list[Perturbation]:
        """Those that were tried, and are not yet among the case's variants."""
        return [
            it for it in self.tried if not self.filling.has(Proposal(self.sentence, it).variant())
        ]


@dataclass
class Search:
    """`budget` is the most calls for a case and system, the original's among them.

    `tries` counts the variants that the systems saw, and `finds` those that broke each, by name.
    """

    correctors: Sequence[Corrector]
    budget: int = BUDGET
    seed: int = 0
    limits: Limits = NO_LIMITS
    tries: int = field(default=0, init=False)
    finds: Counter[str] = field(default_factory=Counter, init=False)
    kept_finds: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._odds = _Odds()
        self._rng = Random(self.seed)

    def supply(
        self, pools: Pools, made: Provenance, tries: int, fillings: Sequence[Filling]
    ) -> Supply:
        """The supply of the variants from `pools` that break the most systems, marked as `made`.

        The systems see at most `tries` of them in a case. Where too few break one, other checked
        variants fill up.
        """
        made = replace(made, against=tuple(corrector.name for corrector in self.correctors))
        cases = self._cases(fillings, pools, tries)

        def supply(goals: Sequence[int]) -> None:
            for case, goal in zip(cases, goals, strict=True):
                case.wanted = goal - len(case.filling.variants)
            while chosen := [(case, it) for case in cases for it in self._next(case)]:
                self._try(self._sound(chosen))
            while chosen := [
                (case, it)
                for case in cases
                for it in self._take(case, case.wanted - len(case.left))
            ]:
                for case, proposal in self._sound(chosen):
                    case.tried[proposal.perturbation] = 0
            for case in cases:
                for edits in sorted(case.left, key=case.tried.__getitem__, reverse=True)[
                    : case.wanted
                ]:
                    self.kept_finds += case.tried[edits] > 0
                    case.filling.add(Proposal(case.sentence, edits).variant(made))

        return supply

    def _cases(self, fillings: Sequence[Filling], pools: Pools, tries: int) -> list[_Case]:
        batch = [filling.sentence for filling in fillings]
        sources = [sentence.source for sentence in batch]
        edited = zip(*(corrector.edits(sources) for corrector in self.correctors), strict=True)
        cases = []
        for filling, pool, edits in zip(fillings, pools(batch), edited, strict=True):
            spans = [span for found in edits for span in found]
            candidates = islice(pool, CANDIDATES_PER_CALL * max(self.budget, BUDGET))
            features = {it: _features(filling.sentence, it, spans) for it in candidates}
            cases.append(_Case(filling, features, tries))
        return cases

    def _next(self, case: _Case) -> list[Perturbation]:
        if sum(case.tried[it] == len(self.correctors) for it in case.left) >= case.wanted:
            return []
        if not (case.candidates or case.is_pairing):
            case.candidates, case.is_pairing = dict(_pairs(case)), True
        return self._take(case, min(TRIES_PER_ROUND, case.most_tries - len(case.tried)))

    def _take(self, case: _Case, count: int) -> list[Perturbation]:
        """The most promising candidates, with some noise so that other kinds get their chance."""
        if count <= 0:
            return []
        odds = {
            edits: self._odds.of(features) + self._rng.gauss(0, 0.5)
            for edits, features in case.candidates.items()
        }
        taken: list[Perturbation] = []
        while odds and len(taken) < count:
            best = max(odds, key=lambda it: odds[it] - REPEATED_PLACE * case.misses[it[0].start])
            del odds[best]
            case.misses[best[0].start] += 1
            taken.append(best)
        return taken

    def _sound(self, chosen: Sequence[tuple[_Case, Perturbation]]) -> list[tuple[_Case, Proposal]]:
        """Those that pass the checks. The others cost no call."""
        proposals = [Proposal(case.sentence, edits) for case, edits in chosen]
        sound = []
        verdicts = objections(proposals, self.limits)
        for (case, edits), proposal, objection in zip(chosen, proposals, verdicts, strict=True):
            features, variant = case.candidates.pop(edits), proposal.variant()
            if not (objection or variant.source in case.sources or case.filling.has(variant)):
                case.sources.add(variant.source)
                case.features[edits] = features
                sound.append((case, proposal))
        return sound

    def _try(self, sound: Sequence[tuple[_Case, Proposal]]) -> None:
        proposals = [proposal for _, proposal in sound]
        changed = zip(*(it.changes(proposals) for it in self.correctors), strict=True)
        for (case, (_, edits)), found in zip(sound, changed, strict=True):
            answers = zip(self.correctors, found, strict=True)
            broken = [it.name for it, changes in answers if _breaks(case.sentence, edits, changes)]
            case.tried[edits] = len(broken)
            self.tries += 1
            self.finds.update(broken)
            self._odds.learn(case.features[edits], bool(broken))
            if broken:
                case.misses[edits[0].start] = 0


def _breaks(sentence: Sentence, edits: Perturbation, changes: Sequence[Change] | None) -> bool:
    """A neighbour that a system edits would break it in every case, and show nothing of context."""
    tokens, moves = sentence.source.split(), zip(edits, landed(edits), strict=True)
    neighbours = [span for edit, span in moves if is_neighbour(tokens, edit)]
    return any(not (it.after and any(map(it.after.collides, neighbours))) for it in changes or ())


def _pairs(case: _Case) -> Iterator[tuple[Perturbation, Features]]:
    """Of tries that broke nothing. A pair with a find in it would only repeat that find."""
    harmless = (edits for edits, broken in case.tried.items() if not broken)
    for first, second in combinations(sorted(harmless, key=lambda edits: edits[0].start), 2):
        # Two remarks in one sentence read badly.
        are_remarks = "," in first[0].tokens and "," in second[0].tokens
        if first[-1].end < second[0].start and not are_remarks and first[0].text != second[0].text:
            both = dict.fromkeys([*case.features[first], *case.features[second]])
            yield (*first, *second), tuple(("in a pair", feature) for feature in both)


def _features(sentence: Sentence, edits: Perturbation, corrected: Sequence[Span]) -> Features:
    """What a try may share with others: in its own case, and across the corpus."""
    edit, tokens = edits[0], sentence.source.split()
    old = " ".join(tokens[edit.start : edit.end]).lower()
    new = " ".join(word for word in edit.text.lower().split() if word != old)
    to_correction = distance(edits, corrected)
    return (
        ("action", edit.action, edit.size, edit.start == 0),
        ("old", old, edit.action),
        ("new", new),
        ("new, near a correction", new, to_correction in ("0", "1")),
        ("to a correction", to_correction),
        ("to an error", distance(edits, sentence.locks or ())),
        ("case", sentence.source),
        ("place", sentence.source, edit.start),
        ("place and action", sentence.source, edit.start, edit.action),
        ("stretch", sentence.source, edit.start // 3),
    )
