"""Every page, API read, periodic task and command, in a campaign of 2,000 and of 20,000 cases.

It names each one whose time or number of statements grows faster than its output. A time is the
least of up to three runs. The first run is shown too, since it fills the caches.
"""

import argparse
import json
import logging
import multiprocessing
import os
import re
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import django
from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction

from tests.services.postgres import Postgres

DATABASE_FILE = "spanlock.sqlite3"
SETTINGS = {
    "DJANGO_SETTINGS_MODULE": "spanlock_server.config.settings",
    "SPANLOCK_SYSTEMS": json.dumps(dict.fromkeys(("first", "second", "third"), "identity")),
    "SPANLOCK_METRICS_TOKEN": "growth",
    "EMAIL_URL": "dummymail://",
    "REDIS_URL": "",
}
RUNS, SECONDS_FOR_RUNS = 3, 1
# Smaller differences between the two sizes are noise.
FACTOR, LEAST_SECONDS, LEAST_STATEMENTS = 1.5, 0.02, 10


@dataclass(frozen=True, slots=True)
class Cost:
    first: float
    seconds: float
    statements: int
    size: int

    def __str__(self) -> str:
        times = f"{1000 * self.first:7,.0f} {1000 * self.seconds:7,.0f}"
        return f"{times} {self.statements:6,} {self.size / 1000:9,.1f}"


def cost_of(step: Callable[[], int], runs: int, clock: Callable[[], float]) -> Cost:
    def count(execute: Callable[..., Any], *arguments: Any) -> Any:
        nonlocal statements
        statements += 1
        return execute(*arguments)

    times: list[float] = []
    while len(times) < runs and sum(times) < SECONDS_FOR_RUNS:
        statements, started = 0, clock()
        with connection.execute_wrapper(count):
            size = step()
        times.append(clock() - started)
    return Cost(times[0], min(times), statements, size)


def faster_than_output(small: Cost, large: Cost) -> list[str]:
    """Which of the time and the statements grow faster than the output, and by how much."""
    allowed = FACTOR * max(large.size / small.size if small.size else 1, 1)
    measures = {
        "time": (small.seconds, large.seconds, LEAST_SECONDS),
        "statements": (small.statements, large.statements, LEAST_STATEMENTS),
    }
    return [
        f"{name} ×{after / before:.1f}"
        for name, (before, after, least) in measures.items()
        if before and after > allowed * before and after - before > least
    ]


def start_django(folder: Path, url: str = "") -> None:
    os.environ.update(SETTINGS, SPANLOCK_DATA_DIR=str(folder), DATABASE_URL=url)
    django.setup()
    logging.disable(logging.WARNING)


def generate(folder: Path, cases: int) -> None:
    """Fill `folder`, or bring the data that is kept there up to date."""
    if not (is_kept := (folder / "ready").exists()) and folder.exists():
        raise SystemExit(f"{folder} holds no finished data. Delete it, or name another folder.")
    start_django(folder)
    call_command("migrate", verbosity=0, skip_checks=True)
    from benchmarks import growth_data  # noqa: PLC0415 - it needs Django

    if not is_kept:
        growth_data.fill(cases)
        growth_data.release_and_score()
    growth_data.run_jobs()
    connection.close()
    (folder / "ready").touch()


def copy_to_postgresql(file: Path) -> None:
    call_command("migrate", verbosity=0, skip_checks=True)
    models = apps.get_models(include_auto_created=True)
    with closing(sqlite3.connect(file)) as source, transaction.atomic():
        cursor = connection.cursor()
        cursor.execute("SET LOCAL session_replication_role = replica")  # No check of foreign keys.
        for table in (model._meta.db_table for model in models):
            rows = source.execute(f"SELECT * FROM {table}")
            names = ", ".join(f'"{column[0]}"' for column in rows.description)
            cursor.execute(f"DELETE FROM {table}")
            with cursor.copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    cursor.execute("VACUUM ANALYZE")  # What autovacuum does in the weeks of a real campaign.


def measure(folder: Path, url: str, options: argparse.Namespace) -> dict[str, Cost | str]:
    """By step, its cost or the status with which it was refused."""
    start_django(folder, url)
    from benchmarks import growth_steps as steps  # noqa: PLC0415 - it needs Django

    if url:
        copy_to_postgresql(folder / DATABASE_FILE)
    found: dict[str, Cost | str] = {}
    for group, runs in ((steps.tasks(), RUNS), (steps.pages(), RUNS), (steps.commands(folder), 1)):
        for name, step in group:
            try:
                if re.search(options.only, name):
                    found[name] = cost_of(step, runs, options.clock)
            except steps.NotMeasuredError as refusal:
                found[name] = str(refusal)
    return found


def restore(backup: Path, url: str, options: argparse.Namespace) -> Cost:
    start_django(backup.parent / "restored", url)
    from benchmarks.growth_steps import command  # noqa: PLC0415 - it needs Django

    return cost_of(lambda: command("restore", [backup], backup), 1, options.clock)


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call `function` in a process of its own, because Django is set up for one database."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def costs_at(cases: int, options: argparse.Namespace) -> dict[str, Cost | str]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kept, folder = (options.keep or scratch) / str(cases), scratch / "copy"
        apart(generate, kept, cases)
        shutil.copytree(kept, folder)
        new_database: Callable[[], str] = str
        if options.database == "postgresql":
            new_database = stack.enter_context(Postgres(durable=True)).new_database
        found = apart(measure, folder, new_database(), options)
        if "command backup" in found and re.search(options.only, "command restore"):
            found["command restore"] = apart(restore, folder / "backup.gz", new_database(), options)
        return found


def report(small: dict[str, Cost | str], large: dict[str, Cost | str]) -> None:
    heading = f"{'1st ms':>7} {'ms':>7} {'SQL':>6} {'KB':>9}"
    print(f"{heading} | {heading} |")
    growing, refused = [], []
    for name, before in small.items():
        after = large[name]
        if isinstance(before, Cost) and isinstance(after, Cost):
            print(f"{before} | {after} | {name}")
            if faster := faster_than_output(before, after):
                times = f"{1000 * before.seconds:,.0f} → {1000 * after.seconds:,.0f} ms"
                growing.append(f"  {name}: {', '.join(faster)} ({times})")
        elif after != "405":  # It takes no GET.
            refused.append(f"  {name}: {after if isinstance(after, str) else before}")
    print("\nGrows faster than its output:", *growing or ["  nothing"], sep="\n")
    print("\nRefused, and so not measured:", *refused or ["  nothing"], sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--database", choices=("sqlite", "postgresql"), default="sqlite")
    add("--cases", type=int, nargs=2, default=[2_000, 20_000])
    add("--keep", type=Path, metavar="FOLDER", help="keep the generated data here, and reuse it")
    add("--only", default="", metavar="REGEX", help="for example '^(GET|POST|task)' or '^command'")
    add(
        "--cpu",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="on a busy machine: count CPU time, which leaves out PostgreSQL's",
    )
    options = parser.parse_args()
    costs = [costs_at(cases, options) for cases in options.cases]
    print(f"{options.database}: {options.cases[0]:,} | {options.cases[1]:,} complete cases")
    report(*costs)


if __name__ == "__main__":
    main()
