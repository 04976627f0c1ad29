"""Replacements for a word, from a masked language model that a worker runs."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from spanlock import checks, suggestions
from spanlock.edits import Edit, Span
from spanlock.locks import touched
from spanlock_server.errors import RefusedError
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects.models import Member
from spanlock_server.workflow.models import Activity, Assignment
from spanlock_server.workflow.services import annotating, leases

SUGGEST = jobs.JobType("suggest", Queue.SUGGESTIONS)


def ask(actor: Member, pk: int, edits: Sequence[Edit], word: int) -> Job:
    """Queue a search for words to replace the original's word that holds token `word`.

    `pk` is the id of the actor's assignment, and `edits` are the variant's edits so far.
    """
    with leases.locked(actor, Activity.ANNOTATION, pk) as assignment:
        leases.require_lease(assignment)
        if not assignment.member.project.suggestions:
            raise RefusedError("suggestions_off", _("This project does not use suggestions."))
        original, span = assignment.case.original, Span(word, word + 1)
        others = [
            edit
            for edit in annotating.normalized(assignment.case, edits)
            if not edit.collides(span)
        ]
        language = assignment.member.project.text_language
        found = checks.refusals(
            original.tokens, original.locks, [others], checks.Limits(), language
        )
        is_sound = all(finding.code == "unchanged" for finding in found)
        if not is_sound or word >= len(original.tokens) or touched(span, original.locks):
            detail = _("Choose a word of the original that is not locked.")
            raise RefusedError("no_such_word", detail)
        perturbation = [asdict(edit) for edit in others]
        return jobs.enqueue(
            SUGGEST, actor.project_id, assignment_id=pk, edits=perturbation, word=word
        )


def answer(assignment: Assignment, job_id: int) -> Job:
    """The job that `ask` queued for this assignment, or a 404."""
    asked = Job.objects.filter(kind=SUGGEST.name, arguments__assignment_id=assignment.pk)
    return get_object_or_404(asked, pk=job_id)


def suggest(run: Run, assignment_id: int, edits: list[dict[str, Any]], word: int) -> None:
    """The job: store the span of the word that holds token `word`, and its replacements."""
    original = Assignment.objects.get(pk=assignment_id).case.original
    perturbation = [Edit(**edit) for edit in edits]
    tokens, locks, language = original.tokens, original.locks, run.job.project.text_language
    span = suggestions.word_at(tokens, locks, word, language)
    words = suggestions.suggest(tokens, locks, perturbation, span, language=language)
    with run.finishing(words=words, span=asdict(span)):
        pass
