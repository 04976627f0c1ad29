"""Probes for whatever watches the server."""

from http import HTTPStatus

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from spanlock_server.jobs import selectors
from spanlock_server.operations import mail


@require_safe
def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


@require_safe
def ready(request: HttpRequest) -> JsonResponse:
    try:
        database, worker = True, selectors.worker_is_alive()
    except Error:
        database = worker = False
    parts = {"database": database, "broker": selectors.broker_answers(), "worker": worker}
    if database and selectors.models_are_stalled():
        parts["models"] = False
    status = HTTPStatus.OK if all(parts.values()) else HTTPStatus.SERVICE_UNAVAILABLE
    # Failed mail leaves the status alone: only a later mail could show that it works again.
    return JsonResponse(
        parts | (_mail() if database and settings.SENDS_MAIL else {}), status=status
    )


def _mail() -> dict[str, object]:
    if failure := mail.last_failure():
        return {"mail": False, "mail_error": failure.data["cause"], "mail_failed_at": failure.at}
    return {"mail": True}
