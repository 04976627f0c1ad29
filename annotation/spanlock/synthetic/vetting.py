"""Every check that a proposed variant must pass, whoever proposed it."""

from collections.abc import Sequence
from typing import NamedTuple

from spanlock import checks
from spanlock.cases import Provenance, Variant
from spanlock.checks import Limits
from spanlock.checks.registry import Finding
from spanlock.checks.rules import edits_differ
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import Language, get_language
from spanlock.perturbations import perturbed
from spanlock.synthetic.original import Perturbation

NO_LIMITS = Limits()


class Proposal(NamedTuple):
    """A perturbation of a sentence that has its locks."""

    sentence: Sentence
    perturbation: Perturbation

    def variant(self, provenance: Provenance | None = None) -> Variant:
        return perturbed(self.sentence, self.sentence.locks or (), self.perturbation, provenance)


def objections(proposals: Sequence[Proposal], limits: Limits = NO_LIMITS) -> list[Finding | None]:
    """The first refusal or warning for each of `proposals`, which are in one language."""
    if not proposals:
        return []
    language = get_language(proposals[0].sentence.language)
    found = [_refusal(proposal, limits, language) for proposal in proposals]

    left = [at for at, finding in enumerate(found) if not finding]
    drafts = [(it.source.split(), it.locks or (), edits) for it, edits in proposals]
    warned = checks.warnings_of_each((drafts[at] for at in left), language)
    for at, warnings in zip(left, warned, strict=True):
        found[at] = next(iter(warnings), None)

    left = [at for at in left if not found[at]]
    extracted = language.extract((proposals[at].variant() for at in left), typed=False)
    for at, edits in zip(left, extracted, strict=True):
        sentence, perturbation = proposals[at]
        found[at] = edits_differ(sentence.locks or (), perturbation, edits, None, language)
    return found


def _refusal(proposal: Proposal, limits: Limits, language: Language) -> Finding | None:
    tokens, locks = proposal.sentence.source.split(), proposal.sentence.locks or ()
    return next(
        iter(checks.refusals(tokens, locks, [proposal.perturbation], limits, language)), None
    )
