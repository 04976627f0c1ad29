from django.db import models
from django.utils import timezone

from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Project


class Release(models.Model):
    """A snapshot of complete cases. It is ready, and never changes, once it has a checksum."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="releases")
    name = models.CharField(max_length=100)
    version = models.CharField(max_length=40)
    hides_targets = models.BooleanField(
        default=False, help_text="Researchers get the inputs and aggregate figures only."
    )
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    case_count = models.PositiveIntegerField(default=0)
    checksum = models.CharField(max_length=64, blank=True, help_text="SHA-256 of its JSONL.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def is_ready(self) -> bool:
        return bool(self.checksum)


class FrozenCase(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="cases", db_index=False)
    number = models.PositiveIntegerField(help_text="Its place in the release, from 1.")
    line = models.TextField(help_text="The case as a line of the release's JSONL.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "number"], name="case_once")]

    def __str__(self) -> str:
        return f"case {self.number}"
