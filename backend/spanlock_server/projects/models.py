from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from spanlock.checks import Limits
from spanlock.edits import Action
from spanlock.errors import SpanlockError
from spanlock.languages import ENGLISH, Language, codes, get_language
from spanlock_server.accounts.models import OneTimeLink, User
from spanlock_server.audit.models import AppendOnly
from spanlock_server.errors import NotWorkingError, RemovedError
from spanlock_server.published import STAGED_MARK, Published

MOST_VARIANTS_A_CASE = 10


def _setting(
    label: str, default: int, least: int, most: int, effect: str
) -> "models.PositiveSmallIntegerField[Any, int]":
    validators = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveSmallIntegerField(
        label, default=default, validators=validators, help_text=effect
    )


class Role(models.TextChoices):
    ADMIN = "admin"
    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    RESEARCHER = "researcher"


class PublishedProjects(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().exclude(slug__startswith=STAGED_MARK)


class Project(models.Model):
    """Each setting's help text says what a change does to work in flight."""

    name = models.CharField(max_length=100)
    slug = models.SlugField(unique=True, help_text="Part of the project's address; fixed.")
    description = models.TextField(blank=True, max_length=2000)
    language = models.CharField(
        max_length=codes.MOST_LENGTH,
        default="en",
        db_default="en",
        blank=True,
        help_text="A BCP 47 code, such as en, de, uk or zh. Fixed once sentences are imported. "
        "Grammar warnings are for English only.",
    )
    guidelines = models.TextField(max_length=50_000, help_text="Markdown. HTML is shown as text.")
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    variants_per_case = _setting(
        "variants a case",
        5,
        1,
        MOST_VARIANTS_A_CASE,
        "Cases that someone holds or has submitted keep their number.",
    )
    allow_replace = models.BooleanField("allow replacing", default=True)
    allow_insert = models.BooleanField("allow inserting", default=True)
    allow_delete = models.BooleanField(
        "allow deleting", default=True, help_text="Submitted variants stand, whatever they do."
    )
    max_edits = _setting(
        "most edits a variant", 4, 1, 50, "Holds from the next submit. Submitted variants stand."
    )
    max_changed_tokens = _setting(
        "most changed tokens", 12, 1, 200, "Holds from the next submit. Submitted variants stand."
    )
    suggestions = models.BooleanField(
        "suggest replacements",
        default=False,
        help_text="From a masked language model. Variants that use one are marked as assisted.",
    )
    reviewers_per_variant = _setting(
        "reviewers a variant", 2, 1, 5, "Holds for open rounds too. Decided variants stand."
    )
    review_share = _setting(
        "share of cases reviewed (%)",
        100,
        0,
        100,
        "The rest are marked unreviewed. Cases that have entered review stay in it.",
    )
    max_rounds = _setting(
        "rounds an annotator", 3, 1, 10, "Then the case goes to another. Holds as each round ends."
    )
    lease_minutes = _setting(
        "lease (minutes)", 60, 1, 10_080, "Each saved draft renews it, at the length then set."
    )
    return_hours = _setting(
        "time to take up returned work (hours)", 72, 1, 720, "Holds for work returned from now on."
    )
    requires_qualification = models.BooleanField(
        "require the qualification test",
        default=True,
        help_text="Nobody gets new work before passing. Assigned work can be finished.",
    )
    pass_mark = _setting("pass mark (%)", 80, 1, 100, "Those who have passed stay qualified.")
    gold_share = _setting(
        "share of reviews that test the reviewer (%)",
        10,
        0,
        50,
        "This share holds a planted fault, and as many are gold items where there are any. New "
        "reviewers get more faults. 0 turns both off.",
    )
    # `create_project` turns it on. Projects and exports from before it existed take this default.
    plants_faults = models.BooleanField(
        "plant faults",
        default=False,
        help_text="Now and then a review shows a variant that was spoiled on purpose.",
    )
    gold_threshold = _setting(
        "pause under accuracy (%)",
        70,
        0,
        100,
        "On bad variants caught, or on good ones passed. Holds from each reviewer's next test.",
    )
    gold_minimum = _setting(
        "test variants before a pause",
        15,
        1,
        1000,
        "On fewer, only a reviewer who is clearly under, with four mistakes or more, is paused.",
    )
    accepts_model_passes = models.BooleanField(
        "accept what a model reviewer passes",
        default=False,
        help_text="Otherwise it goes on to people. Variants from a search always do.",
    )
    audit_share = _setting(
        "share of those that people audit (%)",
        10,
        1,
        100,
        "A blind random sample. A larger share also draws from complete cases.",
    )
    audit_margin = _setting(
        "precision wanted (± points)",
        3,
        1,
        25,
        "Of the estimated share of faulty variants. The dashboard says what it takes.",
    )
    corrected_first = models.BooleanField(
        "cases that a target system corrects come first",
        default=False,
        help_text="A system that corrects nothing in a sentence is seldom unstable on it.",
    )
    against = models.JSONField(
        default=list, blank=True, help_text="The names of the target systems that annotators see."
    )

    objects = PublishedProjects()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if not self.actions:
            raise ValidationError({"allow_replace": "Allow at least one action."})
        try:
            self.language = get_language(self.language or ENGLISH.code).code
        except SpanlockError as error:
            raise ValidationError({"language": str(error)}) from None

    @property
    def text_language(self) -> Language:
        return get_language(self.language)

    @property
    def actions(self) -> frozenset[Action]:
        return frozenset(action for action in Action if getattr(self, f"allow_{action}"))

    @property
    def fault_share(self) -> int:
        """The percentage of reviews that hold a planted fault."""
        return self.gold_share if self.plants_faults else 0

    @property
    def lease(self) -> timedelta:
        return timedelta(minutes=self.lease_minutes)

    @property
    def time_to_take_up(self) -> timedelta:
        """How long returned or reassigned work waits for its person."""
        return timedelta(hours=self.return_hours)

    def limits(self, variants: int | None) -> Limits:
        return Limits(
            variants=variants,
            actions=self.actions,
            max_edits=self.max_edits,
            max_tokens=self.max_changed_tokens,
        )


class MemberQuerySet(models.QuerySet["Member"]):
    def people(self) -> "MemberQuerySet":
        return self.filter(model_kind="")

    def machines(self) -> "MemberQuerySet":
        """The members that are models. The other methods here leave them out."""
        return self.exclude(model_kind="")

    def current(self) -> "MemberQuerySet":
        return self.people().exclude(state=Member.State.REMOVED)

    def with_role(self, role: Role) -> "MemberQuerySet":
        return self.current().filter(**{f"is_{role}": True})

    def working_as(self, role: Role) -> "MemberQuerySet":
        """Those who can be given this role's work now."""
        qualified = models.Q(is_qualified=True) | models.Q(project__requires_qualification=False)
        return self.with_role(role).filter(qualified, state=Member.State.ACTIVE)


PublishedMembers = Published.from_queryset(MemberQuerySet)


class Member(models.Model):
    """A person in a project: the actor of nearly every service. Removal keeps the row.

    A model that works in the project is a member too, so that it takes leases and is measured as
    people are. It has no account: its `user` is the person who answers for it.
    """

    class Kind(models.TextChoices):
        """The project's own reviewer, or a person's program that calls the API."""

        REVIEWER = "reviewer"
        CLIENT = "client"

    class State(models.TextChoices):
        ACTIVE = "active"
        PAUSED = "paused"
        REMOVED = "removed"

    project = models.ForeignKey(Project, models.PROTECT, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    number = models.PositiveIntegerField(help_text="Order of joining; makes the pseudonym.")
    is_admin = models.BooleanField(default=False)
    is_annotator = models.BooleanField(default=False)
    is_reviewer = models.BooleanField(default=False)
    is_researcher = models.BooleanField(default=False)
    is_qualified = models.BooleanField(default=False)
    attempts_allowed = models.PositiveSmallIntegerField(
        default=2, help_text="At the qualification test, those used included."
    )
    signed_up_here = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    pause_reason = models.TextField(blank=True)
    pauses = models.JSONField(
        default=list, help_text="Each pause for mistakes, as {at, reason}. None is ever removed."
    )
    active_since = models.DateTimeField(default=timezone.now)
    quota = models.PositiveSmallIntegerField(
        null=True, help_text="The most cases that they are shown. Only crowd workers have one."
    )
    model_kind = models.CharField(
        max_length=10, choices=Kind, blank=True, db_default="", default=""
    )
    model_name = models.CharField(max_length=200, blank=True, db_default="", default="")

    objects = PublishedMembers()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "user", "model_kind", "model_name"], name="member_once"
            ),
            models.UniqueConstraint(fields=["project", "number"], name="member_number_once"),
        ]

    def __str__(self) -> str:
        return f"{self.model_name} (model)" if self.is_model else self.user.username

    @property
    def is_model(self) -> bool:
        return bool(self.model_kind)

    @property
    def pseudonym(self) -> str:
        return f"model:{self.model_name}" if self.is_model else f"P{self.number:03}"

    @property
    def roles(self) -> list[Role]:
        return [role for role in Role if getattr(self, f"is_{role}")]

    @property
    def must_qualify(self) -> bool:
        works = self.is_annotator or self.is_reviewer
        return works and self.project.requires_qualification and not self.is_qualified

    @property
    def attempts_left(self) -> int:
        return max(0, self.attempts_allowed - self.sittings.count())

    @property
    def is_out_of_attempts(self) -> bool:
        """Whether they get no work until an admin grants an attempt or qualifies them."""
        return self.state != self.State.REMOVED and self.must_qualify and not self.attempts_left

    def require(self, *roles: Role) -> None:
        """Refuse unless this person holds one of the roles."""
        if self.state == self.State.REMOVED:
            raise RemovedError(self.project)
        if not set(roles) & set(self.roles):
            raise PermissionDenied(f"You need the role of {' or '.join(roles)} in this project.")

    def require_active(self, *roles: Role) -> None:
        """Like `require`, but also refuse someone who is paused."""
        self.require(*roles)
        if self.state == self.State.PAUSED:
            raise NotWorkingError("paused", "Your work here is paused. An admin can resume it.")


