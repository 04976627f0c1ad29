"""Request files for OpenAI's and Anthropic's batch APIs. The scorer reads their results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from spanlock.formats.jsonl import json_line
from spanlock.languages import ENGLISH, Language
from spanlock.systems import prompts

# A batch cannot ask again with a higher limit. Only the tokens that are written are paid for.
ROOM_FOR_REASONING = 8192

Request = dict[str, object]


@dataclass(frozen=True, slots=True)
class BatchApi:
    """A provider's request format. `envelope` goes beside the body, which stands at `body_key`."""

    most_requests: int
    body_key: str
    limit_field: str
    envelope: Mapping[str, str]


OPENAI = BatchApi(
    most_requests=50_000,
    body_key="body",
    limit_field="max_completion_tokens",
    envelope={"method": "POST", "url": "/v1/chat/completions"},
)
ANTHROPIC = BatchApi(
    most_requests=100_000,
    body_key="params",
    limit_field="max_tokens",
    envelope={},
)
BATCH_APIS = {"openai-batch": OPENAI, "anthropic-batch": ANTHROPIC}


def requests(
    api: BatchApi,
    sources: Iterable[str],
    model: str,
    prompt: prompts.Prompt,
    extra_body: Mapping[str, object],
    language: Language = ENGLISH,
) -> Iterator[Request]:
    """A request for each source. `extra_body` is merged into each; None takes a field out.

    Ids are line numbers, since Anthropic takes only 64 ASCII letters, digits, `-` and `_`.
    """
    for number, sentence in enumerate(map(language.detokenize, sources), 1):
        body = {
            "model": model,
            "messages": [{"role": "user", "content": prompt.fill(sentence)}],
            "temperature": 0,
            api.limit_field: 128 + len(sentence.encode()) // 2 + ROOM_FOR_REASONING,
            **extra_body,
        }
        given = {field: value for field, value in body.items() if value is not None}
        yield {"custom_id": f"request-{number}", **api.envelope, api.body_key: given}


def write_requests(api: BatchApi, found: Iterable[Request], name: str) -> Iterator[bytes]:
    """One request a line. For Anthropic, a `name` ending in `.json` gets the whole HTTP body."""
    if api is ANTHROPIC and name.lower().endswith(".json"):
        return iter([json_line({"requests": list(found)})])
    return map(json_line, found)
