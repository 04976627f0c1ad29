from datetime import timedelta

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from knox.models import AuthToken

from spanlock.files.text import tidy
from spanlock_server.accounts.models import DemoLink, TokenDetails, User
from spanlock_server.audit.services import record
from spanlock_server.errors import RefusedError

DEMO_LINK_LIFETIME = timedelta(days=1)


def find_user(username: str) -> User:
    """The active account with this name, in any letter case. A crowd worker's is refused."""
    found = [user for user in User.objects.named(username) if user.is_active]
    if any(user.is_crowd_worker for user in found):
        detail = f"“{username}” is a crowd worker's account, which is only for their study."
        raise RefusedError("crowd_worker", detail, attr="username")
    if len(found) == 1:
        return found[0]
    if found:
        names = " and ".join(f"“{user}”" for user in found)
        detail = f"There are accounts named {names}. Type the one that you mean exactly."
        raise RefusedError("ambiguous_user", detail, attr="username")
    raise RefusedError("unknown_user", f"There is no account named “{username}”.", attr="username")


@transaction.atomic
def set_email(user: User, address: str) -> None:
    """Set the address to which reset links go. An empty one removes it."""
    user.email = User.objects.normalize_email(address)
    user.save(update_fields=["email"])
    record("email.changed", actor_id=user.pk)


def require_tokens_allowed(user: User) -> None:
    if user.is_crowd_worker:
        raise PermissionDenied("Crowd workers work in the browser, and cannot create API tokens.")


@transaction.atomic
def create_token(user: User, name: str = "") -> str:
    """A new API token. Only its hash is stored, so it can be shown this once."""
    require_tokens_allowed(user)
    stored, token = AuthToken.objects.create(user)
    details = TokenDetails(token=stored, name=tidy(name))
    details.clean_fields(exclude=["used_at"])
    details.save()
    record("token.created", actor_id=user.pk)
    return str(token)


def make_demo_link(user: User) -> str:
    if settings.PUBLIC_URL or not user.is_demo:
        raise RefusedError("no_demo", "Sign-in links are for demo accounts, outside production.")
    return DemoLink.issue(DEMO_LINK_LIFETIME, user=user)


def use_demo_link(secret: str) -> User | None:
    link = None if settings.PUBLIC_URL else DemoLink.find(secret)
    return link.user if link and link.spend() else None
