"""Drafts beyond those that a case needs. They replace a draft that is unwanted or rejected."""

from collections.abc import Sequence

from spanlock import checks
from spanlock.edits import apply
from spanlock_server.jobs import services as jobs
from spanlock_server.workflow.models import LIVE, Case, Destination, Draft, Round, Variant
from spanlock_server.workflow.rounds import CHECK, new_variant

MOST_SPARES = 20
# After this many rounds, a case that is still short of drafts is left to people.
MOST_ROUNDS = 6


def usable(case: Case, drafts: Sequence[Draft]) -> list[Draft]:
    """Those `drafts` that today's locks and limits allow, and that are new."""
    if not drafts:
        return []
    tokens, locks, project = case.original.tokens, case.original.locks, case.project
    taken = set(case.variants.values_list("source", flat=True) if case.round_id else ())
    found = []
    for draft in drafts:
        edits = draft.perturbation
        if not checks.refusals(tokens, locks, [edits], project.limits(None), project.text_language):
            source = " ".join(apply(tokens, edits))
            found += [] if source in taken else [draft]
            taken.add(source)
    return found


def free_slots(case: Case) -> list[int]:
    live = set(case.variants.filter(status__in=LIVE).values_list("slot", flat=True))
    return [slot for slot in range(case.wanted or 0) if slot not in live]


def fill(case: Case) -> bool:
    """Open a round that fills a locked case from its spares, if there are enough."""
    slots, drafts = free_slots(case), usable(case, case.spares)
    if not slots or len(drafts) < len(slots):
        return False
    number = case.round.number + 1 if case.round else 1
    case.round = round_ = case.rounds.create(number=number, cause=Round.Cause.DRAFTS)
    variants = []
    for slot, draft in zip(slots, drafts, strict=False):
        variants.append(new_variant(case, round_, slot, draft.perturbation))
        variants[-1].credit(draft)
        case.known_drafts.remove(draft)
    Variant.objects.bulk_create(variants)
    case.drafts.filter(pk__in=[draft.pk for draft in drafts[: len(slots)]]).delete()
    jobs.enqueue(CHECK, case.project_id, round_id=round_.pk)
    return True


def refill(case: Case) -> bool:
    """Replace a locked case's rejected variants if all were drafts, or ask for more spares."""
    latest = {variant.slot: variant for variant in case.variants.order_by("pk")}
    rejected = [latest.get(slot) for slot in free_slots(case)]
    if not all(variant and variant.is_draft for variant in rejected):
        return False
    if fill(case):
        return True
    is_unattended = not any(variant and variant.author_id for variant in rejected)
    if is_unattended and case.rounds.count() < MOST_ROUNDS:
        case.drafting = Destination.REVIEW
    return False
