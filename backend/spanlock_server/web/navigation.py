"""A project's tabs: which ones a person has, how they are grouped, and which one is open."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from spanlock_server.projects.models import Member
from spanlock_server.reminders.selectors import Waiting, waiting

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# Only admins have these. A group's tab leads to its first page, and its pages form a second row.
_GROUPS = {
    _("Data"): {"corpora": "Corpora", "cases": "Cases"},
    _("Team"): {
        "people": "People",
        "quality": "Quality",
        "questions": "Qualification test",
        "models": "Models",
        "studies": "Crowd studies",
    },
}


@dataclass(frozen=True, slots=True)
class Tab:
    """A link to a page, or to a group of `pages`. `waiting` is the work that waits on them."""

    label: StrOrPromise
    url: str
    is_current: bool
    waiting: list[Waiting]
    pages: list[Tab]


def tabs(actor: Member, path: str, *, may_be_stuck: bool = True) -> list[Tab]:
    """The tabs for the actor's roles. One is current if `path` is its page or a page below it."""
    all_waiting = waiting(actor, may_be_stuck=may_be_stuck)

    def page(route: str, label: StrOrPromise) -> Tab:
        url = reverse(route, args=[actor.project.slug])
        is_current = path == url if route == "project" else path.startswith(url)
        return Tab(label, url, is_current, [it for it in all_waiting if it.page == route], [])

    found = [page("project", actor.project.name)]
    if actor.is_annotator:
        found.append(page("annotate", _("Annotate")))
    if actor.is_reviewer:
        found.append(page("review", _("Review")))
        disputes = page("adjudicate", _("Adjudicate"))
        if actor.project.reviewers_per_variant > 1 or disputes.waiting or disputes.is_current:
            found.append(disputes)
    if actor.is_admin:
        for label, routes in _GROUPS.items():
            found.append(_group(label, [page(*item) for item in routes.items()]))
    if actor.is_admin or actor.is_researcher:
        found.append(page("releases", _("Releases")))
    if actor.is_admin:
        found.append(page("settings", _("Settings")))
    if actor.is_admin or actor.is_annotator or actor.is_reviewer:
        found.append(page("guidelines", _("Guidelines")))
    return found


def _group(label: StrOrPromise, pages: list[Tab]) -> Tab:
    counts = [item for page in pages for item in page.waiting]
    return Tab(label, pages[0].url, any(page.is_current for page in pages), counts, pages)
