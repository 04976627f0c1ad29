"""What the project's target systems make of variants: while one is written, and afterwards."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404

from spanlock import checks
from spanlock.edits import Edit
from spanlock.reporting.display import describe_change
from spanlock.systems import Monitor
from spanlock.systems.protocol import UNMONITORED, PredictionError
from spanlock_server.assistance import systems
from spanlock_server.assistance.models import Assistant, Trial
from spanlock_server.errors import RefusedError
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects.models import Project
from spanlock_server.projects.services import lock_project
from spanlock_server.workflow.models import Assignment, Case, Stage, Status, Variant
from spanlock_server.workflow.selectors import published
from spanlock_server.workflow.services import annotating

if TYPE_CHECKING:
    from spanlock.synthetic.correctors import Corrector

FEEDBACK = jobs.JobType("feedback", Queue.SUGGESTIONS)
MEASURE = jobs.JobType("try_targets", Queue.MODELS)
SENTENCES_A_JOB = 200
REMEMBERED_SENTENCES = 20_000

# A worker keeps each target's answers, so that an edit costs one call and not one a variant.
_correctors: dict[tuple[int, str], "Corrector"] = {}


def targets(project_id: int) -> QuerySet[Assistant]:
    named = Assistant.objects.filter(project=project_id, role=Assistant.Role.TARGET)
    return named.select_related("project")


def ask(assignment: Assignment, perturbations: Sequence[Sequence[Edit]]) -> Job:
    """Queue a try of the variants in an annotator's draft. It replaces any that still waits."""
    case = assignment.case
    if not case.project.against:
        raise RefusedError("no_targets", "This project has no target system.")
    tokens, locks = case.original.tokens, case.original.locks
    limits, language = case.project.limits(None), case.project.text_language
    cleaned = (annotating.normalized(case, edits) for edits in perturbations[: case.wanted])
    variants = [
        [] if checks.refusals(tokens, locks, [edits], limits, language) else [*map(asdict, edits)]
        for edits in cleaned
    ]
    for stale in _asked(assignment).filter(project=case.project_id, state=Job.State.QUEUED):
        stale.delete()
    return jobs.enqueue(FEEDBACK, case.project_id, assignment_id=assignment.pk, variants=variants)


def answer(assignment: Assignment, job_id: int) -> Job:
    return get_object_or_404(_asked(assignment), pk=job_id)


def _asked(assignment: Assignment) -> QuerySet[Job]:
    return Job.objects.filter(kind=FEEDBACK.name, arguments__assignment_id=assignment.pk)


def give_feedback(run: Run, assignment_id: int, variants: list[list[dict[str, Any]]]) -> None:
    """The job. A system that fails is named in the result: `measure` reports why to the admin."""
    from spanlock.synthetic.vetting import Proposal  # noqa: PLC0415 - only a worker loads spaCy

    case = Assignment.objects.select_related("case__original").get(pk=assignment_id).case
    language = case.project.text_language
    sentence = case.original.sentence(language.code)
    proposals = {
        at: Proposal(sentence, tuple(Edit(**edit) for edit in edits))
        for at, edits in enumerate(variants)
        if edits
    }
    effects, silent = [], []
    for target in targets(case.project_id):
        try:
            corrector = _remembering(target)
            corrector.edits([sentence.source])  # The first ask, with no edit yet, warms it up.
            found = corrector.changes(list(proposals.values()))
        except PredictionError:
            silent.append(target.name)
            continue
        for (at, proposal), changes in zip(proposals.items(), found, strict=True):
            sources = sentence.source, proposal.variant().source
            said = [describe_change(change, *sources, language) for change in changes]
            effects.append({"variant": at, "system": target.name, "changes": said})
    with run.finishing(effects=effects, silent=silent):
        pass


def _remembering(target: Assistant) -> "Corrector":
    if sum(corrector.calls for corrector in _correctors.values()) > REMEMBERED_SENTENCES:
        _correctors.clear()
    key = target.pk, target.system
    corrector = _correctors.setdefault(key, fresh := _corrector(target))
    corrector.system = fresh.system
    return corrector


def _corrector(target: Assistant, monitor: Monitor = UNMONITORED) -> "Corrector":
    from spanlock.synthetic.correctors import Corrector  # noqa: PLC0415

    language = target.project.text_language
    return Corrector(systems.load(target), target.name, language, monitor=monitor)


def untried(target: Assistant) -> QuerySet[Variant]:
    tried = Trial.objects.filter(assistant=target, variant=OuterRef("pk"))
    accepted = published.variants(target.project).filter(status=Status.ACCEPTED)
    return accepted.filter(~Exists(tried))


def unranked(project: Project) -> QuerySet[Case]:
    """The cases of which it is not yet known whether a target system corrects anything."""
    cases = project.cases.filter(stage=Stage.OPEN, is_corrected=None).order_by("pk")
    return cases if project.corrected_first else cases.none()


def has_work(project_id: int) -> bool:
    return any(
        untried(target).exists() or unranked(target.project).exists()
        for target in targets(project_id)
    )


def measure(run: Run) -> None:
    """The job: try the next accepted variants, and the next originals, on each target."""
    from spanlock.synthetic.vetting import Proposal  # noqa: PLC0415

    if not (named := list(targets(run.job.project_id))):
        return
    project = named[0].project
    cases = list(unranked(project).select_related("original")[:SENTENCES_A_JOB])
    corrected: set[int] = set()
    trials = []
    for target in named:
        corrector = _corrector(target, Monitor(progress=run.progress))
        edits = corrector.edits([case.original.source for case in cases])
        corrected |= {case.pk for case, found in zip(cases, edits, strict=True) if found}
        variants = list(untried(target).select_related("case__original")[:SENTENCES_A_JOB])
        proposals = [
            Proposal(it.case.original.sentence(project.language), it.perturbation)
            for it in variants
        ]
        trials += [
            Trial(assistant=target, variant=variant, breaks=bool(changes))
            for variant, changes in zip(variants, corrector.changes(proposals), strict=True)
        ]
    with run.finishing():
        lock_project(project.pk)
        if list(targets(project.pk)) == named:
            Trial.objects.bulk_create(trials, ignore_conflicts=True)
            ranked = project.cases.filter(pk__in=[case.pk for case in cases])
            ranked.filter(pk__in=corrected).update(is_corrected=True)
            ranked.exclude(pk__in=corrected).update(is_corrected=False)
