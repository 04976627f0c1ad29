"""Pages to freeze or load a release, and to download it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from spanlock.formats import robustgec
from spanlock_server.jobs import uploads
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.releases import candidates, files, selectors, services
from spanlock_server.releases.models import Clean, Release
from spanlock_server.releases.secrecy import IfGivenAway
from spanlock_server.web.data.corpora_forms import ReadingForm
from spanlock_server.web.pages import actor_in, page, paged, posted
from spanlock_server.web.refusals import shown_on


class GivenAwayForm(forms.Form):
    if_given_away = forms.ChoiceField(
        label="If this would reveal hidden targets",
        choices=IfGivenAway.choices,
        required=False,
        widget=forms.RadioSelect,
    )


class ReleaseForm(GivenAwayForm):
    splits = forms.CharField(
        required=False,
        help_text="Optional. The sizes of train, dev and test, such as 80/10/10. Identical"
        " originals go into the same split.",
    )
    seed = forms.IntegerField(label="Random seed for the splits", initial=0, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        area = forms.Textarea({"rows": 2})
        widgets: dict[str, Any] = dict.fromkeys(["description", "terms", "citation"], area)
        self.fields.update(forms.fields_for_model(Release, services.DETAILS, widgets=widgets))
        self.fields["version"].required = False
        self.fields["version"].help_text = "Leave this empty to get 1.0, then 2.0 and so on."
        self.fields["hides_targets"].label = "Hide the targets"
        first = ["file", "name", "version", "subsets", "splits", "seed", "hides_targets"]
        self.order_fields([*first, "if_given_away"])

    def details(self) -> dict[str, Any]:
        data = self.cleaned_data
        splits = services.parse_splits(data["splits"], data["seed"] or 0)
        return {"splits": splits, **{it: data[it] for it in (*services.DETAILS, "if_given_away")}}


class FreezeForm(ReleaseForm):
    def __init__(self, data: Any, project: Project, subsets: dict[str, int]) -> None:
        super().__init__(data, initial={"name": project.name, "subsets": list(subsets)})
        if services.hides_by_default(project):
            field = self.fields["hides_targets"]
            field.initial = True
            field.help_text = (
                "An earlier release hides its targets, and this release contains the same cases."
            )
        if last := services.last_splits(project):
            shares = "/".join(f"{weight:g}" for weight in last.weights.values())
            self.initial.update(splits=shares, seed=last.seed)
            self.fields["splits"].help_text = (
                "The sizes of train, dev and test. Cases from earlier releases stay in the same"
                " split."
            )
        if len(subsets) > 1:
            self.fields["subsets"] = forms.MultipleChoiceField(
                choices=[(subset, f"{subset} ({count:,})") for subset, count in subsets.items()],
                widget=forms.CheckboxSelectMultiple,
            )
            self.order_fields(["name", "version", "subsets"])


class LoadForm(ReleaseForm):
    file = forms.FileField(
        allow_empty_file=True,
        help_text="A para.txt, a JSONL file, a table of cases, or a zip of a release or of"
        " several subsets.",
    )


class RobustGecForm(GivenAwayForm):
    copy = forms.FileField(
        label="Zip of the repository",
        required=False,
        allow_empty_file=True,
        help_text="Needed only if this server cannot reach GitHub. Otherwise the server downloads"
        " the files (8 MB).",
    )
    cleaning = forms.ChoiceField(
        label="Variants to leave out",
        choices=Clean.choices,
        initial=Clean.NONE,
        required=False,
        widget=forms.RadioSelect,
        help_text="Some of RobustGEC's variants are faulty. Checking them takes a few minutes."
        " Researchers can still submit predictions for the whole benchmark.",
    )
    field_order = ["cleaning", "copy"]


def releases(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug)
    rows = paged(request, selectors.releases(actor))
    listed = [(release, selectors.given_away(actor, release)) for release in rows]
    return page(request, actor, "releases/list.html", rows=rows, listed=listed)


def freeze(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    scope = candidates.Scope.of(actor.project)
    form = FreezeForm(posted(request), actor.project, scope.sizes())
    if form.is_valid():
        with shown_on(form):
            subsets = form.cleaned_data.get("subsets", ())
            release = services.freeze(actor, subsets=subsets, **form.details())
            return redirect("release", slug, release.pk)
    return page(
        request,
        actor,
        "releases/freeze.html",
        form=form,
        preview=candidates.preview(scope),
        given_away=candidates.given_away(scope),
        exposed=candidates.given_away(scope, is_hidden=False),
        joined=candidates.joined_subsets(scope),
    )


def load(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    sent, is_robustgec = (posted(request), request.FILES or None), "robustgec" in request.POST
    own = LoadForm() if is_robustgec else LoadForm(*sent)
    reading = ReadingForm(None if is_robustgec else sent[0])
    released = RobustGecForm(*sent) if is_robustgec else RobustGecForm()
    released.auto_id = "robustgec_%s"
    if not selectors.releases(actor).exists():
        own.fields["if_given_away"].widget = forms.HiddenInput()
    if not any(release.hides_targets for release in selectors.releases(actor)):
        released.fields["if_given_away"].widget = forms.HiddenInput()
    if own.is_valid() and reading.is_valid():
        with shown_on(own):
            file = uploads.received(own.cleaned_data["file"])
            release = services.load(actor, file, reading.options(), **own.details())
            return redirect("release", slug, release.pk)
    if released.is_valid():
        with shown_on(released):
            copy, choice = released.cleaned_data["copy"], released.cleaned_data["if_given_away"]
            zipped = uploads.received(copy) if copy else None
            clean = released.cleaned_data["cleaning"]
            release = services.load_robustgec(actor, zipped, clean, if_given_away=choice)
            return redirect("release", slug, release.pk)
    for form in (own, reading, released):
        if form.errors and request.FILES:
            form.add_error(
                None, "Nothing was loaded. Correct the marked fields, and choose the file again."
            )
    context = {"own": own, "reading": reading, "released": released, "terms": robustgec.TERMS}
    return page(request, actor, "releases/load.html", commit=robustgec.COMMIT[:7], **context)


def release(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor, release = _find(request, slug, pk)
    if "HX-Request" in request.headers and not (release.job and release.job.is_pending):
        return HttpResponseClientRefresh()
    if not release.is_ready:
        return page(request, actor, "releases/freezing.html", release=release)
    return page(
        request,
        actor,
        "releases/release.html",
        release=release,
        files=files.available(actor, release),
        sees_targets=selectors.sees_targets(actor, release),
        given_away=selectors.given_away(actor, release),
    )


def download(request: HttpRequest, slug: str, pk: int, name: str) -> HttpResponseBase:
    actor, release = _find(request, slug, pk)
    part = files.Part(release, request.GET.get("subset"), request.GET.get("split"))
    return files.download(actor, part, name)


@require_POST
def hide(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor, release = _find(request, slug, pk)
    form, hides = GivenAwayForm(request.POST), "hide" in request.POST
    field: Any = form.fields["if_given_away"]
    possible = [IfGivenAway.HIDE, IfGivenAway.KEEP] if hides else [IfGivenAway.KEEP]
    field.choices = [(it.value, it.label) for it in possible]
    if form.is_valid():
        with shown_on(form):
            services.set_hidden(actor, release, hides_targets=hides, **form.cleaned_data)
            return redirect("release", slug, pk)
    return page(request, actor, "releases/hide.html", form=form, release=release, hides=hides)


@require_POST
def discard(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor, release = _find(request, slug, pk)
    services.discard(actor, release)
    messages.success(request, f"The release “{release}” was discarded.")
    return redirect("releases", slug)


def _find(request: HttpRequest, slug: str, pk: int) -> tuple[Member, Release]:
    actor = actor_in(request, slug)
    return actor, get_object_or_404(selectors.releases(actor), pk=pk)


urlpatterns = [
    path("projects/<slug:slug>/releases/", releases, name="releases"),
    path("projects/<slug:slug>/releases/new/", freeze, name="freeze-release"),
    path("projects/<slug:slug>/releases/load/", load, name="load-release"),
    path("projects/<slug:slug>/releases/<int:pk>/", release, name="release"),
    path("projects/<slug:slug>/releases/<int:pk>/files/<str:name>", download, name="release-file"),
    path("projects/<slug:slug>/releases/<int:pk>/hide/", hide, name="hide-targets"),
    path("projects/<slug:slug>/releases/<int:pk>/discard/", discard, name="discard-release"),
]
