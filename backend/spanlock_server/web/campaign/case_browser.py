"""The list of a project's cases, and the actions on many of them at once."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import path

from spanlock_server.lengths import LONG_TEXT
from spanlock_server.projects import selectors as projects
from spanlock_server.projects.models import Member
from spanlock_server.web.pages import actor_in, page, paged, posted
from spanlock_server.web.refusals import shown_on
from spanlock_server.workflow.selectors import browsing
from spanlock_server.workflow.services import bulk

DONE = {
    "retire": "Retired",
    "reopen": "Reopened",
    "reassign": "Reassigned",
    "accept": "Accepted without review:",
}
IDS_SHOWN = 10


class BulkForm(forms.Form):
    """The page sends the ticked `cases`, or in `all` the number of matches that it showed."""

    cases = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    all = forms.IntegerField(required=False)
    reason = forms.CharField(
        label="Reason for retiring or reopening", max_length=LONG_TEXT, required=False
    )
    to = forms.ModelChoiceField(
        Member.objects.none(),
        label="Reassign to",
        required=False,
        empty_label="Anyone who can take it",
    )
    action = forms.ChoiceField(choices=bulk.BulkAction.choices)

    def __init__(self, data: Any, actor: Member, matching: list[int]) -> None:
        super().__init__(data)
        self.matching = matching
        to: Any = self.fields["to"]
        to.queryset = projects.own_team(actor).people().current()

    def clean_cases(self) -> list[int]:
        return [
            forms.IntegerField(min_value=0, max_value=2**63 - 1).clean(pk)
            for pk in self.cleaned_data["cases"]
        ]

    def clean(self) -> None:
        shown = self.cleaned_data.get("all")
        if shown not in (None, len(self.matching)):
            raise forms.ValidationError(
                f"The filters now match {len(self.matching):,} cases, not {shown:,}. "
                "Check the list, and try again."
            )

    @property
    def chosen(self) -> list[int]:
        ticked: list[int] = self.cleaned_data["cases"]
        return ticked if self.cleaned_data["all"] is None else self.matching


def cases(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug)
    found = browsing.CaseFilter(request.GET, actor)
    # A filter that is not valid would be left out, and "all" would mean too many.
    matching = list(browsing.matching_ids(found)) if found.is_valid() else []
    form = BulkForm(posted(request), actor, matching)
    if form.is_valid():
        with shown_on(form):
            data = form.cleaned_data
            outcome = bulk.apply(actor, data["action"], form.chosen, data["reason"], data["to"])
            _report(request, DONE[data["action"]], outcome)
            return redirect(request.get_full_path())
    rows = paged(request, matching)
    shown, filters = browsing.cases_by_id(rows.object_list), found.form_to_show()
    return page(request, actor, "cases/list.html", form=filters, bulk=form, rows=rows, cases=shown)


def _report(request: HttpRequest, verb: str, outcome: bulk.Outcome) -> None:
    if count := len(outcome.done):
        messages.success(request, f"{verb} {count:,} case{pluralize(count)}.")
    by_cause = defaultdict(list)
    for item in outcome.skipped:
        by_cause[item.detail].append(f"#{item.case}")
    for cause, ids in by_cause.items():
        more = f" and {len(ids) - IDS_SHOWN:,} more" if len(ids) > IDS_SHOWN else ""
        messages.warning(request, f"Skipped {', '.join(ids[:IDS_SHOWN])}{more}: {cause}")


urlpatterns = [path("projects/<slug:slug>/cases/", cases, name="cases")]
