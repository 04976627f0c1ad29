"""One URL that takes JSON and a key. It is not trusted to be quick, brief or discreet."""

import random
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import cast

import anyio
import httpx2
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from spanlock.remote.connections import (
    bearer,
    direct_if_local,
    parse_url,
    printable,
    reading_environment,
    without_key,
)
from spanlock.systems.events import Event, Retrying, Usage
from spanlock.systems.options import EndpointOptions
from spanlock.systems.protocol import PausedError, PredictionError
from spanlock.systems.replies import Reply

MAX_RESPONSE_BYTES = 2**20
# An endpoint that says it is busy is tried for about five minutes, which outlasts a quota by the
# minute. One that says nothing is more likely a wrong address.
RETRIES = 6
RETRIES_WHILE_BUSY = 16
# A request that ran out of time may be charged for all the same.
RETRIES_AFTER_TIMEOUT = 1
CONNECT_SECONDS = 15
FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 30
LONGEST_RETRY_AFTER_SECONDS = 600
# A shorter key is a stand-in such as "none", which a sentence may well contain.
SHORTEST_SECRET = 12
# Azure's. Any other part of a URL's query may be a key.
PUBLIC_PARAMETER = "api-version"


@dataclass(frozen=True, slots=True)
class Connection:
    """What the requests of one call share. Once `stopping` is set, none is tried again."""

    client: httpx2.AsyncClient
    stopping: anyio.Event
    # They wait here for the caller's thread.
    events: deque[Event] = field(default_factory=deque)

    async def sleep(self, seconds: float) -> None:
        with anyio.move_on_after(seconds):
            await self.stopping.wait()
        if self.stopping.is_set():
            raise PausedError


class _TemporaryError(Exception):
    def __init__(self, message: str, reply: Reply | None = None) -> None:
        super().__init__(message)
        self.reply = reply


class _TimedOutError(_TemporaryError):
    pass


def _failure(state: RetryCallState) -> _TemporaryError:
    return cast(_TemporaryError, state.outcome and state.outcome.exception())


class Endpoint:
    """With an `address`, every connection goes to that IP address and through no proxy.

    The URL's host is then never resolved. It is still sent as `Host`, and the certificate must
    still be for it.
    """

    def __init__(self, options: EndpointOptions, path: str) -> None:
        target, address = parse_url(options.base_url, path), options.address
        self.name = target.netloc.decode()
        self._url = target if address is None else target.copy_with(host=str(ip_address(address)))
        self._is_pinned = address is not None
        self._extensions = {"sni_hostname": target.raw_host.decode()} if self._is_pinned else {}
        self._key = options.api_key.strip()
        in_query = (
            value for name, value in target.params.multi_items() if name != PUBLIC_PARAMETER
        )
        self._secrets = [text for text in (self._key, *in_query) if len(text) >= SHORTEST_SECRET]
        # A packed answer could unpack to any size.
        self._headers = {"Host": self.name, "Accept-Encoding": "identity", **bearer(self._key)}
        self._timeout, self._retries = options.timeout, options.retries
        self._paused_until = 0.0

    def connect(self) -> httpx2.AsyncClient:
        with reading_environment():
            return httpx2.AsyncClient(
                headers=self._headers,
                follow_redirects=False,
                # An operator's own certificates count even where their proxies do not.
                verify=httpx2.create_ssl_context(),
                trust_env=not self._is_pinned,
                mounts=direct_if_local(self._url),
                timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            )

    async def post(self, connection: Connection, body: Mapping[str, object]) -> Reply:
        """The first reply that is not a temporary failure."""

        def announce(state: RetryCallState) -> None:
            failure, seconds = _failure(state), state.upcoming_sleep
            most = self._retries_after(failure)
            connection.events.append(Retrying(str(failure), seconds, state.attempt_number, most))

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(_TemporaryError),
            stop=lambda state: state.attempt_number > self._retries_after(_failure(state)),
            wait=self._wait,
            sleep=connection.sleep,
            before_sleep=announce,
            reraise=True,
        )
        try:
            return await retrying(self._try, connection, body)
        except _TemporaryError as error:
            tries = retrying.statistics["attempt_number"]
            raise PredictionError(f"The request was given up after try {tries}. {error}") from None

    def describe(self, reply: Reply) -> str:
        if 300 <= reply.status < 400:
            return (
                f"{self.name} answered with a redirect ({reply.status}), which is never followed."
                " Give the endpoint's final URL."
            )
        return f"{self.name} answered {reply.status}: {self._quote(reply.error) or 'no message'}"

    def redact(self, text: str) -> str:
        """The text without the key, which an endpoint may echo."""
        for secret in self._secrets:
            text = without_key(text, secret)
        return text

    def _quote(self, message: str) -> str:
        return printable(without_key(self.redact(message), self._key))

    def _retries_after(self, failure: _TemporaryError) -> int:
        if self._retries is not None:
            return self._retries
        if isinstance(failure, _TimedOutError):
            return RETRIES_AFTER_TIMEOUT
        return RETRIES_WHILE_BUSY if failure.reply else RETRIES

    async def _try(self, connection: Connection, body: Mapping[str, object]) -> Reply:
        while (pause := self._paused_until - time.monotonic()) > 0:
            await connection.sleep(pause)
        try:
            reply = await self._send(connection.client, body)
        except TimeoutError:
            raise _TimedOutError(
                f"{self.name} did not answer within {self._timeout:g} s."
            ) from None
        except httpx2.HTTPError as error:
            cause = self._quote(str(error) or type(error).__name__)
            kind = PredictionError if "certificate" in cause.lower() else _TemporaryError
            raise kind(f"The connection to {self.name} failed: {cause}.") from None
        if reply.usage:
            connection.events.append(Usage(*reply.usage))
        if reply.is_temporary:
            raise _TemporaryError(self.describe(reply), reply)
        return reply

    def _wait(self, state: RetryCallState) -> float:
        failure = _failure(state)
        asked = failure.reply.retry_after if failure.reply else None
        if asked is None:
            backoff = wait_exponential(FIRST_BACKOFF_SECONDS, LONGEST_BACKOFF_SECONDS)
            return random.uniform(0.75, 1) * backoff(state)
        if asked > LONGEST_RETRY_AFTER_SECONDS:
            raise PredictionError(
                f"The endpoint asks you to wait {asked:,.0f} s. Try again after that. {failure}"
            )
        # A rate limit is the whole key's, so the other requests wait too.
        self._paused_until = max(self._paused_until, time.monotonic() + asked)
        return asked

    async def _send(self, client: httpx2.AsyncClient, body: Mapping[str, object]) -> Reply:
        content = bytearray()
        # One limit on the whole exchange: a limit on each read would let a trickle go on for ever.
        with anyio.fail_after(self._timeout):
            request = client.stream("POST", self._url, json=body, extensions=self._extensions)
            async with request as response:
                async for chunk in response.aiter_raw():
                    content += chunk
                    if len(content) > MAX_RESPONSE_BYTES:
                        raise PredictionError(
                            f"{self.name} sent more than the limit of"
                            f" {MAX_RESPONSE_BYTES // 2**20} MB for one sentence."
                        )
        return Reply(response.status_code, response.headers, bytes(content))
