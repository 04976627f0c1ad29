"""The project's writer fills cases with drafts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Count, F, QuerySet

from spanlock.formats.corpus.sentences import Sentence
from spanlock.systems.prompts import PLACEHOLDER
from spanlock_server.assistance import calling, systems
from spanlock_server.assistance.models import Assistant
from spanlock_server.errors import RefusedError
from spanlock_server.jobs.models import Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.projects.services import lock_project, note
from spanlock_server.workflow.models import Case, Destination, Stage
from spanlock_server.workflow.services import drafts, flow

DRAFT = JobType("draft", Queue.MODELS)
CASES_PER_JOB = 16
SPARES = 3


def undrafted(project: Project) -> QuerySet[Case]:
    """The cases that nobody has begun, and that have no drafts."""
    return project.cases.filter(stage=Stage.OPEN, round=None, drafting="", has_drafts=False)


def waiting(project_id: int) -> QuerySet[Case]:
    return Case.objects.filter(project=project_id).exclude(drafting="").order_by("pk")


@transaction.atomic
def ask_for_drafts(actor: Member, to: Destination, limit: int | None = None) -> int:
    """Have the writer model draft cases that nobody has begun, and return how many it will.

    `to` says where the drafts go. `limit` is the largest number of cases, or None for all.
    """
    actor.require(Role.ADMIN)
    project = lock_project(actor.project_id)
    if not project.assistants.filter(role=Assistant.Role.WRITER).exists():
        raise RefusedError("no_writer", "The project has no writer model now. Add one first.")
    cases = undrafted(project)
    if limit:
        order = (
            ["pk"]
            if not project.corrected_first
            else [F("is_corrected").desc(nulls_last=True), "pk"]
        )
        cases = cases.filter(pk__in=cases.order_by(*order).values("pk")[:limit])
    count = cases.update(drafting=to)
    note(actor, "drafts.asked", to=to, cases=count)
    return count


@transaction.atomic
def stop(actor: Member) -> int:
    """Leave the cases that wait for the writer model to people, and return their number."""
    actor.require(Role.ADMIN)
    calling.stop(actor.project_id, Assistant.Role.WRITER)
    count = waiting(actor.project_id).update(drafting="")
    note(actor, "drafts.stopped", cases=count)
    return count


def draft(run: Run, writer: Assistant) -> None:
    """The job: the next few cases. It is short, so that other models get their turn."""
    from spanlock.synthetic.recipes import Recipe  # noqa: PLC0415 - only a worker loads spaCy
    from spanlock.synthetic.writer import PROMPT, Writer  # noqa: PLC0415

    if not (cases := _batch(run)):
        return
    project = writer.project
    count, limits = project.variants_per_case + SPARES, project.limits(None)
    recipe = Recipe(count=count, seed=cases[0].drafting_seed or 0, limits=limits)
    sentences = [case.original.sentence(project.language) for case in cases]
    if writer.system == systems.RULES:
        _finish(run, writer, cases, list(recipe.make(sentences)), Counter())
        return
    if writer.system == systems.MASKED_MODEL:
        recipe = replace(recipe, method=writer.system)
        written: list[Sentence] = []
        for sentence in sentences:  # Each takes seconds, and an admin may stop the job between two.
            written += recipe.make([sentence])
            run.progress(len(written), len(sentences))
        _finish(run, writer, cases, written, Counter())
        return
    prompt = (writer.prompt or PROMPT) if systems.is_prompted(writer) else PLACEHOLDER
    with calling.calls(run, writer) as call:
        method = Writer(
            call.system, writer.name, prompt, limits, store=call.store, monitor=call.monitor
        )
        written = list(replace(recipe, method=method).make(sentences))
        if empty := sum(not sentence.variants for sentence in written):
            call.note_error(
                f"The model wrote no usable draft for {empty} of {len(cases)} cases. Try another"
                " prompt or model, or leave these cases to annotators."
            )
    _finish(run, writer, cases, written, method.outcomes)
    call.store.forget_used()  # A case that comes again needs new answers.


def _batch(run: Run) -> list[Case]:
    """The cases of an attempt that was cut short, or else the next few.

    The questions depend on the whole batch and its seed, and the same ones are answered for free.
    """
    cases = waiting(run.job.project_id).select_related("original")
    begun = cases.exclude(drafting_seed=None)
    if not begun.exists():
        counts = dict(
            cases.annotate(had=Count("variants")).values_list("pk", "had")[:CASES_PER_JOB]
        )
        # A case that comes again has used up its drafts, and must be asked other questions.
        with run.step():
            cases.filter(pk__in=counts).update(drafting_seed=max(counts.values(), default=0))
    return list(begun[:CASES_PER_JOB])


def _finish(
    run: Run,
    writer: Assistant,
    cases: Sequence[Case],
    written: Sequence[Sentence],
    outcomes: Counter[str],
) -> None:
    with run.finishing(cases=len(cases)):
        for before, sentence in zip(cases, written, strict=True):
            case = flow.lock_case(before.pk)
            if case.drafting and case.original.locks == before.original.locks:
                drafts.receive(case, sentence.variants)
        Assistant.objects.filter(pk=writer.pk).update(outcomes=outcomes + Counter(writer.outcomes))
