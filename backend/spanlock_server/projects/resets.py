"""Password reset links, which stop working when the account's reach or its admins change."""

from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.utils.http import urlsafe_base64_encode

from spanlock_server.accounts.models import User
from spanlock_server.projects.models import Member, Role


class _Tokens(PasswordResetTokenGenerator):
    """An admin who made a link must not get into a project through it that they cannot open now."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        projects = Member.objects.current().filter(user=user).values("project")
        admins = Member.objects.with_role(Role.ADMIN).filter(project__in=projects)
        reach = user.creates_projects, sorted(admins.values_list("pk", flat=True))
        return f"{super()._make_hash_value(user, timestamp)}{reach}"


TOKENS = _Tokens()


def link_arguments(user: User) -> tuple[str, str]:
    """The two parts of a link that sets a new password once, within three days."""
    return urlsafe_base64_encode(str(user.pk).encode()), TOKENS.make_token(user)
