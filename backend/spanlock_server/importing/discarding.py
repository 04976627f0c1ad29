"""Undo an import. A case with a history stays, because the record of work is never deleted."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import models, transaction
from django.db.models import Exists, OuterRef, QuerySet, Value, When

from spanlock_server.audit.models import Event
from spanlock_server.corpora.models import Corpus
from spanlock_server.errors import ConflictError
from spanlock_server.importing import services as corpora
from spanlock_server.importing import staging
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.services import lock_project, note
from spanlock_server.workflow.models import Assignment, Case, Comment

# Why a case stays. The first that holds is given.
_HISTORIES = {
    "submitted": Assignment.objects.filter(state=Assignment.State.SUBMITTED),
    "held": Assignment.objects.filter(state=Assignment.State.HELD),
    "opened": Assignment.objects.all(),
    "commented": Comment.objects.all(),
    "changed": Event.objects.all(),
}
REASONS = {
    "submitted": "Someone has submitted work",
    "held": "It is reserved for someone",
    "opened": "Someone has opened it",
    "commented": "Someone has commented",
    "changed": "An admin has changed it",
}


@dataclass(frozen=True, slots=True)
class Kept:
    """The ids of the cases that stay for one reason."""

    code: str
    reason: str
    cases: list[int]


@dataclass(frozen=True, slots=True)
class Undo:
    """How many untouched cases an undo deletes, and which cases it keeps."""

    untouched: int
    kept: list[Kept]

    @property
    def kept_count(self) -> int:
        return sum(len(group.cases) for group in self.kept)


def preview(actor: Member, corpus: Corpus) -> Undo:
    """What `undo` would do now."""
    actor.require(Role.ADMIN)
    ids = defaultdict(list)
    for pk, history in _cases(corpus).order_by("pk").values_list("pk", "history"):
        ids[history].append(pk)
    kept = [Kept(code, reason, ids[code]) for code, reason in REASONS.items() if ids[code]]
    return Undo(len(ids[""]), kept)


def undo(actor: Member, corpus: Corpus) -> Undo:
    """Delete the untouched cases of a finished import, and the corpus too if no case stays.

    The cases are hidden all at once, and then deleted batch by batch.
    """
    actor.require(Role.ADMIN)
    if corpus.state != Job.State.DONE:
        raise ConflictError("not_imported", "This import has not finished. Discard it instead.")
    done = _withdraw(actor, corpus)
    if done.kept:
        corpora.clear_withdrawn(corpus)
    else:
        corpora.discard(actor, corpus)
    return done


def discard(actor: Member, corpus: Corpus) -> None:
    """Forget an upload and all the cases that it brought, unless one of them has a history."""
    actor.require(Role.ADMIN)
    if corpus.case_count:
        with transaction.atomic():
            if _withdraw(actor, corpus).kept:
                raise ConflictError(
                    "worked_on",
                    "People have started work on these cases. Use “Undo this import” to delete"
                    " only the untouched ones.",
                )
    corpora.discard(actor, corpus)


@transaction.atomic
def _withdraw(actor: Member, corpus: Corpus) -> Undo:
    lock_project(actor.project_id)
    cases = Case.objects.filter(original__corpus=corpus)
    list(cases.select_for_update(of=["self"]).order_by("pk").values_list("pk"))
    done = preview(actor, corpus)
    if done.untouched:
        staging.withdraw(_cases(corpus).filter(history=""))
        corpus.refresh_from_db()
        corpus.case_count = done.kept_count
        corpus.report["undone"] = corpus.report.get("undone", 0) + done.untouched
        corpus.save(update_fields=["case_count", "report"])
        note(actor, "import.undone", corpus=corpus.name, cases=done.untouched)
    return done


def _cases(corpus: Corpus) -> QuerySet[Any]:
    """Each with its `history`: a key of `REASONS`, or empty if it is untouched."""
    whens = [
        When(Exists(rows.filter(case=OuterRef("pk"))), then=Value(code))
        for code, rows in _HISTORIES.items()
    ]
    history = models.Case(*whens, default=Value(""))
    return Case.objects.filter(original__corpus=corpus).annotate(history=history)
