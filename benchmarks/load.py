"""Load on a real server with 5,000 cases and its workers running. All of it is on loopback.

A cycle is to submit five real variants and get the next case. With --baseline, the run is a short
comparison with another checkout instead: 20 clients on PostgreSQL, on a third of the cases.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, cycle, islice
from pathlib import Path

import requests

from benchmarks.data import real_data
from benchmarks.load_people import Person, Run, Variants, real_variants
from benchmarks.stacks import DATABASES, idle_memory, memory, milliseconds, processes, serving
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.jsonl import write_jsonl
from tests.services.programs import eventually
from tests.services.server import Api, Server

CASES = 5000
TURNS, TURN_SECONDS = 2, 6  # Of each server in a comparison.
HIRE = """
import json
import spanlock_server
from django.test import Client
from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import create_token
from spanlock_server.projects import services
owner = User.objects.create(username="admin", can_create_projects=True)
limits = {"max_edits": 50, "max_changed_tokens": 200, "gold_threshold": 0}
admin = services.create_project(owner, name="Load", slug="load", **limits)
services.change_member(admin, admin, roles=["admin", "annotator", "researcher"], is_qualified=True)
browser = Client()
browser.force_login(owner)
facts = {"admin": create_token(owner), "cookies": {k: v.value for k, v in browser.cookies.items()}}
for role, count in [("annotator", 140), ("reviewer", 60)]:
    users = [User.objects.create(username=f"{role}{number}") for number in range(count)]
    for user in users:
        services.add_member(admin, user, [role], is_qualified=True)
    facts[role] = [create_token(user) for user in users]
print(json.dumps({**facts, "source": spanlock_server.__file__}))
"""


@dataclass
class Tally:
    """The sums of a server's runs without pauses."""

    cycles: int = 0
    seconds: float = 0
    seconds_with_checks: float = 0
    web_cpu_seconds: float = 0

    @property
    def rate(self) -> float:
        return self.cycles / self.seconds

    @property
    def lasting_rate(self) -> float:
        return self.cycles / self.seconds_with_checks

    def __str__(self) -> str:
        return (
            f"{self.rate:.1f} cycles/s, {self.lasting_rate:.1f} until the checks are done, "
            f"{1000 * self.web_cpu_seconds / self.cycles:.1f} ms of the web server's CPU a cycle"
        )


class Site:
    def __init__(
        self, server: Server, variants: Variants, cleanup: ExitStack, cases: int = CASES
    ) -> None:
        self.server, self.variants, self.cleanup = server, variants, cleanup
        self.facts = json.loads(server.python(HIRE))
        self.admin = Api(server.url, self.facts["admin"])
        sides = zip(*islice(cycle(variants), cases), strict=True)
        files = [("file", (f"{n}.txt", "\n".join(lines))) for n, lines in enumerate(sides)]
        self.admin.ok("POST", "projects/load/corpora/", files=files)
        eventually(lambda: self.stages()["open"] == cases or time.sleep(1), 900, "the import")

    def stages(self) -> dict[str, int]:
        return self.admin.ok("GET", "projects/load/stats/")["stages"]

    def wait_for_checks(self) -> float:
        started = time.monotonic()
        eventually(lambda: not self.stages()["checking"] or time.sleep(0.25), 900, "the checks")
        return time.monotonic() - started

    def start(self, seconds: float, **roles: list[str]) -> tuple[Run, list[Person]]:
        run = Run(self.server.port, self.variants, seconds)
        people = [Person(run, token, role) for role, tokens in roles.items() for token in tokens]
        for person in people:
            person.start()
        return run, people

    def without_pauses(self, clients: int, seconds: float, total: Tally | None = None) -> str:
        """Run cycles for `seconds`, wait for their checks, and add the figures to `total`."""
        total = total or Tally()
        cpu_before = self.web_cpu_seconds()
        run, people = self.start(seconds, tireless=self.facts["annotator"][:clients])
        for person in people:
            person.join()
        elapsed = time.monotonic() - run.started
        total.cycles += len(run.times["cycle"])
        total.seconds += elapsed
        total.web_cpu_seconds += self.web_cpu_seconds() - cpu_before
        total.seconds_with_checks += elapsed + self.wait_for_checks()
        p95 = milliseconds(run.times["cycle"], 95)
        return f"{clients} without pauses: {total}, a cycle's p95 {p95:.0f} ms, {faults(run)}"

    def at_a_human_pace(self, seconds: float) -> str:
        """200 people, while a large import and a scoring of the whole benchmark run."""
        data = real_data()
        cases = read_benchmark_path(data / "robustgec")
        upload = {"file": ("all.jsonl", b"".join(write_jsonl(cases)))}
        release = self.admin.ok(
            "POST", "projects/load/releases/", data={"name": "All"}, files=upload
        )
        path = f"releases/{release['id']}/"
        eventually(lambda: self.admin.ok("GET", path)["state"] == "ready" or time.sleep(1), 900)
        names = dict.fromkeys(case.subset for case in cases)
        lines = b"".join(
            (data / f"predictions/synthetic.{name}.txt").read_bytes() for name in names
        )
        corpus = b"\n".join(
            file.read_bytes() for file in sorted(data.glob("corpora/wi-train-*.m2"))
        )
        self.start_second_bulk_worker()
        self.admin.ok("POST", "projects/", json={"name": "Other", "slug": "other"})
        importing = self.admin.ok(
            "POST", "projects/other/corpora/", files={"file": ("wi.m2", corpus)}
        )
        scoring = self.admin.ok(
            "POST", f"{path}submissions/", data={"name": "S"}, files={"file": ("s.txt", lines)}
        )

        routes = [f"corpora/{importing['id']}/", f"submissions/{scoring['id']}/"]

        def both_run() -> bool:
            return all(self.admin.ok("GET", url)["state"] == "running" for url in routes)

        eventually(both_run)
        run, people = self.start(
            seconds, annotator=self.facts["annotator"], reviewer=self.facts["reviewer"]
        )
        samples, busy, busy_seconds = [self.stages()], [], 0.0
        while run.wait(5):
            samples.append(self.stages())
            if both_run():
                busy = [*chain(*run.times.values())]
                busy_seconds = time.monotonic() - run.started
        for person in people:
            person.join()
        states = [self.admin.ok("GET", url)["state"] for url in routes]
        every = [*chain(*run.times.values())]
        each = ", ".join(
            f"{name} {milliseconds(times, 95):.0f}" for name, times in run.times.items()
        )
        return (
            f"200 at a human pace: {len(every)} requests, p95 {milliseconds(every, 95):.0f} ms "
            f"({each}), {faults(run)}; "
            f"in the {busy_seconds:.0f} s while both jobs ran: {len(busy)} requests, "
            f"p95 {milliseconds(busy, 95):.0f} ms; "
            f"cases awaiting their check, every 5 s: {[s['checking'] for s in samples]}; "
            f"{samples[-1]['complete'] - samples[0]['complete']} completed; "
            f"import and scoring at the end: {states}"
        )

    def start_second_bulk_worker(self) -> None:
        """So that the import and the scoring run at once."""
        celery = ["nice", "-n19", sys.executable, "-m", "celery", "--quiet"]
        command = [*celery, "-A", "spanlock_server.config.celery", "worker", "--queues=bulk"]
        worker = subprocess.Popen(command, env=self.server.env, stderr=subprocess.DEVNULL)
        self.cleanup.callback(worker.wait)
        self.cleanup.callback(worker.kill)

    def page_weight(self) -> str:
        """The editor's page with all that it names, and all that those name, uncompressed."""
        sizes, wanted = {}, [f"{self.server.url}/projects/load/annotate/"]
        while wanted:
            if (url := wanted.pop()) not in sizes:
                response = requests.get(url, cookies=self.facts["cookies"])
                response.raise_for_status()
                sizes[url] = len(response.content)
                named = re.findall(r'"(/static/[^"]+|\.\.?/[^"]+\.(?:js|svg))"', response.text)
                wanted += [requests.compat.urljoin(url, name) for name in named]
        return f"the editor's page: {sum(sizes.values()) / 1000:.0f} KB in {len(sizes)} files"

    def web_cpu_seconds(self) -> float:
        web = (folder for name, folder in processes(self.server) if name == "web server")
        stats = [(folder / "stat").read_text() for folder in web]
        ticks = (int(field) for stat in stats for field in stat.rpartition(")")[2].split()[11:13])
        return sum(ticks) / os.sysconf("SC_CLK_TCK")


