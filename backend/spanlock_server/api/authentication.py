"""Knox's tokens, in one query."""

from django.utils import timezone
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from spanlock_server.accounts.models import User
from spanlock_server.accounts.tokens import note_use


class BearerToken(TokenAuthentication):  # type: ignore[misc]
    """Knox's own class also looks through the user's other tokens, on every request."""

    def authenticate_credentials(self, token: bytes) -> tuple[User, None]:
        digest = hash_token(token.decode(errors="replace"))
        # Not `first`: Django is slow to order so wide a row, and this runs on every request.
        tokens = AuthToken.objects.select_related("user", "details")
        found = next(iter(tokens.filter(digest=digest)), None)
        has_expired = found and found.expiry and found.expiry <= timezone.now()
        if found is None or has_expired or not found.user.is_active:
            raise AuthenticationFailed("The token is invalid or has expired. Create a new one.")
        note_use(found)
        return found.user, None


class BearerTokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    target_class = "spanlock_server.api.authentication.BearerToken"
