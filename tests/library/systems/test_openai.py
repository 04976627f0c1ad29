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
from spanlock.systems import Answer, Flaw, Journal, Monitor, Runner, endpoint, openai, predict
from spanlock.systems.openai import OpenAISystem
from spanlock.systems.options import EndpointOptions
from spanlock.systems.protocol import PausedError, PredictionError

KEY = "sk-made-up-for-this-test"
SOURCE = "He do n't go ."

NUMBERS = [f"n{number}" for number in range(60)]
MODERATED = {"error": {"code": 403, "message": "No.", "metadata": {"reasons": ["violence"]}}}
# How three versions of vLLM, and OpenAI, refuse a length limit.
TOO_LARGE = [
    "'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum context"
    " length is {room} tokens and your request has {read} input tokens.",
    "This model's maximum context length is {room} tokens. However, you requested 99999 tokens"
    " ({read} in the messages, {limit} in the completion).",
    "This model's maximum context length is {room} tokens. However, you requested {limit} output"
    " tokens and your prompt contains {read} input tokens.",
    "max_tokens is too large: {limit}. This model supports at most {room} completion tokens.",
]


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


def run(url, sources=(SOURCE,), monitor=Monitor(), journal=None, **options):  # noqa: B008
    options = {"api_key": KEY, "prompt": "{sentence}", **options}
    system = OpenAISystem("tiny", EndpointOptions(url, **options))
    return predict(system, sources, monitor=monitor, journal=journal)


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(endpoint, "LONGEST_BACKOFF_SECONDS", 0.06)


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
        (completion("<|channel>thought\nHm.<channel|>He goes."), Answer("He goes.")),
        (completion("<think>Hm.\nYes.</think>\n\nHe goes."), Answer("He goes.")),
        (completion("Hm.\n</think>He goes."), Answer("He goes.")),
        (
            completion(
                [{"type": "thinking", "thinking": []}, {"type": "text", "text": "He goes."}]
            ),
            Answer("He goes."),
        ),
        (completion([{"type": "refusal", "refusal": "No."}]), Answer(SOURCE, Flaw.REFUSED)),
        (refusal(400, code="invalid_prompt"), Answer(SOURCE, Flaw.REFUSED)),
        ((403, MODERATED), Answer(SOURCE, Flaw.REFUSED)),
        ((200, MODERATED), Answer(SOURCE, Flaw.REFUSED)),
        (
            refusal(400, TOO_LARGE[0].format(limit=134, room=4096, read=4000)),
            Answer(SOURCE, Flaw.TOO_LONG),
        ),
        (completion(None), Answer(SOURCE, Flaw.EMPTY)),
        (completion("He", "content_filter: RECITATION"), Answer(SOURCE, Flaw.REFUSED)),
        (refusal(400, "Content Exists Risk"), Answer(SOURCE, Flaw.REFUSED)),
        (refusal(400, code="data_inspection_failed"), Answer(SOURCE, Flaw.REFUSED)),
        (
            (400, {"error": {"message": "Failed", "metadata": {"raw": '"invalid_prompt"'}}}),
            Answer(SOURCE, Flaw.REFUSED),
        ),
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
        (refusal(500), "given up after try 3", 3),
        (completion("He", "error"), "stopped before it finished", 3),
        (completion("He", "abort"), "stopped before it finished", 3),
        (completion("He", "insufficient_system_resource"), "stopped before it finished", 3),
        ((200, {"choices": [{"message": {"content": "He"}, "error": "Down."}]}), "Down", 3),
        ((200, [b"\n\n"]), "is empty", 3),
        (refusal(403, "Your account was flagged."), "403: Your account", 1),
        (refusal(403, "Key limit exceeded.", 403), "403: Key limit", 1),
        ((200, refusal(402, "No credits.", 402)[1]), "402: No credits", 1),
        ((200, {"choices": []}), "not in the Chat Completions format", 1),
        ((200, [b"<html>\x1b[2J"]), r"not in the Chat Completions format.*<html> \[2J", 1),
        ((200, repeat(b" " * 2**16)), "more than the limit", 1),
        (
            (
                200,
                [gzip.compress(json.dumps(completion("a")[1]).encode())],
                {"Content-Encoding": "gzip"},
            ),
            "not in the Chat Completions format",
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


@pytest.mark.parametrize("hangs", [False, True])
def test_a_run_can_be_cancelled_while_it_waits(serve, hangs):
    ended, answered = threading.Event(), []

    def answer(request):
        answered.append(hangs and ended.wait(60))
        return refusal(429, **{"Retry-After": "500"})

    server = serve(answer)

    def check():
        if server.requests:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        run(server.url, monitor=Monitor(check=check))
    assert len(server.requests) == 1
    assert not (hangs and answered)
    ended.set()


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
    assert f"{list(answers)} {log} {error.value}".count("[key]") == 3
    assert KEY not in f"{list(answers)} {log} {error.value} {caplog.text}"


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
    with pytest.raises(PredictionError, match="certificate") as error:
        run(f"https://other.invalid:{port}", address="127.0.0.1")
    assert "given up" not in str(error.value)


def asked(request):
    return request.json["messages"][0]["content"]


def reasoner(needs, cut_off=None, room=10**6, wording=TOO_LARGE[0]):
    """A model that thinks for `needs` tokens, and holds `room`."""

    def answer(request):
        limit = request.json["max_tokens"]
        if limit + 20 > room:
            return refusal(400, wording.format(limit=limit, room=room, read=20), 400)
        if limit < needs:
            return completion(cut_off, "length")
        return completion(f"Hm.</think>{asked(request)}")

    return answer


@pytest.mark.parametrize("cut_off", [None, "", "<think>Let me see", "Let me see what is wrong"])
def test_the_limit_adapts_at_the_first_reply_that_reasoning_used_up(serve, cut_off):
    server = serve(reasoner(900, cut_off))
    assert run(server.url, ["a", "b", "c"]) == list(map(Answer, "abc"))
    assert [request.json["max_tokens"] for request in server.requests] == [128, 4224, 4224, 4224]


@pytest.mark.parametrize(("needs", "room"), [(20_000, 10**6), (900, 2048)])
def test_the_limit_grows_as_far_as_the_model_needs_and_allows(serve, needs, room):
    assert run(serve(reasoner(needs, room=room)).url, ["a", "b"]) == list(map(Answer, "ab"))


@pytest.mark.parametrize(
    "used_up",
    [completion("", "length"), refusal(400, "max_tokens or model output limit was reached.")],
)
def test_reasoning_that_never_shows_costs_one_more_request_in_all(serve, used_up):
    server = serve(lambda request: used_up if request.json["max_tokens"] < 900 else echo(request))
    assert run(server.url, ["a", "b", "c"]) == list(map(Answer, "abc"))
    assert len(server.requests) == 4


@pytest.mark.parametrize("reason", ["length", "model_length"])
def test_a_short_answer_that_hidden_reasoning_cut_off_is_asked_for_with_more_room(serve, reason):
    needs = {"One two.": 100, "Three four.": 900, "Five six.": 9000}

    def answer(request):
        is_cut = request.json["max_tokens"] < needs[asked(request)]
        return completion(asked(request)[:4], reason) if is_cut else echo(request)

    assert run(serve(answer).url, list(needs), concurrency=1) == list(map(Answer, needs))


def test_long_reasoning_without_an_opening_tag_is_not_taken_for_the_answer(serve):
    needs = {"a": 900, "b": 6000}
    server = serve(lambda request: reasoner(needs[asked(request)], "Let me see")(request))
    assert run(server.url, ["a", "b"]) == list(map(Answer, "ab"))


def test_a_request_that_runs_out_of_time_is_sent_only_once_more(serve, monkeypatch):
    monkeypatch.setattr(openai, "SILENCE_LOGGED_SECONDS", 0)
    ended, log = threading.Event(), []
    server = serve(lambda request: ended.wait(60) and echo(request))
    with pytest.raises(PredictionError, match="given up after try 2"):
        run(server.url, monitor=Monitor(log=log.append), timeout=0.3)
    ended.set()
    assert any(line.startswith("Still waiting") for line in log)


def test_a_model_that_repeats_itself_gets_one_more_try_and_no_higher_limit(serve):
    server = serve(in_turn(completion("a a a", "length"), completion("a " * 4224, "length")))
    assert run(server.url, ["a", "b"]) == [Answer("a", Flaw.TRUNCATED), Answer("b")]
    assert server.requests[-1].json["max_tokens"] == 128


@pytest.mark.parametrize(
    ("options", "requests"),
    [({"max_new_tokens": 200}, 1), ({"extra_body": {"max_tokens": 200}}, 1), ({}, 5)],
)
def test_a_run_stops_where_reasoning_uses_up_a_limit_that_cannot_grow(serve, options, requests):
    server = serve(reasoner(10**5))
    with pytest.raises(PredictionError, match="before it began to answer") as raised:
        run(server.url, NUMBERS, **options)
    assert raised.value.setting == "max_new_tokens"
    assert len(server.requests) == requests


@pytest.mark.parametrize("wording", TOO_LARGE)
def test_a_limit_that_is_too_large_is_named_and_not_taken_for_a_long_input(serve, wording):
    server = serve(reasoner(0, room=4096, wording=wording))
    with pytest.raises(PredictionError, match="8,000 tokens is too large") as raised:
        run(server.url, NUMBERS, max_new_tokens=8000)
    assert raised.value.setting == "max_new_tokens"
    assert len(server.requests) == 1


def test_a_refused_temperature_is_left_out_with_a_warning_unless_the_user_set_it(serve):
    no = refusal(400, "'temperature' does not support 0 with this model.", "unsupported_value")
    server, log = serve(lambda r: no if "temperature" in r.json else echo(r)), []
    assert run(server.url, ["a", "b"], Monitor(log=log.append)) == list(map(Answer, "ab"))
    assert len(server.requests) == 3
    assert [line.startswith("Warning: The model refuses temperature 0") for line in log] == [True]
    with pytest.raises(PredictionError, match="temperature"):
        run(server.url, extra_body={"temperature": 0.2})


@pytest.mark.parametrize(
    "busy", [refusal(429), (200, refusal(429, code=429)[1]), (200, {"error": "Overloaded"})]
)
def test_a_busy_endpoint_is_tried_for_minutes(serve, monkeypatch, busy):
    monkeypatch.setattr(endpoint, "FIRST_BACKOFF_SECONDS", 0.5)
    monkeypatch.setattr(endpoint, "LONGEST_BACKOFF_SECONDS", 30)
    waits = []

    async def sleep(connection, seconds):
        waits.append(seconds)

    monkeypatch.setattr(endpoint.Connection, "sleep", sleep)
    server = serve(lambda request: busy if sum(waits) < 240 else echo(request))
    assert run(server.url, ["a"]) == [Answer("a")]
    assert sum(waits) >= 240


def test_a_run_that_starts_with_flawed_answers_stops_and_can_start_afresh(serve, tmp_path):
    server, journal = serve(lambda request: completion("")), Journal(tmp_path / "partial", "")
    with pytest.raises(PredictionError, match=r"20 of the first 20 answers have a problem.*empty"):
        run(server.url, NUMBERS, journal=journal)
    assert len(server.requests) < 24
    assert not journal.path.exists()


def test_answers_that_overtake_a_failing_request_are_not_paid_for_twice(serve, tmp_path):
    journal, overtaken = Journal(tmp_path / "partial", ""), threading.Event()

    def answer(request):
        if asked(request) == "n30":
            overtaken.set()
        if asked(request) == "n1":
            overtaken.wait(10)
            return refusal(402)
        return echo(request)

    first, second = serve(answer), serve(echo)
    with pytest.raises(PredictionError, match="402"):
        run(first.url, NUMBERS, journal=journal)
    assert run(second.url, NUMBERS, journal=journal) == list(map(Answer, NUMBERS))
    assert sorted(map(asked, first.requests + second.requests)) == sorted([*NUMBERS, "n1"])


def test_a_paused_run_keeps_every_answer_that_it_asked_for(serve, tmp_path):
    server, journal = serve(echo), Journal(tmp_path / "partial", "")
    with pytest.raises(PausedError):
        run(server.url, NUMBERS, Monitor(is_pausing=lambda: len(server.requests) > 9), journal)
    assert run(server.url, NUMBERS, journal=journal) == list(map(Answer, NUMBERS))
    assert len(server.requests) == len(NUMBERS)


def test_any_prompts_can_be_asked_and_their_answers_keep_their_lines(serve):
    system = OpenAISystem("tiny", EndpointOptions(serve(echo).url, prompt="{sentence}"))
    prompts = [f"Write:\n{number}" for number in range(8)]
    assert Runner(system).ask(prompts) == system.correct(prompts) == list(map(Answer, prompts))


def test_the_command_shows_the_tokens_used_also_without_unix_signals(
    serve, spanlock, tmp_path, monkeypatch
):
    monkeypatch.delattr("signal.SIGHUP")
    usage = {"usage": {"prompt_tokens": 400, "completion_tokens": 7}}
    server = serve(lambda request: (200, completion("a")[1] | usage))
    (tmp_path / "input.txt").write_text("a\nb\nc\n")
    result = spanlock("predict", "input.txt", "--system", "openai:m", "--base-url", server.url)
    lines = ["Tokens used: 400 in, 7 out.", "Tokens used: 1,200 in, 21 out."]
    assert (result.exit_code, result.stderr.splitlines()) == (0, lines)


def test_a_key_in_the_query_is_hidden_when_it_is_echoed(serve):
    server = serve(lambda request: refusal(404, f"No route {request.path}"))
    with pytest.raises(PredictionError, match=r"\?code=\[key\]"):
        run(f"{server.url}?code={KEY}", api_key="")


@pytest.mark.parametrize(("room", "flaw"), [(100, None), (15, Flaw.TOO_LONG)])
def test_a_long_sentence_gets_the_room_that_is_left_and_ends_no_run(serve, room, flaw):
    server = serve(reasoner(0, room=room, wording=TOO_LARGE[1]))
    assert run(server.url, ["a"]) == [Answer("a", flaw)]
