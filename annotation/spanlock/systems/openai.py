"""A model behind OpenAI's Chat Completions API, or any server that speaks it."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from ipaddress import ip_address
from itertools import islice

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal

from spanlock.systems import prompts
from spanlock.systems.endpoint import Endpoint, Reply
from spanlock.systems.protocol import UNMONITORED, Answer, Flaw, Monitor, PredictionError

CONCURRENCY = 4
TIMEOUT_SECONDS = 120
RETRIES = 6
# How far requests may run ahead of a slow one, for each that may be open. An interruption loses
# the answers that are waiting for their turn.
LEAD = 4
CHECK_SECONDS = 0.1

# OpenAI's code and message, which vLLM shares; then llama.cpp's.
_TOO_LONG = re.compile("context_length_exceeded|maximum context length|available context size")


class OpenAISystem:
    """One request for each sentence, at temperature 0.

    `address` pins every connection to an IP address that the caller has resolved and checked.
    `extra_body` is merged into each request; a value of None takes a field out.
    """

    raw_text = True
    batch_size = None

    def __init__(
        self,
        model: str,
        *,
        base_url: str,
        api_key: str = "",
        address: str | None = None,
        prompt: str | None = None,
        max_new_tokens: int | None = None,
        extra_body: Mapping[str, object] | None = None,
        concurrency: int = CONCURRENCY,
        timeout: float = TIMEOUT_SECONDS,
        retries: int = RETRIES,
        monitor: Monitor = UNMONITORED,
    ) -> None:
        self._endpoint = Endpoint(
            base_url,
            "/chat/completions",
            key=api_key,
            address=None if address is None else str(ip_address(address)),
            timeout=timeout,
            retries=retries,
        )
        self._model = model
        self._prompt = prompts.Prompt(prompts.CHAT if prompt is None else prompt)
        self._max_new_tokens = max_new_tokens
        self._limit_field = "max_tokens"
        self._extra_body = extra_body or {}
        self._concurrency = concurrency
        self._monitor = monitor
        self._messages: deque[str] = deque()

    def correct(self, sentences: Sequence[str], /) -> Iterator[Answer]:
        # Requests live on an event loop in another thread, where they can be dropped at any point.
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(self._endpoint.connect()) as client,
        ):
            slots = portal.call(anyio.Semaphore, self._concurrency)
            requests = (portal.start_task_soon(self._ask, client, slots, s) for s in sentences)
            # The first goes alone, so that a wrong key or model costs one request.
            pending = deque(islice(requests, 1))
            try:
                while pending:
                    yield self._result(pending[0])
                    pending.popleft()
                    pending.extend(islice(requests, LEAD * self._concurrency - len(pending)))
            finally:
                for request in pending:
                    request.cancel()

    def _result(self, request: Future[Answer]) -> Answer:
        while True:
            done, _ = wait([request], CHECK_SECONDS)
            while self._messages:
                self._monitor.log(self._messages.popleft())
            if done:
                return request.result()
            self._monitor.check()

    async def _ask(
        self, client: httpx2.AsyncClient, slots: anyio.Semaphore, sentence: str
    ) -> Answer:
        async with slots:
            reply = await self._endpoint.post(client, self._body(sentence), self._messages.append)
            # OpenAI's newer models take only the new name, and some servers only the old.
            if _wants_new_limit_field(reply):
                self._limit_field = "max_completion_tokens"
                body = self._body(sentence)
                reply = await self._endpoint.post(client, body, self._messages.append)
        return self._answer(reply)

    def _body(self, sentence: str) -> dict[str, object]:
        body = {
            "model": self._model,
            "messages": [{"role": "user", "content": self._prompt.fill(sentence)}],
            "temperature": 0,
            # A token is about four characters, so half the characters is twice the sentence.
            self._limit_field: self._max_new_tokens or 128 + len(sentence) // 2,
            **self._extra_body,
        }
        return {field: value for field, value in body.items() if value is not None}

    def _answer(self, reply: Reply) -> Answer:
        if reply.status == 400 and _TOO_LONG.search(reply.error):
            return Answer("", Flaw.TOO_LONG)
        if reply.status == 400 and reply.error.endswith("(content_filter)"):
            return Answer("", Flaw.REFUSED)
        if reply.status != 200:
            raise PredictionError(self._endpoint.describe(reply))
        match reply.json:
            case {"choices": [{"finish_reason": "content_filter"}, *_]}:
                return Answer("", Flaw.REFUSED)
            # A gateway's word for a model that failed after the status had been sent.
            case {"choices": [{"finish_reason": "error"}, *_]}:
                raise PredictionError(f"The model broke off. {self._endpoint.describe(reply)}")
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                if message.get("refusal"):
                    return Answer("", Flaw.REFUSED)
                if isinstance(text := message.get("content") or "", str):
                    is_cut = choice.get("finish_reason") == "length"
                    return Answer(self._endpoint.redact(text), Flaw.TRUNCATED if is_cut else None)
        raise PredictionError(f"This is not a chat completion. {self._endpoint.describe(reply)}")


def _wants_new_limit_field(reply: Reply) -> bool:
    message = reply.error if reply.status == 400 else ""
    return "max_completion_tokens" in message and "not supported" in message
