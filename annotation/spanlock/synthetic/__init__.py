"""Automatic variants: proposed by rules or a language model, and kept only if no check objects.

The checks miss some faults that a person would see, so every variant says what made it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from spanlock.cases import Approval, Origin, Provenance, Variant
from spanlock.checks import Limits, refusals
from spanlock.extraction import parse
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import get_language
from spanlock.locks import derive_target
from spanlock.synthetic.original import Perturbation
from spanlock.synthetic.vetting import NO_LIMITS, Proposal, objections

__all__ = ["SYNTHETIC", "perturb"]

SYNTHETIC = Provenance(origin=Origin.SYNTHETIC, approval=Approval.UNREVIEWED)
SENTENCES_AT_ONCE = 128
TRIES_A_VARIANT = 8

# Proposes changes to a sentence that has its locks, best first.
Method = Callable[[Sentence, Random], Iterator[Perturbation]]


def perturb(
    sentences: Iterable[Sentence],
    method: Method,
    *,
    count: int = 5,
    seed: int = 0,
    limits: Limits = NO_LIMITS,
) -> Iterator[Sentence]:
    """Each sentence with its locks and `count` new variants, or as many as could be found.

    A sentence's variants depend on the seed and on nothing else in the corpus.
    """
    for batch in locked_batches(sentences):
        pools = [islice(pool, count * TRIES_A_VARIANT) for pool in proposed(batch, method, seed)]
        found: list[dict[str, Variant]] = [{} for _ in batch]
        while tries := [
            (at, Proposal(batch[at], perturbation))
            for at, pool in enumerate(pools)
            for perturbation in islice(pool, count - len(found[at]))
        ]:
            verdicts = objections([proposal for _, proposal in tries], limits)
            for (at, proposal), objection in zip(tries, verdicts, strict=True):
                if not objection:
                    variant = proposal.variant(SYNTHETIC)
                    found[at].setdefault(variant.source, variant)
        for sentence, variants in zip(batch, found, strict=True):
            yield replace(sentence, variants=tuple(variants.values()))


def locked_batches(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    stream = with_locks(sentences)
    while batch := list(islice(stream, SENTENCES_AT_ONCE)):
        yield batch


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
