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

from spanlock_server.accounts.models import OneTimeLink
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.published import Published

PROLIFIC_ID = "PROLIFIC_PID"
PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc={code}"
CONSENT = (
    "You will rewrite or judge sentences by language learners, for research. What you submit may be"
    " published under a pseudonym. Your id on the platform is used to pay you, and is never"
    " published. You may stop at any time."
)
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
        PAUSED = "paused", "Paused: nobody new may join"
        CLOSED = "closed", "Closed: everyone's work ends"

    project = models.ForeignKey(Project, models.PROTECT, related_name="studies")
    name = models.CharField(max_length=100, help_text="Workers see it.")
    role = models.CharField(
        max_length=10,
        choices=[(role.value, role.label) for role in (Role.ANNOTATOR, Role.REVIEWER)],
        default=Role.ANNOTATOR,
    )
    places = models.PositiveSmallIntegerField(
        validators=[MinValueValidator(1), MaxValueValidator(10_000)],
        help_text="The place of someone who fails the test or leaves is free again.",
    )
    cases_per_person = models.PositiveSmallIntegerField(
        "cases for each person",
        validators=[MinValueValidator(1), MaxValueValidator(1000)],
        help_text="Those who have joined keep their number.",
    )
    consent = models.TextField(max_length=20_000, default=CONSENT, help_text="Markdown.")
    state = models.CharField(max_length=6, choices=State, default=State.OPEN)
    secret = models.CharField(max_length=32, unique=True, default=new_secret)

    id_parameter = models.CharField(
        max_length=40,
        default=PROLIFIC_ID,
        validators=[WORD],
        help_text="The part of the address in which the platform sends a worker's id.",
    )
    return_url = models.CharField(
        "return address",
        max_length=500,
        blank=True,
        default=PROLIFIC_RETURN,
        help_text="With {code} where the code goes. If it is empty, workers copy their code.",
    )
    code_completed = _code("code for finishing")
    code_declined = _code("code for declining")
    code_failed = _code("code for failing the test")
    code_no_work = _code("code for running out of work")
    reward = _money("reward", "For one person, in your platform's currency.")
    bonus = _money("bonus", "For each accepted variant.")

    objects = Published["Study"]()

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if len({self.code(ending) for ending in Ending}) < len(Ending):
            raise ValidationError({"code_completed": "The four codes must differ."})
        if not self.is_prolific and self.return_url == PROLIFIC_RETURN:
            self.return_url = ""
        try:
            if self.return_url:
                URLValidator(["http", "https"])(self.way_back(Ending.COMPLETED))
        except ValidationError:
            raise ValidationError({"return_url": "Give an http:// or https:// address."}) from None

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
