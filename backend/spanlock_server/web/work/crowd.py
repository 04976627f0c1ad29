"""A crowd worker's way: the study's link, consent, the guidelines, and at the end their code.

An id opens nothing, since it is no secret. A browser gets a secret before it consents, and is known
by that even if the reply that signs it in is lost.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from spanlock_server.crowd import selectors, services
from spanlock_server.crowd.models import Ending, Study, Worker
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Member, Role
from spanlock_server.web.pages import user_of

BROWSER_COOKIE = "spanlock_browser"


@login_not_required
@never_cache
def arrive(request: HttpRequest, secret: str, readmission: str = "") -> HttpResponse:
    """The study's link or, with the secret of a `readmission`, one worker's way back in."""
    study = get_object_or_404(Study, secret=secret)
    platform_id, browser = study.id_in(request.GET), request.COOKIES.get(BROWSER_COOKIE, "")
    is_in = request.user.is_authenticated and selectors.has_joined(user_of(request), study)
    if is_in and not readmission:
        return redirect("study-step", study.project.slug)
    if known := services.recognise(study, platform_id, browser):
        return _go_on(request, known)
    answer = request.POST.get("consent")
    try:
        if readmission and request.method == "POST":
            return _go_on(request, services.come_back(study, readmission, browser))
        if readmission:
            selectors.readmission(study, readmission)
            return _ask(request, study, "studies/back.html", browser)
        if answer == "yes":
            return _go_on(request, services.join(study, request.GET, browser))
        if answer == "no":
            return _ended(request, study, Ending.DECLINED)
        services.check_arrival(study, platform_id)
    except RefusedError as error:
        context = {"study": study, "reason": error.detail}
        return render(request, "studies/refused.html", context, status=error.status)
    return _ask(request, study, "studies/consent.html", browser)


def _ask(request: HttpRequest, study: Study, template: str, browser: str) -> HttpResponse:
    response = render(request, template, {"study": study})
    response.set_cookie(
        BROWSER_COOKIE,
        browser or secrets.token_urlsafe(),
        max_age=timedelta(days=90),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _go_on(request: HttpRequest, worker: Worker) -> HttpResponse:
    login(request, worker.member.user)
    return redirect("study-step", worker.study.project.slug)


@never_cache
def step(request: HttpRequest, slug: str) -> HttpResponse:
    """The worker's next step. Every other page of theirs leads back here."""
    worker = selectors.own_worker(user_of(request), slug)
    services.note_visit(worker)
    if request.method == "POST":
        services.begin(worker)
        return redirect("study-step", slug)
    worker = services.settle(worker)
    study, member = worker.study, worker.member
    if worker.ending:
        return _ended(request, study, worker.ending)
    if member.state == Member.State.PAUSED:
        reason = _("The researchers have paused your work. Send them a message on the platform.")
        return render(request, "studies/refused.html", {"study": study, "reason": reason})
    if not worker.has_begun:
        return render(request, "studies/guidelines.html", {"study": study, "member": member})
    if member.must_qualify:
        return redirect("qualification", slug)
    if not services.has_work(worker):
        reason = _("Your next case is being prepared. Please wait: it will open automatically.")
        response = render(request, "studies/refused.html", {"study": study, "reason": reason})
        response["Refresh"] = "3"
        return response
    return redirect("annotate" if study.role == Role.ANNOTATOR else "review", slug)


def _ended(request: HttpRequest, study: Study, ending: str) -> HttpResponse:
    shown = {"name": study.name, "code": study.code(ending), "way_back": study.way_back(ending)}
    return render(request, "studies/ended.html", {"ending": ending, **shown})


urlpatterns = [
    path("studies/<str:secret>/", arrive, name="study-link"),
    path("studies/<str:secret>/<str:readmission>/", arrive, name="study-link"),
    path("projects/<slug:slug>/study/", step, name="study-step"),
]
