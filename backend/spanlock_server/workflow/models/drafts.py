"""What a writer or an import offers for a case, before anyone submits it as a variant."""

from django.db import models

from spanlock.cases import Origin
from spanlock.edits import Edit


class Draft(models.Model):
    """An annotator starts from the drafts that have a `slot`. The others are spares."""

    case = models.ForeignKey("Case", models.CASCADE, related_name="drafts")
    slot = models.PositiveSmallIntegerField(null=True)
    edits = models.JSONField()
    origin = models.CharField(max_length=20, choices=[(item.value, item.value) for item in Origin])
    model_name = models.CharField(max_length=200, blank=True, help_text="Of a model that wrote it.")
    against = models.JSONField(default=list, help_text="The systems that it was made against.")
    reason = models.TextField(blank=True, help_text="What is wrong with an imported one.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"draft {self.pk}"

    @property
    def perturbation(self) -> tuple[Edit, ...]:
        return tuple(Edit(**edit) for edit in self.edits)
