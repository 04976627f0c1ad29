"""For every web server: `gunicorn --config python:spanlock_server.config.gunicorn`.

WEB_CONCURRENCY is the number of processes.
"""

import gc
import os
import threading
from functools import cache
from importlib import import_module
from typing import Any

from spanlock import checks
from spanlock.edits import Edit
from spanlock.extraction import do_without_torch
from spanlock_server.config import logs

wsgi_app = "spanlock_server.config.wsgi"
# On SQLite a writer waits in its thread, so there are threads to spare: see `limit_writers`.
threads = 8 if os.environ.get("DATABASE_URL", "").partition(":")[0] not in ("", "sqlite") else 64
keepalive = 0  # Kept connections stay with the process that took them, and most go to one.
timeout = 120  # With threads, this is how long a process may be frozen, not a request be served.
graceful_timeout = 8  # Docker kills after ten.
control_socket_disable = True
logconfig_dict = logs.configuration()


def post_worker_init(worker: object) -> None:
    """Load now what the first page would wait for."""
    import_module("spanlock_server.config.urls")
    do_without_torch()
    gc.freeze()


def post_request(worker: object, request: Any) -> None:
    """Once a browser opens the editor, load what its first typed word would wait for."""
    if request.path.startswith("/static/spanlock/js/editor/"):
        _start_warming()


@cache
def _start_warming() -> None:
    threading.Thread(target=_warm, daemon=True).start()


def _warm() -> None:
    checks.warnings(("It", "rains", "."), (), [[Edit(1, 2, "snows")]])
    gc.freeze()  # The dictionaries stay for good, and every full collection would walk them.
