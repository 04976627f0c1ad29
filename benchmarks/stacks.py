"""A real server on either database, and the figures that its benchmarks share."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.stock import using
from tests.services.postgres import Postgres
from tests.services.redis import Redis
from tests.services.server import Server

DATABASES = ("postgresql", "sqlite")


@contextmanager
def serving(database: str, checkout: Path | None = None) -> Iterator[Server]:
    """`spanlock-server serve` on an empty database that syncs to disk as it would in use.

    With `checkout`, the server is that copy of the repository, on this environment's packages.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = {"SPANLOCK_CACHE_DIR": str(folder / "cache"), **using(checkout)}
        if database == "postgresql":
            env["DATABASE_URL"] = stack.enter_context(Postgres(durable=True)).new_database()
            env["WEB_CONCURRENCY"] = "2"  # One process a core. SQLite has one writer anyway.
            env["REDIS_URL"] = stack.enter_context(Redis()).url
        yield stack.enter_context(Server(folder, **env))


def milliseconds(seconds: Sequence[float], percentile: int = 50) -> float:
    return 1000 * float(np.percentile(seconds, percentile))
