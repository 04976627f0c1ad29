"""Django settings for the tests: a scratch data folder, and a throwaway PostgreSQL.

SPANLOCK_TEST_DATABASE=sqlite runs the same tests on the embedded default.
"""

import atexit
import os
import shutil
import tempfile

for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "SPANLOCK_URL"):
    os.environ.pop(name, None)
os.environ["SPANLOCK_DATA_DIR"] = scratch = tempfile.mkdtemp(prefix="spanlock-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
on_sqlite = os.environ.get("SPANLOCK_TEST_DATABASE") == "sqlite"
if not on_sqlite:  # The port is filled in when the first test needs a database.
    os.environ["DATABASE_URL"] = "postgres://spanlock@127.0.0.1/postgres"

from spanlock_server.config.settings import *  # noqa: E402, F403
from spanlock_server.config.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if on_sqlite:
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}
os.environ.pop("DATABASE_URL", None)  # The servers that tests start choose their own.
