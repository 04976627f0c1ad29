"""The time and peak memory of a researcher's heaviest requests and jobs.

python -m benchmarks.research [--baseline CHECKOUT]

Two systems' results on a sample of RobustGEC are repeated to fill the releases. Each figure comes
from a fresh process on SQLite, with nothing cached. Memory is how far the peak of the process rose
above its size before. Needs Linux.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from benchmarks.data import filled_in, real_data
from benchmarks.stock import SUBSETS, using
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.scoring.report import build_report
from spanlock.scoring.scorer import score

# Django's models can be imported only once it is set up.
# ruff: noqa: PLC0415

CASES_PER_SUBSET = 40
LARGE, SMALL, ENTRIES = 20_000, 2_000, 20
PAGES = {
    f"The first Compare, {LARGE:,} cases": "/submissions/1/compare/?other=2",
    f"A report, {LARGE:,} cases": "/submissions/1/",
    f"XLSX, {LARGE:,} cases": "/projects/timing/releases/1/files/cases.xlsx",
}
BUNDLE = f"A bundle of {ENTRIES} entries, {SMALL:,} cases"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="time it first")
    parser.add_argument("--step", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        _step(arguments.step)
        return
    real_data()
    for checkout in [arguments.baseline, None] if arguments.baseline else [None]:
        print(f"{checkout or 'This checkout'}, load average {os.getloadavg()[0]:.1f}", flush=True)
        with TemporaryDirectory() as folder:
            settings = {"SPANLOCK_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": ""}
            for step in ("fill", *PAGES, BUNDLE):
                command = [sys.executable, "-m", "benchmarks.research", "--step", step]
                subprocess.run(command, env=os.environ | settings | using(checkout), check=True)


def _step(name: str) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "spanlock_server.config.settings"
    django.setup()
    from django.test import Client
    from django.utils.module_loading import autodiscover_modules

    from spanlock_server.evaluation.services import bundling
    from spanlock_server.projects.models import Member

    autodiscover_modules("tasks")
    if name == "fill":
        _fill()
        return
    admin = Member.objects.get()
    client = Client(SERVER_NAME="localhost")
    client.force_login(admin.user)
    client.get("/")  # A running server has loaded its routes.

    def fetch(path: str) -> None:
        response = client.get(path)
        if response.status_code != 200 or not sum(map(len, response)):
            raise SystemExit(f"{path} answered {response.status_code}.")

    if name == BUNDLE:
        release = admin.project.releases.get(case_count=SMALL)
        job = bundling.ask(admin, release, [it.pk for it in release.submissions.all()])
        _measure(name, partial(_run, job))
    else:
        _measure(name, partial(fetch, PAGES[name]))


def _measure(label: str, work: Callable[[], None]) -> None:
    def megabytes(name: str) -> float:
        return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024

    before, wall, cpu = megabytes("VmRSS"), time.perf_counter(), time.process_time()
    work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{label:38}{wall:6.2f} s, {cpu:5.2f} s of CPU, +{megabytes('VmHWM') - before:.0f} MB")


def _run(job) -> None:
    from spanlock_server.jobs.running import run_job

    run_job(job.pk)
    job.refresh_from_db()
    if job.state != "done":
        raise SystemExit(f"{job} failed: {job.cause}")


def _fill() -> None:
    from django.core.management import call_command

    from spanlock_server.accounts.models import User
    from spanlock_server.projects.services import create_project

    call_command("migrate", verbosity=0)
    user = User.objects.create(username="timing", can_create_projects=True)
    admin = create_project(user, name="Timing", slug="timing")
    cases, reports = _scored_sample()
    for size, entries in ((LARGE, 2), (SMALL, ENTRIES)):
        release = _release(admin.project, list(islice(cycle(cases), size)))
        for report in reports:
            _submit(admin, release, report, copies=entries // len(reports))


def _scored_sample():
    data, cases = real_data(), []
    outputs: dict[str, list[str]] = {"harper": [], "synthetic": []}
    for subset in SUBSETS:
        sample = read_benchmark_path(data / "robustgec" / subset / "para.txt")[:CASES_PER_SUBSET]
        cases += (replace(case, subset=subset) for case in sample)
        for system, lines in outputs.items():
            given = (data / "predictions" / f"{system}.{subset}.txt").read_text().splitlines()
            lines += given[: sum(len(case.samples) for case in sample)]
    reports = [score(cases, lines, explain=True, resamples=0) for lines in outputs.values()]
    return list(map(filled_in, cases)), reports


def _release(project, cases):
    from spanlock.formats.jsonl import write_jsonl
    from spanlock_server.releases.models import FrozenCase

    size = len(cases)
    release = project.releases.create(name="Timing", version=size, case_count=size, checksum=size)
    FrozenCase.objects.bulk_create(
        FrozenCase(release=release, number=number, subset=case.subset, line=line.decode().strip())
        for number, (case, line) in enumerate(zip(cases, write_jsonl(cases), strict=True), 1)
    )
    return release


def _submit(admin, release, report, copies: int) -> None:
    from spanlock_server.evaluation import models

    results = list(islice(cycle(report.results), release.case_count))
    whole = build_report(results, report.settings)
    place = ("", 0) if hasattr(models.Outcome, "split") else (0,)  # A baseline may have no splits.
    for _ in range(copies):
        entry = release.submissions.create(
            owner=admin,
            name=f"System {release.submissions.count() + 1}",
            scores=whole.as_dict(),
            scored_at=release.created_at,
            is_explained=True,
        )
        distinct = [models.Outcome.of(entry, *place, result) for result in report.results]
        outcomes = list(map(copy, islice(cycle(distinct), len(results))))
        for number, outcome in enumerate(outcomes, 1):
            outcome.number = number
        models.Outcome.objects.bulk_create(outcomes)
        if hasattr(models, "Analysis"):  # A baseline may lack it.
            models.Analysis.of(entry, "", whole).save()


if __name__ == "__main__":
    main()
