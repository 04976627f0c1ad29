"""An admin's pages for the questions of the qualification test."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from spanlock_server.projects import qualification
from spanlock_server.projects.models import Question, Role
from spanlock_server.web.editing import EditForm
from spanlock_server.web.pages import actor_in, page, posted
from spanlock_server.web.refusals import shown_on


class QuestionForm(forms.ModelForm[Question]):
    class Meta:
        model = Question
        fields = qualification.FIELDS
        labels = {"source": "Original", "target": "Corrected sentence", "answer": "Right answer"}
        help_texts = {
            "source": "A sentence with an error.",
            "target": "The original, with its error corrected.",
            "variant": "The original with some other words changed. Leave its error uncorrected.",
            "explanation": "People see this after they submit the test.",
        }
        widgets = {"explanation": forms.Textarea({"rows": 2})}


class EditQuestionForm(EditForm, QuestionForm):
    pass


def questions(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    form = QuestionForm(posted(request))
    if form.is_valid():
        with shown_on(form):
            qualification.add_question(actor, **form.cleaned_data)
            messages.success(request, "The question has been added.")
            return redirect("questions", slug)
    asked = qualification.all_questions(actor).items()
    return page(request, actor, "qualification/questions.html", form=form, questions=asked)


def edit(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    form = EditQuestionForm(posted(request), instance=qualification.find_question(actor, pk))
    if form.is_valid():
        with shown_on(form):
            qualification.change_question(actor, pk, form.changes)
            messages.success(request, "The question has been saved.")
            return redirect("questions", slug)
    return page(request, actor, "qualification/edit.html", form=form)


def remove(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    if request.method != "POST":
        question = qualification.find_question(actor, pk)
        return page(request, actor, "qualification/remove.html", question=question)
    qualification.remove_question(actor, pk)
    messages.success(request, "The question has been removed.")
    return redirect("questions", slug)


urlpatterns = [
    path("projects/<slug:slug>/questions/", questions, name="questions"),
    path("projects/<slug:slug>/questions/<int:pk>/", edit, name="edit-question"),
    path("projects/<slug:slug>/questions/<int:pk>/remove/", remove, name="remove-question"),
]
