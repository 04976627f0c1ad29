"""For every web server: `gunicorn --config python:spanlock_server.config.gunicorn`.

WEB_CONCURRENCY is the number of processes.
"""

import gc
import os
import threading
from importlib import import_module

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

_WARM_AFTER_SECONDS = 2


def post_worker_init(worker: object) -> None:
    """Load now what the first page would wait for, and soon what the first typed word would."""
    import_module("spanlock_server.config.urls")
    do_without_torch()
    warming = threading.Timer(_WARM_AFTER_SECONDS, _warm)
    warming.daemon = True
    warming.start()


def _warm() -> None:
    checks.warnings(("It", "rains", "."), (), [[Edit(1, 2, "snows")]])
    gc.freeze()  # The dictionaries stay for good, and every full collection would walk them.
