"""Limits on how often something may be tried."""

import hashlib
import math
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from spanlock_server.accounts.models import Throttle
from spanlock_server.errors import ThrottledError


@dataclass(frozen=True, slots=True)
class Rate:
    """At most `limit` of `what` for one subject in `minutes`."""

    what: str
    limit: int
    minutes: int

    def hit(self, subject: object) -> None:
        """Count one attempt, or refuse it. Call it outside a transaction that may roll back."""
        now = timezone.now()
        Throttle.objects.filter(until__lte=now).delete()
        window, _is_new = Throttle.objects.get_or_create(
            key=self._key(subject), defaults={"until": now + timedelta(minutes=self.minutes)}
        )
        room = Throttle.objects.filter(pk=window.pk, count__lt=self.limit)
        if not room.update(count=F("count") + 1):
            wait = math.ceil((window.until - now) / timedelta(minutes=1))
            detail = _("Too many %(what)s. Try again in %(minutes)s min.")
            raise ThrottledError("throttled", detail % {"what": _(self.what), "minutes": wait})

    def forget(self, subject: object) -> None:
        Throttle.objects.filter(key=self._key(subject)).delete()

    def _key(self, subject: object) -> str:
        return hashlib.sha256(f"{self.what} {subject}".encode()).hexdigest()


SIGN_INS_BY_NAME = Rate(gettext_noop("attempts to sign in to this account"), limit=10, minutes=15)
SIGN_INS_BY_ADDRESS = Rate(
    gettext_noop("attempts to sign in from this address"), limit=300, minutes=15
)
RESET_MAILS = Rate(gettext_noop("requests for a password reset"), limit=10, minutes=60)
INVITATIONS = Rate("invitations", limit=200, minutes=60)
FEEDBACK = Rate(gettext_noop("requests for feedback"), limit=60, minutes=1)
INVITATION_TRIES = Rate(gettext_noop("attempts to use an invitation"), limit=300, minutes=15)
UPLOADS = Rate("uploads", limit=120, minutes=60)
