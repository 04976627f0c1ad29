"""English drafts with no model: rules that read a sentence's parse, and a thesaurus."""

from collections import Counter
from collections.abc import Callable, Iterator
from random import Random

from spanlock.edits import Edit
from spanlock.formats.corpus.sentences import Sentence
from spanlock.synthetic.original import Original, Perturbation
from spanlock.synthetic.rules import deleting, inserting, phrases, replacing
from spanlock.synthetic.rules.places import Options, Places

# How often each rule is drawn where it fits. The weights bring the drafts near to the mix of
# people's variants in RobustGEC: see `benchmarks/drafts.py`.
RULES: dict[Callable[[Places, Random], Iterator[Options]], float] = {
    replacing.nouns: 30,
    replacing.verbs: 40,
    replacing.adjectives: 9,
    replacing.adverbs: 8,
    replacing.rare_words: 20,
    replacing.grammar_words: 16,
    replacing.adjectives_by_phrases: 9,
    replacing.pronouns: 8,
    replacing.names: 12,
    replacing.numbers: 12,
    inserting.modifiers: 0.8,
    inserting.adverbs: 0.25,
    inserting.companions: 4,
    inserting.settings: 4,
    inserting.clauses: 0.8,
    deleting.words: 2,
    deleting.phrases: 5,
}
# What is left of a rule's weight at a place each time it has been used there.
REPEAT = 0.3
# The share of a corpus's drafts after which the same new words are avoided.
MOST_SHARE = 0.004


def by_rules(sentence: Sentence, rng: Random) -> Iterator[Perturbation]:
    """All that the rules can do to `sentence`, in a random order that favours new places."""
    original = Original.parsed(sentence)
    if not original.free:
        return iter(())
    places, drawn = Places(original), []
    for rule, weight in RULES.items():
        found = [options for options in rule(places, rng) if options]
        for options in found:
            wait = 0.0
            for uses, edit in enumerate(options):
                wait += rng.expovariate(weight / len(found) * REPEAT**uses)
                drawn.append((wait, edit))
    return ((edit,) for _, edit in sorted(drawn, key=lambda item: item[0]))


class Varied:
    """As `by_rules`, for one corpus. Words that it has often given come last from then on."""

    def __init__(self) -> None:
        self._given: Counter[str] = Counter()
        self._total = 0

    def __call__(self, sentence: Sentence, rng: Random) -> Iterator[Perturbation]:
        worn = []
        for edits in by_rules(sentence, rng):
            text = edits[0].text.lower()
            if text and self._given[text] >= max(3, MOST_SHARE * self._total):
                worn.append(edits)
            else:
                self._given[text] += 1
                self._total += 1
                yield edits
        yield from worn


def with_an_aside(sentence: Sentence, rng: Random) -> Iterator[Perturbation]:
    """First an aside in brackets at the end of `sentence`, and then as `by_rules`."""
    tokens = sentence.source.split()
    end = len(tokens) - (tokens[-1] in (".", "!", "?"))
    yield (Edit(end, end, *phrases.filled(phrases.ASIDES, rng, 1)),)
    yield from by_rules(sentence, rng)
