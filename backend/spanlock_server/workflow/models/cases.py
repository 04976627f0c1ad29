"""A case, and the variants written for it round by round."""

from collections.abc import Iterable
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone

from spanlock.cases import MACHINES, Approval, Origin, Pair
from spanlock.edits import Edit
from spanlock_server.corpora.models import Original
from spanlock_server.projects.models import Member, Project
from spanlock_server.workflow.models.drafts import Draft


class Stage(models.TextChoices):
    OPEN = "open", "To annotate"
    ANNOTATING = "annotating", "With an annotator"
    RETURNED = "returned", "Returned"
    CHECKING = "checking", "Being checked"
    REVIEW = "review", "In review"
    ADJUDICATION = "adjudication", "In adjudication"
    COMPLETE = "complete", "Complete"
    FLAGGED = "flagged", "Flagged"
    RELOCKING = "relocking", "Updating locks"
    RETIRED = "retired", "Retired"


# In place of a stage, on a case whose import is not finished yet or is being undone.
STAGED = "staged"


class Destination(models.TextChoices):
    """Where a writer's drafts go."""

    EDITOR = "editor", "To the editor, for annotators to check and submit"
    REVIEW = "review", "Straight to review"


class PublishedCases(models.Manager["Case"]):
    def get_queryset(self) -> models.QuerySet["Case"]:
        return super().get_queryset().exclude(stage=STAGED)


class Case(models.Model):
    """An original and the work on it.

    `stage` and `places_left`, the number of people that it still needs at that stage, follow from
    its variants and assignments: see `flow.advance`.
    """

    project = models.ForeignKey(Project, models.PROTECT, related_name="cases", db_index=False)
    original = models.OneToOneField(Original, models.PROTECT, related_name="case")
    stage = models.CharField(
        max_length=12, choices=Stage, db_default=Stage.OPEN, default=Stage.OPEN
    )
    places_left = models.PositiveSmallIntegerField(
        db_default=1, default=1, help_text="How many more people the stage needs."
    )
    closed_to = models.TextField(
        blank=True, db_default="", default="", help_text="See `CaseWork.closed_to`."
    )
    is_untouched = models.BooleanField(
        db_default=False, default=False, help_text="Nothing has changed since its round's check."
    )
    wanted = models.PositiveSmallIntegerField(
        null=True, help_text="How many variants complete it. Fixed when work on it begins."
    )
    round = models.ForeignKey("Round", models.PROTECT, null=True, related_name="+")
    gold_round = models.OneToOneField("Round", models.PROTECT, null=True, related_name="+")
    has_drafts = models.BooleanField(
        db_default=False, default=False, help_text="Whether it ever got any. If not, none are read."
    )
    drafting = models.CharField(
        max_length=6,
        choices=Destination,
        blank=True,
        db_default="",
        default="",
        help_text="Set while it waits for the project's writer.",
    )
    drafting_seed = models.PositiveIntegerField(
        null=True, help_text="Set while it is in the batch that the writer has begun."
    )
    is_corrected = models.BooleanField(
        null=True, help_text="Whether a target system edits its original, once that is known."
    )
    note = models.TextField(
        blank=True, db_default="", default="", help_text="Why it is flagged or retired."
    )
    completed_on = models.DateField(null=True)

    objects = PublishedCases()
    with_staged = models.Manager["Case"]()

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "stage", "id"], name="case_pool", condition=Q(places_left__gt=0)
            ),
            models.Index(fields=["project", "stage", "completed_on"], name="case_stage"),
            models.Index(fields=["project", "id"], name="case_drafting", condition=~Q(drafting="")),
            models.Index(
                fields=["project", "stage", "id"],
                name="case_corrected",
                condition=Q(is_corrected=True, places_left__gt=0),
            ),
            models.Index(
                fields=["project", "stage", "id"],
                name="case_unranked",
                condition=Q(is_corrected=None, stage=Stage.OPEN),
            ),
        ]

    def __str__(self) -> str:
        return f"case {self.pk}"

    @property
    def is_suspended(self) -> bool:
        """Whether work on it has stopped until an admin, or a job of theirs, resumes it."""
        return self.stage in (Stage.FLAGGED, Stage.RELOCKING, Stage.RETIRED)

    @property
    def starting_drafts(self) -> dict[int, Draft]:
        """The drafts that an annotator starts from, by slot."""
        return {draft.slot: draft for draft in self.known_drafts if draft.slot is not None}

    @property
    def spares(self) -> list[Draft]:
        return [draft for draft in self.known_drafts if draft.slot is None]

    @cached_property
    def known_drafts(self) -> list[Draft]:
        """Read once. Whoever adds or deletes a draft changes this list too."""
        return list(self.drafts.all()) if self.has_drafts else []


class Round(models.Model):
    """Variants that are checked and reviewed together. Imported ones have no author."""

    class Cause(models.TextChoices):
        """Why a round that nobody wrote was opened."""

        TARGET = "target", "After a new target"
        DISTRUST = "distrust", "Sent back, because a reviewer's verdicts no longer count"
        RECALL = "recall", "Sent back by an admin"
        AUDIT = "audit", "Drawn for the audit"
        DRAFTS = "drafts", "Filled from drafts"

    SENT_BACK = (Cause.DISTRUST, Cause.RECALL)

    case = models.ForeignKey(Case, models.PROTECT, related_name="rounds")
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    number = models.PositiveSmallIntegerField(default=1, help_text="Starts anew with each author.")
    cause = models.CharField(max_length=8, choices=Cause, blank=True, db_default="", default="")
    is_closed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["cause"], name="round_cause")]

    def __str__(self) -> str:
        return f"round {self.number}"


