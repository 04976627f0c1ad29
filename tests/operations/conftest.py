"""One production stack for all these tests. Each leaves it whole."""

import json
import os
from pathlib import Path

import pytest

from tests.e2e.projects import STAFF
from tests.services.compose import Stack

METRICS_TOKEN = "for-the-scraper"
PASSWORD = "a long and unusual phrase"
ACCOUNTS = f"""
import json
from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import create_token
for name in {list(STAFF)}:
    User.objects.create_user(name)
print(json.dumps({{user.username: create_token(user) for user in User.objects.all()}}))
"""


@pytest.fixture(scope="package")
def _stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    paths = [str(Path(__file__).parent / "wiretap"), os.environ.get("PYTHONPATH")]
    with Stack(
        folder,
        WEB_CONCURRENCY=1,
        SPANLOCK_JOB_LEASE_SECONDS=5,
        SPANLOCK_SWEEP_SECONDS=1.5,
        SPANLOCK_METRICS_TOKEN=METRICS_TOKEN,
        SPANLOCK_UPLOAD_MB=8,
        SPANLOCK_STORE_MB=1,
        PYTHONPATH=os.pathsep.join(filter(None, paths)),
        WIRETAP=folder / "hosts",
    ) as stack:
        first = ["--noinput", "--username=admin", "--email="]
        stack.manage("createsuperuser", *first, DJANGO_SUPERUSER_PASSWORD=PASSWORD)
        printed = stack.manage("shell", "--no-imports", "--verbosity=0", "-c", ACCOUNTS)
        stack.tokens = json.loads(printed)
        yield stack


@pytest.fixture
def stack(_stack):
    """After every test, nothing has phoned home."""
    _stack.wait_until_ready()
    yield _stack
    hosts = set((_stack.folder / "hosts").read_text().split())
    assert hosts - {"localhost"} == {"127.0.0.1"}
