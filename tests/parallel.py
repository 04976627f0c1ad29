"""How pytest-xdist's workers share the tests: a file at a time, or a folder with its servers."""

import os

import pytest

ON_SHARED_SERVERS = ("tests/e2e/", "tests/manual/", "tests/operations/")
IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ


def group(item):
    file = item.nodeid.partition("::")[0]
    return next((folder for folder in ON_SHARED_SERVERS if file.startswith(folder)), file)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """The long groups start first, so that the short ones even out the end."""
    if not IS_WORKER:
        return (yield)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
    result = yield
    # Real corpora keep a server's workers busy long after their test, so they come last.
    items.sort(key=lambda it: (group(it) not in ON_SHARED_SERVERS, "test_real_data" in it.nodeid))
    return result


def pytest_runtest_setup(item):
    """Tests on servers wait for each other's processes, so they get the cores when they ask."""
    if IS_WORKER and group(item) not in ON_SHARED_SERVERS:
        os.nice(max(10 - os.nice(0), 0))
