"""A restore is stored in many transactions, and still is all or nothing."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.apps import apps
from django.conf import settings
from django.db import OperationalError, connection
from django.db.models import DateTimeField, F
from django.db.models.signals import post_init
from django.test import Client
from django.utils import timezone

from spanlock_server.assistance.services import naming
from spanlock_server.evaluation.models import Leaderboard
from spanlock_server.evaluation.services import submitting
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Project
from spanlock_server.projects.selectors import memberships
from spanlock_server.transfer import staging, tables
from spanlock_server.transfer.models import Restore
from spanlock_server.workflow.models import Activity, Assignment
from spanlock_server.workflow.services import leases
from tests.server.files import released
from tests.server.lab import run_jobs
from tests.server.transfer.test_moving import exported, fill_every_table, portrait, restored


@contextmanager
def database_lost_at(*words):
    """From that statement on, no write succeeds, so nothing is tidied up: as after kill -9."""
    is_lost = False

    def watch(execute, sql, *rest):
        nonlocal is_lost
        is_lost = is_lost or all(word in sql for word in words)
        if is_lost and sql.startswith(("INSERT", "UPDATE", "DELETE")):
            raise OperationalError
        return execute(sql, *rest)

    with connection.execute_wrapper(watch), pytest.raises(OperationalError):
        yield


def counts():
    return {model: model._base_manager.count() for model in apps.get_models()}


@pytest.fixture
def content(lab):
    lab.complete_case()
    Leaderboard.objects.update_or_create(
        release_id=released(lab)["id"], defaults={"is_public": True}
    )
    lab.add_case()
    leases.take_next(lab.annotator, Activity.ANNOTATION)
    Assignment.objects.filter(state=Assignment.State.HELD).update(leased_until=timezone.now())
    lab.project.jobs.create(kind="import", queue="bulk", due_at=timezone.now())
    return exported(lab)


def crash(lab, content):
    with database_lost_at("DELETE", "transfer_restore"):
        restored(lab.admin.user, content, known={"lab-admin": lab.admin.user})
    return Project._base_manager.exclude(pk=lab.project.pk).get()


def test_nobody_reaches_a_half_restored_project_and_the_schedule_clears_it(lab, content):
    before = counts()
    half = crash(lab, content)
    assert list(memberships(lab.admin.user)) == [lab.admin]
    board = f"/api/v1/releases/{half.releases.get().pk}/leaderboard/"
    assert Client().get(board).status_code in (401, 404)

    staging.clear_abandoned()
    assert half.cases.count() == 2  # For all that anyone knows yet, it is still running.
    Restore.objects.update(active_at=timezone.now() - staging.ABANDONED_AFTER)
    staging.clear_abandoned()
    assert counts() == before


def test_the_next_try_clears_what_a_crash_left_and_gets_the_same_names(lab, content):
    crash(lab, content)
    result = restored(lab.admin.user, content)
    assert sorted(Project.objects.values_list("slug", flat=True)) == ["copy", "lab"]
    assert result.accounts["lab-annotator"].username == "lab-annotator-2"
    assert Leaderboard.objects.get(release__project=result.admin.project).is_public
    assert not Restore.objects.exists()


def run_the_schedule():
    app.loader.import_default_modules()
    for entry in settings.CELERY_BEAT_SCHEDULE.values():
        app.tasks[entry["task"]].run()
    run_jobs()


def touched_by_the_schedule(project):
    """The tables with rows of the project that periodic tasks, and their jobs, load or change."""
    owned = {
        table: set(tables.rows(table, project).values_list("pk", flat=True))
        for table in tables.in_order()
        if table not in tables.SHARED
    }
    loaded = set()

    def watch(sender, instance, **signal):
        if sender in owned and instance.pk in owned[sender]:
            loaded.add(sender.__name__)

    before = portrait(project)
    post_init.connect(watch)
    try:
        run_the_schedule()
    finally:
        post_init.disconnect(watch)
    return loaded | {name for name, rows in portrait(project).items() if rows != before[name]}


def test_no_periodic_task_reaches_a_staged_project(lab, faults_at_once, settings):
    """If this fails for a new task, have it start from a manager that is `Published`."""
    settings.SENDS_MAIL = True
    fill_every_table(lab, settings)
    lab.add_case()
    leases.take_next(lab.annotator, Activity.ANNOTATION)
    lab.project.jobs.filter(state=Job.State.QUEUED).update(state=Job.State.RUNNING)
    type(lab.admin.user).objects.update(email="someone@example.org", wants_reminders=True)
    half = crash(lab, exported(lab))
    for table in set(tables.in_order()) - set(tables.SHARED):  # Now everything is overdue.
        times = [it.name for it in tables.columns(table) if isinstance(it, DateTimeField)]
        tables.rows(table, half).update(**{it: F(it) - timedelta(days=400) for it in times})

    assert touched_by_the_schedule(half) == set()
    Project._base_manager.filter(pk=half.pk).update(slug="copy")
    assert touched_by_the_schedule(half) >= {"Assignment", "Job", "Member", "Trial"}


def test_a_project_with_a_target_is_restored_while_the_schedule_runs(lab, settings, monkeypatch):
    settings.NAMED_SYSTEMS = {"ours": "identity"}
    lab.complete_case()
    naming.name(lab.admin, "target", submitting.Model("ours"))
    run_the_schedule()
    before, store = portrait(lab.project), staging.Staging.store

    def store_and_wait(*arguments):
        store(*arguments)
        run_the_schedule()

    monkeypatch.setattr(staging.Staging, "store", store_and_wait)
    after = portrait(restored(lab.admin.user, exported(lab)).admin.project)
    assert len(after["Trial"]) == 5
    assert (after["Trial"], after["Job"]) == (before["Trial"], before["Job"])
