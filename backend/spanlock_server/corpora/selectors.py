from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from spanlock_server.accounts.models import User
from spanlock_server.corpora.models import Corpus
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.selectors import actor_for


def corpora(actor: Member) -> QuerySet[Corpus]:
    """An admin's corpora, including uploads that are not imported yet."""
    actor.require(Role.ADMIN)
    return Corpus.objects.filter(project=actor.project).select_related("job")


def overlapping(corpus: Corpus) -> QuerySet[Corpus]:
    """Later imports that left out sentences as known, perhaps because this one had brought them."""
    later = Corpus.objects.filter(project=corpus.project_id, job__gt=corpus.job_id or 0)
    return later.filter(report__known__gt=0).order_by("pk")


def corpus_for(user: User, pk: int) -> tuple[Member, Corpus]:
    """A corpus, and the user's place in its project."""
    actor = actor_for(user, get_object_or_404(Corpus, pk=pk).project_id)
    return actor, get_object_or_404(corpora(actor), pk=pk)
