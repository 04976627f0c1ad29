from datetime import timedelta

from django.conf import settings
from knox.models import AuthToken

from spanlock_server.accounts.models import DemoLink, User
from spanlock_server.audit.services import record
from spanlock_server.errors import RefusedError

DEMO_LINK_LIFETIME = timedelta(days=1)


def find_user(username: str) -> User:
    if user := User.objects.filter(username=username, is_active=True).first():
        return user
    raise RefusedError("unknown_user", f"There is no account named “{username}”.", attr="username")


def create_token(user: User) -> str:
    """A new API token. Only its hash is stored, so it can be shown this once."""
    token: str = AuthToken.objects.create(user)[1]
    record("token.created", actor_id=user.pk)
    return token


def make_demo_link(user: User) -> str:
    if settings.PUBLIC_URL or not user.is_demo:
        raise RefusedError("no_demo", "Sign-in links are for demo accounts, outside production.")
    return DemoLink.issue(DEMO_LINK_LIFETIME, user=user)


def use_demo_link(secret: str) -> User | None:
    link = None if settings.PUBLIC_URL else DemoLink.find(secret)
    return link.user if link and link.spend() else None
