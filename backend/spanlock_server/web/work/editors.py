"""The pages for annotating, reviewing and adjudicating. Their scripts use the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.csrf import ensure_csrf_cookie

from spanlock_server.web.pages import actor_in, page
from spanlock_server.web.work import practice
from spanlock_server.workflow.eligibility import is_kept_for_review
from spanlock_server.workflow.models import Activity
from spanlock_server.workflow.selectors import assignments


@ensure_csrf_cookie
def work(request: HttpRequest, slug: str, kind: Activity) -> HttpResponse:
    actor = actor_in(request, slug, kind.role)
    if actor.must_qualify and not assignments.holds_any(actor, kind):
        return redirect("qualification", slug)
    is_kept = is_kept_for_review(actor)
    if kind is Activity.ANNOTATION and not is_kept and practice.is_due(request, actor):
        return practice.show(request, actor)
    template = "work/annotate.html" if kind is Activity.ANNOTATION else "work/judge.html"
    return page(request, actor, template, kind=kind, is_kept=is_kept)


urlpatterns = [
    path("projects/<slug:slug>/annotate/", work, {"kind": Activity.ANNOTATION}, name="annotate"),
    path("projects/<slug:slug>/practice/", practice.practice, name="practice"),
    path("projects/<slug:slug>/review/", work, {"kind": Activity.REVIEW}, name="review"),
    path(
        "projects/<slug:slug>/adjudicate/", work, {"kind": Activity.ADJUDICATION}, name="adjudicate"
    ),
]
