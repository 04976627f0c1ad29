"""A project's first page: a person's own work, and for admins the state of the campaign."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from spanlock.files.spreadsheets import write_csv
from spanlock_server.assistance.selectors import systems_under_test
from spanlock_server.downloads import attachment
from spanlock_server.evaluation.selectors import retry_obstacle
from spanlock_server.evaluation.services.resuming import retry_job
from spanlock_server.jobs.naming import name_of
from spanlock_server.jobs.selectors import failed_jobs, worker_is_alive
from spanlock_server.projects.checklist import checklist
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.services import dismiss_job
from spanlock_server.web.campaign.tables import MIX, tables
from spanlock_server.web.pages import PAGE_SIZE, actor_in, page, paged
from spanlock_server.workflow.eligibility import has_begun, is_kept_for_review
from spanlock_server.workflow.selectors import measuring, workload
from spanlock_server.workflow.selectors.dashboard import dashboard, workforce

FAILED_JOBS_SHOWN = 20


def project_home(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug)
    if actor.quota is not None:
        return redirect("study-step", slug)
    if actor.roles == [Role.RESEARCHER]:
        return redirect("releases", slug)
    context: dict[str, Any] = {}
    if waiting := workload.waiting(actor):
        context.update(waiting=waiting, standing=workload.standing(actor))
        context.update(assigned=workload.assigned(actor), is_kept=is_kept_for_review(actor))
    if actor.is_admin:
        context.update(_campaign(request, actor))
    return page(request, actor, "dashboard/home.html", **context)


def _campaign(request: HttpRequest, actor: Member) -> dict[str, Any]:
    rows = paged(request, workforce(actor))
    board, slug = dashboard(actor, rows, most_pairs=PAGE_SIZE), actor.project.slug
    figures = tables(board)
    cases = reverse("cases", args=[slug])
    links = {
        "flagged": (f"{cases}?stage=flagged", "Show the flagged cases"),
        "paused": (reverse("quality", args=[slug]), "Show their mistakes"),
        "rejects_most": (reverse("quality", args=[slug]), "Show their reasons"),
        "out_of_attempts": (reverse("people", args=[slug]), "Go to People"),
        "failed_jobs": ("#failed-jobs", "Show why"),
    }
    stuck = (f"{cases}?only=stuck", "Show these cases")
    return {
        "board": board,
        "rows": rows,
        "notices": [(item, *links.get(item.code, stuck)) for item in board.notices],
        "may_be_stuck": any(item.code not in links for item in board.notices),
        "has_begun": has_begun(actor.project),
        "has_agreement": any(value.variants for value in board.agreement.values()),
        "no_gold": measuring.no_gold(actor.project),
        "no_faults": measuring.no_faults(actor.project),
        "tables": figures,
        "mix": [figures[trait] for trait in MIX if figures[trait].has_figures],
        "systems_under_test": systems_under_test(actor),
        "steps": checklist(actor.project),
        "failed_jobs": [
            (job, name_of(job), retry_obstacle(job))
            for job in failed_jobs(actor.project_id)[:FAILED_JOBS_SHOWN]
        ],
        "worker_is_alive": worker_is_alive(),
    }


def table_csv(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    table = tables(dashboard(actor_in(request, slug))).get(name)
    if table is None:
        raise Http404
    content = b"".join(write_csv(table.cells()))
    return attachment(f"{slug}-{name}.csv", "text/csv; charset=utf-8", content)


@require_POST
def retry(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    job = retry_job(actor_in(request, slug), pk)
    messages.success(request, f"This job will run again: {name_of(job)}.")
    return redirect("project", slug)


@require_POST
def dismiss(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    job = dismiss_job(actor_in(request, slug), pk)
    messages.success(request, f"This job was removed from the list: {name_of(job)}.")
    return redirect("project", slug)


urlpatterns = [
    path("projects/<slug:slug>/", project_home, name="project"),
    path("projects/<slug:slug>/tables/<slug:name>.csv", table_csv, name="table"),
    path("projects/<slug:slug>/failed-jobs/<int:pk>/retry/", retry, name="retry-job"),
    path("projects/<slug:slug>/failed-jobs/<int:pk>/dismiss/", dismiss, name="dismiss-job"),
]
