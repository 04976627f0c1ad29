"""Which models the server may run, and which addresses it may call. By default, none."""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2
from django.conf import settings

from spanlock.errors import SpanlockError
from spanlock.remote.connections import bearer, parse_url
from spanlock.systems.prompts import Prompt
from spanlock.systems.protocol import PredictionError
from spanlock_server.errors import RefusedError

LONGEST_EXTRA_BODY = 4000
# They would run another model or prompt than the submission states, or change the reply's form.
FIXED_FIELDS = ("model", "messages", "stream")


def allowed_models() -> list[str]:
    """The Hugging Face models that the operator allows, each as `hf:NAME`."""
    return [f"hf:{name.strip()}" for name in settings.ALLOWED_MODELS]


def allowed_origins() -> list[str]:
    """Each as scheme, host and port. A bare host means HTTPS."""
    hosts = map(str.strip, settings.ALLOWED_ENDPOINT_HOSTS)
    return [_origin(parse_url(host if "://" in host else f"https://{host}", "/")) for host in hosts]


def check(system: str, endpoint: str, api_key: str, prompt: str) -> None:
    """Refuse all but a listed Hugging Face model, and a model at a listed host."""
    kind, _, name = system.partition(":")
    if kind not in ("hf", "openai") or not name.strip():
        detail = (
            "The server can run only hf:NAME and openai:MODEL. It never runs a user's code or"
            " command. Run other systems on your own computer with spanlock predict, and upload"
            " their predictions."
        )
        raise RefusedError("system_not_allowed", detail, attr="system")
    if kind == "hf":
        if system not in allowed_models():
            raise _not_listed("model", "system", allowed_models())
        if endpoint or api_key:
            detail = (
                "A Hugging Face model runs on this server. Leave the endpoint and the API key"
                " empty."
            )
            raise RefusedError("invalid", detail, attr="endpoint")
    else:
        with _as_error_of("endpoint"):
            url = parse_url(endpoint, "/")
        if _origin(url) not in allowed_origins():
            raise _not_listed("endpoint", "endpoint", allowed_origins())
        with _as_error_of("api_key"):
            bearer(api_key)
    if prompt:
        with _as_error_of("prompt"):
            Prompt(prompt)


def check_extra_body(system: str, extra_body: object) -> None:
    """Refuse `extra_body` unless it is a small JSON object that `system` can send."""
    with _as_error_of("extra_body"):
        if not isinstance(extra_body, dict):
            raise SpanlockError("""Give a JSON object, such as {"seed": 1}.""")
        if extra_body and system.startswith("hf:"):
            raise SpanlockError("Extra request fields can be used only with an endpoint.")
        if fixed := [name for name in FIXED_FIELDS if name in extra_body]:
            raise SpanlockError(f"The extra request fields cannot set “{fixed[0]}”.")
        try:
            text = json.dumps(extra_body, allow_nan=False, ensure_ascii=False).encode()
        except ValueError:
            raise SpanlockError(
                "JSON cannot contain NaN, Infinity or an incomplete Unicode character."
            ) from None
        if len(text) > LONGEST_EXTRA_BODY or rb"\u0000" in text:
            raise SpanlockError(
                f"The JSON must be at most {LONGEST_EXTRA_BODY:,} bytes long, and must not contain"
                " a NUL character."
            )


def address_of(endpoint: str) -> str:
    """The address to connect to, looked up once so that the name can't lead elsewhere later."""
    host = parse_url(endpoint, "/").raw_host.decode()
    try:
        addresses = [ip_address(found) for found in resolve(host)]
    except OSError:
        raise PredictionError(f"The server cannot find the host {host}.") from None
    # An operator who lists an address itself means that address.
    if not all(str(address) == host or _is_open(address) for address in addresses):
        raise PredictionError(
            f"The server did not call {host}, because its address is not public. The person who"
            " runs this server can allow its network with SPANLOCK_ENDPOINT_NETWORKS."
        )
    return str(min(addresses, key=lambda address: address.version))


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _is_open(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    if any(address in ip_network(net.strip()) for net in settings.ALLOWED_ENDPOINT_NETWORKS):
        return True
    # Reserved ranges include those of NAT64, which wrap any IPv4 address.
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _origin(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _not_listed(what: str, attr: str, listed: list[str]) -> RefusedError:
    choice = f"It allows: {', '.join(listed)}." if listed else "It allows none."
    detail = f"This server does not allow that {what}. {choice}"
    return RefusedError(f"{what}_not_allowed", detail, attr=attr)


@contextmanager
def _as_error_of(attr: str) -> Iterator[None]:
    try:
        yield
    except SpanlockError as error:
        raise RefusedError("invalid", str(error), attr=attr) from None
