"""What the commands that act on a project share."""

import threading
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connections
from django.utils.module_loading import autodiscover_modules

from spanlock.cli.progress import progress_bar
from spanlock.extraction import do_without_torch
from spanlock.files.inputs import InputFile
from spanlock.files.writing import write_atomically
from spanlock_server.accounts.services import find_user
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.running import PROGRESS_SECONDS, run_job
from spanlock_server.projects.models import Member, Project, Role


class ProjectCommand(BaseCommand):
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", help="the project's short name, as in its web address")
        parser.add_argument(
            "--as",
            dest="admin",
            metavar="USERNAME",
            help="the admin to act as (default: the project's first admin)",
        )

    def handle(self, *args: Any, project: str, admin: str | None, **options: Any) -> None:
        if not Project.objects.filter(slug=project).exists():
            raise CommandError(f"There is no project “{project}”.")
        admins = Member.objects.with_role(Role.ADMIN).filter(project__slug=project)
        actor = (admins.filter(user=find_user(admin)) if admin else admins).first()
        if actor is None:
            raise CommandError(f"{admin} is not an admin of {project}.")
        self.act(actor, **options)

    def act(self, actor: Member, /, **options: Any) -> None:
        raise NotImplementedError


def input_file(path: Path) -> InputFile:
    """The file that a command was given. A missing one ends the command."""
    if not path.is_file():
        raise CommandError(f"There is no file {path}.")
    return InputFile.from_path(path)


def save(content: Iterable[bytes], path: Path) -> None:
    """Write `content` to `path`, for its owner alone. If that fails, the old file stays."""
    try:
        with write_atomically(path, gzip=False, private=True) as file:
            file.writelines(content)
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from error


def finish(job: Job | None, label: str, undo: Callable[[], object]) -> None:
    """Run the job here, or wait for the worker that took it first.

    `label` is shown beside the progress bar. `undo` is called if the job fails or is interrupted.
    """
    assert job is not None
    do_without_torch()
    autodiscover_modules("tasks")
    ended = threading.Event()
    watcher = threading.Thread(target=_show_progress, args=[job.pk, label, ended])
    watcher.start()
    try:
        while job.is_pending:
            run_job(job.pk)
            job.refresh_from_db()
            time.sleep(PROGRESS_SECONDS * job.is_pending)
    except KeyboardInterrupt:
        job.error = ""
    finally:
        ended.set()
        watcher.join()
    if job.state != Job.State.DONE:
        undo()
        raise CommandError(job.error or "Cancelled. Nothing was stored.")


def _show_progress(pk: int, label: str, ended: threading.Event) -> None:
    with progress_bar(label) as advance:
        while not ended.wait(PROGRESS_SECONDS):
            for done, total in Job.objects.filter(pk=pk).values_list("done", "total"):
                advance(done, total or None)
    connections.close_all()
