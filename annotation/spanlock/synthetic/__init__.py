"""Automatic variants: proposed by rules or a language model, and kept only if no check objects.

The checks miss some faults that a person would see, so every variant says what made it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from spanlock.cases import Approval, Origin, Provenance
from spanlock.checks import Limits, refusals
from spanlock.extraction import parse
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import get_language
from spanlock.locks import derive_target
from spanlock.synthetic.mixing import Filling, Supply
from spanlock.synthetic.original import Perturbation
from spanlock.synthetic.vetting import NO_LIMITS, Proposal, objections

SYNTHETIC = Provenance(origin=Origin.SYNTHETIC, approval=Approval.UNREVIEWED)
TRIES_PER_VARIANT = 8

# Proposes changes to a sentence that has its locks, best first.
Method = Callable[[Sentence, Random], Iterator[Perturbation]]


def checked(
    method: Method, count: int, seed: int, limits: Limits, cases: Sequence[Filling]
) -> Supply:
    """The supply of those proposals of `method` to which no check objects."""
    batch = [case.sentence for case in cases]
    pools = [islice(pool, count * TRIES_PER_VARIANT) for pool in proposed(batch, method, seed)]

    def supply(goals: Sequence[int]) -> None:
        while tries := [
            (case, Proposal(case.sentence, perturbation))
            for case, pool, goal in zip(cases, pools, goals, strict=True)
            for perturbation in islice(pool, goal - len(case.variants))
        ]:
            verdicts = objections([proposal for _, proposal in tries], limits)
            for (case, proposal), objection in zip(tries, verdicts, strict=True):
                if not objection:
                    case.add(proposal.variant(SYNTHETIC))

    return supply


def proposed(batch: Sequence[Sentence], method: Method, seed: int) -> list[Iterator[Perturbation]]:
    """For each sentence, what `method` proposes and the lock rules allow."""
    if get_language(batch[0].language).is_english:
        # The parser remembers these, and is several times as fast on a batch.
        list(parse(derive_target(it.source.split(), it.locks or (), ()) for it in batch))
    return [_allowed(it, method(it, Random(f"{seed} {it.source}"))) for it in batch]


def _allowed(sentence: Sentence, pool: Iterable[Perturbation]) -> Iterator[Perturbation]:
    tokens, locks = sentence.source.split(), sentence.locks or ()
    language = get_language(sentence.language)
    return (edits for edits in pool if not refusals(tokens, locks, [edits], NO_LIMITS, language))
