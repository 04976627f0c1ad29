"""What the clients of a model's endpoint and of a Spanlock server have in common."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import httpx2

from spanlock.errors import SpanlockError

LONGEST_MESSAGE = 400


def parse_url(base: str, path: str) -> httpx2.URL:
    """The URL of `path` under `base`, which may already end in it. Errors don't repeat the URL."""
    try:
        url = httpx2.URL(base.strip())
        is_sound = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16
    except (httpx2.InvalidURL, UnicodeError):
        is_sound = False
    if not is_sound:
        raise SpanlockError(
            "The URL is not valid. It must start with http:// or https://, followed by a host name."
        )
    if url.userinfo:
        raise SpanlockError(
            "The URL contains a user name or a password. Remove it, and give the key separately."
        )
    stem = url.path.rstrip("/").removesuffix(path.rstrip("/"))
    return url.copy_with(path=stem + path, fragment=None)


def is_local(url: httpx2.URL) -> bool:
    """Whether the URL names this machine. No name is looked up."""
    try:
        address = ip_address(url.host)
    except ValueError:
        return url.host == "localhost"
    return address.is_loopback or address.is_unspecified


def is_in_the_clear(url: httpx2.URL) -> bool:
    """Whether a request would leave this machine unencrypted."""
    return url.scheme != "https" and not is_local(url)


def direct_if_local(url: httpx2.URL) -> dict[str, None]:
    """A client's `mounts`, so that a key for this machine does not travel to a proxy."""
    return {f"http://{url.netloc.decode()}": None} if is_local(url) else {}


def bearer(key: str) -> dict[str, str]:
    """The header for a key, if there is one. Checked here, as an HTTP error would quote it."""
    if not re.fullmatch(r"[!-~]*", key := key.strip()):
        raise SpanlockError("The key or token contains a space or a character outside ASCII.")
    return {"Authorization": f"Bearer {key}"} if key else {}


@contextmanager
def reading_environment() -> Iterator[None]:
    """Around the making of a client, which reads variables. A proxy's URL may hold a password."""
    try:
        yield
    except ImportError:
        raise SpanlockError("A SOCKS proxy needs a package: pip install socksio") from None
    except (ValueError, httpx2.InvalidURL):
        message = (
            "HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY is set to something that is not a URL."
        )
        raise SpanlockError(message) from None
    except OSError as error:
        raise SpanlockError(f"The certificates in SSL_CERT_FILE can't be read: {error}") from None


def without_key(message: str, key: str) -> str:
    """The message without a key that it echoes, as it is or as JSON writes it."""
    escaped = json.dumps(key)[1:-1]
    for spelling in (escaped.replace("/", "\\/"), escaped, key) if key else ():
        message = message.replace(spelling, "[key]")
    return message


def printable(message: str) -> str:
    """Another machine's words as one short line, which can't steer a terminal."""
    line = " ".join("".join(c if c.isprintable() else " " for c in message).split())
    return line if len(line) <= LONGEST_MESSAGE else f"{line[:LONGEST_MESSAGE]}…"
