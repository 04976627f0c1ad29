"""The test that annotators and reviewers pass before they get work."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.forms import model_to_dict
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from spanlock_server.audit.services import record
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.projects import defaults
from spanlock_server.projects.models import Member, Project, Question, Role, Sitting

FEWEST_QUESTIONS = 6
FIELDS = ("source", "target", "variant", "answer", "explanation")


@dataclass(frozen=True, slots=True)
class Marked:
    question: Question
    given: str

    @property
    def is_right(self) -> bool:
        return self.given == self.question.answer


def add_default_questions(project: Project) -> None:
    Question.objects.bulk_create(
        Question(project=project, **{name: fields[name] for name in FIELDS})
        for fields in defaults.questions()
    )


def _papers(project: Project) -> list[list[Question]]:
    """The questions of each attempt. Between them they ask every question.

    Explanations give the answers away, so a second attempt goes on to other questions. The
    project's own come before the default ones, because most people need only one attempt.
    """
    default_variants = {fields["variant"] for fields in defaults.questions()}
    questions = sorted(project.questions.all(), key=lambda item: item.variant in default_variants)
    size = max(FEWEST_QUESTIONS, math.ceil(len(questions) / 2))
    first, rest = questions[:size], questions[size:]
    return [first, (rest + first)[: max(FEWEST_QUESTIONS, len(rest))]]


def next_questions(actor: Member) -> list[Question]:
    """The questions of this person's next attempt; none once they have passed or used theirs."""
    actor.require(Role.ANNOTATOR, Role.REVIEWER)
    if actor.is_qualified or not actor.attempts_left:
        return []
    papers = _papers(actor.project)
    return papers[actor.sittings.count() % len(papers)]


@transaction.atomic
def submit_answers(actor: Member, answers: Mapping[int, str]) -> list[Marked]:
    """Mark the answers, by question id, and qualify the actor if enough are right."""
    actor.refresh_from_db(from_queryset=Member.objects.select_for_update(no_key=True))
    questions = next_questions(actor)
    if not questions or set(answers) != {question.pk for question in questions}:
        detail = _("These are not the questions of your next attempt. Open the test again.")
        raise ConflictError("other_questions", detail)
    marked = [Marked(question, answers[question.pk]) for question in questions]
    right = sum(item.is_right for item in marked)
    marks = [model_to_dict(item.question, FIELDS) | {"given": item.given} for item in marked]
    attempt = Sitting.objects.create(member=actor, right=right, asked=len(marked), marks=marks)
    actor.is_qualified = is_enough(attempt)
    actor.save(update_fields=["is_qualified"])
    _note(actor, "test.passed" if actor.is_qualified else "test.failed", right=right)
    return marked


def needed_to_pass(project: Project, asked: int) -> int:
    """How many right answers pass a test of `asked` questions."""
    return math.ceil(int(project.pass_mark) * asked / 100)


def is_enough(attempt: Sitting) -> bool:
    return attempt.right >= needed_to_pass(attempt.member.project, attempt.asked)


def attempts(actor: Member) -> list[Sitting]:
    """This person's attempts, the latest last."""
    actor.require(Role.ANNOTATOR, Role.REVIEWER)
    return list(actor.sittings.all())


def marks_of(attempt: Sitting) -> list[Marked]:
    """The questions as they were asked, whatever has become of them since."""
    return [
        Marked(Question(**{name: mark[name] for name in FIELDS}), mark["given"])
        for mark in attempt.marks
    ]


@transaction.atomic
def grant_attempt(actor: Member, member: Member) -> Member:
    """Let someone who has used all their attempts take the test once more."""
    actor.require(Role.ADMIN)
    member.refresh_from_db(from_queryset=Member.objects.select_for_update(no_key=True))
    if not member.is_out_of_attempts:
        detail = f"{member} has an attempt left, or does not need the test."
        raise ConflictError("needs_no_attempt", detail)
    member.attempts_allowed = member.sittings.count() + 1
    member.save(update_fields=["attempts_allowed"])
    _note(actor, "test.attempt_granted", member=str(member))
    return member


def all_questions(actor: Member) -> dict[Question, list[int]]:
    """For an admin: each question, in order, with the numbers of the attempts that ask it."""
    actor.require(Role.ADMIN)
    asked: dict[Question, list[int]] = {}
    for number, paper in enumerate(_papers(actor.project), start=1):
        for question in paper:
            asked.setdefault(question, []).append(number)
    return asked


def find_question(actor: Member, pk: int) -> Question:
    actor.require(Role.ADMIN)
    return get_object_or_404(actor.project.questions, pk=pk)


@transaction.atomic
def add_question(actor: Member, **fields: str) -> Question:
    actor.require(Role.ADMIN)
    question = _filled(Question(project=actor.project), fields)
    question.save()
    _note(actor, "question.added", variant=question.variant)
    return question


@transaction.atomic
def change_question(actor: Member, pk: int, changes: Mapping[str, str]) -> None:
    """Apply `changes`, whose keys are among `FIELDS`. Earlier attempts keep their marks."""
    question = _filled(find_question(actor, pk), changes)
    question.save(update_fields=list(changes))
    _note(actor, "question.changed", variant=question.variant, fields=list(changes))


@transaction.atomic
def remove_question(actor: Member, pk: int) -> None:
    question = find_question(actor, pk)
    if not actor.project.questions.exclude(pk=pk).exists():
        raise RefusedError(
            "last_question", "The test needs at least one question. Add another one first."
        )
    question.delete()
    _note(actor, "question.removed", variant=question.variant)


def _filled(question: Question, fields: Mapping[str, str]) -> Question:
    tokenize = question.project.text_language.tokenize_typed
    for name, text in fields.items():
        is_sentence = name in ("source", "target", "variant")
        setattr(question, name, " ".join(tokenize(text)) if is_sentence else text)
    question.full_clean()  # Spacing may have taken a text over its limit.
    return question


def _note(actor: Member, verb: str, **data: object) -> None:
    record(verb, actor_id=actor.user_id, project_id=actor.project_id, case_id=None, **data)
