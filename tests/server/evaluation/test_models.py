"""Submitted models. Names are resolved by a stub, and lead only to this test's own servers."""

import itertools
import time
from importlib import import_module

import pytest
from django.apps import apps
from django.core import serializers
from django.db import connections

from spanlock.files.inputs import InputFile
from spanlock.systems.protocol import Identity, PredictionError
from spanlock_server.audit.models import Event
from spanlock_server.evaluation import calling, guard, keys, tasks
from spanlock_server.evaluation.disclosure import without_file_names
from spanlock_server.evaluation.models import SavedAnswer, Submission
from spanlock_server.evaluation.services import boards, predicting, submitting, watching
from spanlock_server.jobs import background, running
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.projects.models import Member
from spanlock_server.transfer.exporting import export_project
from spanlock_server.transfer.restoring import restore_project
from tests.server.evaluation.bench import CASES, SPLIT_CASES, make_release, ranks
from tests.server.evaluation.endpoint import Endpoint, mend
from tests.server.lab import Lab, api, browser, codes, run_jobs

KEY = "sk-for-the-tests-0123456789"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """What each name resolves to."""
    known = {"127.0.0.1": ["127.0.0.1"], "models.test": ["127.0.0.1"]}

    def resolve(host):
        if host not in known:
            raise OSError
        return known[host]

    monkeypatch.setattr(guard, "resolve", resolve)
    return known


@pytest.fixture
def endpoint(settings):
    with Endpoint() as server:
        settings.ALLOWED_ENDPOINT_HOSTS = [server.origin]
        yield server


def send(who, release, origin=None, **fields):
    model = {"system": "openai:tiny", "endpoint": f"{origin}/v1", "api_key": KEY} if origin else {}
    url = f"/api/v1/releases/{release.pk}/submissions/"
    return api(who).post(url, {"name": "Model", **model, **fields}, format="json")


def finished(who, answer):
    assert answer.status_code == 201, answer.text
    run_jobs()
    return api(who).get(f"/api/v1/submissions/{answer.json()['id']}/").json()


def everything_stored():
    rows = [row for model in (Submission, Job, Event) for row in model.objects.all()]
    return serializers.serialize("json", rows)


def sealed_keys():
    return list(Submission.objects.exclude(sealed_key="").values_list("sealed_key", flat=True))


def test_an_endpoint_is_run_on_its_own_queue_then_scored(lab, release, endpoint, rival):
    answer = send(lab.researcher, release, endpoint.origin, prompt="Mend this:\r\n{sentence}")
    assert Submission.objects.get(pk=answer.json()["id"]).job.queue == Queue.MODELS
    shown = finished(lab.researcher, answer)
    assert (shown["state"], shown["scores"]["original"]["recall"]) == ("done", 50)
    assert ranks(lab.researcher, release)[0] == (1, "Model")
    assert len(endpoint.requests) == 6 * len(CASES)
    assert endpoint.requests[0][1]["messages"][0]["content"].startswith("Mend this:\nMy brother go")
    assert "on 72 sentences" in shown["log"]
    assert api(rival).get(f"/api/v1/submissions/{shown['id']}/").json()["log"] == ""
    assert endpoint.origin not in browser(rival).get(f"/submissions/{shown['id']}/").text


def test_the_key_is_stored_encrypted_sent_to_the_endpoint_and_dropped(lab, release, endpoint):
    answer = send(lab.researcher, release, endpoint.origin)
    assert KEY not in everything_stored() + answer.text
    assert list(map(keys.unseal, sealed_keys())) == [KEY]
    finished(lab.researcher, answer)
    assert endpoint.requests[0][0]["Authorization"] == f"Bearer {KEY}"
    assert sealed_keys() == []


def test_a_refusal_gives_its_reason_without_the_key_and_uses_no_quota(lab, release, endpoint):
    boards.configure(lab.admin, release, {"daily_quota": 1})
    endpoint.answer = lambda _, headers: (401, {"error": f"No {headers['Authorization']}"}, {})
    shown = finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    assert (shown["state"], shown["scores"]) == ("failed", None)
    assert "answered 401: No Bearer [key]" in shown["error"]
    assert (KEY in everything_stored(), sealed_keys()) == (False, [])
    assert send(lab.researcher, release, endpoint.origin).status_code == 201


