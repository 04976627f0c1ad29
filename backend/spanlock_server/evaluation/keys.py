"""Researchers' keys for their endpoints: encrypted while a run needs them, then dropped."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from spanlock.systems import PredictionError
from spanlock_server.evaluation.models import Submission
from spanlock_server.jobs.models import Job


def seal(key: str) -> str:
    return key and _cipher().encrypt(key.encode()).decode()


def unseal(sealed: str) -> str:
    try:
        return sealed and _cipher().decrypt(sealed).decode()
    except InvalidToken:
        message = "The server's secret has changed, so your key cannot be read. Submit again."
        raise PredictionError(message) from None


def drop(submission: Submission) -> None:
    Submission.objects.filter(pk=submission.pk).update(sealed_key="")


def drop_unneeded() -> None:
    """For runs that ended with no worker there to drop their key."""
    ended = Submission.objects.exclude(sealed_key="").filter(
        job__state__in=[Job.State.FAILED, Job.State.CANCELLED]
    )
    for submission in ended:
        drop(submission)


def _cipher() -> Fernet:
    secret = salted_hmac("spanlock.evaluation.keys", "", algorithm="sha256")
    return Fernet(urlsafe_b64encode(secret.digest()))
