"""A person's own API tokens. Each goes by its first characters, which alone are stored."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from knox.models import AuthToken

from spanlock_server.accounts.models import User
from spanlock_server.audit.services import record


def tokens(user: User) -> QuerySet[Any]:
    found: QuerySet[Any] = AuthToken.objects.filter(user=user).order_by("-created")
    return found


@transaction.atomic
def revoke(user: User, key: str) -> None:
    get_object_or_404(tokens(user), token_key=key).delete()
    record("token.revoked", actor_id=user.pk)


def revoke_all(user: User) -> int:
    """How many there were."""
    count: int = tokens(user).delete()[0]
    if count:
        record("tokens.revoked", actor_id=user.pk, count=count)
    return count
