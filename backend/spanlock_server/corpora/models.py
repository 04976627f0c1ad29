from django.db import models
from django.utils import timezone

from spanlock.edits import Tokens
from spanlock.locks import Lock
from spanlock_server.projects.models import Project


class Corpus(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="corpora")
    name = models.CharField(max_length=200)
    splits_hyphens = models.BooleanField(default=True, help_text="Typed text follows suit.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "corpora"

    def __str__(self) -> str:
        return self.name


class Original(models.Model):
    """A learner's sentence, its correction, and the locks between the two."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="originals")
    source = models.TextField()
    target = models.TextField(blank=True)
    stored_locks = models.JSONField(default=list)
    external_id = models.TextField(blank=True)
    subset = models.TextField(blank=True)
    extra = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.source

    @property
    def tokens(self) -> Tokens:
        return tuple(self.source.split())

    @property
    def locks(self) -> tuple[Lock, ...]:
        return tuple(Lock(*fields) for fields in self.stored_locks)

    @locks.setter
    def locks(self, locks: tuple[Lock, ...]) -> None:
        self.stored_locks = [[lock.start, lock.end, lock.correction, lock.type] for lock in locks]
