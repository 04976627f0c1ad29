import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import openpyxl
import pytest
from click.testing import CliRunner

from spanlock.cases import Case, Pair, Variant
from spanlock.cli.main import main
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.formats import reading
from spanlock.formats.corpus.sentences import CorpusOptions


class Reader:
    """Reads contents as files with the given name, and keeps the warnings."""

    def __init__(self):
        self.warnings = []

    def __call__(self, *contents, name="corpus", **options):
        files = [
            InputFile.from_bytes(name, content.encode() if isinstance(content, str) else content)
            for content in contents
        ]
        return list(reading.read(files, CorpusOptions(**options), warn=self.warnings.append))

    def pairs(self, *contents, **options):
        return [(sentence.source, sentence.target) for sentence in self(*contents, **options)]

    def refusal(self, *contents, **options):
        with pytest.raises(InputError) as caught:
            self(*contents, **options)
        return caught.value

    def problems(self, *contents, **options):
        return [(p.code, p.line) for p in self.refusal(*contents, **options).problems]

    @property
    def warned(self):
        return [(warning.code, warning.line) for warning in self.warnings]


@pytest.fixture
def read():
    return Reader()


@pytest.fixture
def workbook():
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(file := BytesIO())
        return file.getvalue()

    return save


# Model-written. Each row: the source with its error in braces, its correction, and words that
# replace the last one in the variants.
ROWS = [
    ("My sister {go} to work by train", "goes", "bus ferry tram bicycle car"),
    ("We saw {a} elephant near the river", "an", "lake road village gate fence"),
    ("They have {live} here since last spring", "lived", "winter autumn summer June Easter"),
    ("I 'm good {in} chess , are n't I , Tom", "at", "Anna Omar Mei dad coach"),
    ("Two {child} were playing in the garden", "children", "street yard attic snow kitchen"),
    ("Yesterday he {buy} a loaf of bread", "bought", "rye sourdough cake wheat barley"),
    ("Please give me some {advices} about money", "advice", "rent taxes travel school health"),
    ("Nobody {know} who painted this old wall", "knows", "door boat barn chair ceiling"),
]


@pytest.fixture(scope="session")
def cases():
    """Eight cases of five variants, in two subsets."""
    found = []
    for number, (text, correction, words) in enumerate(ROWS):
        before, error, after = text.replace("}", "{").split("{")
        stem, last = after.rsplit(" ", 1)
        original, *variants = (
            (f"{before}{error}{stem} {word} .", f"{before}{correction}{stem} {word} .")
            for word in [last, *words.split()]
        )
        subset = "news" if number < 4 else "essays"
        variants = tuple(Variant(*pair) for pair in variants)
        found.append(Case(Pair(*original), variants, id=f"c{number + 1}", subset=subset))
    return found


@pytest.fixture(scope="session")
def sources(cases):
    return [sample.source for case in cases for sample in case.samples]


@pytest.fixture(scope="session")
def targets(cases):
    return [sample.target for case in cases for sample in case.samples]


@pytest.fixture(scope="session")
def wavering(sources, targets):
    """Right, except on the first variant of the first case and on all of the last case."""
    return [targets[0], sources[1], *targets[2:-6], *sources[-6:]]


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
