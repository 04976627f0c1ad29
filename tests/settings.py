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

from spanlock_server.config.settings import *  # noqa: E402, F403
from spanlock_server.config.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if os.environ.get("SPANLOCK_TEST_DATABASE") == "sqlite":
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}
else:
    # The port is filled in when the first test needs a database.
    DATABASES["default"] = {
        "ENGINE": "django.db.backends.postgresql",
        "HOST": "127.0.0.1",
        "NAME": "postgres",
        "USER": "spanlock",
    }
