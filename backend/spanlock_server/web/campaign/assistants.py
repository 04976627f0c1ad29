"""The admin's page about the project's writer model, reviewer model and systems under test."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from spanlock_server.assistance import selectors, systems
from spanlock_server.assistance.models import Assistant
from spanlock_server.assistance.services import dispatching, drafting, naming
from spanlock_server.errors import RefusedError
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.web.evaluation.submitting import SystemForm
from spanlock_server.web.pages import actor_in, page, posted
from spanlock_server.web.refusals import shown_on
from spanlock_server.workflow.models import Destination

METHOD_HELP = {
    systems.RULES: "“rules” writes drafts with built-in rules, and needs no download.",
    systems.MASKED_MODEL: "“mlm” changes one word per draft, with a masked language model.",
}
PROMPT_HELP = {
    Assistant.Role.WRITER: "It can contain {sentence}, {target}, {task} and {language}.",
    Assistant.Role.REVIEWER: (
        "It can contain {source}, {target}, {variant_source}, {variant_target} and {language}, and"
        " must ask for the lines “Correct: yes”, “Faithful: no” and “Reason: …”."
    ),
    Assistant.Role.TARGET: "Write {sentence} where the sentence should go.",
}


class AssistantForm(SystemForm):
    def __init__(self, data: Any, project: Project, role: Assistant.Role) -> None:
        methods = systems.methods_for(project) if role == Assistant.Role.WRITER else ()
        names = [*methods, *systems.named(project)]
        super().__init__(data, names=names, initial={"system": "".join(names[:1])})
        self.fields["system"].help_text += "".join(f" {METHOD_HELP[name]}" for name in methods)
        self.fields["prompt"].help_text = f"{PROMPT_HELP[role]} Leave it empty for the default."
        if "api_key" in self.fields:
            self.fields["api_key"].help_text = "It is stored encrypted, and deleted with the model."


class DraftForm(forms.Form):
    to = forms.ChoiceField(
        label="Send the drafts", choices=Destination.choices, widget=forms.RadioSelect
    )
    cases = forms.IntegerField(
        label="Number of cases",
        required=False,
        min_value=1,
        max_value=2**31,
        help_text="Leave it empty to draft all of them.",
    )


def models(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    if request.headers.get("HX-Trigger") == "health":  # An open page asks every few seconds.
        return page(request, actor, "models/health.html", health=selectors.all_health(actor))
    # Where annotators' work is not reviewed, drafts that went through the editor would not be.
    usual = Destination.EDITOR if actor.project.review_share else Destination.REVIEW
    form = DraftForm(posted(request), initial={"to": usual})
    if form.is_valid():
        _ask_for_drafts(request, actor, form)
        return redirect("models", slug)
    context = {
        "form": form,
        "models": selectors.overview(actor),
        "health": selectors.all_health(actor),
    }
    return page(request, actor, "models/list.html", **context)


def _ask_for_drafts(request: HttpRequest, actor: Member, form: DraftForm) -> None:
    """The outcome is a message, because the page may no longer have the form."""
    to, limit = Destination(form.cleaned_data["to"]), form.cleaned_data["cases"]
    try:
        count = drafting.ask_for_drafts(actor, to, limit)
    except RefusedError as error:
        messages.warning(request, f"Nothing was drafted. {error}")
        return
    if count:
        dispatching.dispatch(actor.project_id)
        messages.success(request, f"The writer model will draft {count:,} case{pluralize(count)}.")
    else:
        detail = "Every case has already been drafted, sent to the model, or begun by someone."
        messages.warning(request, f"Nothing is left to draft. {detail}")


@sensitive_post_parameters("api_key", "endpoint")
def add(request: HttpRequest, slug: str, role: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    if role not in Assistant.Role.values:
        raise Http404
    role = Assistant.Role(role)
    form = AssistantForm(posted(request), actor.project, role)
    if form.is_valid():
        with shown_on(form):
            assistant = naming.name(actor, role, form.model)
            messages.success(request, f"{assistant} is now a {role.label.lower()} of this project.")
            return redirect("models", slug)
    form.ask_for_key_again()
    return page(request, actor, "models/name.html", form=form, role=role)


@require_POST
def try_again(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    naming.try_again(actor, selectors.assistant(actor, pk))
    return redirect("models", slug)


def remove(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    assistant = selectors.assistant(actor, pk)
    if request.method != "POST":
        return page(request, actor, "models/remove.html", assistant=assistant)
    naming.remove(actor, assistant)
    messages.success(request, f"{assistant} was removed. Its drafts and verdicts are kept.")
    return redirect("models", slug)


@require_POST
def stop(request: HttpRequest, slug: str) -> HttpResponse:
    if count := drafting.stop(actor_in(request, slug)):
        messages.success(
            request, f"Drafting was stopped, with {count:,} case{pluralize(count)} left."
        )
    else:
        messages.warning(request, "The writer model had already finished or been stopped.")
    return redirect("models", slug)


urlpatterns = [
    path("projects/<slug:slug>/models/", models, name="models"),
    path("projects/<slug:slug>/models/new/<slug:role>/", add, name="name-model"),
    path("projects/<slug:slug>/models/<int:pk>/try/", try_again, name="try-model"),
    path("projects/<slug:slug>/models/<int:pk>/remove/", remove, name="remove-model"),
    path("projects/<slug:slug>/models/stop-drafting/", stop, name="stop-drafting"),
]
