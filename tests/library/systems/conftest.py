import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from spanlock.cli.main import main


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    content: bytes

    @property
    def json(self):
        return json.loads(self.content)


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, content)
        self.server.requests.append(request)
        if (reply := self.server.answer(request)) is None:
            return
        status, body, *headers = reply
        with suppress(OSError):
            self.send_response(status)
            for name, value in dict(*headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [json.dumps(body).encode()] if isinstance(body, dict) else body:
                self.wfile.write(chunk)

    do_GET = do_POST = respond  # noqa: N815

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def _no_ambient_settings(monkeypatch):
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "SPANLOCK_SERVER", "SPANLOCK_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def serve():
    """Start a loopback server.

    `answer` takes a request, and gives a status, a dict or chunks of bytes, and perhaps headers;
    or None to hang up.
    """
    servers = []

    def start(answer, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answer, server.requests = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def spanlock(tmp_path, monkeypatch):
    """Run the command in a scratch folder. An exception that would be a traceback is raised."""
    monkeypatch.chdir(tmp_path)
    return lambda *args, **env: CliRunner().invoke(main, args, env=env, catch_exceptions=False)
