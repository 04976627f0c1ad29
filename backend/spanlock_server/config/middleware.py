"""What happens to every request: probes are answered, the rest logged and held to limits."""

import logging
import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.db import connection
from django.db.models import BigIntegerField
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from spanlock_server.config import failures
from spanlock_server.operations import health, metrics

logger = logging.getLogger("spanlock_server.requests")

# A client that is cut off while it sends may miss the answer, so a refused body of up to this size
# is read and thrown away.
SKIPPED_BYTES = 64 * 2**20
WRITERS_AT_ONCE = 56  # Of the 64 threads that a process has on SQLite.

Respond = Callable[[HttpRequest], HttpResponse]

PROBES: dict[str, Respond] = {
    "/healthz": health.alive,
    "/readyz": health.ready,
    "/metrics": metrics.scrape,
}


def answer_probes(respond: Respond) -> Respond:
    """Monitors call a process directly, with neither TLS nor the public host name."""
    return lambda request: PROBES.get(request.path, respond)(request)


def log_requests(respond: Respond) -> Respond:
    """One line a request. It names the route, since a path or a query may hold a secret."""

    def logged(request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = respond(request)
        if not request.path.startswith(settings.STATIC_URL):
            match = request.resolver_match
            fields = {
                "method": request.method,
                "route": f"/{match.route}" if match else None,
                "status": response.status_code,
                "ms": round(1000 * (time.monotonic() - started)),
            }
            logger.info("%(method)s %(route)s %(status)s", fields, extra=fields)
        return response

    return logged


def limit_writers(respond: Respond) -> Respond:
    """Keep threads free for reads and probes, however many wait for SQLite's write lock."""
    if connection.vendor != "sqlite":
        raise MiddlewareNotUsed
    places = threading.Semaphore(WRITERS_AT_ONCE)

    def limited(request: HttpRequest) -> HttpResponse:
        if request.method in ("GET", "HEAD"):
            return respond(request)
        if not places.acquire(blocking=False):
            return failures.unavailable(request)
        try:
            return respond(request)
        finally:
            places.release()

    return limited


class Limits(MiddlewareMixin):
    """Refuse a large body before it is spooled, and what no database can look up."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            detail = _("The address contains a NUL character, which is not allowed.")
            return failures.answer(request, HTTPStatus.BAD_REQUEST, "bad_address", detail)
        declared = request.headers.get("Content-Length", "")
        if not declared and "Transfer-Encoding" in request.headers:
            # Django would take the body for empty.
            detail = _("Send the request with a Content-Length header.")
            return failures.answer(request, HTTPStatus.LENGTH_REQUIRED, "length_required", detail)
        if declared.isdecimal() and int(declared) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            return _refuse_large(request, int(declared))
        return None

    def process_view(
        self, request: HttpRequest, view: object, args: object, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        numbers = (value for value in kwargs.values() if isinstance(value, int))
        if any(number > BigIntegerField.MAX_BIGINT for number in numbers):
            detail = _("Nothing was found. The number in the address is too large.")
            return failures.answer(request, HTTPStatus.NOT_FOUND, "not_found", detail)
        return None


def _refuse_large(request: HttpRequest, size: int) -> HttpResponse | None:
    """Only a signed-in user's files may be large. The API authenticates before it reads."""
    most, advice = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, ""
    if request.content_type == "multipart/form-data":
        if failures.is_api(request) or request.user.is_authenticated:
            most, advice = settings.UPLOAD_BYTES, _("Compress the file with gzip, or split it.")
        else:
            advice = _("Sign in to upload files.")
    if size <= most:
        return None
    if size <= SKIPPED_BYTES:
        while request.read(2**20):
            pass
    detail = _("The request is larger than the limit of %(size)g MB.") % {"size": most / 2**20}
    detail = f"{detail} {advice}".strip()
    return failures.answer(request, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", detail)
