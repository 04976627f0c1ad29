"""Find the programs that the tests need."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def find(*names):
    """The first of these programs: on PATH, where `./run test` put it, or where Debian hides it."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [*debian, os.environ.get("PATH", ""), *ROOT.glob(".tools/*/bin")]
    path = os.pathsep.join(map(str, folders))
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def missing(what):
    """Skip the test by name; in CI nothing may be missing."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is missing", pytrace=False)
    pytest.skip(f"{what} is missing")


def need(*names):
    return find(*names) or missing(names[0])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=90, what="the condition"):
    """Wait until `condition()` is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.1)
    return result
