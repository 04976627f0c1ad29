"""The list of projects, and a project's settings and guidelines."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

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

# What a small team needs. The other settings are folded away, under a title and an introduction.
MAIN_SETTINGS = {
    "Project": ["name", "language", "description"],
    "Annotation and review": [
        "variants_per_case",
        "reviewers_per_variant",
        "requires_qualification",
    ],
    "Instructions for your team": ["guidelines"],
}
FOLDED_SETTINGS = [
    (
        "What annotators may change",
        "These settings apply to new submissions only.",
        [
            "allow_replace",
            "allow_insert",
            "allow_delete",
            "max_edits",
            "max_changed_tokens",
            "suggestions",
        ],
    ),
    ("Review and attempts", "", ["review_share", "max_rounds"]),
    ("Time limits", "", ["lease_minutes", "return_hours"]),
    (
        "Testing annotators and reviewers",
        "Reviewers are tested with planted errors and with gold cases. A gold case is a case whose"
        " right verdicts are known.",
        ["plants_faults", "gold_share", "gold_threshold", "gold_minimum", "pass_mark"],
    ),
    (
        "Models",
        "These settings matter only after you add a reviewer model or a system under test.",
        ["accepts_model_passes", "audit_share", "audit_margin", "corrected_first"],
    ),
]


@dataclass(frozen=True, slots=True)
class FoldedGroup:
    """`changed` counts the `fields` whose stored value is not the default."""

    title: str
    introduction: str
    fields: list[forms.BoundField]
    changed: int

    @property
    def has_errors(self) -> bool:
        return any(field.errors for field in self.fields)


class NewProjectForm(forms.ModelForm[Project]):
    slug = forms.SlugField(
        max_length=longest(Project, "slug"),
        label="Short name (used in web addresses)",
        required=False,
        help_text="Leave it empty to make one from the name. It cannot be changed later.",
    )
    people = forms.TypedChoiceField(
        label="How many people will annotate and review?",
        choices=[
            (
                1,
                "One: you review a program's drafts. Variants that you write are not reviewed",
            ),
            (2, "Two or three: a colleague reviews each variant"),
            (
                4,
                "Four or more: two review each variant, and a third decides if they disagree",
            ),
        ],
        coerce=int,
        initial=2,
        required=False,
        empty_value=None,
        widget=forms.RadioSelect,
        help_text="This chooses the first settings, which you can change at any time. In a team, "
        "make everyone both an annotator and a reviewer.",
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
            "guidelines": forms.Textarea({"rows": 10, "class": "code"}),
        }

    def main_groups(self) -> dict[str, list[forms.BoundField]]:
        return {title: [self[name] for name in names] for title, names in MAIN_SETTINGS.items()}

    def folded_groups(self) -> Iterator[FoldedGroup]:
        """A field whose stored value is not the default says what the default is."""
        for title, introduction, names in FOLDED_SETTINGS:
            changed = [name for name in names if self.initial[name] != _default(name)]
            for name in changed:
                default = _default(name)
                words = ("on" if default else "off") if isinstance(default, bool) else default
                self[name].help_text = f"{self.fields[name].help_text} The default is {words}."
            yield FoldedGroup(title, introduction, [self[name] for name in names], len(changed))


def _default(setting: str) -> object:
    return services.NEW_PROJECT.get(setting, getattr(Project(), setting))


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
