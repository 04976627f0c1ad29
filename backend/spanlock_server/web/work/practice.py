"""The practice case, which a new annotator sees first. The browser does it all by itself."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from spanlock.languages import get_language
from spanlock.locks import Lock
from spanlock_server.projects.models import Member, Role
from spanlock_server.web.pages import actor_in, page
from spanlock_server.workflow.selectors import experience

# It names the user, since people may share a browser.
DONE_COOKIE = "spanlock_practised"


@dataclass(frozen=True, slots=True)
class Lesson:
    """A model-written sentence with one error.

    `edits` has, for each kind of edit, the word to click and the word to type.
    """

    language: str
    source: str
    lock: Lock
    edits: tuple[tuple[str, str, str], ...]


ENGLISH = Lesson(
    "en",
    "My sister go to the big market by bus .",
    Lock(2, 3, "goes", "R:VERB:SVA"),
    (("replace", "bus", "train"), ("insert", "My", "little"), ("delete", "big", "")),
)
CHINESE = Lesson(
    "zh",
    "我 在 大 商 店 买 了 一 个 书 。",
    Lock(8, 9, "本", "R:OTHER"),
    (("replace", "我", "他"), ("insert", "我", "昨天"), ("delete", "大", "")),
)


def is_due(request: HttpRequest, actor: Member) -> bool:
    """Whether the actor is new to the editor, and has neither done nor skipped the practice."""
    is_done = request.COOKIES.get(DONE_COOKIE) == str(actor.user_id)
    return not is_done and not experience.has_annotated(actor.user)


def practice(request: HttpRequest, slug: str) -> HttpResponse:
    """Opens the practice case again. A POST ends it."""
    actor = actor_in(request, slug, Role.ANNOTATOR)
    if request.method == "POST":
        response = redirect("annotate", slug)
        response.set_cookie(
            DONE_COOKIE,
            str(actor.user_id),
            max_age=timedelta(days=365),
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
        return response
    return show(request, actor)


def show(request: HttpRequest, actor: Member) -> HttpResponse:
    """The page, with a step for each kind of edit that the project allows, and one for the lock."""
    lesson = CHINESE if actor.project.language.split("-")[0] == "zh" else ENGLISH
    edits = [edit for edit in lesson.edits if edit[0] in actor.project.actions]
    steps = [*edits, ("lock", lesson.source.split()[lesson.lock.start], "")]
    work = _work(lesson, len(edits))
    return page(request, actor, "work/practice.html", kind="annotation", practice=work, steps=steps)


def _work(lesson: Lesson, variants: int) -> dict[str, Any]:
    """What the editor reads of an assignment: see `assignments.describe`."""
    language = get_language(lesson.language)
    return {
        "language": {"code": language.code, "unwritten_space": language.unwritten_space},
        "tokens": lesson.source.split(),
        "locks": [lesson.lock.as_dict()],
        "variants": [{"edits": [], "accepted": False, "reasons": []}] * variants,
        "rules": {"actions": [], "token_pattern": language.token_pattern(split_hyphens=False)},
    }
