"""One question to a chat endpoint. What the endpoint shows of its rules holds for the next."""

from collections.abc import Mapping

from spanlock.reasoning import without_reasoning
from spanlock.systems.endpoint import Connection, Endpoint
from spanlock.systems.events import Caveat, Note
from spanlock.systems.options import EndpointOptions
from spanlock.systems.prompts import Prompt
from spanlock.systems.protocol import Answer, Flaw, PredictionError
from spanlock.systems.replies import Completion, Reply, completion_in

# Tokens for reasoning, on top of the answer's. Only those that the model writes are paid for.
FIRST_ALLOWANCE = 4096
LARGEST_ALLOWANCE = 32768
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_NO_TEMPERATURE = Caveat(
    "The model refuses temperature 0, so it ran at its default temperature. Another run may give"
    " other answers."
)


class Chat:
    """Whatever the user has set, as `max_new_tokens` or in `extra_body`, is never adapted."""

    def __init__(
        self, endpoint: Endpoint, model: str, prompt: Prompt, options: EndpointOptions
    ) -> None:
        self._endpoint, self._model, self._prompt = endpoint, model, prompt
        self._max_new_tokens, self._extra_body = options.max_new_tokens, options.extra_body or {}
        self._is_limit_in_body = any(map(self._extra_body.get, _LIMIT_FIELDS))
        self._is_limit_set = bool(self._max_new_tokens) or self._is_limit_in_body
        self._limit_field = "max_tokens"
        self._temperature: int | None = 0
        self._allowance, self._largest_allowance = 0, LARGEST_ALLOWANCE
        self._reasons_inline = False

    async def answer(self, connection: Connection, question: str) -> Answer:
        allowance, cut, room, is_reasoning = self._allowance, None, None, False
        while True:
            body = self._body(question, allowance, room)
            reply = await self._endpoint.post(connection, body)
            if self._adapts(body, reply, connection):
                continue
            limits = [value for value in map(body.get, _LIMIT_FIELDS) if isinstance(value, int)]
            if limits and reply.refuses_limit(max(limits)):
                if not (allowance or self._is_limit_set or room) and (room := reply.room):
                    continue
                if not allowance:
                    raise PredictionError(
                        f"The length limit of {max(limits):,} tokens is too large for this model."
                        f" Set a lower one. {self._endpoint.describe(reply)}",
                        "max_new_tokens",
                    )
                allowance = self._largest_allowance = allowance // 2
                self._allowance = min(self._allowance, allowance)
                continue
            if reply.is_too_long:
                return cut or Answer("", Flaw.TOO_LONG)
            if reply.is_moderated or (completion := self._completion(reply)).is_refused:
                return Answer("", Flaw.REFUSED)
            text = self._answer_in(completion, question)
            answer = Answer(
                self._endpoint.redact(text), Flaw.TRUNCATED if completion.is_cut else None
            )
            # Hidden reasoning may show only in a cut reply that is too short to fill the limit.
            is_short = completion.is_cut and len(text.encode()) < min(limits, default=0)
            is_reasoning |= completion.has_reasoned or text != completion.text
            if is_reasoning or not completion.is_cut:
                self._keep(allowance, connection)
            if not completion.is_cut or self._is_limit_set or room or not limits:
                return answer
            # A model that fills a higher limit with text too is repeating itself.
            if allowance >= self._largest_allowance or (cut and not (is_reasoning or is_short)):
                return answer
            cut = answer
            allowance = min(self._largest_allowance, 2 * allowance or FIRST_ALLOWANCE)

    def _answer_in(self, completion: Completion, question: str) -> str:
        text = without_reasoning(completion.text, question)
        if text != completion.text:
            self._reasons_inline = True
        elif completion.is_cut and self._reasons_inline:
            return ""  # It has not come to its closing tag.
        return text

    def _body(self, question: str, allowance: int, room: int | None) -> dict[str, object]:
        # A token is about four characters, so half the characters is twice the sentence.
        limit = self._max_new_tokens or room or 128 + len(question.encode()) // 2 + allowance
        body = {
            "model": self._model,
            "messages": [{"role": "user", "content": self._prompt.fill(question)}],
            "temperature": self._temperature,
            self._limit_field: None if self._is_limit_in_body else limit,
            **self._extra_body,
        }
        return {field: value for field, value in body.items() if value is not None}

    def _adapts(self, body: Mapping[str, object], reply: Reply, connection: Connection) -> bool:
        """Whether the reply refuses a field of our own choosing, which is then sent no more."""
        ours = body.keys() - self._extra_body.keys()
        # OpenAI's newer models take only the new name, and some servers only the old.
        wants_new_name = reply.refuses("max_completion_tokens") and reply.refuses("not supported")
        if "max_tokens" in ours and wants_new_name:
            self._limit_field = "max_completion_tokens"
            return True
        if "temperature" in ours and reply.refuses("temperature"):
            if self._temperature is not None:
                connection.events.append(_NO_TEMPERATURE)
            self._temperature = None
            return True
        return False

    def _keep(self, allowance: int, connection: Connection) -> None:
        if self._allowance < allowance <= self._largest_allowance:
            self._allowance = allowance
            news = (
                f"The model needs a higher length limit, so the limit was raised by {allowance:,}"
                " tokens."
            )
            connection.events.append(Note(news))

    def _completion(self, reply: Reply) -> Completion:
        if reply.status != 200 and not reply.has_reached_limit:
            raise PredictionError(self._endpoint.describe(reply))
        if completion := completion_in(reply):
            return completion
        raise PredictionError(
            f"The reply is not in the Chat Completions format. {self._endpoint.describe(reply)}"
        )
