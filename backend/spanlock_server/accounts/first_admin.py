"""The way into a new installation: a link that makes its first admin."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q

from spanlock_server.accounts.models import SetupLink, User
from spanlock_server.audit.services import record
from spanlock_server.errors import ConflictError, RefusedError

LINK_LIFETIME = timedelta(days=1)
HAS_ADMIN = "This installation already has an admin."


def is_needed() -> bool:
    """Whether nobody can create a project. The demo's accounts, without passwords, do not count."""
    creators = User.objects.filter(Q(is_superuser=True) | Q(can_create_projects=True))
    return not creators.filter(is_demo=False).exists()


@transaction.atomic
def make_link() -> str:
    """The secret of a new link. Earlier ones stop working."""
    if not is_needed():
        detail = f"{HAS_ADMIN} Use `changepassword` to get in, or `createsuperuser` for another."
        raise RefusedError("has_admin", detail)
    SetupLink.objects.all().delete()
    return SetupLink.issue(LINK_LIFETIME)


def find_link(secret: str) -> SetupLink:
    if not is_needed():
        raise RefusedError("has_admin", f"{HAS_ADMIN} Sign in, or ask them for an invitation.")
    if link := SetupLink.find(secret):
        return link
    raise RefusedError(
        "link_used",
        "This link has expired, or a newer one has replaced it. For a new one, start the server "
        "again or run `spanlock-server setup_link`.",
    )


@transaction.atomic
def sign_up(link: SetupLink, user: User) -> User:
    """Save the new account `user` as a superuser, and use `link` up."""
    if not link.spend():
        raise ConflictError("link_used", "This link has been used or has expired.")
    user.is_superuser = user.is_staff = True
    user.save()
    record("account.first_admin", actor_id=user.pk)
    return user
