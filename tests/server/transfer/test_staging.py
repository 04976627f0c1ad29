"""A restore is stored in many transactions, and still is all or nothing."""

from contextlib import contextmanager

import pytest
from django.apps import apps
from django.db import OperationalError, connection
from django.test import Client
from django.utils import timezone

from spanlock_server.evaluation.models import Leaderboard
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Project
from spanlock_server.projects.selectors import memberships
from spanlock_server.transfer import staging
from spanlock_server.transfer.models import Restore
from spanlock_server.workflow.models import Activity, Assignment
from spanlock_server.workflow.services import leases
from tests.server.files import released
from tests.server.transfer.test_moving import exported, restored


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
    assert not half.jobs.filter(state__in=Job.PENDING)
    assert not Assignment.objects.filter(
        case__project=half, state=Assignment.State.HELD, leased_until__lte=timezone.now()
    )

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
