"""Real servers with real workers, and Chromium. The servers are shared, so tests that change
things make a project of their own."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.e2e.visitors import Visitors, launch
from tests.services.redis import Redis
from tests.services.server import Server

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def full_server(postgres, tmp_path_factory):
    """The demo on PostgreSQL and Redis."""
    with Redis() as redis:
        env = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        with Server(tmp_path_factory.mktemp("full"), "--demo", **env) as server:
            yield server


@pytest.fixture(scope="session")
def embedded_server(tmp_path_factory):
    """The demo with no settings: SQLite and the filesystem broker."""
    with Server(tmp_path_factory.mktemp("embedded"), "--demo") as server:
        yield server


@pytest.fixture(params=["full_server", "embedded_server"])
def either_server(request):
    return request.getfixturevalue(request.param)


# Playwright keeps an event loop running, under which Django refuses to query. So it is stopped
# after each module, before tests that use the ORM in this process.
@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture
def visit(chromium):
    """`visit(server, username, path)` opens a page. A script or CSP error on it fails the test."""
    visitors = Visitors(chromium)
    yield visitors.visit
    visitors.close()
    assert visitors.faults == []
