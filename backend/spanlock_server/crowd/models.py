import math
import re
import secrets
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from django.core.exceptions import ValidationError
from django.core.validators import (
    MaxValueValidator,
    MinValueValidator,
    RegexValidator,
    URLValidator,
)
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from spanlock_server.accounts.models import OneTimeLink
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.published import Published

PROLIFIC_ID = "PROLIFIC_PID"
PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc={code}"
CONSENT = gettext_noop(
    "You will rewrite or judge sentences by language learners, for research. What you submit may be"
    " published under a pseudonym. Your id on the platform is used to pay you, and is never"
    " published. You may stop at any time."
)
# For the estimate of a study's length. These are rough guesses, not measurements.
MINUTES_FOR_GUIDELINES = MINUTES_FOR_TEST = 5
MINUTES_PER_VARIANT: dict[str, Decimal] = {
    Role.ANNOTATOR: Decimal(1),
    Role.REVIEWER: Decimal("0.5"),
}
# No such text can be read as a formula, or as two values in a list.
WORD = RegexValidator(
    r"\A[A-Za-z0-9][\w.-]*\Z", "Use letters, digits, hyphens and underscores.", flags=re.ASCII
)


def new_secret() -> str:
    return secrets.token_urlsafe(18)


def new_code() -> str:
    return secrets.token_hex(4).upper()


def _code(label: str) -> "models.CharField[str, str]":
    return models.CharField(label, max_length=64, default=new_code, validators=[WORD])


def _money(label: str, text: str) -> "models.DecimalField[Decimal, Decimal]":
    least = [MinValueValidator(Decimal(0))]
    return models.DecimalField(
        label, max_digits=7, decimal_places=2, default=Decimal(0), validators=least, help_text=text
    )


class Ending(models.TextChoices):
    """Each has the study's field `code_<value>`."""

    COMPLETED = "completed"
    DECLINED = "declined"
    FAILED = "failed", "Failed the test"
    NO_WORK = "no_work", "Ran out of work"


