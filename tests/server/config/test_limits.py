"""Limits, secrets, and what tells a production server from the demo."""

import errno
import os
import subprocess
import sys
from datetime import timedelta
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from spanlock_server.accounts import services as accounts
from spanlock_server.accounts import throttling
from spanlock_server.accounts.models import User
from spanlock_server.errors import RefusedError, ThrottledError
from spanlock_server.jobs import sweep, uploads
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Role
from tests.server.lab import api, browser, codes

MB = 2**20
PRODUCTION = {"SPANLOCK_URL": "https://spanlock.test", "SPANLOCK_SECRET_KEY": "k" * 64}


def corpus(padding=0):
    return {"file": SimpleUploadedFile("a.tsv", b"It rain .\tIt rains .\n" + b"\n" * padding)}


def use_up(rate, subject):
    for _ in range(rate.limit):
        rate.hit(subject)


def test_a_large_body_without_files_is_refused(lab):
    body = {"description": "a" * 3 * MB}
    response = api(lab.admin).patch("/api/v1/projects/lab/", body, format="json")
    assert (response.status_code, codes(response)) == (413, ["too_large"])


def test_a_stranger_cannot_have_a_large_file_spooled(db, client):
    response = client.post("/sign-in/", corpus(3 * MB))
    assert response.status_code == 413
    assert "Sign in to upload" in response.text


def test_a_file_over_the_limit_is_refused_with_the_limit(lab, settings):
    settings.UPLOAD_BYTES = 3 * MB
    response = browser(lab.admin).post("/projects/lab/corpora/", corpus(3 * MB))
    assert response.status_code == 413
    assert "limit of 3 MB" in response.text


def test_a_full_scratch_disk_gets_a_plain_answer(lab, monkeypatch):
    def no_room(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(uploads, "received", no_room)
    client = api(lab.admin)
    client.raise_request_exception = False
    response = client.post("/api/v1/projects/lab/corpora/", corpus())
    assert (response.status_code, codes(response)) == (507, ["store_full"])


def test_uploads_and_invitations_are_throttled(lab, client):
    use_up(throttling.UPLOADS, lab.admin.user_id)
    use_up(throttling.INVITATIONS, lab.admin.user_id)
    use_up(throttling.INVITATION_TRIES, "127.0.0.1")
    admin = api(lab.admin)
    assert admin.post("/api/v1/projects/lab/corpora/", corpus()).status_code == 429
    assert admin.post("/api/v1/projects/lab/invitations/", {"roles": ["admin"]}).status_code == 429
    assert client.get("/invitations/a-guess/").status_code == 429


def test_a_throttle_opens_again_when_its_window_ends(db, monkeypatch):
    rate = throttling.Rate("tries", limit=1, minutes=5)
    rate.hit("someone")
    with pytest.raises(ThrottledError, match="in 5 min"):
        rate.hit("someone")
    later = timezone.now() + timedelta(minutes=5)
    monkeypatch.setattr(timezone, "now", lambda: later)
    rate.hit("someone")


def test_no_token_or_link_is_stored_as_it_was_given(lab):
    given = [
        accounts.create_token(lab.admin.user),
        projects.invite(lab.admin, [Role.ANNOTATOR]),
        accounts.make_demo_link(User.objects.create(username="guest", is_demo=True)),
    ]
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names()
        stored = str([cursor.execute(f"SELECT * FROM {table}").fetchall() for table in tables])
    assert "guest" in stored
    assert [secret for secret in given if secret[-20:] in stored] == []


def test_a_demo_link_can_be_neither_made_nor_used_in_production(db, client, settings):
    guest = User.objects.create(username="guest", is_demo=True)
    earlier = accounts.make_demo_link(guest)
    settings.PUBLIC_URL = "https://spanlock.test"
    with pytest.raises(RefusedError):
        accounts.make_demo_link(guest)
    assert client.get(f"/sign-in/{earlier}/").status_code == 400
    assert "_auth_user_id" not in client.session


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, "The demo cannot run on a production server"),
        ({"SPANLOCK_SECRET_KEY": ""}, "Set SPANLOCK_SECRET_KEY"),
        ({"SPANLOCK_URL": "http://spanlock.test"}, "must be https://"),
    ],
)
def test_production_does_not_start_with_the_demo_or_without_a_secret_or_tls(changes, message):
    env = {**os.environ, **PRODUCTION, **changes}
    del env["DJANGO_SETTINGS_MODULE"]
    command = [sys.executable, "-m", "spanlock_server", "serve", "--demo"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_metrics_are_off_until_they_have_a_token(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_the_operator_gives_and_takes_the_right_to_create_projects(lab):
    def creates(slug):
        user = User.objects.get(username="lab-researcher")
        return api(user).post("/api/v1/projects/", {"name": slug, "slug": slug}, "json").status_code

    call_command("allow_projects", "lab-researcher", stdout=StringIO())
    assert creates("first") == 201
    call_command("allow_projects", "lab-researcher", "--revoke", stdout=StringIO())
    assert creates("second") == 403


def test_only_old_finished_checks_and_suggestions_are_pruned(lab):
    def job(queue, state, days):
        ended = timezone.now() - timedelta(days=days)
        return Job.objects.create(project=lab.project, queue=queue, state=state, finished_at=ended)

    job(Queue.CHECKS, "done", 8)
    job(Queue.SUGGESTIONS, "done", 8)
    kept = {job("checks", "done", 6), job("checks", "failed", 8), job("bulk", "done", 8)}
    sweep.prune()
    assert set(Job.objects.all()) == kept
