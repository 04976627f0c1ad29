"""One server for the whole manual, started by the tutorial's own lines, and a warm terminal.

Nothing leaves this machine: models come from a folder, and a local mock is the endpoint and also
the proxy for every other host.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from spanlock.extraction.model import model_path
from tests.e2e.conftest import chromium, visit  # noqa: F401
from tests.manual import stand_ins
from tests.manual.not_run import shell_functions
from tests.manual.pages import ROOT, TUTORIAL, blocks
from tests.manual.running import STRICT
from tests.server.evaluation.endpoint import Endpoint
from tests.services.programs import eventually, missing
from tests.services.server import Server


@pytest.fixture(scope="package")
def home():
    """Its path is short, as that of a socket must be."""
    with tempfile.TemporaryDirectory(prefix="manual") as folder:
        yield Path(folder)


@pytest.fixture(scope="package")
def endpoint():
    with Endpoint() as mock:
        mock.answer = stand_ins.chat
        yield mock


@pytest.fixture(scope="package")
def settings(home, endpoint):
    """A reader's environment, with none of the settings of whoever runs the tests."""
    kept = ("LANG", "LC_ALL", "TMPDIR", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    (home / ".curlrc").write_text("fail\nsilent\nshow-error\n")
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "HF_HUB_OFFLINE"), "1"),
        **dict.fromkeys(("http_proxy", "https_proxy"), endpoint.origin),
        "no_proxy": "127.0.0.1",
        "HOME": str(Path.home()),
        "CURL_HOME": str(home),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HF_HOME": str(home),
        "OPENAI_BASE_URL": f"{endpoint.origin}/v1",
        "SPANLOCK_CACHE_DIR": str(home / "cache"),
        "SPANLOCK_SPACY_MODEL": str(model_path()),
    }


@pytest.fixture(scope="package")
def server(settings, tmp_path_factory):
    lines = next(blocks(TUTORIAL)).text
    assert lines.endswith("\nspanlock-server serve\n")
    # `Server` adds the word `serve` again, with a free port.
    lines = lines.replace("spanlock-server serve", 'exec spanlock-server "$@"')
    check = shlex.join(["env", f"PYTHONPATH={ROOT}", "python", "-m", "tests.manual.not_run"])
    script = f'function not-run {{ {check} "$@"; }}\n{shell_functions()}{STRICT}{lines}'
    server = Server(tmp_path_factory.mktemp("tutorial"), program=["bash", "-c", script, "bash"])
    server.env = settings
    with server:
        yield server


@pytest.fixture(scope="package")
def terminal(home, settings, server):
    """An environment in which `spanlock` and `spanlock-server` start at once."""
    for extra in ("torch", "transformers", "accelerate", "datasets"):
        find_spec(extra) or missing(extra)
    env = settings | {
        "DJANGO_SETTINGS_MODULE": "spanlock_server.config.settings",
        "PATH": f"{home / 'bin'}{os.pathsep}{settings['PATH']}",
        "SPANLOCK_DATA_DIR": str(server.folder / "data"),
        "SPANLOCK_SERVER": server.url,
    }
    command, log = [sys.executable, "-m", "tests.manual.warm", home], home / "warm.log"
    with log.open("w") as file:
        warm = subprocess.Popen(command, cwd=ROOT, env=env, stdout=file, stderr=file)
    try:
        eventually(lambda: (home / "socket").exists() or warm.poll(), 600, "the warm process")
        assert warm.poll() is None, log.read_text()
        yield env
    finally:
        warm.terminate()
        warm.wait()
