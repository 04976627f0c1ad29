"""The results of OpenAI's and Anthropic's batch APIs."""

import re
from collections.abc import Sequence
from typing import Any

from spanlock.files.inputs import InputFile
from spanlock.files.problems import quoted
from spanlock.files.records import Record
from spanlock.formats.predictions.checks import MOST_EMPTY, Note, Prediction, are_too_many
from spanlock.formats.predictions.ids import first_few
from spanlock.reasoning import without_reasoning

CUT = ("length", "model_length", "max_tokens", "max_output_tokens")
# A reason to stop, or an error's code or message, that sending the request again would not change.
_REFUSED = re.compile(
    "refusal|content.?filter|invalid_prompt|content_policy|context_length_exceeded", re.IGNORECASE
)
_REQUESTS_NAMED = 100


def is_batch(value: object) -> bool:
    """Whether a JSON record is a batch's request or result."""
    match value:
        case {"custom_id": _, "response": {"status_code": _} | {"body": _}}:
            return True
        case {"custom_id": _, "response": None, "error": _}:
            return True
        case {"custom_id": _, "result": {"type": _}} | {"custom_id": _, "body": {"model": _}}:
            return True
        case {"custom_id": _, "params": {"messages": _}}:
            return True
    return False


def from_batch(file: InputFile, records: Sequence[Record]) -> list[Prediction]:
    """Each answer under its `custom_id`. A failed, cut or empty one needs a retry in the file."""
    answers, refusals, failures = [], {}, {}
    for line, value in records:
        if not is_batch(value):
            raise file.error("missing_key", "The record is not a batch result. Remove it.", line)
        if "response" not in value and "result" not in value:
            detail = "These are a batch's requests. Run the batch, and use the file of its results."
            raise file.error("batch_requests", detail, line)
        name = str(value["custom_id"])
        text, ending = _answer(value) or ("", _error(value))
        if _REFUSED.search(str(ending)):
            refusals[name] = Prediction("", line, name, (Note.REFUSED,))
        elif ending in CUT:
            failures[name] = line, "was cut off at the length limit, so raise the limit"
        elif without_reasoning(text).strip():
            answers.append(Prediction(text, line, name))
        else:
            failures[name] = line, f"has no answer, only the message {quoted(str(ending), 120)}"
    answered = {answer.id for answer in answers}
    if names := [name for name in failures if name not in answered and name not in refusals]:
        line, cause = failures[names[0]]
        detail = (
            f"Requests failed ({len(names):,}): {first_few(names, _REQUESTS_NAMED)}. The first"
            f" {cause}. Send them again, and add the new results to this file."
        )
        raise file.error("failed_requests", detail, line)
    refused = [name for name in refusals if name not in answered]
    if are_too_many(len(refused), total := len(answered) + len(refused)):
        detail = (
            f"{len(refused):,} of {total:,} requests (more than {MOST_EMPTY:.0%}) were refused:"
            f" {first_few(refused, _REQUESTS_NAMED)}. Without their answers, the system would seem"
            " more stable than it is. Send them again, and add the new results to this file."
        )
        raise file.error("failed_requests", detail, refusals[refused[0]].line)
    return answers + [refusals[name] for name in refused]


def _answer(value: Any) -> tuple[str, object] | None:
    """The text, and why the model stopped."""
    match value:
        case {"result": {"type": "succeeded", "message": {"content": list(parts)} as message}}:
            return _joined(parts), message.get("stop_reason")
        case {"response": {"body": dict(body)} as response}:
            return _openai_answer(body) if str(response.get("status_code", 200)) == "200" else None
    return None


def _openai_answer(body: dict[str, Any]) -> tuple[str, object] | None:
    """Of the Chat Completions, Completions or Responses API."""
    match body:
        case {"choices": [{"message": {"refusal": str(refusal)}}, *_]} if refusal:
            return "", "refusal"
        case {"choices": [{"message": {"content": str() | None as text}} as choice, *_]}:
            return text or "", choice.get("finish_reason")
        case {"choices": [{"text": str(text)} as choice, *_]}:
            return text, choice.get("finish_reason")
        case {"output": list(items)} if not body.get("error"):
            parts = [part for item in items for part in _message_parts(item)]
            if any(part.get("type") == "refusal" for part in parts):
                return "", "refusal"
            details = body.get("incomplete_details")
            return _joined(parts), details.get("reason") if isinstance(details, dict) else None
    return None


def _message_parts(item: object) -> list[dict[str, Any]]:
    match item:
        case {"type": "message", "content": list(parts)}:
            return [part for part in parts if isinstance(part, dict)]
    return []


def _joined(parts: Sequence[object]) -> str:
    """The parts that are text, and not thinking."""
    texts = []
    for part in parts:
        match part:
            case {"type": "text" | "output_text", "text": str(text)}:
                texts.append(text)
    return "".join(texts)


def _error(value: object) -> str:
    match value:
        case (
            {"error": {"message": _} as error}
            | {"response": {"body": {"error": {"message": _} as error}}}
            | {"result": {"error": {"error": {"message": _} as error}}}
        ):
            return ": ".join(str(error[key]) for key in ("code", "message") if error.get(key))
        case {"result": {"type": str(cause)}}:
            return cause
    return "nothing"
