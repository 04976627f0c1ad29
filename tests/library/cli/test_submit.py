import json
from email import message_from_bytes
from pathlib import Path

import pytest

from spanlock.cases import Case, Pair, Variant
from spanlock.remote import client
from spanlock.scoring import score

URL = "/submissions/7/"


def submission(state, status=200, **fields):
    return status, {"id": 7, "state": state, "error": "", "scores": None, "url": URL, **fields}


@pytest.fixture
def submit(spanlock, serve, monkeypatch):
    """Submit a file to a server that gives these replies, the last one over and over."""
    monkeypatch.setattr(client, "POLL_SECONDS", 0.001)
    Path("my-model.txt").write_bytes("Café .\n".encode())

    def run(replies, *args):
        server = serve(lambda request: replies.pop(0) if replies[1:] else replies[0])
        env = {"SPANLOCK_SERVER": server.url, "SPANLOCK_TOKEN": "token"}
        return spanlock("submit", "my-model.txt", "--release", "3", *args, **env), server.requests

    return run


def form(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    return {
        part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True).decode()
        for part in message_from_bytes(head + request.content).get_payload()
    }


def test_the_file_is_uploaded_once_and_its_score_printed_despite_a_restart(submit):
    case = Case(Pair("He go home .", "He goes home ."), (Variant("He go out .", "He goes out ."),))
    scores = score([case], ["He goes home .", "He go out ."], warnings=["Odd line."]).as_dict()
    replies = [
        submission("queued", 201),
        submission("running", progress={"done": 1, "total": 2}),
        (502, [b"<html>"]),
        None,
        submission("done", scores=scores),
    ]
    result, (upload, *polls) = submit(replies, "--family", "seq2seq", "--private")
    assert upload.path == "/api/v1/releases/3/submissions/"
    assert form(upload) == {
        "name": "my-model",
        "family": "seq2seq",
        "is_published": "false",
        "file": "Café .\n",
    }
    assert [(poll.method, poll.path) for poll in polls] == [("GET", "/api/v1/submissions/7/")] * 4
    assert {request.headers["Authorization"] for request in (upload, *polls)} == {"Bearer token"}
    assert result.exit_code == 0
    *rows, url = result.stdout.splitlines()
    figures = dict(row.rsplit(maxsplit=1) for row in rows)
    assert (len(figures), figures["F0.5, original"], figures["CRS"]) == (13, "100.00", "0.00")
    assert url == URL
    assert "Warning: Odd line." in result.stderr


def test_without_waiting_json_is_the_servers_first_answer(submit):
    result, requests = submit([submission("queued", 201)], "--no-wait", "--json")
    assert json.loads(result.stdout) == submission("queued")[1]
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            (400, {"errors": [{"code": "x", "detail": "Shifted.", "file": "a.txt", "line": 4}]}),
            "a.txt, line 4: Shifted.",
        ),
        ((401, {"errors": [{"code": "x", "detail": "Expired."}]}), "Expired. Check the token"),
        ((429, {"errors": [{"code": "x", "detail": "Quota used."}]}), "Quota used."),
        ((413, [b"<html>"]), "gzip"),
        ((200, [b"<html>"]), "did not come from a Spanlock server"),
        ((307, {}, {"Location": "/moved/api/v1/releases/"}), "redirects to /moved."),
        (None, "connection to 127.0.0.1"),
        (submission("failed", 201, error="Out of memory."), "(failed): Out of memory."),
        (submission("cancelled", 201), "(cancelled)"),
    ],
)
def test_a_failure_is_explained_and_the_upload_is_not_repeated(submit, reply, message):
    result, requests = submit([reply])
    assert (result.exit_code, result.stdout, len(requests)) == (1, "", 1)
    assert message in result.stderr


def test_a_server_that_stays_away_leaves_the_user_with_the_submissions_page(submit, monkeypatch):
    monkeypatch.setattr(client, "PATIENCE_SECONDS", 0)
    result, _ = submit([submission("queued", 201), (503, {})])
    assert result.exit_code == 1
    assert f"The upload is complete. Its score will be at {URL}" in result.stderr


def test_an_unusable_proxy_is_named(submit, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "gopher://127.0.0.1")
    result, requests = submit([submission("queued", 201)])
    assert (result.exit_code, requests) == (1, [])
    assert "ALL_PROXY" in result.stderr


@pytest.mark.parametrize("status", [201, 307, 400, 401])
def test_a_token_that_the_server_echoes_is_never_shown(serve, spanlock, tmp_path, status):
    token = "0123456789abcdef"
    body = {"id": 1, "state": "failed", "error": token, "errors": [{"detail": token}]}
    server = serve(lambda request: (status, body, {"Location": f"/?{token}"}))
    (tmp_path / "echo.txt").write_text("A line .")
    arguments = ["--server", server.url, "--token", token, "--release", "1", "--json"]
    output = spanlock("submit", "echo.txt", *arguments).output
    assert ("[key]" in output, token in output) == (True, False)
