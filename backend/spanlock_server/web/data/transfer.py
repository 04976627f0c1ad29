"""Export a whole project, and restore one."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import path

from spanlock_server.downloads import attachment
from spanlock_server.jobs import uploads
from spanlock_server.transfer import exporting, restoring
from spanlock_server.web.pages import actor_in, posted, user_of
from spanlock_server.web.refusals import shown_on


class RestoreForm(forms.Form):
    file = forms.FileField(label="Exported project (zip file)")
    slug = forms.SlugField(
        label="Short name (used in web addresses)",
        required=False,
        help_text="Leave this empty to keep the project's previous short name.",
    )


def export(request: HttpRequest, slug: str) -> HttpResponseBase:
    actor = actor_in(request, slug)
    name = exporting.file_name(actor.project)
    return attachment(name, "application/zip", exporting.export_project(actor))


def restore(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    restoring.require_operator(user)
    form = RestoreForm(posted(request), request.FILES or None)
    if form.is_valid():
        with shown_on(form):
            file = uploads.received(form.cleaned_data["file"])
            project = restoring.restore_upload(user, file, form.cleaned_data["slug"]).admin.project
            messages.success(
                request,
                f"{project} was restored. Now send each member a link to set their password.",
            )
            return redirect("people", project.slug)
    return render(request, "releases/restore.html", {"form": form})


urlpatterns = [
    path("projects/<slug:slug>/export/", export, name="export-project"),
    path("restore/", restore, name="restore-project"),
]
