"""An admin's pages for bringing sentences in: upload, preview, progress and report."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from spanlock.formats.corpus.preview import Preview
from spanlock.formats.corpus.sentences import FORMAT_NAMES
from spanlock.languages import get_language
from spanlock_server.corpora import selectors
from spanlock_server.corpora.models import Corpus
from spanlock_server.importing import discarding, previews, services
from spanlock_server.jobs import uploads
from spanlock_server.projects.models import Member, Role
from spanlock_server.web.data.corpora_forms import RecipeForm, RenameForm, UploadForm
from spanlock_server.web.pages import actor_in, page, paged, posted
from spanlock_server.web.refusals import shown_on


def corpora(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        with shown_on(form):
            given = [form.cleaned_data["file"], *form.cleaned_data["corrections"]]
            corpus = services.upload(actor, [uploads.received(file) for file in given])
            return redirect("corpus", slug, corpus.pk)
    rows = paged(request, selectors.corpora(actor))
    return page(request, actor, "corpora/list.html", form=form, rows=rows)


def corpus(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor, corpus = _find(request, slug, pk)
    if corpus.job and corpus.job.is_pending:
        return page(request, actor, "corpora/importing.html", corpus=corpus)
    if "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    if not corpus.can_start:
        return page(request, actor, "corpora/report.html", corpus=corpus, report=corpus.report)
    preview = previews.preview(corpus, whole=request.method != "POST")
    form = RecipeForm(posted(request), corpus, preview)
    if form.is_valid():
        with shown_on(form):
            corpus = services.change(actor, corpus, form.cleaned_data["name"], form.recipe())
            if "import" in request.POST:
                services.require_meaning_of_empty_targets(corpus)
                services.start(actor, corpus)
            return redirect("corpus", slug, pk)
    if request.method == "POST":
        preview = previews.preview(corpus)
    found = preview.reading
    return page(
        request,
        actor,
        "corpora/preview.html",
        corpus=corpus,
        form=form,
        language=get_language(found.options.language or actor.project.language),
        other_languages=" or ".join(it.name for it in found.other_languages),
        first=preview.first,
        found=found,
        read_as=_read_as(found),
        taken=preview.taken,
        is_pending=preview.is_pending,
    )


def rename(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor, corpus = _find(request, slug, pk)
    form = RenameForm(posted(request), initial={"name": corpus.name})
    if form.is_valid():
        services.rename(actor, corpus, form.cleaned_data["name"])
        messages.success(request, "The corpus was renamed.")
        return redirect("corpus", slug, pk)
    return page(request, actor, "corpora/rename.html", corpus=corpus, form=form)


def undo(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor, corpus = _find(request, slug, pk)
    if not corpus.case_count:
        return redirect("corpus", slug, pk)
    planned, later = discarding.preview(actor, corpus), selectors.overlapping(corpus)
    return page(request, actor, "corpora/undo.html", corpus=corpus, undo=planned, overlapping=later)


@require_POST
def cancel(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    services.cancel(*_find(request, slug, pk))
    return redirect("corpus", slug, pk)


@require_POST
def discard(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor, corpus = _find(request, slug, pk)
    # A preview may stay open while another tab imports it. Its button deletes no case.
    if "undo" not in request.POST:
        services.discard(actor, corpus)
    elif (done := discarding.undo(actor, corpus)).kept:
        deleted = f"{done.untouched:,} untouched case{pluralize(done.untouched)}"
        messages.success(request, f"Deleted {deleted}, and kept {done.kept_count:,}.")
        return redirect("corpus", slug, pk)
    messages.success(request, f"The corpus “{corpus}” was deleted.")
    return redirect("corpora", slug)


def _read_as(found: Preview) -> list[str]:
    """The format, the encodings and the kind of text, as far as they are known."""
    if not found.options.format:
        return []
    text = ["tokenised" if found.options.tokenized else "raw text"] if found.sentences else []
    return [FORMAT_NAMES[found.options.format], *dict.fromkeys(found.encodings), *text]


def _find(request: HttpRequest, slug: str, pk: int) -> tuple[Member, Corpus]:
    actor = actor_in(request, slug)
    return actor, get_object_or_404(selectors.corpora(actor), pk=pk)


urlpatterns = [
    path("projects/<slug:slug>/corpora/", corpora, name="corpora"),
    path("projects/<slug:slug>/corpora/<int:pk>/", corpus, name="corpus"),
    path("projects/<slug:slug>/corpora/<int:pk>/rename/", rename, name="rename-corpus"),
    path("projects/<slug:slug>/corpora/<int:pk>/undo/", undo, name="undo-import"),
    path("projects/<slug:slug>/corpora/<int:pk>/cancel/", cancel, name="cancel-import"),
    path("projects/<slug:slug>/corpora/<int:pk>/discard/", discard, name="discard-corpus"),
]
