"""Models that hang, fail or refuse. Jobs run in the worker's threads, and endpoints on loopback."""

import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from spanlock_server.accounts import throttling
from spanlock_server.assistance.services import dispatching, feedback
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.services import watching
from spanlock_server.jobs import background, tasks
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import Activity, Assignment, Case, Status
from spanlock_server.workflow.services import leases
from tests.server.assistance.test_models_in_the_loop import PROJECT, SOUND, name
from tests.server.evaluation.bench import CASES, make_release
from tests.server.evaluation.endpoint import Endpoint, mend
from tests.server.evaluation.test_models import send
from tests.server.lab import Lab, api, browser, codes, run_jobs, swaps


def says(text):
    usage = {"prompt_tokens": 10, "completion_tokens": 2}
    return lambda *_: (200, {"choices": [{"message": {"content": text}}], "usage": usage}, {})


def fails(status):
    return lambda *_: (status, {"error": {"message": "Not today."}}, {})


PASSES = says("Correct: yes\nFaithful: yes\nReason: Fine.")


@pytest.fixture
def endpoints(settings):
    """Two endpoints, and an answer that hangs until the test ends."""
    ended = threading.Event()
    with Endpoint() as first, Endpoint() as second:
        settings.ALLOWED_ENDPOINT_HOSTS = [first.origin, second.origin]
        yield first, second, lambda *request: ended.wait(90) and mend(*request)
        ended.set()


@pytest.fixture
def live(transactional_db, endpoints):
    """A lab whose jobs are given to the worker's task, by `until`."""
    app.loader.import_default_modules()
    yield Lab()
    Job.objects.filter(state__in=Job.PENDING).update(state=Job.State.CANCELLED)
    until(lambda: not threads())


def threads():
    return [it for it in threading.enumerate() if it.name.startswith("job ")]


