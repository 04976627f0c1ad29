"""An admin's page about the reviewers' accuracy, from which they resume a paused one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from spanlock_server.projects import selectors
from spanlock_server.web.pages import actor_in, page, paged
from spanlock_server.workflow.selectors import measuring
from spanlock_server.workflow.services import pausing


def quality(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug)
    rows = paged(request, measuring.reviewers(actor))
    report = measuring.report(actor, rows)
    return page(request, actor, "dashboard/quality.html", report=report, rows=rows)


@require_POST
def resume(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    member = selectors.member_or_model(actor, pk)
    if pausing.resume(actor, member):
        messages.success(
            request, f"{member} can work again. Their earlier mistakes stay on this page."
        )
    else:
        messages.info(request, f"{member} is not paused, so nothing has changed.")
    return redirect("quality", slug)


urlpatterns = [
    path("projects/<slug:slug>/quality/", quality, name="quality"),
    path("projects/<slug:slug>/people/<int:pk>/resume/", resume, name="resume"),
]
