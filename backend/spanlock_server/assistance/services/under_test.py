"""How the project's systems under test correct originals and accepted variants."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from spanlock_server.assistance import calling
from spanlock_server.assistance.models import Assistant, Trial
from spanlock_server.jobs.models import Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import LIVE, Activity, Case, Stage, Status, Variant
from spanlock_server.workflow.selectors import published

if TYPE_CHECKING:
    from spanlock.synthetic.correctors import Corrector

MEASURE = JobType("try_targets", Queue.MODELS)
SENTENCES_PER_JOB = 50
PASSED_AT_ONCE = 1000
# On PostgreSQL, a variant can be committed after one with a higher id, but not this long after.
LONGEST_TRANSACTION = timedelta(minutes=5)


@contextmanager
def correcting(run: Run, system: Assistant, patience: float | None = None) -> "Iterator[Corrector]":
    """The system as a `Corrector`. See `calling.calls`."""
    from spanlock.synthetic.correctors import Corrector  # noqa: PLC0415 - it loads spaCy

    language = system.project.text_language
    with calling.calls(run, system, patience) as call:
        corrector = Corrector(
            call.system, system.name, language, store=call.store, monitor=call.monitor
        )
        yield corrector
        if flaws := [answer.flaw for answer in corrector.unanswered.values() if answer.flaw]:
            call.note_error(f"The model did not answer: its reply was {flaws[0].wording}.")


def untried(system: Assistant) -> list[Variant]:
    """The next accepted variants to try. Of those up to `tried_to`, only the due ones are read."""
    accepted = published.variants(system.project).filter(status=Status.ACCEPTED)
    later = accepted.filter(pk__gt=system.tried_to_id or 0)
    # Asked for the first few when there are none, PostgreSQL would read other projects' variants.
    later = later.filter(~_has_trial(system)) if later.count() else later.none()
    due = system.trials.filter(Exists(accepted.filter(pk=OuterRef("variant"))), is_due=True)
    pks = [
        *due.order_by("variant").values_list("variant", flat=True)[:SENTENCES_PER_JOB],
        *later.order_by("pk").values_list("pk", flat=True)[:SENTENCES_PER_JOB],
    ]
    variants = Variant.objects.filter(pk__in=pks[:SENTENCES_PER_JOB])
    return list(variants.select_related("case__original"))


def _has_trial(system: Assistant) -> Exists:
    return Exists(system.trials.filter(variant=OuterRef("pk")))


def move_past_tried(system: Assistant) -> None:
    """Move `tried_to` on. A variant that it passes gets a due trial, if it may yet need one."""
    start = system.tried_to_id or 0
    tried = system.trials.filter(variant__gt=start).order_by("-variant")
    old = tried.filter(variant__round__created_at__lt=timezone.now() - LONGEST_TRANSACTION)
    if not (end := old.values_list("variant", flat=True).first()):
        return
    between = Variant.objects.filter(pk__gt=start, pk__lte=end, project=system.project_id)
    passed = between.filter(~_has_trial(system), status__in=LIVE).order_by("pk")
    pks = list(passed.values_list("pk", flat=True)[:PASSED_AT_ONCE])
    system.tried_to_id = pks[-1] if len(pks) == PASSED_AT_ONCE else end
    with transaction.atomic():
        if Assistant.objects.filter(pk=system.pk).update(tried_to=system.tried_to_id):
            is_live = Exists(Variant.objects.filter(pk=OuterRef("variant"), status__in=LIVE))
            system.trials.filter(~is_live, is_due=True).delete()
            due = (Trial(assistant=system, variant_id=pk, is_due=True) for pk in pks)
            Trial.objects.bulk_create(due, ignore_conflicts=True)


def unranked(system: Assistant) -> list[Case]:
    """The next open cases of which it is not yet known whether this system corrects anything."""
    if not system.project.corrected_first:
        return []
    cases = eligibility.waiting(system.project_id, Activity.ANNOTATION).select_related("original")
    new = cases.filter(is_corrected=None, stage=Stage.OPEN)
    uncorrected = cases.filter(is_corrected=False, pk__gt=system.ranked_to_id or 0)
    found = [*new[:SENTENCES_PER_JOB], *uncorrected[:SENTENCES_PER_JOB]]
    return sorted(found, key=lambda case: case.pk)[:SENTENCES_PER_JOB]


def has_work(system: Assistant) -> bool:
    return bool(untried(system) or unranked(system))


def measure(run: Run, system: Assistant) -> None:
    """The job: try the next accepted variants, and the next originals."""
    from spanlock.synthetic.vetting import Proposal  # noqa: PLC0415

    cases, variants = unranked(system), untried(system)
    language = system.project.language
    proposals = [Proposal(it.case.original.sentence(language), it.perturbation) for it in variants]
    with correcting(run, system) as corrector:
        edits = corrector.edits([case.original.source for case in cases])
        changes = corrector.changes(proposals)
    trials = [
        Trial(assistant=system, variant=variant, breaks=None if found is None else bool(found))
        for variant, found in zip(variants, changes, strict=True)
    ]
    with run.finishing():
        Trial.objects.bulk_create(
            trials,
            update_conflicts=True,
            unique_fields=["assistant", "variant"],
            update_fields=["breaks", "is_due"],
        )
        for case, found in zip(cases, edits, strict=True):
            ranked = Case.objects.filter(pk=case.pk).exclude(is_corrected=True)
            ranked.update(is_corrected=bool(found))
        if cases and cases[-1].pk > (system.ranked_to_id or 0):
            last = Case.objects.filter(pk=cases[-1].pk).values("pk")  # It may have been deleted.
            Assistant.objects.filter(pk=system.pk).update(ranked_to=Subquery(last))
