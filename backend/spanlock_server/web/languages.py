"""The language of the pages. The language of a project's sentences is a separate matter.

Only what annotators, reviewers and crowd workers see is translated. Every other page and API route
runs in English, so that no page mixes two languages and no export depends on who asked for it.
"""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.locale import LocaleMiddleware
from django.urls import ResolverMatch, path
from django.utils import translation
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page
from django.views.i18n import JavaScriptCatalog, set_language

from spanlock_server.projects.models import Member

TRANSLATED_MODULES = ("spanlock_server.web.work.", "spanlock_server.api.work.")
TRANSLATED_ROUTES = {
    "sign-in",
    "invitation",
    "forgot-password",
    "reset-password",
    "password",
    "email",
    "reminders",
    "home",
    "guidelines",
}
# The work pages also ask this route, for their notices.
STANDING = "api/v1/projects/<slug:slug>/standing/"


class LanguageMiddleware(LocaleMiddleware):
    """Django's choice of language, by cookie or by browser, for the routes that are translated."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: object, kwargs: object
    ) -> None:
        match = request.resolver_match
        if match and _is_translated(request, match):
            request.languages = settings.LANGUAGES  # type: ignore[attr-defined]
        else:
            translation.activate(settings.LANGUAGE_CODE)

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        response = super().process_response(request, response)
        translation.deactivate()  # Or the thread would keep this language.
        return response


def _is_translated(request: HttpRequest, match: ResolverMatch) -> bool:
    if match.view_name == "project":  # An admin's overview has the whole dashboard on it.
        members = Member.objects.filter(user=request.user.pk, project__slug=match.kwargs["slug"])
        return not members.filter(is_admin=True).exists()
    return (
        match.view_name in TRANSLATED_ROUTES
        or match.route == STANDING
        or match.func.__module__.startswith(TRANSLATED_MODULES)
    )


@login_not_required
@cache_control(no_cache=True)  # Browsers keep it and revalidate it, as they do the other scripts.
@conditional_page
def catalog(request: HttpRequest, language: str) -> HttpResponseBase:
    """The scripts' translations. The address names the language, since the page decides it."""
    if language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        return JavaScriptCatalog.as_view()(request)


@login_not_required
def choose(request: HttpRequest) -> HttpResponse:
    return set_language(request)


urlpatterns = [
    path("language/", choose, name="set_language"),
    path("language/<str:language>.js", catalog, name="javascript-catalog"),
]
