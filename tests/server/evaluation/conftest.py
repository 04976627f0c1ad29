import pytest

from spanlock_server.projects.models import Role
from tests.server.evaluation.bench import make_release


@pytest.fixture
def release(lab):
    return make_release(lab.project)


@pytest.fixture
def rival(lab):
    """A second researcher."""
    return lab.person("rival", Role.RESEARCHER)
