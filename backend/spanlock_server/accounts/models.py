import hashlib
import secrets
from datetime import timedelta
from typing import Any, ClassVar, Self

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.utils import timezone


class Users(UserManager["User"]):
    use_in_migrations = False

    def named(self, name: str) -> list["User"]:
        """The account with exactly this name or, failing that, those that have it in another case.

        `createsuperuser` once allowed names that differ only in case, so there may be several.
        """
        if exact := list(self.filter(username=name)):
            return exact
        # In Python, because SQLite ignores the case of ASCII letters only.
        names = self.values_list("username", flat=True)
        alike = [other for other in names if other.casefold() == name.casefold()]
        return list(self.filter(username__in=alike).order_by("pk"))

    def get_by_natural_key(self, username: str | None) -> "User":
        """Django signs people in with this, and `createsuperuser` asks it if a name is taken."""
        found = self.named(username or "")
        if len(found) != 1:
            raise self.model.DoesNotExist
        return found[0]


class User(AbstractUser):
    can_create_projects = models.BooleanField(default=False)
    is_demo = models.BooleanField(default=False)
    wants_reminders = models.BooleanField(default=True)
    reminded_at = models.DateTimeField(null=True, blank=True)

    objects: ClassVar[Users] = Users()

    @property
    def creates_projects(self) -> bool:
        return self.is_superuser or self.can_create_projects

    @property
    def is_crowd_worker(self) -> bool:
        return self.memberships.exclude(quota=None).exists()


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class OneTimeLink(models.Model):
    """A secret that works once, for a while. Only its hash is stored."""

    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, lifetime: timedelta, **fields: Any) -> str:
        secret = secrets.token_urlsafe(24)
        expires_at = timezone.now() + lifetime
        cls._default_manager.create(digest=_digest(secret), expires_at=expires_at, **fields)
        return secret

    @classmethod
    def usable(cls) -> models.QuerySet[Self]:
        return cls._default_manager.filter(used_at=None, expires_at__gt=timezone.now())

    @classmethod
    def find(cls, secret: str) -> Self | None:
        return cls.usable().filter(digest=_digest(secret)).first()

    def spend(self) -> bool:
        """Use the link up. Of several who try at once, one gets True."""
        return bool(self.usable().filter(pk=self.pk).update(used_at=timezone.now()))


class DemoLink(OneTimeLink):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"sign-in link for {self.user}"


class SetupLink(OneTimeLink):
    """Makes the first admin of an installation."""

    def __str__(self) -> str:
        return "setup link"


class TokenDetails(models.Model):
    """What Knox does not keep about a token. An older token gets its row when it is next used."""

    token = models.OneToOneField(
        "knox.AuthToken", models.CASCADE, primary_key=True, related_name="details"
    )
    name = models.CharField(max_length=100, blank=True)
    used_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "token details"

    def __str__(self) -> str:
        return self.name


class Throttle(models.Model):
    """Attempts at something in one window of time, counted across all processes."""

    key = models.CharField(max_length=64, unique=True)
    count = models.PositiveIntegerField(default=0)
    until = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key
