"""For every web server: `gunicorn --config python:spanlock_server.config.gunicorn`.

WEB_CONCURRENCY is the number of processes.
"""

import os
import sys

from spanlock_server.config import logs
from spanlock_server.operations.preloading import load_pages_and_checks

wsgi_app = "spanlock_server.config.wsgi"
# On SQLite a writer waits in its thread, so there are threads to spare: see `limit_writers`.
threads = 8 if os.environ.get("DATABASE_URL", "").partition(":")[0] not in ("", "sqlite") else 64
keepalive = 0  # Kept connections stay with the process that took them, and most go to one.
timeout = 120  # With threads, this is how long a process may be frozen, not a request be served.
graceful_timeout = 8  # Docker kills after ten.
control_socket_disable = True
preload_app = sys.platform == "linux"  # The system libraries of macOS do not survive a fork.
logconfig_dict = logs.configuration()


def on_starting(server: object) -> None:
    if preload_app:
        load_pages_and_checks()


def post_worker_init(worker: object) -> None:
    if not preload_app:
        load_pages_and_checks()
