"""Show a service's refusal on the page that asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from urllib.parse import urlsplit

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy
from django_htmx.http import HttpResponseClientRefresh

from spanlock.errors import InputError
from spanlock_server.crowd.models import Worker
from spanlock_server.errors import GoneError, RefusedError, RemovedError
from spanlock_server.importing.recipes import for_forms

GONE = gettext_lazy(
    "Nothing was changed. This item was not found: it may have been removed after you opened the"
    " page. Go back and reload the page."
)


@contextmanager
def shown_on(form: BaseForm) -> Iterator[None]:
    """Turn a refusal into the form's errors, so that nothing typed is lost."""
    try:
        yield
    except RefusedError as error:
        field = error.context.get("attr")
        form.add_error(str(field) if field in form.fields else None, for_forms(error))
    except InputError as error:
        for line in for_forms(error).splitlines():
            form.add_error(None, line)
    except ValidationError as error:
        form.add_error(None, error.messages)


class RefusalMiddleware(MiddlewareMixin):
    """For a button without a form to fill: go back to its page, and say why not."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        referrer = request.headers.get("Referer", "")
        is_ours = url_has_allowed_host_and_scheme(referrer, request.get_host())
        is_button = request.method == "POST" and is_ours
        if isinstance(error, GoneError) or (isinstance(error, Http404) and is_button):
            reason = str(error) if isinstance(error, GoneError) else GONE
            return render(request, "refused.html", {"reason": reason}, status=HTTPStatus.NOT_FOUND)
        if not isinstance(error, RefusedError | InputError):
            return None
        if isinstance(error, RemovedError) and (slug := _study_of(request)):
            return redirect("study-step", slug)  # Which has their code.
        if is_button and not isinstance(error, RemovedError):
            messages.error(request, for_forms(error))
            return redirect(referrer)
        status = error.status if isinstance(error, RefusedError) else HTTPStatus.BAD_REQUEST
        template = "removed.html" if isinstance(error, RemovedError) else "refused.html"
        return render(request, template, {"reason": for_forms(error)}, status=status)


def _study_of(request: HttpRequest) -> str | None:
    workers = Worker.objects.filter(member__user=request.user.pk)
    return workers.values_list("study__project__slug", flat=True).first()


class ReloadToSignIn(MiddlewareMixin):
    """htmx would follow a redirect to the sign-in page, and swap that into the part that polls."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if "HX-Request" not in request.headers:
            return response
        if urlsplit(response.get("Location", "")).path == reverse("sign-in"):
            return HttpResponseClientRefresh()
        return response
