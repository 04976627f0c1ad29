"""Knox's tokens, in one query."""

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from spanlock_server.accounts.models import User
from spanlock_server.compiling import Compiled


class BearerToken(TokenAuthentication):  # type: ignore[misc]
    """Knox's own class also looks through the user's other tokens, on every request."""

    def authenticate_credentials(self, token: bytes) -> tuple[User, None]:
        found = _token.first(hash_token(token.decode(errors="replace")))
        if found is None or (found.expiry and found.expiry <= timezone.now()):
            raise AuthenticationFailed("Invalid token.")
        return found.user, None


@Compiled
def _token(digest: str) -> QuerySet[AuthToken]:
    tokens: QuerySet[AuthToken] = AuthToken.objects.select_related("user")
    return tokens.filter(digest=digest, user__is_active=True)


class BearerTokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    target_class = "spanlock_server.api.authentication.BearerToken"
