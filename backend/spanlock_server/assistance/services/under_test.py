"""How the project's systems under test correct originals and accepted variants."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from spanlock_server.assistance import calling
from spanlock_server.assistance.models import Assistant, Trial
from spanlock_server.jobs.models import Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType
from spanlock_server.workflow.models import Case, Stage, Status, Variant
from spanlock_server.workflow.selectors import published

if TYPE_CHECKING:
    from spanlock.synthetic.correctors import Corrector

MEASURE = JobType("try_targets", Queue.MODELS)
SENTENCES_PER_JOB = 50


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


def untried(system: Assistant) -> QuerySet[Variant]:
    tried = Trial.objects.filter(assistant=system, variant=OuterRef("pk"))
    accepted = published.variants(system.project).filter(status=Status.ACCEPTED)
    return accepted.filter(~Exists(tried))


def unranked(system: Assistant) -> QuerySet[Case]:
    """The open cases of which it is not yet known whether this system corrects anything."""
    is_new = Q(is_corrected=None) | Q(is_corrected=False, pk__gt=system.ranked_to_id or 0)
    cases = system.project.cases.filter(is_new, stage=Stage.OPEN).order_by("pk")
    return cases if system.project.corrected_first else cases.none()


def has_work(system: Assistant) -> bool:
    return untried(system).exists() or unranked(system).exists()


def measure(run: Run, system: Assistant) -> None:
    """The job: try the next accepted variants, and the next originals."""
    from spanlock.synthetic.vetting import Proposal  # noqa: PLC0415

    cases = list(unranked(system).select_related("original")[:SENTENCES_PER_JOB])
    variants = list(untried(system).select_related("case__original")[:SENTENCES_PER_JOB])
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
        Trial.objects.bulk_create(trials, ignore_conflicts=True)
        for case, found in zip(cases, edits, strict=True):
            ranked = Case.objects.filter(pk=case.pk).exclude(is_corrected=True)
            ranked.update(is_corrected=bool(found))
        if cases and cases[-1].pk > (system.ranked_to_id or 0):
            last = Case.objects.filter(pk=cases[-1].pk).values("pk")  # It may have been deleted.
            Assistant.objects.filter(pk=system.pk).update(ranked_to=Subquery(last))
