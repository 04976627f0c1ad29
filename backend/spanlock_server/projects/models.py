from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.text import get_text_list
from django.utils.translation import gettext, gettext_lazy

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
    label: str, default: int, minimum: int, maximum: int, hint: str
) -> "models.PositiveSmallIntegerField[Any, int]":
    validators = [MinValueValidator(minimum), MaxValueValidator(maximum)]
    return models.PositiveSmallIntegerField(
        label, default=default, validators=validators, help_text=hint
    )


class Role(models.TextChoices):
    ADMIN = "admin", gettext_lazy("Admin")
    ANNOTATOR = "annotator", gettext_lazy("Annotator")
    REVIEWER = "reviewer", gettext_lazy("Reviewer")
    RESEARCHER = "researcher", gettext_lazy("Researcher")


class PublishedProjects(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().exclude(slug__startswith=STAGED_MARK)


class Project(models.Model):
    """Each setting's help text says what it means, and what a change does to work in progress."""

    name = models.CharField(max_length=100)
    slug = models.SlugField(
        "short name", unique=True, help_text="Used in web addresses. It cannot be changed later."
    )
    description = models.TextField(blank=True, max_length=2000)
    language = models.CharField(
        max_length=codes.MOST_LENGTH,
        default="en",
        db_default="en",
        blank=True,
        help_text="The code of the sentences' language, such as en, de, uk or zh. It cannot be "
        "changed after you import sentences. Only English has grammar warnings.",
    )
    guidelines = models.TextField(
        max_length=50_000,
        help_text="Annotators and reviewers read these. You can use Markdown, but not HTML. "
        "The default text has a Chinese translation. Once you change the text, everyone sees "
        "only what you wrote.",
    )
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    variants_per_case = _setting(
        "variants per case",
        5,
        1,
        MOST_VARIANTS_A_CASE,
        "How many variants an annotator writes of each sentence. A change does not affect cases "
        "that are already reserved or submitted.",
    )
    allow_replace = models.BooleanField("allow replacing words", default=True)
    allow_insert = models.BooleanField("allow inserting words", default=True)
    allow_delete = models.BooleanField("allow deleting words", default=True)
    max_edits = _setting(
        "maximum edits per variant", 4, 1, 50, "An edit is one replacement, insertion or deletion."
    )
    max_changed_tokens = _setting(
        "maximum changed words per variant",
        12,
        1,
        200,
        "A punctuation mark counts as a word, and so does a Chinese character.",
    )
    suggestions = models.BooleanField(
        "suggest replacement words",
        default=False,
        help_text="A masked language model makes the suggestions. A variant that uses one is "
        "marked as assisted.",
    )
    reviewers_per_variant = _setting(
        "reviewers per variant",
        2,
        1,
        5,
        "If they disagree, another reviewer decides. A change also applies to variants that are "
        "in review now.",
    )
    review_share = _setting(
        "share of cases reviewed (%)",
        100,
        0,
        100,
        "The other cases are accepted and marked as unreviewed. Cases that are already in review "
        "stay in review.",
    )
    max_rounds = _setting(
        "attempts per annotator",
        3,
        1,
        10,
        "If variants are still rejected after this many attempts, the case goes to another "
        "annotator.",
    )
    lease_minutes = _setting(
        "time limit per case (minutes)",
        60,
        1,
        10_080,
        "A case is reserved for the person who opens it. If they save nothing for this long, "
        "someone else can take it.",
    )
    return_hours = _setting(
        "time limit for returned cases (hours)",
        72,
        1,
        720,
        "How long a returned or reassigned case stays reserved. Applies to cases that are "
        "returned from now on.",
    )
    requires_qualification = models.BooleanField(
        "require the qualification test",
        default=True,
        help_text="Annotators and reviewers must pass a short test before they get new cases.",
    )
    pass_mark = _setting(
        "score needed to pass the qualification test (%)",
        80,
        1,
        100,
        "People who have already passed stay qualified.",
    )
    gold_share = _setting(
        "share of reviews that test the reviewer (%)",
        10,
        0,
        50,
        "This share of reviews has a planted error, and the same share is gold cases, if you have "
        "any. New reviewers get more planted errors. Enter 0 to turn both off.",
    )
    # `create_project` turns it on. Projects and exports from before it existed take this default.
    plants_faults = models.BooleanField(
        "test reviewers with planted errors",
        default=False,
        help_text="Some reviews show a variant with an error that was added on purpose.",
    )
    gold_threshold = _setting(
        "minimum accuracy of a reviewer (%)",
        70,
        0,
        100,
        "A reviewer is paused if their accuracy on these tests is lower. Applies from each "
        "reviewer's next test.",
    )
    gold_minimum = _setting(
        "minimum tests before a reviewer can be paused",
        15,
        1,
        1000,
        "With fewer, a reviewer is paused only if they are far below the minimum and have made at "
        "least four mistakes.",
    )
    accepts_model_passes = models.BooleanField(
        "accept variants that the reviewer model passes",
        default=False,
        help_text="If this is off, people review them too. People always review variants that a "
        "program wrote to break a system under test.",
    )
    audit_share = _setting(
        "share of those variants that people audit (%)",
        10,
        1,
        100,
        "People review this random sample without seeing the model's verdict. If you raise the "
        "share, variants of complete cases are added too.",
    )
    audit_margin = _setting(
        "margin of error for the audit (± percentage points)",
        3,
        1,
        25,
        "The audit estimates how many bad variants the model passes. The overview says how many "
        "reviews this margin needs.",
    )
    corrected_first = models.BooleanField(
        "start with cases that a system under test corrects",
        default=False,
        help_text="If a system corrects nothing in a sentence, variants of it rarely break the "
        "system.",
    )
    against = models.JSONField(
        default=list, blank=True, help_text="The names of the systems under test."
    )

    objects = PublishedProjects()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if not self.actions:
            raise ValidationError(
                {"allow_replace": "Allow at least one of replacing, inserting and deleting."}
            )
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
        """The percentage of reviews that contain a planted error."""
        return self.gold_share if self.plants_faults else 0

    @property
    def lease(self) -> timedelta:
        return timedelta(minutes=self.lease_minutes)

    @property
    def time_to_take_up(self) -> timedelta:
        """How long returned or reassigned work waits for its person."""
        return timedelta(hours=self.return_hours)

    def limits(self, variants: int | None) -> Limits:
        """What the checks allow. `variants` is the number that a case needs, or None for any."""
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
    with_staged = models.Manager["Member"]()  # Quicker, where the project is known to be published.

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
    def state_label(self) -> str:
        """A crowd worker's membership ends with their work, also when nobody removed them."""
        has_left = self.quota is not None and self.state == self.State.REMOVED
        return "No longer in the study" if has_left else self.get_state_display()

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
        """Refuse unless this person has at least one of the roles."""
        if self.state == self.State.REMOVED:
            raise RemovedError(self.project)
        if not set(roles) & set(self.roles):
            names = get_text_list([role.label.lower() for role in roles])
            detail = gettext("You need the role of %(roles)s in this project.")
            raise PermissionDenied(detail % {"roles": names})

    def require_active(self, *roles: Role) -> None:
        """Like `require`, but also refuse someone who is paused."""
        self.require(*roles)
        if self.state == self.State.PAUSED:
            detail = gettext("Your work here is paused. An admin can resume it.")
            raise NotWorkingError("paused", detail)


class Invitation(OneTimeLink):
    project = models.ForeignKey(Project, models.PROTECT, related_name="invitations")
    made_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="invitations")
    roles = models.JSONField()
    is_qualified = models.BooleanField(default=False)
    note = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return self.note or f"Invitation {self.pk}"


class Question(models.Model):
    """One item of the qualification test: is this variant of this original valid?"""

    class Answer(models.TextChoices):
        SOUND = "sound", gettext_lazy("Valid: it adds no error, and the locked error stays")
        INCORRECT = "incorrect", gettext_lazy("Not correct: it adds an error")
        UNFAITHFUL = (
            "unfaithful",
            gettext_lazy("Not faithful: the locked error is gone or needs a different correction"),
        )

    project = models.ForeignKey(Project, models.PROTECT, related_name="questions")
    source = models.CharField(max_length=500, help_text="The original sentence, with its error.")
    target = models.CharField(max_length=500, help_text="The original sentence after correction.")
    variant = models.CharField(max_length=500, help_text="The changed sentence, before correction.")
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
