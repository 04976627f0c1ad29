"""A real server on either database, and the figures that its benchmarks share."""

import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.stock import using
from tests.services.postgres import Postgres
from tests.services.redis import Redis
from tests.services.server import Server

DATABASES = ("postgresql", "sqlite")
SETTLE_SECONDS = 6  # For the workers to start, and for one sweep.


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


def processes(server: Server) -> Iterator[tuple[str, Path]]:
    """The name and the folder in /proc of the server and of each process under it."""
    wanted = [server.process.pid]
    while wanted:
        process = Path("/proc", str(wanted.pop(0)))
        wanted += [
            pid for file in process.glob("task/*/children") for pid in file.read_text().split()
        ]
        # The children of this checkout name themselves. A baseline's have a command line.
        known = re.search(
            r"gunicorn|\bbeat|(?<=--queues=)[\w,]+", (process / "cmdline").read_text()
        )
        name = known[0] if known else (process / "comm").read_text().strip()
        yield name.replace("gunicorn", "web server"), process


def memory(server: Server) -> str:
    """The sum of PSS counts a shared page once, and that of RSS once for each process."""
    each, totals = [], Counter()
    for name, process in processes(server):
        lines = (process / "smaps_rollup").read_text()
        sizes = {key: int(kb) / 1024 for key, kb in re.findall(r"(\w+): +(\d+) kB", lines)}
        each.append(f"{name} {sizes['Pss']:.0f}")
        totals.update(sizes)
    return f"PSS {totals['Pss']:.0f} MB ({', '.join(each)}), RSS {totals['Rss']:.0f} MB"


def idle_memory(checkout: Path | None = None) -> str:
    """Of `serve` with no settings. Ask first: PSS falls if other processes use its libraries."""
    with serving("sqlite", checkout) as server:
        time.sleep(SETTLE_SECONDS)
        return memory(server)