def faults(run: Run) -> str:
    return f"{len(run.errors)} errors{run.errors[:2] or ''}, {run.doubles} cases handed out twice"


def compare(baseline: Path) -> None:
    """The servers take turns, so that a change in the machine's load falls on both."""
    checkouts = {
        "baseline": baseline.resolve(),
        "this checkout": Path(__file__).resolve().parents[1],
    }
    for name, checkout in checkouts.items():
        print(f"{name}, idle: {idle_memory(checkout)}", flush=True)
    variants = real_variants(every=3)
    sites, totals = {}, {name: Tally() for name in checkouts}
    with ExitStack() as cleanup:
        for name, checkout in checkouts.items():
            server = cleanup.enter_context(serving("postgresql", checkout))
            sites[name] = Site(server, variants, cleanup, cases=len(variants))
            if not Path(sites[name].facts["source"]).is_relative_to(checkout / "backend"):
                sys.exit(f"{checkout} is not a checkout of Spanlock.")
            sites[name].without_pauses(4, 1)  # Warms the web server and the worker.
        for turn in range(1, TURNS + 1):
            for name, site in sites.items():
                figures = site.without_pauses(20, TURN_SECONDS, totals[name])
                print(f"{name}, after turn {turn}: {figures}", flush=True)
        for name, site in sites.items():
            print(f"{name}, afterwards: {memory(site.server)}", flush=True)
    old, new = totals.values()
    print(
        f"this checkout keeps {new.rate / old.rate:.0%} of the baseline's rate, "
        f"and {new.lasting_rate / old.lasting_rate:.0%} of its rate until the checks are done"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--seconds", type=float, default=15, help="of each run without pauses")
    parser.add_argument("--human-seconds", type=float, default=120, help="0 leaves that run out")
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="compare with it")
    options = parser.parse_args()
    if options.baseline:
        compare(options.baseline)
        return
    print(f"idle: {idle_memory()}", flush=True)
    variants = real_variants()
    for database in options.database or DATABASES:
        with serving(database) as server, ExitStack() as cleanup:
            site = Site(server, variants, cleanup)
            site.without_pauses(2, 3)  # Warms the web server and the worker.
            print(f"{database}: {site.page_weight()}", flush=True)
            print(site.without_pauses(1, options.seconds / 2), flush=True)
            print(site.without_pauses(20, options.seconds), flush=True)
            if options.human_seconds and database == "postgresql":
                print(site.at_a_human_pace(options.human_seconds), flush=True)
            print(f"afterwards: {memory(server)}", flush=True)


if __name__ == "__main__":
    main()
