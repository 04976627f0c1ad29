"""The forms that submit predictions or a model, and the list of what was submitted."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters

from spanlock_server.evaluation import guard, keys, selectors, splits
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.ranking import variant_notes
from spanlock_server.evaluation.services import boards, submitting
from spanlock_server.evaluation.services.submitting import DETAILS, MODEL_FIELDS, Listing, Model
from spanlock_server.jobs.uploads import received
from spanlock_server.lengths import LONG_TEXT, SHORT_TEXT, longest
from spanlock_server.projects.models import Member
from spanlock_server.releases.models import Release
from spanlock_server.releases.selectors import release_for
from spanlock_server.web.pages import page, paged, posted, user_of
from spanlock_server.web.refusals import shown_on


class _OptionalJsonField(forms.JSONField):
    def prepare_value(self, value: Any) -> Any:
        """An empty field looks empty, where Django would show `null`."""
        return "" if value is None else super().prepare_value(value)


class ListingForm(forms.ModelForm[Submission]):
    class Meta:
        model = Submission
        fields = DETAILS
        widgets = {"description": forms.Textarea({"rows": 2})}

    @property
    def listing(self) -> Listing:
        return Listing(**{name: self.cleaned_data[name] for name in DETAILS})


class FileForm(ListingForm):
    file = forms.FileField(
        label="Predictions",
        allow_empty_file=True,
        help_text="A text file with one corrected sentence per line, in the order of the inputs,"
        " tokenised or not. You can also upload JSONL, CSV, TSV, or a zip with one file per"
        " subset.",
    )
    column = forms.CharField(
        required=False,
        max_length=SHORT_TEXT,
        help_text="For a table or JSON file: the name of the column with your predictions. Leave"
        " it empty unless Spanlock asks for it.",
    )


class KeyForm(forms.Form):
    """A key is never sent back to the browser, so a form with errors must ask for it again."""

    api_key = forms.CharField(
        label="API key",
        required=False,
        max_length=LONG_TEXT,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="The key is stored encrypted, and is deleted when the run ends.",
    )

    def ask_for_key_again(self) -> None:
        if self.errors and self.data.get("api_key") and "api_key" in self.fields:
            self.add_error(
                "api_key",
                "Enter the key again. For security, the server never sends it back to your"
                " browser.",
            )
            self.fields["api_key"].required = True


class ResumeForm(KeyForm):
    endpoint = forms.CharField(
        max_length=longest(Submission, "endpoint"),
        help_text="Enter the full URL again. The part after “?” was deleted, because it can"
        " contain a key.",
    )

    def __init__(self, data: Any, submission: Submission) -> None:
        super().__init__(data)
        if selectors.needs_key(submission):
            self.fields["api_key"].required = True
        elif not submission.endpoint:
            del self.fields["api_key"]
        if keys.HIDDEN not in submission.endpoint:
            del self.fields["endpoint"]


class SystemForm(KeyForm):
    """A model that the operator allows. `names` are further choices."""

    system = forms.CharField(label="Model", max_length=longest(Submission, "system"))
    endpoint = forms.CharField(required=False, max_length=longest(Submission, "endpoint"))
    prompt = forms.CharField(
        required=False,
        max_length=longest(Submission, "prompt"),
        widget=forms.Textarea({"rows": 2}),
        help_text="Write {sentence} where the sentence should go. Leave this empty to use the"
        " default prompt.",
    )
    max_new_tokens = forms.IntegerField(
        label="Maximum tokens per answer",
        required=False,
        min_value=1,
        help_text="Leave this empty to let Spanlock choose a limit for each sentence.",
    )
    extra_body = _OptionalJsonField(
        label="Extra request fields",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text='JSON that is added to each request, such as {"reasoning_effort": "low"}.',
    )

    def __init__(self, *args: Any, names: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order_fields(["system", "endpoint", "api_key"])
        self.choices = choices = [*names, *guard.allowed_models()]
        if origins := guard.allowed_origins():
            choices.append("openai:MODEL with an endpoint")
            self.fields["endpoint"].help_text = (
                f"The base URL of an OpenAI-compatible API at {' or '.join(origins)},"
                " often ending in /v1."
            )
        else:
            del self.fields["endpoint"], self.fields["api_key"], self.fields["extra_body"]
        self.fields["system"].help_text = f"Enter one of these: {', '.join(choices)}."

    @property
    def model(self) -> Model:
        given = self.cleaned_data
        return Model(**{name: given[name] for name in MODEL_FIELDS if name in given})


class ModelForm(SystemForm, ListingForm):
    pass


def submit(request: HttpRequest, pk: int) -> HttpResponse:
    actor, release = release_for(user_of(request), pk)
    form = FileForm(posted(request), request.FILES or None, initial=_again(request))
    if form.is_valid():
        with shown_on(form):
            file, column = received(form.cleaned_data["file"]), form.cleaned_data["column"]
            submission = submitting.submit_file(actor, release, form.listing, file, column=column)
            return redirect("submission", submission.pk)
    server = request.build_absolute_uri("/").rstrip("/")
    return _form_page(request, actor, release, "submissions/new.html", form=form, server=server)


@sensitive_post_parameters("api_key", "endpoint")
def submit_model(request: HttpRequest, pk: int) -> HttpResponse:
    actor, release = release_for(user_of(request), pk)
    form = ModelForm(posted(request), initial=_again(request))
    if form.is_valid():
        with shown_on(form):
            submission = submitting.submit_model(actor, release, form.listing, form.model)
            return redirect("submission", submission.pk)
    form.ask_for_key_again()
    return _form_page(request, actor, release, "submissions/new_model.html", form=form)


def submissions(request: HttpRequest, pk: int) -> HttpResponse:
    actor, release = release_for(user_of(request), pk)
    rows = paged(request, selectors.submissions(actor, release))
    entries = [(submission, selectors.scores(actor, submission)) for submission in rows]
    return page(
        request,
        actor,
        "submissions/list.html",
        release=release,
        rows=rows,
        entries=entries,
        notes=variant_notes(scores for _, scores in entries),
        split=splits.chosen(release),
    )


def _again(request: HttpRequest) -> dict[str, Any]:
    """What was entered for the submission that `?like=` names, all but its key."""
    like = request.GET.get("like", "")
    if not like.isdecimal() or len(like) > 18:
        return {}
    actor, earlier = selectors.submission_for(user_of(request), int(like))
    if not selectors.manages(actor, earlier):
        return {}
    values = {name: getattr(earlier, name) for name in (*DETAILS, "system", "prompt")}
    return values | {
        "endpoint": keys.public_url(earlier.endpoint),
        "max_new_tokens": earlier.max_new_tokens,
        "extra_body": earlier.extra_body or None,
    }


def _form_page(
    request: HttpRequest, actor: Member, release: Release, template: str, **context: Any
) -> HttpResponse:
    board = boards.open_board(release)
    return page(
        request,
        actor,
        template,
        release=release,
        split=splits.chosen(release),
        board=board,
        quota_left=selectors.quota_left(actor, board),
        runs_models=bool(guard.allowed_models() or guard.allowed_origins()),
        **context,
    )


urlpatterns = [
    path("releases/<int:pk>/submit/", submit, name="submit"),
    path("releases/<int:pk>/submit/model/", submit_model, name="submit-model"),
    path("releases/<int:pk>/submissions/", submissions, name="submissions"),
]
