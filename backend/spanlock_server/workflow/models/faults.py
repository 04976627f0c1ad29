"""Variants spoiled on purpose. They have a table of their own, so no case can come to hold one."""

from copy import copy

from django.db import models

from spanlock.edits import Edit
from spanlock_server.workflow.models.cases import Variant


class PlantedFault(models.Model):
    """A spoiled copy of a variant, which a review may show in its place."""

    class Kind(models.TextChoices):
        NEW_ERROR = "new_error", "A new error"
        LOST_REASON = "lost_reason", "The locked error is no longer an error"

    variant = models.OneToOneField(Variant, models.CASCADE, related_name="planted_fault")
    kind = models.CharField(max_length=12, choices=Kind)
    detail = models.TextField(help_text="What is wrong with it.")
    edits = models.JSONField()
    source = models.TextField()
    target = models.TextField()
    other_targets = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.source

    @property
    def perturbation(self) -> tuple[Edit, ...]:
        return tuple(Edit(**edit) for edit in self.edits)

    def as_variant(self) -> Variant:
        """The variant's id, slot and warnings, with this text. It must never be saved."""
        shown = copy(self.variant)
        shown.edits, shown.source, shown.target = self.edits, self.source, self.target
        shown.other_targets = self.other_targets
        return shown