def test_the_schedule_drops_the_key_of_a_run_whose_worker_died(lab, release, endpoint):
    lost, _ = (send(lab.researcher, release, endpoint.origin).json()["id"] for _ in range(2))
    Job.objects.filter(pk=Submission.objects.get(pk=lost).job_id).update(state=Job.State.FAILED)
    tasks.drop_keys()
    assert Submission.objects.get(pk=lost).sealed_key == ""
    assert len(sealed_keys()) == 1


def test_a_key_sealed_under_another_secret_fails_clearly(lab, release, endpoint, settings):
    answer = send(lab.researcher, release, endpoint.origin)
    settings.SECRET_KEY = "another secret"
    assert "Enter the key again" in finished(lab.researcher, answer)["error"]


def test_nothing_is_allowed_by_default(lab, release):
    assert codes(send(lab.researcher, release, system="hf:some/model")) == ["model_not_allowed"]
    assert codes(send(lab.researcher, release, "https://models.test")) == ["endpoint_not_allowed"]
    page = browser(lab.researcher).get(f"/releases/{release.pk}/submit/model/")
    assert "not set up to run models" in page.text


def test_code_commands_and_folders_never_run(lab, release, settings):
    settings.ALLOWED_MODELS = ["some/model"]
    for system in ("cmd:true", "python:this:s", "tagger:.", "identity", "hf:", "some/model"):
        assert codes(send(lab.researcher, release, system=system)) == ["system_not_allowed"]
    for system in ("hf:.", "hf:some/model/..", "hf:some/model2"):
        assert codes(send(lab.researcher, release, system=system)) == ["model_not_allowed"]
    assert not Job.objects.exists()


def test_a_listed_model_is_loaded_by_name_and_scored(lab, release, settings, monkeypatch):
    loaded = []
    monkeypatch.setattr(
        predicting, "load_system", lambda spec, *_, **options: loaded.append(spec) or Identity()
    )
    settings.ALLOWED_MODELS = ["some/model"]
    shown = finished(lab.researcher, send(lab.researcher, release, system="hf:some/model"))
    assert (loaded, shown["scores"]["strict_crs"]) == (["hf:some/model"], 100)


@pytest.mark.parametrize(
    "url",
    [
        "http://models.test",
        "https://models.test:8443",
        "https://models.test.other.test",
        "https://sub.models.test",
        "https://models.test@other.test",
        "https://other.test/models.test",
        "https://other.test#@models.test",
        "ftp://models.test",
        "",
    ],
)
def test_only_the_listed_scheme_host_and_port_pass(settings, url):
    settings.ALLOWED_ENDPOINT_HOSTS = ["models.test"]
    guard.check("openai:tiny", "https://MODELS.test:443/v1", KEY, "")
    with pytest.raises(guard.RefusedError) as refusal:
        guard.check("openai:tiny", url, KEY, "")
    assert refusal.value.context == {"attr": "endpoint"}


def test_a_listed_name_is_called_at_a_private_address_only_in_a_listed_network(
    lab, release, endpoint, settings
):
    origin = f"http://models.test:{endpoint.server_port}"
    settings.ALLOWED_ENDPOINT_HOSTS = [origin]
    assert "not public" in finished(lab.researcher, send(lab.researcher, release, origin))["error"]
    assert endpoint.requests == []
    # No real resolver knows this name, so the requests can only go to the checked address.
    settings.ALLOWED_ENDPOINT_NETWORKS = ["127.0.0.1/32"]
    assert finished(lab.researcher, send(lab.researcher, release, origin))["state"] == "done"
    assert endpoint.requests[0][0]["Host"] == origin.removeprefix("http://")


@pytest.mark.parametrize("addresses", [["::1"], ["::ffff:127.0.0.2"], ["127.0.0.1", "127.0.0.2"]])
def test_every_address_of_a_name_must_pass(names, settings, addresses):
    settings.ALLOWED_ENDPOINT_NETWORKS = ["127.0.0.1/32"]
    names["models.test"] = addresses
    with pytest.raises(PredictionError, match="not public"):
        guard.address_of("https://models.test/v1")


