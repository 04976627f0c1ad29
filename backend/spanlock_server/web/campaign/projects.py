"""The list of projects, and a project's settings and guidelines."""

from copy import copy

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.text import slugify

from spanlock_server.lengths import longest
from spanlock_server.projects import selectors, services
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.web.editing import EditForm
from spanlock_server.web.pages import actor_in, page, posted, user_of
from spanlock_server.web.refusals import shown_on
from spanlock_server.workflow.selectors import attention
from spanlock_server.workflow.services import staffing

SECTIONS = {
    "Project": ["name", "language", "description"],
    "Variants": [
        "variants_per_case",
        "max_edits",
        "max_changed_tokens",
        "allow_replace",
        "allow_insert",
        "allow_delete",
        "suggestions",
    ],
    "Review": ["reviewers_per_variant", "review_share", "max_rounds"],
    "Models": ["accepts_model_passes", "audit_share", "audit_margin", "corrected_first"],
    "Leases": ["lease_minutes", "return_hours"],
    "Quality": [
        "requires_qualification",
        "pass_mark",
        "plants_faults",
        "gold_share",
        "gold_threshold",
        "gold_minimum",
    ],
    "Guidelines": ["guidelines"],
}


class NewProjectForm(forms.ModelForm[Project]):
    slug = forms.SlugField(
        max_length=longest(Project, "slug"),
        required=False,
        help_text="For its address. Left empty, it follows the name.",
    )
    people = forms.TypedChoiceField(
        label="How many people will annotate and review?",
        choices=[
            (1, "One: you review a program's drafts. Your own variants are marked as unreviewed"),
            (2, "Two or three: a colleague reviews each variant"),
            (4, "Four or more: two review each variant, and a third settles their disputes"),
        ],
        coerce=int,
        initial=2,
        required=False,
        empty_value=None,
        widget=forms.RadioSelect,
        help_text="In a team, give everyone both roles. You can change the settings at any time.",
    )

    class Meta:
        model = Project
        fields = ["name", "slug", "language", "description"]
        widgets = {"description": forms.Textarea({"rows": 2})}

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"] or slugify(self.cleaned_data.get("name", ""))[:50]
        if not slug:
            raise forms.ValidationError("Give a short name in Latin letters, digits and hyphens.")
        return str(slug)


class SettingsForm(EditForm, forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = services.SETTINGS
        widgets = {
            "description": forms.Textarea({"rows": 2}),
            "guidelines": forms.Textarea({"rows": 18, "class": "code"}),
        }

    def sections(self) -> dict[str, list[forms.BoundField]]:
        return {title: [self[name] for name in names] for title, names in SECTIONS.items()}


def home(request: HttpRequest) -> HttpResponse:
    memberships = selectors.memberships(user_of(request))
    rows = [(item, _warnings(item)) for item in memberships]
    return render(request, "projects/list.html", {"rows": rows})


def _warnings(member: Member) -> list[attention.Notice]:
    notices = attention.notices(member) if member.is_admin else []
    return [notice for notice in notices if not notice.next_step]


def new_project(request: HttpRequest) -> HttpResponse:
    services.require_creator(user_of(request))
    form = NewProjectForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            actor = services.create_project(user_of(request), **form.cleaned_data)
            return redirect("project", actor.project.slug)
    return render(request, "projects/new.html", {"form": form})


def project_settings(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    form = SettingsForm(posted(request), instance=copy(actor.project))
    if form.is_valid():
        with shown_on(form):
            staffing.change_settings(actor, form.changes)
            messages.success(request, "The settings are saved.")
            return redirect("settings", slug)
    return page(request, actor, "projects/settings.html", form=form)


def guidelines(request: HttpRequest, slug: str) -> HttpResponse:
    return page(request, actor_in(request, slug), "projects/guidelines.html")


urlpatterns = [
    path("", home, name="home"),
    path("new-project/", new_project, name="new-project"),
    path("projects/<slug:slug>/settings/", project_settings, name="settings"),
    path("projects/<slug:slug>/guidelines/", guidelines, name="guidelines"),
]
