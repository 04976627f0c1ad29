import gzip
import json
import logging
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from itertools import repeat

import pytest

from spanlock.errors import SpanlockError
from spanlock.systems import Answer, Flaw, Monitor, PredictionError, endpoint, predict
from spanlock.systems.openai import OpenAISystem

KEY = "sk-made-up-for-this-test"
SOURCE = "He do n't go ."


def completion(content, finish_reason="stop", **message):
    message |= {"role": "assistant", "content": content}
    return 200, {"choices": [{"index": 0, "finish_reason": finish_reason, "message": message}]}


def refusal(status, message="No.", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def echo(request):
    return completion(request.json["messages"][0]["content"])


def in_turn(*replies):
    """These replies, then an echo."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if waiting else echo(request)


def run(url, sources=(SOURCE,), monitor=Monitor(), **options):  # noqa: B008
    options = {"api_key": KEY, "prompt": "{sentence}", **options}
    system = OpenAISystem("tiny", base_url=url, monitor=monitor, **options)
    return predict(system, sources, monitor=monitor)


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_BACKOFF_SECONDS", 0.001)


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/chat/completions"])
def test_a_request_holds_raw_text_at_temperature_zero(serve, path):
    server = serve(echo)
    run(f"{server.url}{path}?api-version=1", prompt="Fix {this}: {sentence}", max_new_tokens=9)
    [request] = server.requests
    assert request.path == "/v1/chat/completions?api-version=1"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.json == {
        "model": "tiny",
        "messages": [{"role": "user", "content": "Fix {this}: He don't go."}],
        "temperature": 0,
        "max_tokens": 9,
    }


def test_extra_fields_are_added_and_null_takes_one_out(serve):
    server = serve(echo)
    run(server.url, extra_body={"seed": 1, "temperature": None})
    assert server.requests[0].json.keys() == {"model", "messages", "max_tokens", "seed"}


def test_a_model_that_wants_max_completion_tokens_gets_it_from_then_on(serve):
    message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    server = serve(in_turn(refusal(400, message, "unsupported_parameter")))
    assert run(server.url, ["a", "b"]) == [Answer("a"), Answer("b")]
    assert ["max_completion_tokens" in r.json for r in server.requests] == [False, True, True]


def test_requests_overlap_up_to_the_bound_and_answers_keep_their_order(serve):
    together, active, seen = threading.Barrier(3, timeout=10), set(), []

    def answer(request):
        number = int(request.json["messages"][0]["content"])
        active.add(number)
        seen.append(len(active))
        if number:
            together.wait()
            time.sleep(0.02 * (-number % 3))
        active.remove(number)
        return echo(request)

    sources = [str(number) for number in range(19)]
    assert run(serve(answer).url, sources, concurrency=3) == list(map(Answer, sources))
    assert max(seen) == 3


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (completion("He does", "length"), Answer("He does", Flaw.TRUNCATED)),
        (completion(None), Answer("", Flaw.EMPTY)),
        (completion(None, refusal="I can't."), Answer(SOURCE, Flaw.REFUSED)),
        (completion("He", "content_filter"), Answer(SOURCE, Flaw.REFUSED)),
        (refusal(400, code="content_filter"), Answer(SOURCE, Flaw.REFUSED)),
        (refusal(400, code="context_length_exceeded"), Answer(SOURCE, Flaw.TOO_LONG)),
        (refusal(400, "exceeds the available context size", 400), Answer(SOURCE, Flaw.TOO_LONG)),
    ],
)
def test_a_flawed_answer_is_noticed(serve, reply, expected):
    assert run(serve(in_turn(reply)).url) == [expected]


def test_passing_failures_are_tried_again_and_logged_in_the_callers_thread(serve):
    server, log = serve(in_turn(refusal(429), (502, [b"<html>"]), None)), []
    monitor = Monitor(log=lambda line: log.append(threading.current_thread()))
    assert run(server.url, ["a"], monitor) == [Answer("a")]
    assert log == [threading.current_thread()] * 3


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(serve, as_date):
    times = {}

    def answer(request):
        if times:
            times["retried"] = time.time()
            return echo(request)
        times["allowed"] = int(time.time() + 1.5) if as_date else time.time() + 0.3
        header = formatdate(times["allowed"], usegmt=True) if as_date else "0.3"
        return refusal(429, **{"Retry-After": header})

    run(serve(answer).url)
    assert times["retried"] >= times["allowed"]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (refusal(401, "Wrong key."), "401: Wrong key", 1),
        (refusal(429, code="insufficient_quota"), "insufficient_quota", 1),
        (refusal(429, **{"Retry-After": "86400"}), "86,400 s", 1),
        (refusal(500), "Gave up at try 3", 3),
        (completion("He", "error"), "broke off", 1),
        ((200, {"choices": []}), "not a chat completion", 1),
        ((200, [b"<html>\x1b[2J"]), r"not a chat completion.*<html> \[2J", 1),
        ((200, repeat(b" " * 2**16)), "more than the limit", 1),
        (
            (
                200,
                [gzip.compress(json.dumps(completion("a")[1]).encode())],
                {"Content-Encoding": "gzip"},
            ),
            "not a chat completion",
            1,
        ),
    ],
)
def test_a_lasting_failure_ends_the_run_at_the_first_sentence(serve, reply, message, requests):
    server = serve(lambda request: reply)
    with pytest.raises(PredictionError, match=message):
        run(server.url, [SOURCE] * 20, retries=2)
    assert len(server.requests) == requests


def test_an_answer_that_trickles_runs_out_of_time(serve):
    trickle = (time.sleep(0.02) or b" " for _ in range(1000))
    with pytest.raises(PredictionError, match=r"within 0\.3 s"):
        run(serve(lambda request: (200, trickle)).url, timeout=0.3, retries=0)


def test_a_run_can_be_cancelled_while_it_waits(serve):
    server = serve(lambda request: refusal(429, **{"Retry-After": "500"}))

    def check():
        if server.requests:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        run(server.url, monitor=Monitor(check=check))
    assert len(server.requests) == 1


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve(echo)
    with pytest.raises(PredictionError, match="redirect"):
        run(serve(lambda request: (307, {}, {"Location": elsewhere.url})).url)
    assert elsewhere.requests == []


def test_a_key_that_the_endpoint_echoes_is_in_no_answer_log_or_error(serve, caplog):
    caplog.set_level(logging.DEBUG)
    server, log = serve(in_turn(refusal(500, KEY), completion(KEY), refusal(401, KEY))), []
    answers = run(server.url, monitor=Monitor(log=log.append))
    with pytest.raises(PredictionError) as error:
        run(server.url)
    assert f"{answers} {log} {error.value}".count("[key]") == 3
    assert KEY not in f"{answers} {log} {error.value} {caplog.text}"


def test_a_key_that_comes_back_escaped_is_hidden_too(serve):
    server = serve(lambda request: (401, [rb'{"detail": "No key made\/up\/for\/a\/test"}']))
    with pytest.raises(PredictionError, match=r"No key \[key\]"):
        run(server.url, api_key="made/up/for/a/test")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("ALL_PROXY", "socks5://me:secret@{host}", "pip install socksio"),
        ("ALL_PROXY", "gopher://me:secret@{host}", "ALL_PROXY"),
        ("HTTP_PROXY", "http://me:secret@{host}x", "HTTP_PROXY"),
        ("SSL_CERT_FILE", "missing.pem", "SSL_CERT_FILE"),
    ],
)
def test_an_unusable_variable_is_named(serve, monkeypatch, name, value, message):
    server = serve(echo)
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv(name, value.format(host=server.url.removeprefix("http://")))
    with pytest.raises(SpanlockError, match=message) as error:
        run(server.url)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("url", "key"),
    [("{url}", "secret\nkey"), ("http://me:secret@{host}", ""), ("{host}/secret", "")],
)
def test_a_malformed_key_or_url_is_refused_without_being_repeated(serve, url, key):
    server = serve(echo)
    with pytest.raises(SpanlockError) as error:
        run(url.format(url=server.url, host=server.url.removeprefix("http://")), api_key=key)
    assert "secret" not in str(error.value)
    assert server.requests == []


@pytest.fixture
def resolved(monkeypatch):
    """The names that were looked up. None is found."""
    names = []

    def resolve(host, *args, **kwargs):
        names.append(host)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names


def test_a_pinned_connection_uses_no_resolver_and_no_proxy(serve, resolved, monkeypatch):
    server, proxy = serve(echo), serve(echo)
    monkeypatch.setenv("http_proxy", proxy.url)
    host = f"model.invalid:{server.server_port}"
    run(f"http://{host}", address="127.0.0.1")
    assert [request.headers["Host"] for request in server.requests] == [host]
    assert resolved == proxy.requests == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="no openssl to make a certificate with")
def test_a_pinned_connection_still_checks_the_certificate(serve, resolved, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        " -subj /CN=model.invalid -addext subjectAltName=DNS:model.invalid"
    )
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    port = serve(echo, tls).server_port
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert run(f"https://model.invalid:{port}", ["a"], address="127.0.0.1") == [Answer("a")]
    with pytest.raises(PredictionError, match="certificate"):
        run(f"https://other.invalid:{port}", address="127.0.0.1", retries=0)
