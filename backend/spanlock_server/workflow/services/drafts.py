"""A writer's drafts arrive for a case."""

from collections.abc import Sequence
from dataclasses import asdict

from spanlock import cases
from spanlock.cases import Origin
from spanlock_server.workflow import spares
from spanlock_server.workflow.models import Case, Destination, Draft, Stage
from spanlock_server.workflow.services import flow


def receive(case: Case, variants: Sequence[cases.Variant]) -> None:
    """Fill a locked case where it was asked to be. If the drafts are too few, a person finishes it.

    Where someone has taken the case meanwhile, all become spares. A case that gets no usable draft
    stays as it was, so that it can be drafted again.
    """
    to, case.drafting, case.drafting_seed = case.drafting, "", None
    offered = [*case.spares, *(_draft(case, variant) for variant in variants)]
    kept = spares.usable(case, offered)[: spares.MOST_SPARES]
    if new := Draft.objects.bulk_create(draft for draft in kept if draft.pk is None):
        case.has_drafts = True
        case.known_drafts += new
        flow.log(case, "case.drafted", drafts=len(new))
        if case.stage == Stage.OPEN:
            _place(case, to)
    flow.advance(case)


def _place(case: Case, to: str) -> None:
    case.wanted = case.wanted or case.project.variants_per_case
    is_filled = to == Destination.REVIEW and spares.fill(case)
    if not is_filled and case.round_id is None:
        starting = case.spares[: case.wanted]
        for slot, draft in enumerate(starting):
            draft.slot = slot
        Draft.objects.bulk_update(starting, ["slot"])


def _draft(case: Case, variant: cases.Variant) -> Draft:
    edits, made = [*map(asdict, variant.perturbation or ())], variant.provenance
    origin, author = (made.origin, made.author) if made else (Origin.SYNTHETIC, "")
    return Draft(case=case, edits=edits, origin=origin, model_name=author or "")