def until(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        for job in Job.objects.filter(state=Job.State.QUEUED).order_by("pk"):
            tasks.run_job(job.pk)
            # Given the job again before its thread has claimed it, this would wait for a place.
            unclaimed = Job.objects.filter(pk=job.pk, state=job.state, attempt=job.attempt)
            while unclaimed.exists() and f"job {job.pk}" in [it.name for it in threads()]:
                time.sleep(0.01)
        time.sleep(0.05)


def use(lab, role, endpoint, model="m", **fields):
    answer = name(lab, role, f"openai:{model}", endpoint=f"{endpoint.origin}/v1", **fields)
    return answer.json()["id"]


def shown(lab):
    return api(lab.admin).get(f"{PROJECT}models/").json()


def ask_for_feedback(lab, noun="uncle"):
    held = leases.take_next(lab.annotator, Activity.ANNOTATION)
    path = f"/api/v1/annotations/{held.pk}/feedback/"
    body = {"variants": [{"edits": [{"start": 8, "end": 9, "text": noun}]}]}
    asked = api(lab.annotator).post(path, body, format="json")
    return asked, lambda: api(lab.annotator).get(f"{path}{asked.json()['id']}/").json()


@pytest.mark.parametrize("ending", ["remove", "replace", "stop"])
def test_a_hanging_writer_blocks_nobody_and_is_ended_at_once(live, endpoints, ending):
    hung, sound, hangs = endpoints
    live.add_case()
    writer = use(live, "writer", hung)
    until(lambda: shown(live)["writer"]["health"] == "ready")
    hung.answer = hangs
    api(live.admin).post(f"{PROJECT}drafts/")
    until(lambda: len(hung.requests) == 2)
    run = send(live.researcher, make_release(live.project, CASES[:1]), sound.origin).json()["id"]
    until(lambda: Submission.objects.get(pk=run).scored_at)
    assert shown(live)["writer"]["health"] == "working"

    if ending == "replace":
        name(live, "writer", "rules")
    else:
        path = f"models/{writer}/" if ending == "remove" else "drafts/"
        api(live.admin).delete(PROJECT + path)
    until(lambda: not threads())
    assert len(hung.requests) == 2
    assert not Job.objects.filter(state=Job.State.FAILED).exists()


def test_runs_that_hang_in_every_place_let_the_next_one_in(live, endpoints, monkeypatch):
    hung, sound, hung.answer = endpoints
    monkeypatch.setattr(watching, "TURN_SECONDS", 0)
    release = make_release(live.project, CASES[:1])
    for _ in range(background.PLACES):
        send(live.researcher, release, hung.origin)
    until(lambda: len(hung.requests) >= background.PLACES)
    run = send(live.researcher, release, sound.origin).json()["id"]
    until(lambda: Submission.objects.get(pk=run).scored_at)


def test_a_hung_target_does_not_silence_a_sound_one(live, endpoints, monkeypatch):
    hung, sound, hung.answer = endpoints
    live.add_case()
    hung_id = use(live, "target", hung, "hung")
    use(live, "target", sound, "sound")
    _, result = ask_for_feedback(live)
    until(lambda: result()["effects"])
    assert result()["effects"] == [{"variant": 0, "system": "openai:sound", "changes": []}]
    assert result()["state"] == "running"
    api(live.admin).delete(f"{PROJECT}models/{hung_id}/")
    assert result()["state"] == "done"

    monkeypatch.setattr(feedback, "ENDPOINT_SECONDS", 0.3)
    use(live, "target", hung, "hung")
    _, result = ask_for_feedback(live)
    until(lambda: result()["state"] == "done")
    assert (result()["silent"], len(result()["effects"])) == (["openai:hung"], 1)
    assert len(sound.requests) == 3  # Its try, the original and the variant.


@pytest.mark.parametrize("message", [{"refusal": "No."}, {"content": ""}])
def test_a_target_that_does_not_answer_breaks_nothing_and_is_asked_again(lab, endpoints, message):
    target, nothing = endpoints[0], (200, {"choices": [{"message": message}]}, {})
    target.answer = lambda text, headers: nothing if "uncle" in text else mend(text, headers)
    use(lab, "target", target)
    lab.add_case()
    for changes in (None, []):
        _, result = ask_for_feedback(lab)
        run_jobs()
        assert [effect["changes"] for effect in result()["effects"]] == [changes]
        target.answer = mend
    assert "did not answer" in shown(lab)["targets"][0]["model"]["last_error"]


def test_a_variant_without_an_answer_is_left_out_of_a_targets_share(lab, endpoints):
    target = endpoints[0]
    target.answer = lambda text, headers: (says("") if "uncle" in text else mend)(text, headers)
    use(lab, "target", target)
    lab.add_case()
    lab.annotate(swaps(SOUND))
    lab.review()
    for _ in range(2):
        dispatching.dispatch()
        run_jobs()
    assert shown(lab)["targets"][0]["breaking"] == {"part": 0, "whole": 4, "rate": 0}
    assert len(target.requests) == 7


def test_each_target_ranks_the_cases_whatever_the_others_do(lab, endpoints):
    idle, sound, _ = endpoints
    idle.answer = lambda text, headers: says(text)()
    lab.configure(corrected_first=True)
    lab.add_case()
    use(lab, "target", idle, "idle")
    use(lab, "target", sound, "sound")
    run_jobs()
    assert Case.objects.get().is_corrected


def test_feedback_is_throttled(lab, endpoints):
    use(lab, "target", endpoints[0])
    lab.add_case()
    for _ in range(throttling.FEEDBACK.limit - 1):
        throttling.FEEDBACK.hit(lab.annotator.user_id)
    assert ask_for_feedback(lab)[0].status_code == 202
    assert codes(ask_for_feedback(lab)[0]) == ["throttled"]


def test_a_bad_key_shows_when_the_reviewer_is_named_and_people_go_on(lab, endpoints):
    judge = endpoints[0]
    judge.answer = fails(401)
    pk = use(lab, "reviewer", judge)
    lab.add_case()
    lab.annotate()
    reviewer = shown(lab)["reviewer"]
    assert (reviewer["health"], len(judge.requests)) == ("stopped", 1)
    assert "401: Not today." in reviewer["last_error"]
    assert "401: Not today." in browser(lab.admin).get("/projects/lab/models/").text
    assert eligibility.pool(lab.reviewers[0], Activity.REVIEW).count() == 1

    judge.answer = PASSES
    browser(lab.admin).post(f"/projects/lab/models/{pk}/try/")
    assert eligibility.awaiting_model(lab.project.pk).count() == 1
    run_jobs()
    reviewer = shown(lab)["reviewer"]
    assert (reviewer["health"], reviewer["input_tokens"]) == ("ready", 60)
    assert not eligibility.awaiting_model(lab.project.pk).exists()


def test_a_new_key_after_a_402_buys_no_answer_twice_and_the_held_review_is_freed(lab, endpoints):
    judge = endpoints[0]
    judge.answer = lambda *_: (PASSES if len(judge.requests) <= 2 else fails(402))()
    lab.configure(reviewers_per_variant=1)
    use(lab, "reviewer", judge, api_key="sk-first")
    lab.add_case()
    lab.annotate()
    for _ in range(2):
        dispatching.dispatch()
        run_jobs()
    assert eligibility.pool(lab.reviewers[0], Activity.REVIEW).count() == 1
    judge.answer, judge.requests = PASSES, []
    use(lab, "reviewer", judge, api_key="sk-second")
    run_jobs()
    assert [headers["Authorization"] for headers, _ in judge.requests] == ["Bearer sk-second"] * 5
    assert lab.project.variants.filter(screening="passed").count() == 5


def hang_in_a_review(live, endpoints):
    hung, _, hangs = endpoints
    live.configure(reviewers_per_variant=1)
    live.add_case()
    live.annotate()
    hung.answer = lambda *request: (hangs if hung.requests[1:] else PASSES)(*request)
    use(live, "reviewer", hung)
    until(lambda: len(hung.requests) == 2)
    assert leases.take_next(live.reviewers[0], Activity.REVIEW) is None


def test_people_go_on_without_a_reviewer_that_hangs(live, endpoints, monkeypatch):
    hang_in_a_review(live, endpoints)
    monkeypatch.setattr(eligibility, "MODEL_PATIENCE", timedelta())
    dispatching.dispatch()
    live.judge(live.reviewers[0])
    assert live.project.variants.filter(status=Status.ACCEPTED).count() == 5


def test_a_reviewer_that_is_replaced_at_work_leaves_it_to_the_next(live, endpoints):
    hang_in_a_review(live, endpoints)
    endpoints[1].answer = PASSES
    use(live, "reviewer", endpoints[1], "other")
    until(lambda: eligibility.pool(live.reviewers[0], Activity.REVIEW).exists() and not threads())
    judged = Assignment.objects.filter(kind=Activity.REVIEW, state=Assignment.State.SUBMITTED)
    assert [it.member.model_name for it in judged] == ["openai:other"]


def test_removing_a_model_asks_first(lab, endpoints):
    path = f"/projects/lab/models/{use(lab, 'writer', endpoints[0])}/remove/"
    assert "Remove the writer model openai:m?" in browser(lab.admin).get(path).text
    assert shown(lab)["writer"]
    browser(lab.admin).post(path)
    assert shown(lab)["writer"] is None


def test_the_server_is_not_ready_while_no_worker_takes_a_models_job(lab, client):
    assert "models" not in client.get("/readyz").json()
    long_ago = timezone.now() - timedelta(hours=1)
    lab.project.jobs.create(kind="draft", queue=Queue.MODELS, created_at=long_ago, due_at=long_ago)
    assert client.get("/readyz").json()["models"] is False