class Study(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused", "Paused: nobody new can join"
        CLOSED = "closed", "Closed: everyone's work ends"

    project = models.ForeignKey(Project, models.PROTECT, related_name="studies")
    name = models.CharField(max_length=100, help_text="Workers see this name.")
    role = models.CharField(
        max_length=10,
        choices=[(role.value, role.label) for role in (Role.ANNOTATOR, Role.REVIEWER)],
        default=Role.ANNOTATOR,
    )
    places = models.PositiveSmallIntegerField(
        "number of places",
        validators=[MinValueValidator(1), MaxValueValidator(10_000)],
        help_text="If someone fails the test or leaves, their place becomes free again.",
    )
    cases_per_person = models.PositiveSmallIntegerField(
        "cases per worker",
        validators=[MinValueValidator(1), MaxValueValidator(1000)],
        help_text="A change applies only to workers who join afterwards.",
    )
    minutes_per_case = models.DecimalField(
        "expected time per case (minutes)",
        max_digits=4,
        decimal_places=1,
        null=True,
        blank=True,
        validators=[MinValueValidator(Decimal("0.1"))],
        help_text="Used for the total time on the consent page. If empty, Spanlock assumes one "
        "minute to write a variant, and half a minute to review one.",
    )
    consent = models.TextField(
        "consent text",
        max_length=20_000,
        default=CONSENT,
        help_text="You can use Markdown. The time and the pay are always shown above this text.",
    )
    state = models.CharField(max_length=6, choices=State, default=State.OPEN)
    secret = models.CharField(max_length=32, unique=True, default=new_secret)

    id_parameter = models.CharField(
        "ID parameter",
        max_length=40,
        default=PROLIFIC_ID,
        validators=[WORD],
        help_text="The name of the link parameter in which the platform sends a worker's ID.",
    )
    return_url = models.CharField(
        "return address",
        max_length=500,
        blank=True,
        default=PROLIFIC_RETURN,
        help_text="Write {code} where the completion code goes. If empty, workers copy their code.",
    )
    code_completed = _code("code for finishing")
    code_declined = _code("code for declining")
    code_failed = _code("code for failing the test")
    code_no_work = _code("code for running out of work")
    reward = _money(
        "pay per worker", "For finishing the study. With 0, workers are told to check the platform."
    )
    bonus = _money(
        "bonus per accepted variant",
        "For annotators only. If you lower it, those who have joined keep the higher bonus.",
    )
    currency = models.CharField(
        max_length=10, blank=True, default="", help_text="For example, GBP or USD."
    )

    objects = Published["Study"]()

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if len({self.code(ending) for ending in Ending}) < len(Ending):
            raise ValidationError({"code_completed": "The four codes must all be different."})
        if not self.is_prolific and self.return_url == PROLIFIC_RETURN:
            self.return_url = ""
        try:
            if self.return_url:
                URLValidator(["http", "https"])(self.way_back(Ending.COMPLETED))
        except ValidationError:
            raise ValidationError(
                {"return_url": "Enter an address that starts with http:// or https://."}
            ) from None

    @property
    def minutes(self) -> int:
        """About how long a worker needs, from consent to their code."""
        project = self.project
        per_case = (
            self.minutes_per_case or MINUTES_PER_VARIANT[self.role] * project.variants_per_case
        )
        for_test = MINUTES_FOR_TEST if project.requires_qualification else 0
        return MINUTES_FOR_GUIDELINES + for_test + math.ceil(per_case * self.cases_per_person)

    @property
    def pays_bonus(self) -> bool:
        """Reviewers write no variants, so they can earn none."""
        return bool(self.bonus) and self.role == Role.ANNOTATOR

    @property
    def reward_text(self) -> str:
        return f"{self.reward:.2f} {self.currency}".strip()

    @property
    def bonus_text(self) -> str:
        return f"{self.bonus:.2f} {self.currency}".strip()

    @property
    def consent_text(self) -> str:
        """In the page's language, unless the admin has written their own."""
        return gettext(CONSENT) if self.consent == CONSENT else self.consent

    @property
    def is_prolific(self) -> bool:
        return self.id_parameter == PROLIFIC_ID

    @property
    def query(self) -> str:
        """What follows the link on Prolific, which fills it in for each worker."""
        names = (PROLIFIC_ID, "STUDY_ID", "SESSION_ID") if self.is_prolific else ()
        return "&".join(f"{name}={{{{%{name}%}}}}" for name in names) or f"{self.id_parameter}="

    def id_in(self, query: Mapping[str, Any]) -> str:
        return str(query.get(self.id_parameter, "")).strip()

    def code(self, ending: str) -> str:
        return str(getattr(self, f"code_{ending}"))

    def way_back(self, ending: str) -> str:
        return self.return_url.replace("{code}", quote(self.code(ending)))


class Worker(models.Model):
    """Someone who has consented. Their account's name holds no id, so no id leaves this table."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="workers", db_index=False)
    member = models.OneToOneField(Member, models.PROTECT, related_name="worker")
    platform_id = models.CharField(max_length=100)
    platform_study = models.CharField(max_length=100, blank=True)
    platform_session = models.CharField(max_length=100, blank=True)
    consent = models.TextField(help_text="As they agreed to it.")
    promised_bonus = _money("promised bonus", "The study's bonus when they consented.")
    joined_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(null=True, help_text="Their last visit to the study's page.")
    browser_key = models.CharField(
        max_length=64, default="", help_text="The hash of a secret that only their browser has."
    )
    is_recalled = models.BooleanField(default=False, help_text="An admin sent their work back.")
    has_begun = models.BooleanField(default=False, help_text="They have seen the guidelines.")
    ending = models.CharField(max_length=10, choices=Ending, blank=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "platform_id"], name="worker_once")]

    def __str__(self) -> str:
        return self.platform_id

    def way_in(self, readmission: str) -> str:
        """The path of the link with this secret. The id lets the same browser use it again."""
        path = reverse("study-link", args=[self.study.secret, readmission])
        return f"{path}?{self.study.id_parameter}={self.platform_id}"


class Readmission(OneTimeLink):
    """Moves a worker's account to the browser that uses it."""

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"link for {self.worker}"
