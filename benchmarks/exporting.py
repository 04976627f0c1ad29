"""How long the server takes to freeze 5,000 complete cases, send each file, and move the project.

python -m benchmarks.exporting

It runs in a scratch installation on SQLite, or on an empty database that DATABASE_URL names.
Downloads go through the API's whole stack, without a network. The cases are those of
`benchmarks.formats`.
"""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import cycle, islice
from tempfile import TemporaryDirectory

import django

from benchmarks.data import filled_in, real_data
from benchmarks.formats import CASES, peak_megabytes
from spanlock.files.inputs import InputFile
from spanlock.formats import robustgec
from spanlock.formats.corpus.sentences import Sentence

# Django's models can be imported only once it is set up.
# ruff: noqa: PLC0415


@contextmanager
def timed(label: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{label:28}{wall:6.2f} s, {cpu:5.2f} s of CPU", flush=True)


def complete_project():
    """The admin of a project whose cases are all complete."""
    from django.db import transaction

    from spanlock_server.accounts.models import User
    from spanlock_server.importing import staging
    from spanlock_server.importing.variants import Plan, open_cases
    from spanlock_server.projects.services import create_project

    released = map(filled_in, robustgec.load(real_data() / "robustgec"))
    cases = list(islice(cycle(released), CASES))
    user = User.objects.create(username="timing", can_create_projects=True)
    admin = create_project(user, name="Timing", slug="timing")
    corpus = admin.project.corpora.create(name="timing")
    plans = {}
    for original, case in zip(
        staging.stage(corpus, map(Sentence.from_case, cases)), cases, strict=True
    ):
        variants = [
            {
                "slot": slot,
                "source": variant.source,
                "target": variant.target,
                "edits": [asdict(edit) for edit in variant.perturbation],
                "origin": "imported",
                "status": "accepted",
                "approval": "unreviewed",
            }
            for slot, variant in enumerate(case.variants)
        ]
        plans[original.pk] = Plan(5, variants, [[]] * 5, outcomes=Counter(accepted=5))
    with transaction.atomic():
        open_cases(admin.project, plans)
    return admin


def measure() -> None:
    from django.core.management import call_command
    from django.utils.module_loading import autodiscover_modules
    from rest_framework.test import APIClient

    from spanlock_server.jobs.running import run_job
    from spanlock_server.releases import files, services
    from spanlock_server.transfer.restoring import restore_project

    call_command("migrate", verbosity=0)
    autodiscover_modules("tasks")
    admin = complete_project()
    client = APIClient(SERVER_NAME="localhost")
    client.force_authenticate(admin.user)
    client.get("/api/v1/projects/")  # A running server has loaded its routes.
    print(f"{CASES:,} cases, load average {os.getloadavg()[0]:.1f}")

    release = services.freeze(admin, name="Timing")
    with timed("Freezing, with the archive"):
        run_job(release.job_id)
    route = f"/api/v1/releases/{release.pk}/files/"
    for file in files.FILES:
        with timed(file.name):
            sum(map(len, client.get(route + file.name).streaming_content))
    for name in ("cases.jsonl", "para.txt", files.ARCHIVE):
        peak = peak_megabytes(client.get(route + name).streaming_content)
        print(f"Sending {name} peaks at {peak:.1f} MB", flush=True)
    with timed("Exporting the project"):
        exported = client.get("/api/v1/projects/timing/export/").getvalue()
    with timed("Restoring it"):
        restore_project(admin.user, InputFile.from_bytes("export", exported), "restored")


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="spanlock_server.config.settings",
            SPANLOCK_DATA_DIR=folder,
            REDIS_URL="",
        )
        django.setup()
        measure()


if __name__ == "__main__":
    main()
