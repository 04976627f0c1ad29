"""The options of each kind of system. None means the system's own choice."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class EndpointOptions:
    """The options of an `openai:` system.

    - `base_url`, `api_key`: the endpoint's address and its key.
    - `address`: an IP address that the caller has resolved and checked. Every connection uses it.
    - `prompt`: the text to send, in which {sentence} is replaced with the sentence.
    - `max_new_tokens`: the length limit of an answer.
    - `extra_body`: fields to add to each request. A value of None removes a field.
    - `concurrency`: the number of requests at a time.
    - `timeout`, `retries`: the seconds to wait for one request, and how often to repeat it.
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
    """The options of an `hf:` system.

    In the `prompt`, {sentence} is replaced with the sentence. `max_new_tokens` is the length limit
    of an answer. `batch_size` sentences are generated at a time, on a `device` such as "cuda:1".
    """

    prompt: str | None = None
    max_new_tokens: int | None = None
    batch_size: int | None = None
    device: str | None = None


@dataclass(frozen=True, slots=True)
class TaggerOptions:
    """The options of a `tagger:` system.

    The higher `keep_bias` is, the fewer corrections it makes. It runs on a `device` such as "cpu".
    """

    keep_bias: float | None = None
    device: str | None = None


Options = EndpointOptions | HuggingFaceOptions | TaggerOptions
