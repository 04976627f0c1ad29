"""Work leased to a person, and the judgements that come of it."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from spanlock import review
from spanlock_server.audit.models import AppendOnly
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow.models.cases import Case, Round, Stage, Variant
from spanlock_server.workflow.models.faults import PlantedFault


class Activity(models.TextChoices):
    """The three things that a person can do to a case. Stored, and passed, as `kind`."""

    ANNOTATION = "annotation", _("Annotation")
    REVIEW = "review", _("Review")
    ADJUDICATION = "adjudication", _("Adjudication")

    @property
    def role(self) -> Role:
        return Role.ANNOTATOR if self is Activity.ANNOTATION else Role.REVIEWER

    @property
    def stage(self) -> Stage:
        """The stage at which cases wait for this activity."""
        return Stage.OPEN if self is Activity.ANNOTATION else Stage(self.value)


ACTIVITY_AT = {
    Stage.OPEN: Activity.ANNOTATION,
    Stage.ANNOTATING: Activity.ANNOTATION,
    Stage.RETURNED: Activity.ANNOTATION,
    Stage.REVIEW: Activity.REVIEW,
    Stage.ADJUDICATION: Activity.ADJUDICATION,
}


class Assignment(models.Model):
    """One person's turn at a case. Whoever comes after them gets a row of their own.

    For `excludes_member`, see `eligibility`, and for `is_trusted`, see `trust`. `is_gold` marks a
    review that only measures the reviewer: one of a gold case, or one that held a planted `fault`.
    """

    class State(models.TextChoices):
        HELD = "held"
        SUBMITTED = "submitted"
        EXPIRED = "expired"
        SKIPPED = "skipped"
        WITHDRAWN = "withdrawn"

    case = models.ForeignKey(Case, models.PROTECT, related_name="assignments")
    member = models.ForeignKey(Member, models.PROTECT, related_name="assignments", db_index=False)
    kind = models.CharField(max_length=12, choices=Activity)
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    round = models.ForeignKey(
        Round,
        models.PROTECT,
        null=True,
        related_name="assignments",
        help_text="The round that it judges; for an annotation, the round that it follows.",
    )
    round_number = models.PositiveSmallIntegerField(default=1, help_text="Of an annotation.")
    is_return = models.BooleanField(default=False)
    is_reserved = models.BooleanField(
        default=False, help_text="An admin gave it to them, or it waits for its case to reopen."
    )
    excludes_member = models.BooleanField(
        default=False, help_text="They are not offered this case again."
    )
    is_gold = models.BooleanField(default=False)
    is_trusted = models.BooleanField(
        db_default=True, default=True, help_text="Whether its verdicts still count."
    )
    gold_judged = models.PositiveSmallIntegerField(default=0)
    gold_right = models.PositiveSmallIntegerField(default=0)
    fault = models.ForeignKey(PlantedFault, models.PROTECT, null=True, related_name="+")
    earlier_verdicts = models.JSONField(
        null=True, help_text="Handed on by the review before it, which held a planted fault."
    )

    leased_until = models.DateTimeField()
    draft = models.JSONField(null=True)
    version = models.PositiveIntegerField(default=0, help_text="Of the draft.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of what was submitted.")
    seconds = models.PositiveIntegerField(default=0, help_text="Active time.")
    touched_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(
                fields=["member", "kind", "state", "seconds", "gold_right", "gold_judged"],
                name="assignment_member",
            ),
            models.Index(fields=["member", "touched_at"], name="assignment_touched"),
            models.Index(
                fields=["leased_until"], name="assignment_lease", condition=Q(state="held")
            ),
            # SQLite prefers this to a member's whole history only if it has every column asked for.
            models.Index(
                fields=["member", "case", "excludes_member"],
                name="assignment_excludes",
                condition=Q(excludes_member=True),
            ),
            models.Index(
                fields=["member", "id"],
                name="assignment_reviewed",
                condition=Q(kind=Activity.REVIEW, state="submitted"),
            ),
            models.Index(
                fields=["member", "id"], name="assignment_gold", condition=Q(is_gold=True)
            ),
            models.Index(
                fields=["member"], name="assignment_distrusted", condition=Q(is_trusted=False)
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["case"],
                condition=Q(state="held") & ~Q(kind=Activity.REVIEW),
                name="one_annotator_or_adjudicator",
            ),
            models.UniqueConstraint(
                fields=["round", "member", "kind"],
                condition=Q(state__in=["held", "submitted"]) & ~Q(kind=Activity.ANNOTATION),
                name="one_judgement_a_round",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class Judgement(AppendOnly):
    """The answers to a review's two questions, with the reason for them."""

    correct = models.BooleanField()
    faithful = models.BooleanField()
    comment = models.TextField(blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        faults = [f"not {name}" for name in ("correct", "faithful") if not getattr(self, name)]
        return (", ".join(faults) or "passed").capitalize()

    @property
    def value(self) -> review.Verdict:
        return review.Verdict(self.correct, self.faithful)


class Verdict(Judgement):
    assignment = models.ForeignKey(
        Assignment, models.PROTECT, related_name="verdicts", db_index=False
    )
    variant = models.ForeignKey(Variant, models.PROTECT, related_name="verdicts")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "variant"], name="one_verdict_a_variant")
        ]


class FaultVerdict(Judgement):
    """A verdict on a planted fault. It says something of the reviewer, and nothing of the case."""

    assignment = models.OneToOneField(Assignment, models.PROTECT, related_name="fault_verdict")
    fault = models.ForeignKey(PlantedFault, models.PROTECT, related_name="verdicts")

    class Meta:
        ordering = ["pk"]


class Comment(AppendOnly):
    """A note on a case, among its adjudicators and the admins."""

    case = models.ForeignKey(Case, models.PROTECT, related_name="comments")
    author = models.ForeignKey(Member, models.PROTECT, related_name="+")
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
