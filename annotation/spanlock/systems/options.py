"""The options of each kind of system. None means the system's own choice."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class EndpointOptions:
    """For `openai:`. `timeout` (in seconds) and `retries` are for one request.

    `address` pins every connection to an IP address that the caller has resolved and checked.
    `extra_body` is merged into each request; a value of None takes a field out.
    """

    base_url: str = field(default="", repr=False)  # Its query may hold a key.
    api_key: str = field(default="", repr=False)
    address: str | None = None
    prompt: str | None = None
    max_new_tokens: int | None = None
    extra_body: Mapping[str, object] | None = None
    concurrency: int = 4
    # A reasoning model may think for minutes, and a request that is dropped is still charged for.
    timeout: float = 600
    retries: int | None = None


@dataclass(frozen=True, slots=True)
class HuggingFaceOptions:
    """For `hf:`. `batch_size` sentences are generated at a time."""

    prompt: str | None = None
    max_new_tokens: int | None = None
    batch_size: int | None = None
    device: str | None = None


@dataclass(frozen=True, slots=True)
class TaggerOptions:
    """For `tagger:`. The higher `keep_bias` is, the fewer corrections it makes."""

    keep_bias: float | None = None
    device: str | None = None


Options = EndpointOptions | HuggingFaceOptions | TaggerOptions