def test_an_unknown_name_fails_clearly():
    with pytest.raises(PredictionError, match="cannot find the host"):
        guard.address_of("https://other.test/v1")


def test_a_redirect_is_not_followed(lab, release, endpoint):
    with Endpoint() as second:
        endpoint.answer = lambda *_: (307, {}, {"Location": f"{second.origin}/v1/chat/completions"})
        shown = finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    assert "redirect" in shown["error"]
    assert second.requests == []


def test_a_host_taken_off_the_list_is_not_called_for_a_waiting_run(
    lab, release, endpoint, settings
):
    answer = send(lab.researcher, release, endpoint.origin)
    settings.ALLOWED_ENDPOINT_HOSTS = []
    assert "does not allow" in finished(lab.researcher, answer)["error"]
    assert endpoint.requests == []


def test_a_run_ends_at_the_time_limit(lab, release, endpoint, settings):
    settings.MODEL_MINUTES = 0.002
    endpoint.answer = lambda *request: time.sleep(0.5) or mend(*request)
    shown = finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    assert "time limit" in shown["error"]
    assert SavedAnswer.objects.count() == len(endpoint.requests)
    assert sealed_keys() == []


def test_cancelling_stops_a_run_under_way(transactional_db, endpoint, monkeypatch):
    monkeypatch.setattr(running, "PROGRESS_SECONDS", 0)
    lab = Lab()
    answer = send(lab.researcher, make_release(lab.project), endpoint.origin)

    def cancel_first(*request):
        submitting.cancel(lab.researcher, Submission.objects.get(pk=answer.json()["id"]))
        connections.close_all()
        return mend(*request)

    endpoint.answer = cancel_first
    shown = finished(lab.researcher, answer)
    assert (shown["state"], len(endpoint.requests), sealed_keys()) == ("cancelled", 1, [])


def test_the_form_names_the_field_at_fault_and_never_shows_the_key(lab, release, endpoint):
    fields = {"name": "Model", "system": "openai:tiny", "endpoint": endpoint.origin, "api_key": KEY}
    url = f"/releases/{release.pk}/submit/model/"
    page = browser(lab.researcher).post(url, {**fields, "prompt": "No place for it."})
    assert list(page.context["form"].errors) == ["prompt", "api_key"]
    assert "Enter the key again" in page.text
    assert KEY not in page.text
    assert "Waiting to start" in browser(lab.researcher).post(url, fields, follow=True).text


def failing_after(count, endpoint):
    """Answer `count` requests, with their usage, then say that the account is empty."""
    numbers = itertools.count()

    def answer(*request):
        if next(numbers) >= count:
            return 402, {"error": "No credits."}, {}
        status, body, headers = mend(*request)
        return status, body | {"usage": {"prompt_tokens": 10, "completion_tokens": 2}}, headers

    endpoint.answer = answer


def resume(who, shown, **fields):
    return api(who).post(f"/api/v1/submissions/{shown['id']}/resume/", fields, format="json")


def test_a_failed_run_keeps_its_answers_and_resumes_with_the_key(lab, release, endpoint):
    failing_after(55, endpoint)
    shown = finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    assert (shown["state"], shown["progress"]) == ("failed", {"done": 55, "total": 72})
    assert shown["tokens_used"] == {"input": 550, "output": 110}
    assert "55 of 72 answers are saved" in browser(lab.researcher).get(shown["url"]).text
    assert codes(resume(lab.researcher, shown)) == ["required"]
    assert resume(lab.admin, shown, api_key=KEY).status_code == 403
    endpoint.answer, endpoint.requests = mend, []
    assert resume(lab.researcher, shown, api_key=KEY).json()["progress"]["done"] == 55
    assert codes(resume(lab.researcher, shown, api_key=KEY)) == ["not_resumable"]
    run_jobs()
    submission = Submission.objects.get(pk=shown["id"])
    assert (len(endpoint.requests), submission.scores["original"]["recall"]) == (17, 50)
    assert (sealed_keys(), submission.saved_answers.count()) == ([], 0)
    assert api(lab.admin).get("/api/v1/projects/lab/failed-jobs/").json()["results"] == []


