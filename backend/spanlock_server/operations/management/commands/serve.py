import errno
import os
import socket
import sys
import time
from argparse import ArgumentParser
from http.client import HTTPConnection, HTTPException
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connections
from django.urls import reverse

from spanlock.extraction import do_without_torch
from spanlock.extraction.model import model_path
from spanlock_server.accounts import first_admin
from spanlock_server.accounts.services import make_demo_link
from spanlock_server.demo.loading import demo_accounts, load_demo
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Queue
from spanlock_server.operations import schema
from spanlock_server.operations.folder_lock import FolderLock
from spanlock_server.operations.preloading import load_pages_and_checks
from spanlock_server.operations.supervisor import Program, Supervisor

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = (
        "Update the database, then run the web server, the workers and the schedule until you"
        " press Ctrl-C."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="load the demo once, and print sign-in links"
        )
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    def handle(self, *args: Any, demo: bool, port: int, **options: Any) -> None:
        if demo and settings.PUBLIC_URL:
            raise CommandError(
                "The demo cannot run on a production server. Unset SPANLOCK_URL, or leave out"
                " --demo."
            )
        lock = FolderLock(settings.DATA_DIR)
        listener = listen(port)
        listener.set_inheritable(True)
        port = listener.getsockname()[1]
        lock.announce(f"http://{HOST}:{port}")
        model_path()
        do_without_torch()
        schema.update()
        if demo:
            load_demo(say=self.stderr.write)
        if sys.platform == "linux":  # Elsewhere the children start afresh.
            load_shared_code()
        connections.close_all()
        with Supervisor(programs(listener), lock.descriptor) as supervisor:
            while not supervisor.stopping and not answers(port):
                supervisor.revive()
            if not supervisor.stopping:
                self.greet(f"http://{HOST}:{port}", demo)
            connections.close_all()
            while not supervisor.stopping:
                supervisor.revive()
                time.sleep(0.2)

    def greet(self, address: str, demo: bool) -> None:
        lines = [f"\nSpanlock is at {settings.PUBLIC_URL or address}/", ""]
        if demo:
            lines.append("Each link signs you in once. Restart the server to get new links.")
            for user in demo_accounts():
                path = reverse("demo-sign-in", args=[make_demo_link(user)])
                lines.append(f"  {user.username:<11} {address}{path}")
            lines.append("")
        elif first_admin.is_needed():
            link = (settings.PUBLIC_URL or address) + reverse(
                "setup", args=[first_admin.make_link()]
            )
            lines += [
                "Open this link to create the first admin. It works once, and expires after a day.",
                f"  {link}",
                "",
            ]
        self.stdout.write(
            "\n".join([*lines, f"Data: {settings.DATA_DIR}. Press Ctrl-C to stop the server."])
        )
        self.stdout.flush()


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        busy = isinstance(error, OSError) and error.errno == errno.EADDRINUSE
        cause = "is already in use" if busy else f"cannot be opened ({error})"
        raise CommandError(f"Port {port} {cause}. Choose another with --port.") from error


def load_shared_code() -> None:
    """Import once what each child would import."""
    app.loader.import_default_modules()
    for module in ("celery.bin.celery", "celery.apps.worker"):
        import_module(module)
    load_pages_and_checks()


def answers(port: int) -> bool:
    connection = HTTPConnection(HOST, port, timeout=1)
    try:
        connection.request("GET", "/healthz")
        connection.getresponse()
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
    return True


def programs(listener: socket.socket) -> list[Program]:
    celery = ["celery", "--quiet", "-A", "spanlock_server.config.celery"]
    worker = [*celery, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    web = ["gunicorn", "--config=python:spanlock_server.config.gunicorn"]
    web += [f"--bind=fd://{listener.fileno()}", "--graceful-timeout=1"]
    # A run must not hold up suggestions. Where none is allowed, a worker for runs would only idle.
    runs_models = (
        settings.ALLOWED_MODELS or settings.ALLOWED_ENDPOINT_HOSTS or settings.NAMED_SYSTEMS
    )
    models = [*worker, f"--queues={Queue.MODELS}"]
    others = Queue.SUGGESTIONS if runs_models else f"{Queue.SUGGESTIONS},{Queue.MODELS}"
    # On a busy machine, people come first, then their review rounds, then long jobs. But on SQLite
    # people wait for a job that holds the write lock, so it must not be starved.
    bulk_niceness = 10 if connections["default"].vendor == "sqlite" else 19
    # One worker checks about as many rounds as one web process can take in.
    checkers = int(os.environ.get("WEB_CONCURRENCY", "1"))
    checks = [*worker, f"--queues={Queue.CHECKS}"]
    return [
        Program("web server", web),
        Program("review worker", [*worker, f"--queues={Queue.CHECKS},schedule"], niceness=10),
        *(Program(f"review worker {n}", checks, niceness=10) for n in range(2, checkers + 1)),
        Program("bulk worker", [*worker, f"--queues={Queue.BULK}"], niceness=bulk_niceness),
        Program("suggestion worker", [*worker, f"--queues={others}"], niceness=15),
        *([Program("model worker", models, niceness=15)] if runs_models else []),
        Program("schedule", [*celery, "beat"]),
    ]
