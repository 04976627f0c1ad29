"""An annotator's submit, and the checks that they see while typing."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import count
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from spanlock import checks
from spanlock.cases import MACHINES, Origin
from spanlock.checks import rules
from spanlock.checks.registry import Finding
from spanlock.edits import Edit, apply, position
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Member
from spanlock_server.workflow.inputs import VariantInput, variant_digest
from spanlock_server.workflow.models import Activity, Assignment, Case, Round, Status, Variant
from spanlock_server.workflow.rounds import new_variant
from spanlock_server.workflow.services import checking, flow, leases
from spanlock_server.workflow.translating import translated

Perturbation = tuple[Edit, ...]


class VariantsRefusedError(RefusedError):
    """A submit that broke the rules. Each of `findings` becomes one error of the answer."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(findings[0].code, translated(findings[0].detail))
        self.findings = findings

    @property
    def errors(self) -> Sequence[Mapping[str, object]]:
        return [as_json(finding) for finding in self.findings]


def as_json(finding: Finding) -> dict[str, Any]:
    """A finding as the API shows it, in the active language."""
    return {**asdict(finding), "detail": translated(finding.detail), "level": finding.level}


def submit(
    actor: Member, pk: int, variants: Sequence[VariantInput], version: int | None = None
) -> Assignment:
    """Open a round with the variants that the case lacks, and queue their check.

    `pk` is the id of the actor's assignment. `variants` may include the case's accepted ones.
    `version` is that of the draft that the actor last saw. The same submit again changes nothing.
    """
    with leases.locked(actor, Activity.ANNOTATION, pk) as assignment:
        digest = variant_digest(variants)
        if leases.is_repeat(assignment, digest):
            return assignment
        leases.require_lease(assignment, version)
        case = assignment.case
        variants = [replace(item, edits=normalized(case, item.edits)) for item in variants]
        fresh = _new_variants(case, variants)
        round_ = Round.objects.create(
            case=case, author=assignment.member, number=assignment.round_number
        )
        Variant.objects.bulk_create(
            _variant(case, round_, slot, item) for slot, item in fresh.items()
        )
        leases.finish(assignment, digest)
        flow.log(case, "annotation.submitted", actor, number=assignment.round_number)
        flow.advance_to_check(case, round_)
        checking.check_soon(round_)
    return assignment


def findings(case: Case, perturbations: Sequence[Perturbation]) -> list[Finding]:
    """The refusals and warnings for `perturbations`, one for each variant of a draft.

    Warnings need a parse, so the editor asks for these in the background, and a submit does not.
    """
    original = case.original
    cleaned = [normalized(case, edits) for edits in perturbations]
    accepted = _accepted(case)
    fresh = _without_accepted(case, accepted, cleaned)
    found = _refusals(case, accepted, fresh)
    usable = fresh.keys() - {finding.variant for finding in found}
    # Any other variant is passed as one without edits, which draws no warning.
    valid = [edits if index in usable else () for index, edits in enumerate(cleaned)]
    if case.round_id:
        sources = [" ".join(apply(original.tokens, edits)) for edits in valid]
        found += checking.rejected_before(case, sources)
    return found + checks.warnings(
        original.tokens, original.locks, valid, case.project.text_language
    )


def normalized(case: Case, edits: Sequence[Edit]) -> Perturbation:
    """`edits` in reading order, tokenised like the original's corpus, less empty insertions."""
    original, tokenize = case.original, case.project.text_language.tokenize_typed
    tokens = partial(tokenize, split_hyphens=original.corpus.splits_hyphens, beside=original.tokens)
    tokenised = (replace(edit, text=" ".join(tokens(edit.text))) for edit in edits)
    return tuple(sorted((edit for edit in tokenised if edit.text or not edit.is_gap), key=position))


def _new_variants(case: Case, variants: Sequence[VariantInput]) -> dict[int, VariantInput]:
    """The new variants by slot. The caller may send just those, or the accepted ones as well."""
    accepted = _accepted(case)
    free = [slot for slot in range(case.wanted or 0) if slot not in accepted]
    fresh = _without_accepted(case, accepted, [item.edits for item in variants])
    if len(fresh) != len(free):
        detail = ngettext(
            "This case needs %(count)s new variant, not %(given)s.",
            "This case needs %(count)s new variants, not %(given)s.",
            len(free),
        ) % {"count": len(free), "given": len(fresh)}
        if accepted:
            detail += " " + _("Accepted variants cannot be changed.")
        raise VariantsRefusedError([Finding("wrong_count", detail)])
    if refusals := _refusals(case, accepted, fresh):
        raise VariantsRefusedError(refusals)
    return {slot: variants[index] for slot, index in zip(free, fresh, strict=True)}


def _accepted(case: Case) -> dict[int, Variant]:
    """The case's accepted variants, by slot."""
    variants = case.variants.filter(status=Status.ACCEPTED) if case.round_id else ()
    return {variant.slot: variant for variant in variants}


def _without_accepted(
    case: Case, accepted: Mapping[int, Variant], sent: Sequence[Perturbation]
) -> dict[int, Perturbation]:
    """The perturbations that were `sent`, by index, less those that stand for accepted variants."""
    fresh = dict(enumerate(sent))
    if len(sent) == case.wanted:
        for slot, variant in accepted.items():
            edits = normalized(case, variant.perturbation)  # Imports keep their tokens.
            same = (index for index in (slot, *fresh) if fresh.get(index) == edits)
            fresh.pop(next(same, -1), None)
    return fresh


def _refusals(
    case: Case, accepted: Mapping[int, Variant], fresh: Mapping[int, Perturbation]
) -> list[Finding]:
    """The refusals of the `fresh` variants. Today's rules do not apply to accepted ones."""
    tokens, locks = case.original.tokens, case.original.locks
    limits = case.project.limits(None)
    sources = {slot: tuple(variant.source.split()) for slot, variant in accepted.items()}
    # Where only the new variants were sent, their indexes are not their slots.
    free = (slot for slot in count() if slot not in accepted)
    indexes = dict(zip(free, fresh, strict=False))
    refusals = []
    for slot, index in indexes.items():
        found = checks.refusals(tokens, locks, [fresh[index]], limits, case.project.text_language)
        refusals += [replace(finding, variant=index) for finding in found]
        if not found:
            sources[slot] = apply(tokens, fresh[index])
    refusals += [
        replace(finding, variant=indexes[finding.variant])
        for finding in rules.repeats(tokens, sources)
        if finding.variant in indexes
    ]
    return rules.in_order(refusals)


def _variant(case: Case, round_: Round, slot: int, item: VariantInput) -> Variant:
    """A draft that is submitted unchanged keeps its origin."""
    variant = new_variant(case, round_, slot, item.edits, author=round_.author)
    variant.origin, variant.assisted = item.origin, item.assisted
    if round_.author and round_.author.is_model:
        variant.origin, variant.model_name = Origin.MODEL, round_.author.model_name
    elif item.origin is Origin.PERSON:
        variant.against = case.project.against
    starting = case.starting_drafts
    for draft in (*starting.values(), *case.spares):
        if normalized(case, draft.perturbation) == item.edits:
            variant.credit(draft)
            variant.assisted = False
            return variant
    variant.assisted |= slot in starting and starting[slot].origin in MACHINES
    return variant
