"""Drafting through an endpoint that talks nonsense, runs out of credit, or is interrupted."""

from contextlib import contextmanager
from itertools import count, cycle

import pytest
from django.db.models.signals import post_save
from django.utils import timezone

from spanlock import suggestions
from spanlock.cases import Pair
from spanlock.synthetic import masked
from spanlock_server.assistance.models import Assistant
from spanlock_server.assistance.services import dispatching, drafting, naming
from spanlock_server.errors import RefusedError
from spanlock_server.evaluation.services.submitting import Model
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.sweep import sweep
from spanlock_server.workflow.models import Case, Destination, Draft
from tests.library.suggestions.scripted import Scripted
from tests.server.evaluation.endpoint import Endpoint
from tests.server.lab import NOUNS, PAIR, api, browser, run_jobs

IN_FLIGHT = 4
PROSE = "Certainly! Learning a language takes time, and I am glad to help you with all of that."
nouns = cycle([*NOUNS, "niece", "partner", "doctor"])


class Killed(BaseException):
    """Nothing handles it, so nothing is tidied up."""


def reply(text):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}, {}


def rewrite(sentence, headers):
    return reply(sentence.replace("friend", next(nouns)))


@pytest.fixture
def endpoint(lab, settings):
    people = ["brother", "father", "son", "nephew"]
    lab.add_cases(
        *(
            Pair(*(it.replace("brother", who) for it in (PAIR.source, PAIR.target)))
            for who in people
        )
    )
    with Endpoint() as endpoint:
        settings.ALLOWED_ENDPOINT_HOSTS = [endpoint.origin]
        naming.name(lab.admin, "writer", Model("openai:m", endpoint=f"{endpoint.origin}/v1"))
        run_jobs()
        endpoint.answer, endpoint.requests = rewrite, []
        yield endpoint


def work():
    dispatching.dispatch()
    run_jobs()


def draft_all(lab):
    drafting.ask_for_drafts(lab.admin, Destination.EDITOR)
    work()


@contextmanager
def at_answer(number, action):
    """Do `action` as the answer with that number is stored."""
    numbers = count(1)

    def watch(**signal):
        if next(numbers) == number:
            action()

    table = Assistant.objects.get().answers.model
    post_save.connect(watch, table)
    try:
        yield
    finally:
        post_save.disconnect(watch, table)


def assert_all_drafted(answers_bought, most_lost):
    assert [len(case.starting_drafts) for case in Case.objects.all()] == [5] * 4
    used = sum(Assistant.objects.get().outcomes.values())
    assert used <= answers_bought <= used + most_lost


def test_a_writer_of_prose_is_stopped_early_and_uses_up_nothing(lab, endpoint):
    endpoint.answer = lambda sentence, headers: reply(PROSE)
    draft_all(lab)
    assert len(endpoint.requests) == 20
    page = browser(lab.admin).get("/projects/lab/models/").text
    assert "was a rewrite of its sentence" in page
    assert "Certainly!" in page

    drafting.stop(lab.admin)
    assert drafting.undrafted(lab.project).count() == 4
    endpoint.answer, endpoint.requests = rewrite, []
    draft_all(lab)
    assert_all_drafted(len(endpoint.requests), 0)


def test_an_admin_finds_a_case_by_its_drafts_and_reads_them(lab, endpoint):
    drafting.ask_for_drafts(lab.admin, Destination.EDITOR, 1)
    work()
    (found,) = api(lab.admin).get("/api/v1/projects/lab/cases/?only=drafts").json()["results"]
    page = browser(lab.admin).get(f"/projects/lab/cases/{found['id']}/").text
    assert page.count("model-written") == 5


def test_a_case_for_which_the_writer_has_nothing_can_be_drafted_again(lab, endpoint):
    lab.configure(variants_per_case=1)  # Too few calls for the writer to be given up.
    endpoint.answer = lambda sentence, headers: reply(PROSE)
    drafting.ask_for_drafts(lab.admin, Destination.REVIEW, 1)
    work()
    assert "no usable draft" in browser(lab.admin).get("/projects/lab/models/").text
    assert drafting.undrafted(lab.project).count() == 4


def test_nothing_is_bought_again_after_a_402_though_other_cases_have_begun_to_wait(lab, endpoint):
    first, numbers, paid = Case.objects.earliest("pk"), count(1), []

    def until_the_credit_ends(sentence, headers):
        if next(numbers) > 13:
            return 402, {"error": {"message": "No credit."}}, {}
        paid.append(sentence)
        return rewrite(sentence, headers)

    endpoint.answer = until_the_credit_ends
    Case.objects.exclude(pk=first.pk).update(drafting=Destination.EDITOR)
    work()
    failed = Job.objects.get(state=Job.State.FAILED)
    assert "No credit" in failed.error

    endpoint.answer, endpoint.requests = rewrite, []
    drafting.ask_for_drafts(lab.admin, Destination.EDITOR)
    jobs.retry(failed)
    work()
    assert_all_drafted(len(paid) + len(endpoint.requests), 0)


def test_a_kill_loses_only_the_answers_in_flight(lab, endpoint):
    def kill():
        raise Killed

    with at_answer(19, kill), pytest.raises(Killed):
        draft_all(lab)
    Job.objects.filter(state=Job.State.RUNNING).update(due_at=timezone.now())
    sweep()
    work()
    assert_all_drafted(len(endpoint.requests), IN_FLIGHT + 1)


def test_stop_ends_the_calls_and_keeps_the_answers_for_the_next_time(lab, endpoint):
    with at_answer(13, lambda: api(lab.admin).delete("/api/v1/projects/lab/drafts/")):
        draft_all(lab)
    work()
    assert 13 <= len(endpoint.requests) <= 13 + IN_FLIGHT + 1
    assert not Draft.objects.exists()

    draft_all(lab)
    assert_all_drafted(len(endpoint.requests), IN_FLIGHT + 1)


def test_the_masked_model_writes_drafts(lab, monkeypatch):
    monkeypatch.setattr(suggestions, "available", lambda: True)
    monkeypatch.setattr(masked, "model_for", lambda language: Scripted("teacher cousin"))
    lab.add_cases(PAIR)
    naming.name(lab.admin, "writer", Model("mlm"))
    draft_all(lab)
    words = {edit.text for draft in Draft.objects.all() for edit in draft.perturbation}
    assert words == {"teacher", "cousin"}


def test_the_masked_model_is_refused_without_its_extra(lab, monkeypatch):
    monkeypatch.setattr(suggestions, "available", lambda: False)
    with pytest.raises(RefusedError, match=r"pip install '\.\[suggest\]'"):
        naming.name(lab.admin, "writer", Model("mlm"))
