"""An admin's pages about studies, and about one person's work that cannot be trusted."""

from copy import copy
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import path, reverse
from django.views.decorators.cache import never_cache

from spanlock_server.crowd import places, selectors, services
from spanlock_server.crowd.models import Study
from spanlock_server.projects.models import Role
from spanlock_server.projects.selectors import member_or_model
from spanlock_server.web.editing import EditForm
from spanlock_server.web.pages import actor_in, page, paged, posted
from spanlock_server.web.refusals import shown_on
from spanlock_server.workflow.services import recalling

FIRST = ["name", "role", "places", "cases_per_person"]
TERMS = ["minutes_per_case", "reward", "currency", "bonus"]
OTHERS = [name for name in services.SETTINGS if name not in (*FIRST, *TERMS, "consent")]


class NewStudyForm(forms.ModelForm[Study]):
    class Meta:
        model = Study
        fields = [*FIRST, *TERMS, "consent"]
        widgets = {"consent": forms.Textarea({"rows": 5})}

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for name in TERMS:
            self.fields[name].required = False

    def clean(self) -> dict[str, Any]:
        """What is left empty takes its default."""
        super().clean()
        return {name: value for name, value in self.cleaned_data.items() if value is not None}


class StudyForm(EditForm, forms.ModelForm[Study]):
    class Meta:
        model = Study
        fields = [*FIRST, *TERMS, *OTHERS, "consent"]
        widgets = NewStudyForm.Meta.widgets


class RecallForm(forms.Form):
    to = forms.ChoiceField(
        label="Where should their variants go?",
        choices=recalling.Back.choices,
        widget=forms.RadioSelect,
    )


def studies(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    form = NewStudyForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            return redirect("study", slug, services.create_study(actor, **form.cleaned_data).pk)
    rows = [(it, places.taken(it)) for it in selectors.studies(actor)]
    return page(request, actor, "studies/list.html", form=form, studies=rows)


def study(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    report = selectors.report(actor, pk)
    form = StudyForm(posted(request), instance=copy(report.study))
    if form.is_valid():
        with shown_on(form):
            services.change(actor, copy(report.study), form.changes)
            messages.success(request, "The study has been saved.")
            return redirect("study", slug, pk)
    link = request.build_absolute_uri(reverse("study-link", args=[report.study.secret]))
    context = {"study": report.study, "report": report, "link": f"{link}?{report.study.query}"}
    rows = paged(request, report.stays)
    context.update(rows=rows, records=report.records(rows))
    return page(request, actor, "studies/study.html", form=form, **context)


@never_cache
def let_back_in(request: HttpRequest, slug: str, pk: int, member: int) -> HttpResponse:
    actor, link = actor_in(request, slug), ""
    worker = selectors.worker(actor, pk, member)
    if request.method == "POST":
        link = request.build_absolute_uri(worker.way_in(services.let_back_in(actor, worker)))
    return page(request, actor, "studies/let_back_in.html", worker=worker, link=link)


def recall(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    member, form = member_or_model(actor, pk), RecallForm(posted(request))
    if form.is_valid():
        count = services.recall(actor, member, recalling.Back(form.cleaned_data["to"]))
        messages.success(
            request, f"Their work on {count:,} case{pluralize(count)} is being sent back."
        )
        return redirect("project", slug)
    return page(request, actor, "people/recall.html", form=form, member=member)


urlpatterns = [
    path("projects/<slug:slug>/studies/", studies, name="studies"),
    path("projects/<slug:slug>/studies/<int:pk>/", study, name="study"),
    path(
        "projects/<slug:slug>/studies/<int:pk>/workers/<int:member>/link/",
        let_back_in,
        name="let-back-in",
    ),
    path("projects/<slug:slug>/people/<int:pk>/recall/", recall, name="recall"),
]
