"""Researchers' keys for their endpoints: encrypted while a run needs them, then dropped."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.db.models import Q
from django.utils.crypto import salted_hmac

from spanlock.systems.endpoint import PUBLIC_PARAMETER
from spanlock.systems.protocol import PredictionError
from spanlock_server.evaluation.models import Submission
from spanlock_server.jobs.models import Job

HIDDEN = "[hidden]"


def public_url(endpoint: str) -> str:
    """The endpoint as it may be stored and shown: without the parts that may be a key."""
    base, _, query = endpoint.partition("#")[0].partition("?")
    parts = list(filter(None, query.split("&")))
    shown = [part for part in parts if part.startswith(f"{PUBLIC_PARAMETER}=")]
    if shown != parts:
        shown.append(HIDDEN)
    return f"{base}?{'&'.join(shown)}" if shown else base


def sealed_fields(endpoint: str, key: str) -> dict[str, str]:
    """A submission's fields for this endpoint and key."""
    public = public_url(endpoint)
    return {
        "endpoint": public,
        "sealed_query_secret": seal(endpoint) if public.endswith(HIDDEN) else "",
        "sealed_key": seal(key),
    }


def seal(key: str) -> str:
    """`key` encrypted with the server's secret, for storing."""
    return key and _cipher().encrypt(key.encode()).decode()


def unseal(sealed: str) -> str:
    """The key that `seal` encrypted."""
    try:
        return sealed and _cipher().decrypt(sealed).decode()
    except InvalidToken:
        message = (
            "The stored API key cannot be read, because the server's secret has changed. Enter the"
            " key again."
        )
        raise PredictionError(message) from None


def drop(submission: Submission) -> None:
    Submission.objects.filter(pk=submission.pk).update(sealed_key="", sealed_query_secret="")


def drop_unneeded() -> None:
    """For runs that ended with no worker there to drop their key."""
    Submission.objects.filter(
        ~Q(sealed_key="") | ~Q(sealed_query_secret=""),
        job__state__in=[Job.State.FAILED, Job.State.CANCELLED],
    ).update(sealed_key="", sealed_query_secret="")


def _cipher() -> Fernet:
    secret = salted_hmac("spanlock.evaluation.keys", "", algorithm="sha256")
    return Fernet(urlsafe_b64encode(secret.digest()))
