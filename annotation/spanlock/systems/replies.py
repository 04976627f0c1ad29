"""What an endpoint's reply means, in the shapes that the common providers and servers give it."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

_INVALID = (400, 422)
# OpenAI's code and message, which vLLM and OpenRouter share; then llama.cpp's.
_TOO_LONG = re.compile("context_length_exceeded|maximum context length|available context size")
_NAMES_THE_LIMIT = re.compile(
    r"max_(?:completion_|new_)?tokens|\d (?:in|for) the (?:completion|output)|\d output tokens"
)
_TOO_LARGE = re.compile("too large|greater than|less than|at most|must be <|exceeds|valid range")
_INPUT_TOKENS = re.compile(
    r"(\d{1,9}) (?:input tokens|in the messages|in your prompt|of text input|`inputs` tokens)"
)
_CONTEXT_TOKENS = re.compile(r"maximum context length is (\d{1,9})")
# The codes of Azure, OpenAI and Alibaba, and DeepSeek's message.
_FILTERED = re.compile(
    "content_filter|invalid_prompt|content_policy_violation|data_inspection_failed"
    "|Content Exists Risk"
)
# Values of `finish_reason`: OpenRouter's, vLLM's and DeepSeek's for a failure, Mistral's for a cut.
_BROKEN_OFF = ("error", "abort", "aborted", "insufficient_system_resource")
_CUT_OFF = ("length", "model_length")


@dataclass(frozen=True)
class Reply:
    http_status: int
    headers: Mapping[str, str]
    content: bytes

    @cached_property
    def json(self) -> Any:
        """The body, or None if it is not JSON."""
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            return None

    @property
    def status(self) -> int:
        """A gateway sends 200 before its model has answered, and any failure in the body."""
        if self.http_status != 200 or not self._failure:
            return self.http_status
        match self._failure:
            case {"code": int(code)} if 400 <= code < 600:
                return code
        return 400 if _FILTERED.search(self.error) or _TOO_LONG.search(self.error) else 502

    @property
    def error(self) -> str:
        """The message and the code of a refusal."""
        match self._failure or self.json:
            case {"message": message, "metadata": {"raw": raw}}:  # OpenRouter quotes its provider.
                return f"{message}: {raw}"
            case {"message": message, "code": str(code)}:
                return f"{message} ({code})"
            case {"message": message} | str(message):
                return str(message)
        return self.content.decode(errors="replace")

    @property
    def _failure(self) -> Any:
        match self.json:
            case {"error": error} | [{"error": error}] if error:
                return error
            case {"choices": [{"error": error}, *_]} if error:
                return error
            case {"choices": [{"finish_reason": reason}, *_]} if reason in _BROKEN_OFF:
                return f"The model stopped before it finished ({reason})."
        # A gateway sends blank lines while its model works, and may end with nothing else.
        return None if self.content.strip() else "The reply is empty."

    @property
    def is_temporary(self) -> bool:
        """Whether this is a failure that may pass. An empty account also gets 429, and won't."""
        is_busy = self.status in (408, 409, 429) or self.status >= 500
        return is_busy and "insufficient_quota" not in self.error

    @property
    def retry_after(self) -> float | None:
        """The seconds to wait, which the header gives as a number or as a date."""
        value = self.headers.get("retry-after", "")
        try:
            return max(0.0, float(value))
        except ValueError:
            pass
        try:
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
        except (ValueError, OverflowError):
            return None

    @property
    def is_moderated(self) -> bool:
        """OpenRouter's 403 is also its answer to a key without permission, which is not this."""
        if self.status == 403:
            match self._failure:
                case {"metadata": {"reasons": _} | {"flagged_input": _}}:
                    return True
            return "input was flagged" in self.error
        return self.status == 400 and bool(_FILTERED.search(self.error))

    @property
    def is_too_long(self) -> bool:
        return self.status == 400 and bool(_TOO_LONG.search(self.error))

    @property
    def has_reached_limit(self) -> bool:
        """OpenAI's newer models answer 400 when reasoning has used up the length limit."""
        return self.refuses("output limit was reached")

    def refuses(self, field: str) -> bool:
        """Whether the request was refused as invalid, in words that name `field`."""
        return self.status in _INVALID and field in self.error.lower()

    def refuses_limit(self, limit: int) -> bool:
        """Whether the length limit was too large.

        A long input gets the same words from vLLM, so the larger of the two is taken as the cause.
        """
        if self.status not in _INVALID or not _NAMES_THE_LIMIT.search(self.error):
            return False
        if self.room == 0:
            return False
        if counted := _INPUT_TOKENS.search(self.error):
            return limit > int(counted[1])
        return self.is_too_long or bool(_TOO_LARGE.search(self.error))

    @property
    def room(self) -> int | None:
        """The tokens that the input leaves for an answer, where a refusal gives the counts."""
        context, read = _CONTEXT_TOKENS.search(self.error), _INPUT_TOKENS.search(self.error)
        return max(0, int(context[1]) - int(read[1])) if context and read else None

    @property
    def usage(self) -> tuple[int, int] | None:
        """The tokens read and written. Reasoning counts as written."""
        match self.json:
            case {"usage": {"prompt_tokens": int(read), "completion_tokens": int(written)}} if (
                0 <= read < 2**31 and 0 <= written < 2**31
            ):
                return read, written
        return None


@dataclass(frozen=True, slots=True)
class Completion:
    """`text` may hold inline reasoning. `has_reasoned` says that there was some outside it."""

    text: str
    is_cut: bool
    is_refused: bool
    has_reasoned: bool


def completion_in(reply: Reply) -> Completion | None:
    if reply.has_reached_limit:
        return Completion("", is_cut=True, is_refused=False, has_reasoned=True)
    match reply.json:
        # Gemini adds its reason, as in "content_filter: RECITATION".
        case {"choices": [{"finish_reason": str(why)}, *_]} if why.startswith("content_filter"):
            return Completion("", is_cut=False, is_refused=True, has_reasoned=False)
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            pass
        case _:
            return None
    content = message.get("content") or ""
    parts = content if isinstance(content, list) else [content]
    text, is_refused = "", bool(message.get("refusal"))
    has_reasoned = bool(message.get("reasoning") or message.get("reasoning_content"))
    for part in parts:
        match part:
            case str(piece) | {"type": "text" | "output_text", "text": str(piece)}:
                text += piece
            case {"type": "refusal"}:
                is_refused = True
            case {"type": "thinking" | "reasoning" | "redacted_thinking"}:
                has_reasoned = True
            case {"type": str()}:
                pass
            case _:
                return None
    match reply.json:
        case {"usage": {"completion_tokens_details": {"reasoning_tokens": int(count)}}} if count:
            has_reasoned = True
    return Completion(text, choice.get("finish_reason") in _CUT_OFF, is_refused, has_reasoned)