def test_neither_retry_nor_resume_gets_round_the_key_or_a_closed_board(lab, release, endpoint):
    failing_after(0, endpoint)
    keyed, keyless = (
        finished(lab.researcher, send(lab.researcher, release, endpoint.origin, api_key=key))
        for key in (KEY, "")
    )

    def retry(shown):
        job = Submission.objects.get(pk=shown["id"]).job_id
        return api(lab.admin).post(f"/api/v1/projects/lab/failed-jobs/{job}/retry/")

    assert codes(retry(keyed)) == ["not_retryable"]
    boards.configure(lab.admin, release, {"daily_quota": 0})
    assert codes(retry(keyless)) == codes(resume(lab.researcher, keyed, api_key=KEY)) == ["quota"]
    assert all("No credits" in job.cause for job in Job.objects.filter(state=Job.State.FAILED))
    boards.configure(lab.admin, release, {"daily_quota": 1})
    assert retry(keyless).status_code == 200
    assert "No credits" in serializers.serialize("json", Event.objects.all())


def test_a_failed_job_has_a_name_and_can_be_dismissed(lab, release, endpoint):
    failing_after(0, endpoint)
    finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    url = "/api/v1/projects/lab/failed-jobs/"
    [job] = api(lab.admin).get(url).json()["results"]
    assert job["name"] == "Running a model: Model"
    assert job["name"] in browser(lab.admin).get("/projects/lab/").text
    browser(lab.admin).post(f"/projects/lab/failed-jobs/{job['id']}/dismiss/")
    assert api(lab.admin).get(url).json()["results"] == []


@pytest.mark.parametrize(
    ("message", "sound", "error"),
    [
        ({"content": ""}, 0, "first 20 answers have a problem"),
        ({"refusal": "No."}, 0, "first 20 answers have a problem"),
        (
            {"content": "Bananas are yellow and rather sweet."},
            0,
            "do not look like corrections",
        ),
    ],
)
def test_a_run_without_real_answers_is_not_ranked_and_uses_no_quota(
    lab, release, endpoint, message, sound, error
):
    boards.configure(lab.admin, release, {"daily_quota": 1})
    numbers, useless = itertools.count(), (200, {"choices": [{"message": message}]}, {})
    endpoint.answer = lambda *request: mend(*request) if next(numbers) < sound else useless
    shown = finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    assert error in shown["error"]
    assert ranks(lab.researcher, release) == [(None, "Identity baseline")]
    download = api(lab.researcher).get(f"/api/v1/submissions/{shown['id']}/predictions/")
    assert (download.status_code == 200) == (len(endpoint.requests) == 72)
    assert send(lab.researcher, release, endpoint.origin).status_code == 201


def refusing(endpoint, places):
    numbers, refusal = itertools.count(), (200, {"choices": [{"message": {"refusal": "No."}}]}, {})
    endpoint.answer = lambda *request: refusal if next(numbers) in places else mend(*request)


def test_many_refusals_fail_a_run_and_only_they_are_asked_again(lab, release, endpoint):
    refusing(endpoint, range(25, 72))
    shown = finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    assert "47 of 72 sentences" in shown["error"]
    resume(lab.researcher, shown, api_key=KEY)
    run_jobs()
    assert (Submission.objects.get(pk=shown["id"]).state, len(endpoint.requests)) == ("done", 119)


def test_one_refusal_is_counted_in_the_report_that_others_see(lab, release, endpoint, rival):
    refusing(endpoint, [30])
    shown = finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    seen = api(rival).get(f"/api/v1/submissions/{shown['id']}/").json()["scores"]["warnings"]
    assert any("refused" in warning and "1 of 72" in warning for warning in seen)


def test_answers_that_were_stored_by_their_place_are_not_asked_again(lab, release, endpoint):
    answer = send(lab.researcher, release, endpoint.origin)
    submission = Submission.objects.get(pk=answer.json()["id"])
    targets = [sample.target for case in CASES for sample in case.samples]
    for index in range(1, 72):
        submission.saved_answers.create(index=index, text=targets[index])
    assert finished(lab.researcher, answer)["state"] == "done"
    assert (len(endpoint.requests), submission.output.lines[1:]) == (1, targets[1:])


