"""Take the qualification test, and see the result."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _

from spanlock_server.projects import qualification
from spanlock_server.projects.models import Question
from spanlock_server.web.pages import actor_in, page, posted
from spanlock_server.web.refusals import shown_on


class TestForm(forms.Form):
    def __init__(self, data: Any, questions: Sequence[Question]) -> None:
        super().__init__(data)
        self.questions = questions
        for question in questions:
            self.fields[str(question.pk)] = forms.ChoiceField(
                label=_("Is this variant valid?"),
                choices=Question.Answer.choices,
                widget=forms.RadioSelect,
                error_messages={"required": _("Please answer this question too.")},
            )

    def items(self) -> list[tuple[Question, forms.BoundField]]:
        return list(zip(self.questions, self, strict=True))


def take_test(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug)
    attempt = str(len(qualification.attempts(actor)) + 1)
    if request.POST.get("attempt", attempt) != attempt:  # Sent again, as by the Back button.
        return redirect("test-result", slug)
    form = TestForm(posted(request), qualification.next_questions(actor))
    if form.questions and form.is_valid():
        with shown_on(form):
            answers = {int(pk): said for pk, said in form.cleaned_data.items()}
            qualification.submit_answers(actor, answers)
            return redirect("test-result", slug)
    needed = qualification.needed_to_pass(actor.project, len(form.questions))
    return page(
        request, actor, "qualification/paper.html", form=form, attempt=attempt, needed=needed
    )


def result(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug)
    attempts = qualification.attempts(actor)
    if not attempts:
        return redirect("qualification", slug)
    return page(
        request,
        actor,
        "qualification/marks.html",
        attempt=attempts[-1],
        marks=qualification.marks_of(attempts[-1]),
        is_passed=actor.is_qualified and qualification.is_enough(attempts[-1]),
    )


urlpatterns = [
    path("projects/<slug:slug>/test/", take_test, name="qualification"),
    path("projects/<slug:slug>/test/result/", result, name="test-result"),
]