class Status(models.TextChoices):
    CHECKING = "checking", "Being checked"
    REVIEW = "review", "In review"
    DISPUTED = "disputed", "Disputed"
    ACCEPTED = "accepted", "Accepted"
    RETURNED = "returned", "Returned"
    REFUSED = "refused", "Failed the check"
    SUPERSEDED = "superseded", "Replaced by a newer version"


LIVE = (Status.CHECKING, Status.REVIEW, Status.DISPUTED, Status.ACCEPTED)


class Screening(models.TextChoices):
    """What came of a model's review of a variant. People judge all but the first two."""

    REJECTED = "rejected"
    ACCEPTED = "accepted"
    SAMPLED = "sampled", "Passed, and drawn for the audit"
    PASSED = "passed"
    UNREAD = "unread", "The model gave no verdict"


class Variant(models.Model):
    """One revision of a variant. Its text never changes: a fixed variant is a new row.

    `project`, `round_number` and `verdict_summary` repeat what other rows say, so that each of the
    dashboard's figures is one pass over one index.
    """

    project = models.ForeignKey(Project, models.PROTECT, related_name="variants", db_index=False)
    case = models.ForeignKey(Case, models.PROTECT, related_name="variants")
    round = models.ForeignKey(Round, models.PROTECT, related_name="variants")
    round_number = models.PositiveSmallIntegerField()
    slot = models.PositiveSmallIntegerField(help_text="Its place among the case's, from 0.")
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    origin = models.CharField(max_length=20, choices=[(item.value, item.value) for item in Origin])
    assisted = models.BooleanField(default=False)
    model_name = models.CharField(
        max_length=200, blank=True, db_default="", default="", help_text="Of a model that wrote it."
    )
    against = models.JSONField(default=list, help_text="The systems that it was made against.")
    edits = models.JSONField()
    source = models.TextField()
    target = models.TextField(blank=True)
    other_targets = models.JSONField(default=list)

    status = models.CharField(max_length=10, choices=Status, default=Status.CHECKING)
    approval = models.CharField(
        max_length=20, blank=True, choices=[(item.value, item.value) for item in Approval]
    )
    screening = models.CharField(
        max_length=8, choices=Screening, blank=True, db_default="", default=""
    )
    warnings = models.JSONField(default=list)
    reason = models.TextField(blank=True, help_text="Why the check or an admin sent it back.")
    verdict_summary = models.CharField(
        max_length=200, blank=True, help_text="See `verdict_summaries.encode`."
    )
    is_gold = models.BooleanField(db_default=False, default=False)

    class Meta:
        ordering = ["slot", "pk"]
        indexes = [
            models.Index(
                fields=["project", "verdict_summary", "status", "case"], name="variant_verdicts"
            ),
            models.Index(
                fields=["project", "author", "round_number", "status", "approval", "case"],
                name="variant_fate",
            ),
            models.Index(
                fields=["project", "id"],
                name="variant_accepted",
                condition=Q(status=Status.ACCEPTED),
            ),
            models.Index(
                fields=["project", "status", "screening"],
                name="variant_unaccepted",
                condition=~Q(status=Status.ACCEPTED),
            ),
            models.Index(
                fields=["project", "screening", "status", "case"],
                name="variant_screened",
                condition=~Q(screening=""),
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["case", "slot"], condition=Q(status__in=LIVE), name="one_variant_a_slot"
            )
        ]

    def __str__(self) -> str:
        return self.source

    @property
    def number(self) -> int:
        """What every page calls the variant."""
        return self.slot + 1

    @property
    def was_searched(self) -> bool:
        """Whether a program chose it for breaking a system, which favours faulty variants."""
        return bool(self.against) and self.origin in MACHINES

    @property
    def is_draft(self) -> bool:
        """Whether a writer or an import supplied it, so that a spare can take its place."""
        return self.origin != Origin.PERSON and not (self.author and self.author.is_model)

    @property
    def needs_review(self) -> bool:
        """Whether it `was_searched`, or a program wrote it and no person has submitted it.

        Its review is never waived.
        """
        is_made = self.origin in MACHINES
        return self.was_searched or (is_made and (self.author is None or self.author.is_model))

    def credit(self, draft: Draft) -> None:
        """Take over who made `draft`."""
        self.origin, self.model_name, self.against = draft.origin, draft.model_name, draft.against

    @property
    def pair(self) -> Pair:
        return Pair(self.source, self.target, other_targets=tuple(self.other_targets))

    @property
    def perturbation(self) -> tuple[Edit, ...]:
        return tuple(Edit(**edit) for edit in self.edits)

    @perturbation.setter
    def perturbation(self, edits: Iterable[Edit]) -> None:
        self.edits = [{"start": edit.start, "end": edit.end, "text": edit.text} for edit in edits]


class Change(models.Model):
    """The traits of one edit of a variant that is in review or accepted. Derived data."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="changes", db_index=False)
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="changes")
    action = models.CharField(max_length=10)
    part_of_speech = models.CharField(max_length=10)
    distance = models.CharField(max_length=10)
    frequency = models.CharField(max_length=12, blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "action", "part_of_speech", "distance", "frequency", "variant"],
                name="change_mix",
            )
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.part_of_speech}"