@pytest.fixture
def crowded(monkeypatch):
    """A worker with no thread to spare, whose turns are as short as can be."""
    monkeypatch.setattr(background, "is_full", lambda: True)
    monkeypatch.setattr(watching, "LOOK_SECONDS", 0)
    monkeypatch.setattr(watching, "TURN_SECONDS", 0)


def test_runs_take_turns_and_ask_nothing_twice(lab, release, endpoint, crowded):
    small = make_release(lab.project, CASES[:1])
    refusing(endpoint, [2])
    for name in "ab":
        send(lab.researcher, small, endpoint.origin, system=f"openai:{name}", name=name)
    run_jobs()
    assert "".join(body["model"] for _, body in endpoint.requests) == "ab" * 6
    assert {name for rank, name in ranks(lab.researcher, small) if rank} == {"a", "b"}


def test_a_slow_request_is_answered_before_the_turn_ends_and_the_waiting_run_says_why(
    lab, endpoint, crowded
):
    small = make_release(lab.project, CASES[:1])
    endpoint.answer = lambda *request: (
        time.sleep(0.25 * (not endpoint.requests[1:])) or mend(*request)
    )
    first, second = (send(lab.researcher, small, endpoint.origin) for _ in range(2))
    assert "behind 1 other run" in second.json()["waiting"]
    assert "let another run take its turn" in finished(lab.researcher, first)["log"]
    assert len(endpoint.requests) == 12


def test_an_endpoint_that_fails_in_every_turn_ends_its_run(
    lab, release, endpoint, crowded, monkeypatch
):
    monkeypatch.setattr(calling, "LONGEST_SILENCE_SECONDS", 0.5)
    endpoint.answer = lambda *request: (503, {"error": "Busy."}, {})
    first = send(lab.researcher, release, endpoint.origin)
    lab.project.jobs.create(kind="unheard_of", queue=Queue.MODELS)
    assert "has not answered" in finished(lab.researcher, first)["error"]


def test_a_query_that_an_earlier_version_stored_is_hidden_and_its_run_goes_on(
    lab, release, endpoint
):
    url = f"{endpoint.origin}/v1?code=made-up-code-0123"
    finished(lab.researcher, send(lab.researcher, release, endpoint.origin))
    waiting = send(lab.researcher, release, endpoint.origin)
    Submission.objects.exclude(endpoint="").update(endpoint=url)
    exported = InputFile.from_bytes("lab.zip", b"".join(export_project(lab.admin)))
    migration = import_module("spanlock_server.evaluation.migrations.0004_hide_endpoint_queries")
    migration.hide_queries(apps, None)
    restore_project(lab.admin.user, exported, "copy")
    assert "made-up-code" not in everything_stored()
    assert finished(lab.researcher, waiting)["state"] == "done"
    assert endpoint.last_path.endswith("?code=made-up-code-0123")
    assert not Submission.objects.exclude(sealed_query_secret="")


def test_the_limit_the_extra_body_and_a_query_are_sent_and_the_query_is_not_stored(
    lab, release, endpoint
):
    url = f"{endpoint.origin}/v1?api-version=1&code=made-up-code-0123"
    fields = {"endpoint": url, "max_new_tokens": 77, "extra_body": {"seed": 1}}
    failing_after(1, endpoint)
    answer = send(lab.researcher, release, endpoint.origin, **fields)
    assert "made-up-code" not in everything_stored()
    shown = finished(lab.researcher, answer)
    body = endpoint.requests[0][1]
    assert (body["max_tokens"], body["seed"]) == (77, 1)
    assert endpoint.last_path.endswith("?api-version=1&code=made-up-code-0123")
    assert not Submission.objects.exclude(sealed_query_secret="")
    again = browser(lab.researcher).get(f"/releases/{release.pk}/submit/model/?like={shown['id']}")
    assert all(text in again.text for text in ('value="openai:tiny"', 'value="77"', "seed"))
    assert codes(resume(lab.researcher, shown, api_key=KEY)) == ["invalid"]
    elsewhere = url.replace("/v1", "/v2")
    assert codes(resume(lab.researcher, shown, api_key=KEY, endpoint=elsewhere)) == ["invalid"]
    assert resume(lab.researcher, shown, api_key=KEY, endpoint=url).status_code == 200


