"""A model behind OpenAI's Chat Completions API, or any server that speaks it."""

import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice

import anyio
from anyio.from_thread import BlockingPortal, start_blocking_portal

from spanlock.languages import ENGLISH, Language
from spanlock.systems import prompts
from spanlock.systems.chat import Chat
from spanlock.systems.endpoint import Connection, Endpoint
from spanlock.systems.events import CHECK_SECONDS, UNMONITORED, Monitor, Note
from spanlock.systems.options import EndpointOptions
from spanlock.systems.protocol import Answer, PausedError, PredictionError

SILENCE_LOGGED_SECONDS = 60


class OpenAISystem:
    """One request for each sentence, at temperature 0 if the model allows that."""

    raw_text = True
    batch_size = None

    def __init__(self, model: str, options: EndpointOptions, language: Language = ENGLISH) -> None:
        self._endpoint = Endpoint(options, "/chat/completions")
        default = prompts.default_for(prompts.CHAT, language)
        prompt = prompts.Prompt(default if options.prompt is None else options.prompt)
        self._chat = Chat(self._endpoint, model, prompt, options)
        self._concurrency = options.concurrency

    def correct(self, sentences: Sequence[str], /) -> list[Answer]:
        answers = dict(self.as_answered(sentences, UNMONITORED))
        return [answers[index] for index in range(len(sentences))]

    def as_answered(
        self, sentences: Sequence[str], monitor: Monitor, /
    ) -> Generator[tuple[int, Answer], None, None]:
        # Requests live on an event loop in another thread, where they can be dropped at any point.
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(self._endpoint.connect()) as client,
        ):
            connection = Connection(client, stopping=portal.call(anyio.Event))
            yield from self._requests(portal, connection, sentences, monitor)

    def _requests(
        self,
        portal: BlockingPortal,
        connection: Connection,
        sentences: Sequence[str],
        monitor: Monitor,
    ) -> Iterator[tuple[int, Answer]]:
        """After a failure or a pause, requests that were sent are awaited: they are paid for."""
        unasked = (
            (portal.start_task_soon(self._chat.answer, connection, sentence), index)
            for index, sentence in enumerate(sentences)
        )
        # The first goes alone, so that a wrong key or model costs one request.
        pending: dict[Future[Answer], int] = dict(islice(unasked, 1))
        failure: Exception | None = None
        left, heard = len(sentences), time.monotonic()
        try:
            while pending:
                done, _ = wait(pending, CHECK_SECONDS, FIRST_COMPLETED)
                while connection.events:
                    monitor.report(connection.events.popleft())
                for request in sorted(done, key=pending.__getitem__):
                    index = pending.pop(request)
                    try:
                        answer = request.result()
                    except (PredictionError, PausedError) as error:
                        failure = failure or error
                    else:
                        left -= 1
                        yield index, answer
                if done:
                    heard = time.monotonic()
                elif time.monotonic() - heard >= SILENCE_LOGGED_SECONDS:
                    heard = time.monotonic()
                    monitor.report(Note(f"Still waiting for an answer from {self._endpoint.name}."))
                if not done:
                    monitor.check()
                if not failure and monitor.is_pausing():
                    failure = PausedError()
                if failure:
                    portal.call(connection.stopping.set)
                elif done:
                    pending.update(islice(unasked, self._concurrency - len(pending)))
        finally:
            for request in pending:
                request.cancel()
        if failure and left:
            raise failure
