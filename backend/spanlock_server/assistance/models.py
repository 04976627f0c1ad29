from django.db import models

from spanlock_server.evaluation.models import StoredAnswer
from spanlock_server.projects.models import Project
from spanlock_server.published import Published
from spanlock_server.workflow.models import Case, Variant


class Assistant(models.Model):
    """A system in one role. Adding another, or the same with other settings, makes a new row."""

    class Role(models.TextChoices):
        WRITER = "writer", "Writer model"
        REVIEWER = "reviewer", "Reviewer model"
        TARGET = "target", "System under test"

    project = models.ForeignKey(Project, models.PROTECT, related_name="assistants")
    role = models.CharField(max_length=10, choices=Role)
    name = models.CharField(max_length=200, help_text="In provenance and on the card.")
    system = models.CharField(max_length=200)
    endpoint = models.CharField(max_length=500, blank=True, help_text="See `keys.public_url`.")
    sealed_key = models.TextField(blank=True)
    sealed_query_secret = models.TextField(blank=True)
    prompt = models.TextField(blank=True, max_length=4000)
    max_new_tokens = models.PositiveIntegerField(null=True, blank=True)
    extra_body = models.JSONField(default=dict, blank=True)
    outcomes = models.JSONField(default=dict, blank=True, help_text="A writer's yield, by cause.")
    ranked_to = models.ForeignKey(
        Case,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The last case whose original a target was given.",
    )
    tried_to = models.ForeignKey(
        Variant,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Up to here, a target has a trial for each variant that is or may be accepted.",
    )

    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    answered_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)
    last_error_at = models.DateTimeField(null=True, blank=True)

    objects = Published["Assistant"]()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["project", "role", "name"], name="assistant_once"),
            models.UniqueConstraint(
                fields=["project", "role"],
                condition=~models.Q(role="target"),
                name="one_writer_and_reviewer",
            ),
        ]

    def __str__(self) -> str:
        return self.name


class AssistantAnswer(StoredAnswer):
    assistant = models.ForeignKey(Assistant, models.CASCADE, related_name="answers", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assistant", "digest"], name="answered_once")
        ]


class Trial(models.Model):
    """Whether a variant changes the corrections of a system under test. Derived data."""

    assistant = models.ForeignKey(Assistant, models.CASCADE, related_name="trials", db_index=False)
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="trials")
    breaks = models.BooleanField(null=True, help_text="Null if the system did not answer.")
    is_due = models.BooleanField(
        db_default=False, default=False, help_text="It is to be made, once the variant is accepted."
    )

    class Meta:
        indexes = [
            models.Index(fields=["assistant", "breaks"], name="trial_breaks"),
            models.Index(
                fields=["assistant", "variant"], name="trial_due", condition=models.Q(is_due=True)
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["assistant", "variant"], name="tried_once")]

    def __str__(self) -> str:
        return f"{self.assistant} on variant {self.variant_id}"
