"""Submitted models. Names are resolved by a stub, and lead only to this test's own servers."""

import time

import pytest
from django.core import serializers
from django.db import connections

from spanlock.systems import Identity, PredictionError
from spanlock_server.audit.models import Event
from spanlock_server.evaluation import guard, keys, tasks
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.services import boards, predicting, submitting
from spanlock_server.jobs import running
from spanlock_server.jobs.models import Job, Queue
from tests.server.evaluation.bench import CASES, make_release, ranks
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
    answer = send(lab.researcher, release, endpoint.origin, prompt="Mend this:\n{sentence}")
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
    assert "Submit again" in finished(lab.researcher, answer)["error"]


def test_nothing_is_allowed_by_default(lab, release):
    assert codes(send(lab.researcher, release, system="hf:some/model")) == ["model_not_allowed"]
    assert codes(send(lab.researcher, release, "https://models.test")) == ["endpoint_not_allowed"]
    page = browser(lab.researcher).get(f"/releases/{release.pk}/submit/model/")
    assert "allows no models" in page.text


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
    assert list(page.context["form"].errors) == ["prompt"]
    assert KEY not in page.text
    assert "Waiting for a worker" in browser(lab.researcher).post(url, fields, follow=True).text