class Invitation(OneTimeLink):
    project = models.ForeignKey(Project, models.PROTECT, related_name="invitations")
    made_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="invitations")
    roles = models.JSONField()
    is_qualified = models.BooleanField(default=False)
    note = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return self.note or f"invitation {self.pk}"


class Question(models.Model):
    """One item of the qualification test: is this variant of this original valid?"""

    class Answer(models.TextChoices):
        SOUND = "sound", "Valid: correct and faithful"
        INCORRECT = "incorrect", "Not correct: it adds an error"
        UNFAITHFUL = "unfaithful", "Not faithful: the locked error is gone or needs another fix"

    project = models.ForeignKey(Project, models.PROTECT, related_name="questions")
    source = models.CharField(max_length=500, help_text="The original, with its error.")
    target = models.CharField(max_length=500, help_text="The original, corrected.")
    variant = models.CharField(max_length=500, help_text="The variant's source.")
    answer = models.CharField(max_length=10, choices=Answer)
    explanation = models.CharField(max_length=1000)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.variant


class Sitting(AppendOnly):
    """One attempt at the qualification test."""

    member = models.ForeignKey(Member, models.PROTECT, related_name="sittings")
    right = models.PositiveSmallIntegerField()
    asked = models.PositiveSmallIntegerField()
    marks = models.JSONField(
        default=list, help_text="Each question as it was asked, with the answer `given`."
    )
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.right} of {self.asked}"
