"""From an upload of the whole released benchmark to its rank, while review rounds go on.

python -m benchmarks.upload [--embedded] [--baseline CHECKOUT]

A real server runs on PostgreSQL and Redis, or on the embedded default. The first upload finds the
scorer's cache empty. The second follows at once with other predictions, so only the release's own
edits are cached, and the worker is busy with the first one's breakdowns.
"""

import argparse
import math
import os
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.data import real_data
from benchmarks.stacks import serving
from benchmarks.stock import SUBSETS
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.jsonl import write_jsonl
from tests.services.server import Server

PROJECT = "projects/timing/"
PEOPLE = ["annotator", "reviewer", "researcher"]
# Model-written. Token 7, “friend”, is free to change.
SENTENCE = "My brother {} to school with his friend on {} days ."
NOUNS = ["teacher", "cousin", "neighbour", "uncle", "dog"]
CASES_TO_REVIEW = 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedded", action="store_true", help="use SQLite and no Redis")
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="time it first")
    arguments = parser.parse_args()
    data = real_data().resolve()
    for checkout in [arguments.baseline, None] if arguments.baseline else [None]:
        print(checkout or "This checkout")
        with serving("sqlite" if arguments.embedded else "postgresql", checkout) as server:
            _measure(server, data)
    print(f"{os.cpu_count()} cores")


def _measure(server: Server, data: Path) -> None:
    release = _prepare(server, data)
    with _reviewing(server) as rounds:
        _until(lambda: len(rounds) > 5)
    print(f"Idle: {_summary(rounds[1:])}", flush=True)
    print(f"Cold: {_upload(server, release, data, 'harper')}", flush=True)
    with _reviewing(server) as rounds:
        print(f"Warm: {_upload(server, release, data, 'synthetic')}", flush=True)
    print(f"Meanwhile: {_summary(rounds)}")


def _prepare(server: Server, data: Path) -> int:
    """A project with cases to annotate, and the id of its release."""
    server.python(
        "from spanlock_server.accounts.models import User\n"
        f"for name in {['admin', *PEOPLE]}:\n"
        "    User.objects.create(username=name, can_create_projects=True)"
    )
    admin = server.api("admin")
    project = {"slug": "timing", "name": "Timing", "reviewers_per_variant": 1, "gold_share": 0}
    admin.ok("POST", "projects/", json=project)
    for role in PEOPLE:
        member = {"username": role, "roles": [role], "is_qualified": True}
        admin.ok("POST", f"{PROJECT}members/", json=member)
    rows = [
        f"{SENTENCE.format('go', number)}\t{SENTENCE.format('goes', number)}"
        for number in range(2, CASES_TO_REVIEW)
    ]
    corpus = ("rounds.tsv", "\n".join(["source\ttarget", *rows]))
    admin.ok("POST", f"{PROJECT}corpora/", files={"file": corpus})
    cases = [
        replace(case, id=f"{subset}-{number}", subset=subset)
        for subset in SUBSETS
        for number, case in enumerate(read_benchmark_path(data / "robustgec" / subset / "para.txt"))
    ]
    files = {"file": ("cases.jsonl", b"".join(write_jsonl(cases)))}
    release = admin.ok("POST", f"{PROJECT}releases/", data={"name": "Whole"}, files=files)["id"]
    _until(lambda: admin.ok("GET", f"releases/{release}/")["state"] == "ready")
    return int(release)


def _upload(server: Server, release: int, data: Path, system: str) -> str:
    researcher, url = server.api("researcher"), f"releases/{release}/"
    paths = [data / "predictions" / f"{system}.{subset}.txt" for subset in SUBSETS]
    content = b"".join(path.read_bytes() for path in paths)
    start, spent = time.perf_counter(), _worker_seconds(server)
    files = {"file": (f"{system}.txt", content)}
    researcher.ok("POST", f"{url}submissions/", data={"name": system}, files=files)
    taken = time.perf_counter() - start

    def is_ranked() -> bool:
        rows = researcher.ok("GET", f"{url}leaderboard/")["results"]
        return any(row["name"] == system and row["rank"] for row in rows)

    _until(is_ranked)
    return (
        f"{len(content.splitlines()):,} lines taken in {taken:.1f} s, and ranked after"
        f" {time.perf_counter() - start:.1f} s ({_worker_seconds(server) - spent:.1f} CPU s in"
        f" the worker, load average {os.getloadavg()[0]:.1f})"
    )


def _worker_seconds(server: Server) -> float:
    """The CPU time of the bulk worker and its finished children. Needs Linux."""
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            is_ours = int(fields[1]) == server.process.pid
            names = stat.with_name("comm").read_text() + stat.with_name("cmdline").read_text()
            if is_ours and ("bulk worker" in names or "=bulk" in names):
                return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return math.nan


@contextmanager
def _reviewing(server: Server) -> Iterator[list[float]]:
    """Meanwhile, one round a second. Each is timed from the annotator's submit to its review."""
    annotator, reviewer = server.api("annotator"), server.api("reviewer")
    variants = [{"edits": [{"start": 7, "end": 8, "text": noun}]} for noun in NOUNS]
    rounds: list[float] = []
    ended = threading.Event()

    def work() -> None:
        while not ended.wait(1):
            case = annotator.ok("POST", f"{PROJECT}annotations/next/")
            start = time.perf_counter()
            annotator.ok("POST", f"annotations/{case['id']}/submit/", json={"variants": variants})
            review = _until(lambda: reviewer.ok("POST", f"{PROJECT}reviews/next/"), every=0.1)
            rounds.append(time.perf_counter() - start)
            verdicts = [
                {"variant": variant["id"], "correct": True, "faithful": True}
                for variant in review["variants"]
            ]
            reviewer.ok("POST", f"reviews/{review['id']}/submit/", json={"verdicts": verdicts})

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        try:
            yield rounds
        finally:
            ended.set()
        working.result()


def _summary(rounds: list[float]) -> str:
    median, slowest = statistics.median(rounds), max(rounds)
    return (
        f"{len(rounds)} review rounds opened in {median:.2f} s (median), {slowest:.2f} s at worst"
    )


def _until(condition: Callable[[], Any], every: float = 0.5) -> Any:
    deadline = time.monotonic() + 900
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise SystemExit("The server did not get there in 15 minutes.")
        time.sleep(every)
    return result


if __name__ == "__main__":
    main()
