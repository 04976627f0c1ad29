"""A researcher's side of a Spanlock server: upload predictions, and follow their scoring."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx2

from spanlock.errors import InputError, Problem, SpanlockError
from spanlock.remote.connections import (
    bearer,
    direct_if_local,
    parse_url,
    printable,
    reading_environment,
    without_key,
)

TIMEOUT_SECONDS = 120
POLL_SECONDS = 1.0
# How long a server may be away while we wait for it, as it is during a restart.
PATIENCE_SECONDS = 120
# Anything shorter is no real token, and may well be a part of the answer.
SHORTEST_TOKEN = 8

_HINTS = {
    401: "Check the token, or create a new one on the server.",
    404: "Check the server's URL and the id, and that you are a member of the project.",
    413: "Compress the file with gzip.",
}


class ServerError(SpanlockError):
    """The server refused a request, or is not a Spanlock server."""


class ServerUnavailableError(ServerError):
    """The server gave no answer, or one that asks for another try."""


@dataclass(frozen=True, slots=True)
class Submission:
    """A submission as the server last described it. `data` is the whole of its answer."""

    id: str
    state: str
    data: Mapping[str, Any]

    @property
    def is_finished(self) -> bool:
        return self.state not in ("queued", "running")


class Client:
    def __init__(self, server: str, token: str) -> None:
        self._api = parse_url(server, "/api/v1/").copy_with(query=None)
        self._headers = {"Accept": "application/json", **bearer(token)}
        self._token = token.strip()

    def submit(self, release: str, file: Path, fields: Mapping[str, str]) -> Submission:
        """Upload once. It is never tried again, as a second upload would use up more quota."""
        with file.open("rb") as content:
            path = f"releases/{quote(release, safe='')}/submissions/"
            return self._request("POST", path, data=fields, files={"file": (file.name, content)})

    def wait(self, submission: Submission, watch: Callable[[Submission], None]) -> Submission:
        """The submission once it has finished. `watch` sees each state on the way."""
        answered = time.monotonic()
        while not submission.is_finished:
            watch(submission)
            time.sleep(POLL_SECONDS)
            try:
                submission = self._request("GET", f"submissions/{quote(submission.id, safe='')}/")
                answered = time.monotonic()
            except ServerUnavailableError:
                if time.monotonic() - answered > PATIENCE_SECONDS:
                    raise
        return submission

    def _request(self, method: str, path: str, **content: Any) -> Submission:
        with reading_environment():
            client = httpx2.Client(
                headers=self._headers,
                timeout=TIMEOUT_SECONDS,
                follow_redirects=False,
                mounts=direct_if_local(self._api),
            )
        try:
            with client:
                response = client.request(method, self._api.join(path), **content)
        except httpx2.HTTPError as error:
            cause = printable(self._hidden(str(error)) or type(error).__name__)
            message = f"The connection to {self._api.netloc.decode()} failed: {cause}."
            raise ServerUnavailableError(message) from None
        try:
            body = json.loads(self._hidden(response.text))
        except ValueError:
            body = None
        match body:
            case {"id": id, "state": str(state)} if response.is_success:
                return Submission(str(id), state, body)
        if response.is_redirect:
            location = self._hidden(response.headers.get("location", "another URL"))
            where = printable(location.partition("/api/v1/")[0])
            raise ServerError(f"The server redirects to {where}. Give the server's final URL.")
        raise _refusal(response, body)

    def _hidden(self, text: str) -> str:
        """The text without the token, which a proxy or another kind of server may echo."""
        return without_key(text, self._token) if len(self._token) >= SHORTEST_TOKEN else text


def _refusal(response: httpx2.Response, body: Any) -> SpanlockError:
    status = response.status_code
    if response.is_success:
        return ServerError(
            "The answer did not come from a Spanlock server. Check the server's URL."
        )
    errors = body.get("errors") if isinstance(body, dict) else None
    problems = [_problem(error) for error in errors] if isinstance(errors, list) else []
    if status == 400 and problems:
        return InputError(*problems)
    message = [f"The server answered {status}.", *map(str, problems), _HINTS.get(status, "")]
    kind = ServerUnavailableError if status == 429 or status >= 500 else ServerError
    return kind(" ".join(filter(None, message)))


def _problem(error: Any) -> Problem:
    fields = error if isinstance(error, dict) else {"detail": error}
    # A fault in a form's field names the field where a fault in a file names the file.
    place = fields.get("file") or fields.get("attr") or ""
    return Problem(
        str(fields.get("code", "")),
        printable(str(fields.get("detail", ""))),
        printable(str(place)),
        line if isinstance(line := fields.get("line"), int) else None,
    )
