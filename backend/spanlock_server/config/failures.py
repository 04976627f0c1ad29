"""Plain answers for what goes wrong outside a view, or underneath it."""

import errno
import sqlite3
import sys
from http import HTTPStatus

import psycopg.errors
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views import defaults

RETRY_SECONDS = 5


def is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def answer(request: HttpRequest, status: HTTPStatus, code: str, detail: str) -> HttpResponse:
    """A page or the API's error, made without the database."""
    if is_api(request):
        return JsonResponse({"errors": [{"code": code, "detail": detail}]}, status=status)
    return HttpResponse(render_to_string("refused.html", {"reason": detail}), status=status)


def unavailable(request: HttpRequest) -> HttpResponse:
    detail = _("The database is not answering. What you saved before is safe. Try again shortly.")
    response = answer(request, HTTPStatus.SERVICE_UNAVAILABLE, "unavailable", detail)
    response["Retry-After"] = RETRY_SECONDS
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`. Unlike `process_exception`, it also sees failures of middleware."""
    error = sys.exception()
    if _is_out_of_space(error):
        detail = _(
            "The server is out of storage space, so this was not saved. What you saved before is"
            " safe. Tell the person who runs the server."
        )
        return answer(request, HTTPStatus.INSUFFICIENT_STORAGE, "store_full", detail)
    if isinstance(error, OperationalError | InterfaceError):
        return unavailable(request)
    if is_api(request):
        detail = _("The server had an error. The details are in its log.")
        return answer(request, HTTPStatus.INTERNAL_SERVER_ERROR, "error", detail)
    return defaults.server_error(request)


def _is_out_of_space(error: BaseException | None) -> bool:
    match error:
        case OSError(errno=errno.ENOSPC | errno.EDQUOT) | psycopg.errors.DiskFull():
            return True
        case sqlite3.Error(sqlite_errorcode=sqlite3.SQLITE_FULL):
            return True
        case OperationalError():
            return _is_out_of_space(error.__cause__)
    return False
