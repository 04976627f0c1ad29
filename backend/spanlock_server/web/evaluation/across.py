"""Several submissions at once: their tables for a paper, and the cases that break them all."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from spanlock_server.evaluation import outcomes, splits
from spanlock_server.evaluation.ranking import variant_notes
from spanlock_server.evaluation.services import bundling
from spanlock_server.releases.selectors import release_for
from spanlock_server.web.pages import page, paged, user_of


def bundle(request: HttpRequest, pk: int) -> HttpResponse:
    actor, release = release_for(user_of(request), pk)
    if request.method == "POST":
        ticked = [it for it in request.POST.getlist("entries") if it.isdecimal() and len(it) < 19]
        bundling.ask(actor, release, list(map(int, ticked)), request.POST.get("split", ""))
        return redirect("bundle", pk)
    job = bundling.latest(actor, release)
    names = bundling.names(actor, release, job)
    return page(request, actor, "leaderboards/bundle.html", release=release, job=job, names=names)


def hardest(request: HttpRequest, pk: int) -> HttpResponse:
    actor, release = release_for(user_of(request), pk)
    split = splits.chosen(release, request.GET.get("split", ""))
    entries, numbers = outcomes.hardest(actor, release, split)
    rows = paged(request, numbers)
    return page(
        request,
        actor,
        "leaderboards/hardest.html",
        release=release,
        split=split,
        language=release.language,
        notes=variant_notes(entry.scores_on(split) for entry in entries),
        systems=len(entries),
        breaking_all=sum(count == len(entries) for _, count in numbers),
        rows=rows,
        cases=outcomes.breakages(entries, [number for number, _ in rows]),
    )


urlpatterns = [
    path("releases/<int:pk>/leaderboard/bundle/", bundle, name="bundle"),
    path("releases/<int:pk>/leaderboard/hardest/", hardest, name="hardest"),
]
