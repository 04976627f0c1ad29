from django.db import models
from django.utils import timezone

from spanlock.cases import Pair
from spanlock.edits import Tokens
from spanlock.formats.corpus.sentences import Sentence
from spanlock.locks import Lock
from spanlock_server.jobs.models import Job, Upload
from spanlock_server.projects.models import Project

PREVIEW = "preview"
VARIANT_OUTCOMES = {
    "accepted": "Counted as accepted",
    "review": "Sent to review",
    "drafts": "Sent to annotators as drafts",
    "faulty": "Failed a check, sent to annotators",
    "surplus": "Kept as spare drafts (more than a case needs)",
}


class Corpus(models.Model):
    """The sentences of one import. Until that is done, it also holds the uploaded files."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="corpora")
    name = models.CharField(max_length=200, help_text="The subset of sentences that name none.")
    splits_hyphens = models.BooleanField(default=True, help_text="Typed text follows suit.")
    file_names = models.JSONField(default=list)
    uploads = models.ManyToManyField(Upload, related_name="+")
    options = models.JSONField(default=dict, help_text="See `Recipe`.")
    is_preview = models.BooleanField(default=False, help_text="No import has been asked for yet.")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    case_count = models.PositiveIntegerField(default=0)
    report = models.JSONField(
        default=dict, help_text="What the import took, left out and warned of."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "corpora"

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> str:
        """`preview`, or the state of its job."""
        if self.is_preview:
            return PREVIEW
        return self.job.state if self.job else Job.State.DONE

    @property
    def can_start(self) -> bool:
        return self.state in (PREVIEW, Job.State.FAILED, Job.State.CANCELLED)

    @property
    def imported_count(self) -> int:
        """The cases that the import made, with those that an undo has deleted since."""
        return self.case_count + int(self.report.get("undone", 0))

    @property
    def variant_outcomes(self) -> list[tuple[str, int]]:
        counts = self.report.get("variants", {})
        return [
            (label, counts[outcome])
            for outcome, label in VARIANT_OUTCOMES.items()
            if outcome in counts
        ]

    @property
    def unlisted_warnings(self) -> int:
        """The report keeps only the first few warnings of each kind."""
        return int(sum(self.report["warning_counts"].values()) - len(self.report["warnings"]))


class Original(models.Model):
    """A learner's sentence, its corrections, and the locks of them all.

    Without a case it is only staged: its import has not finished, and nobody sees it.
    """

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="originals")
    source = models.TextField()
    target = models.TextField(blank=True)
    other_targets = models.JSONField(default=list, help_text="The references after the first.")
    stored_locks = models.JSONField(default=list)
    external_id = models.TextField(blank=True)
    subset = models.TextField(blank=True)
    split = models.TextField(
        blank=True, db_default="", default="", help_text="As its file gave it, if it did."
    )
    extra = models.JSONField(default=dict)
    number = models.PositiveIntegerField(default=0, help_text="Its place in the file, from 1.")
    fingerprint = models.BigIntegerField(default=0, db_index=True, help_text="Of the text as read.")

    def __str__(self) -> str:
        return self.source

    @property
    def tokens(self) -> Tokens:
        return tuple(self.source.split())

    def sentence(self, language: str) -> Sentence:
        others = tuple(self.other_targets)
        return Sentence(
            self.source, self.target, other_targets=others, locks=self.locks, language=language
        )

    @property
    def pair(self) -> Pair:
        return Pair(self.source, self.target, other_targets=tuple(self.other_targets))

    @property
    def locks(self) -> tuple[Lock, ...]:
        return tuple(Lock(*fields) for fields in self.stored_locks)

    @locks.setter
    def locks(self, locks: tuple[Lock, ...]) -> None:
        self.stored_locks = [list(lock.as_dict().values()) for lock in locks]
