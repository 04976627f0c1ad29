"""Every failure leaves the API as `{"errors": [{"code", "detail", …}]}`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core import exceptions as django
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from drf_standardized_errors.handler import exception_handler
from rest_framework import exceptions
from rest_framework.fields import get_error_detail
from rest_framework.response import Response

from spanlock.errors import InputError
from spanlock_server.errors import RefusedError


def handle(error: Exception, context: Any) -> Response | None:
    match error:
        case RefusedError():
            return _response(error.errors, error.status)
        case InputError():
            return _response([asdict(item) for item in error.problems], HTTPStatus.BAD_REQUEST)
        case OperationalError() | InterfaceError() | OSError():
            return None  # Outages have one answer for pages and the API: `config.failures`.
        case django.ValidationError():
            error = exceptions.ValidationError(get_error_detail(error))
        case django.PermissionDenied():
            error = exceptions.PermissionDenied(str(error) or None)
        case django.SuspiciousOperation() | RecursionError():
            error = exceptions.ParseError("The request is too large or too deeply nested.")
    response = exception_handler(error, context)
    if response is not None:
        for item in response.data["errors"]:  # It may quote half a surrogate pair from the request.
            item["detail"] = item["detail"].encode(errors="replace").decode()
        response.data = {"errors": response.data["errors"]}
    return response


def _response(errors: Sequence[Mapping[str, object]], status: int) -> Response:
    return Response({"errors": errors}, status=status)


@login_not_required
@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    hint = "See /api/v1/docs/." if request.path.endswith("/") else "Routes end in a slash."
    errors = [{"code": "not_found", "detail": f"No such route. {hint}"}]
    return JsonResponse({"errors": errors}, status=HTTPStatus.NOT_FOUND)