@pytest.mark.parametrize("extra_body", [[1], "a", {"model": "other"}, {"stop": "a" * 5000}])
def test_a_bad_extra_body_is_refused(lab, release, endpoint, extra_body):
    assert codes(send(lab.researcher, release, endpoint.origin, extra_body=extra_body)) == [
        "invalid"
    ]


def test_a_removed_members_run_stops(lab, release, endpoint):
    answer = send(lab.researcher, release, endpoint.origin)
    Member.objects.filter(pk=lab.researcher.pk).update(state=Member.State.REMOVED)
    assert "no longer a researcher" in finished(lab.admin, answer)["error"]
    assert (endpoint.requests, sealed_keys()) == ([], [])


def test_a_member_removed_during_a_run_stops_it(transactional_db, endpoint, monkeypatch):
    monkeypatch.setattr(watching, "LOOK_SECONDS", 0)
    lab = Lab()
    answer = send(lab.researcher, make_release(lab.project), endpoint.origin)

    def remove_first(*request):
        Member.objects.filter(pk=lab.researcher.pk).update(state=Member.State.REMOVED)
        connections.close_all()
        return mend(*request)

    endpoint.answer = remove_first
    assert "no longer a researcher" in finished(lab.admin, answer)["error"]
    assert (len(endpoint.requests), sealed_keys()) == (1, [])


def test_a_paused_researcher_can_only_cancel(lab, release, endpoint):
    url = f"/api/v1/submissions/{send(lab.researcher, release, endpoint.origin).json()['id']}/"
    Member.objects.filter(pk=lab.researcher.pk).update(state=Member.State.PAUSED)
    client = api(lab.researcher)
    assert codes(client.patch(url, {"name": "New"})) == ["paused"]
    assert codes(client.post(f"{url}withdraw/")) == ["paused"]
    assert client.post(f"{url}cancel/").status_code == 200
    assert codes(client.post(f"{url}resume/", {"api_key": KEY})) == ["paused"]


def test_polling_after_the_sign_in_has_expired_reloads_the_whole_page(client, db):
    answer = client.get("/submissions/1/status/", headers={"HX-Request": "true"})
    assert (answer.headers["HX-Refresh"], answer.content) == ("true", b"")


@pytest.mark.parametrize(("answered", "sentences"), [("test", 42), ("", 72)])
def test_a_run_answers_the_test_split_unless_it_began_on_the_whole_release(
    lab, endpoint, answered, sentences
):
    numbers = itertools.count()
    endpoint.answer = lambda *request: (
        mend(*request) if next(numbers) < 25 else (402, {"error": "No credits."}, {})
    )
    answer = send(lab.researcher, make_release(lab.project, SPLIT_CASES), endpoint.origin)
    assert answer.json()["answered_split"] == "test"
    Submission.objects.filter(pk=answer.json()["id"]).update(answered_split=answered)
    assert finished(lab.researcher, answer)["state"] == "failed"
    endpoint.answer, endpoint.requests = mend, []
    url = f"/api/v1/submissions/{answer.json()['id']}/"
    api(lab.researcher).post(f"{url}resume/", {"api_key": KEY})
    run_jobs()
    scores = api(lab.researcher).get(url).json()["scores"]
    assert len(endpoint.requests) == sentences - 25
    assert (scores["split"], scores["original"]["tp"], scores["original"]["fn"]) == ("test", 5, 2)


def test_a_models_preamble_is_taken_off_and_others_see_the_note(lab, release, endpoint):
    def chatty(*request):
        status, body, headers = mend(*request)
        message = body["choices"][0]["message"]
        message["content"] = f'Here is the corrected sentence: "{message["content"]}"'
        return status, body, headers

    runs = []
    for answer in (mend, chatty):
        endpoint.answer = answer
        runs.append(finished(lab.researcher, send(lab.researcher, release, endpoint.origin)))
    plain, wrapped = (run["scores"] for run in runs)
    assert wrapped["original"] == plain["original"]
    assert without_file_names(wrapped["warnings"])[0].startswith("72 predictions are wrapped")
