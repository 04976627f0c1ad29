from django.db import models
from django.utils import timezone

from spanlock_server.published import Published

ATTEMPTS = 3


class Queue(models.TextChoices):
    """Each has workers of its own, so that long jobs never hold up review rounds."""

    CHECKS = "checks"
    BULK = "bulk"
    MODELS = "models"
    SUGGESTIONS = "suggestions"


class Job(models.Model):
    """A piece of background work. The Celery message carries only its id."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    PENDING = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey("projects.Project", models.PROTECT, related_name="jobs")
    kind = models.CharField(max_length=40)
    queue = models.CharField(max_length=20, choices=Queue)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    # Also the fence: a worker may write only while this is still the number it claimed.
    attempt = models.PositiveIntegerField(default=0)
    last_attempt = models.PositiveIntegerField(default=ATTEMPTS)
    # When the sweep steps in: to send a queued job again, or to take a running one back.
    due_at = models.DateTimeField(null=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True, help_text="For whoever asked for the job.")
    cause = models.TextField(
        blank=True, help_text="For admins: it may quote data. Empty where a file was refused."
    )
    is_dismissed = models.BooleanField(default=False, help_text="Its failure is no longer listed.")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    objects = Published["Job"]()

    class Meta:
        indexes = [
            models.Index(
                fields=["due_at"], name="job_due", condition=models.Q(due_at__isnull=False)
            ),
            models.Index(fields=["project", "state"], name="job_project_state"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_pending(self) -> bool:
        return self.state in self.PENDING


class Heartbeat(models.Model):
    """When a worker last ran the sweep. There is one row."""

    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.at.isoformat()


class Upload(models.Model):
    """A user's file, kept in the database so that web and workers need no common disk."""

    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64)
    begun_at = models.DateTimeField(null=True, help_text="Set only while it is being stored.")

    def __str__(self) -> str:
        return self.name


class Chunk(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"chunk {self.pk}"
