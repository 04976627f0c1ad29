import pytest
from django.conf import settings

from tests.server.lab import Lab


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    database = settings.DATABASES["default"]
    if database["ENGINE"].endswith("postgresql"):
        database["PORT"] = request.getfixturevalue("postgres").port


@pytest.fixture
def lab(db):
    return Lab()
