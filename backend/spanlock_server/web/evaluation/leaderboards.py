"""A release's leaderboard, which anonymous visitors may see too, and an admin's rules for it."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil, floor
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from spanlock.reporting.display import CAUSE_NAMES, CAUSES_HELP, INTRODUCTION
from spanlock.scoring import Settings, signature
from spanlock.scoring.resampling import outward
from spanlock_server.evaluation import ranking, selectors
from spanlock_server.evaluation.exports import FORMATS
from spanlock_server.evaluation.models import Leaderboard
from spanlock_server.evaluation.ranking import FIGURES, Standings
from spanlock_server.evaluation.services import boards
from spanlock_server.projects.models import Role
from spanlock_server.releases.selectors import release_for, sees_targets
from spanlock_server.web.editing import EditForm
from spanlock_server.web.pages import page, posted, user_of
from spanlock_server.web.refusals import shown_on

STABILITY = ("crs", "p_crs", "strict_crs", "strict_p_crs", "active_p_crs")
COLUMNS = ("lower_f", "f", "upper_f", "delta_f", *STABILITY)
# The two that rank, and stability by case and by variant. The rest are a click away.
MAIN_COLUMNS = ("lower_f", "f", "strict_crs", "active_p_crs")
LABEL_LENGTH = 28


class RulesForm(EditForm, forms.ModelForm[Leaderboard]):
    class Meta:
        model = Leaderboard
        fields = boards.SETTINGS


@login_not_required
def leaderboard(request: HttpRequest, pk: int) -> HttpResponse:
    found = selectors.board_for(request.user, pk)
    if found is None:
        return redirect_to_login(request.get_full_path())
    viewer, release = found
    board = boards.open_board(release)
    subset, sort = request.GET.get("subset", ""), request.GET.get("sort", "")
    split = request.GET.get("split", "")
    standings = ranking.standings(viewer, release, split=split, subset=subset, sort=sort)
    sort = sort or ranking.RANKED_BY[0]
    stability = sort if sort in STABILITY else "strict_crs"
    shows_all = request.GET.get("figures") == "all" or sort not in MAIN_COLUMNS
    columns = COLUMNS if shows_all else MAIN_COLUMNS
    context = {
        "actor": viewer,
        "project": release.project,
        "release": release,
        "board": board,
        "standings": standings,
        "split": standings.split,
        "withheld": selectors.why_withheld(viewer, release, standings.split),
        "subset": subset,
        "sort": sort,
        "order": "ascending" if sort in ranking.LOWER_IS_BETTER else "descending",
        "shows_all": shows_all,
        "columns": {name: FIGURES[name] for name in columns},
        "rows": [
            (row, _cells(row, columns), list(zip(CAUSE_NAMES.values(), row.causes, strict=True)))
            for row in standings.rows
        ],
        "introduction": INTRODUCTION,
        "meanings": ranking.meanings(columns),
        "causes_help": CAUSES_HELP,
        "stability": FIGURES[stability],
        "plot": _plot(standings, stability),
        "sees_targets": viewer and sees_targets(viewer, release),
        "exports": FORMATS,
        "being_scored": selectors.pending_count(release),
        "needs_rescoring": viewer and viewer.is_admin and selectors.outdated_count(release),
    }
    return render(request, "leaderboards/board.html", context)


def rules(request: HttpRequest, pk: int) -> HttpResponse:
    actor, release = release_for(user_of(request), pk)
    actor.require(Role.ADMIN)
    form = RulesForm(posted(request), instance=boards.open_board(release))
    if form.is_valid():
        with shown_on(form):
            boards.configure(actor, release, form.changes)
            messages.success(request, "The leaderboard settings were saved.")
            return redirect("leaderboard", pk)
    return page(
        request,
        actor,
        "leaderboards/rules.html",
        release=release,
        form=form,
        signature=signature(Settings(language=release.language.code)),
        outdated=selectors.outdated_count(release),
    )


@require_POST
def rescore(request: HttpRequest, pk: int) -> HttpResponse:
    count = boards.rescore(*release_for(user_of(request), pk))
    messages.success(request, f"Rescoring {count} submission{pluralize(count)}.")
    return redirect("leaderboard", pk)


def _cells(row: ranking.Row, columns: Sequence[str]) -> list[tuple[object, ...]]:
    return [
        (name, FIGURES[name], row.figure(name), (ends := row.interval(name)) and outward(ends, 1))
        for name in columns
    ]


def _plot(standings: Standings, stability: str) -> dict[str, Any] | None:
    """F0.5 against stability, with a series for each family."""
    families = defaultdict(list)
    for place, row in enumerate(standings.rows):
        if not row.is_outdated and row.figure(stability) is not None:
            label = Truncator(row.submission.name).chars(LABEL_LENGTH)
            point = {
                "x": row.figure(stability),
                "y": row.figure("f"),
                "label": label,
                "order": place,
            }
            families[row.submission.family or "No family given"].append(point)
    if not families:
        return None
    points = [point for family in families.values() for point in family]
    return {
        "type": "scatter",
        "series": [{"name": name, "values": family} for name, family in families.items()],
        "x": {"title": FIGURES[stability], **_range([point["x"] for point in points])},
        "y": {"title": FIGURES["f"], **_range([point["y"] for point in points])},
    }


def _range(figures: list[Any]) -> dict[str, int]:
    """The tens around the figures, so that close systems have room for their names."""
    return {
        "min": max(0, 10 * ceil(min(figures) / 10) - 10),
        "max": min(100, 10 * floor(max(figures) / 10) + 10),
    }


urlpatterns = [
    path("releases/<int:pk>/leaderboard/", leaderboard, name="leaderboard"),
    path("releases/<int:pk>/leaderboard/settings/", rules, name="leaderboard-settings"),
    path("releases/<int:pk>/leaderboard/rescore/", rescore, name="rescore"),
]
