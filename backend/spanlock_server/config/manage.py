"""The `spanlock-server` command."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from spanlock.errors import SpanlockError
from spanlock_server.errors import RefusedError


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "spanlock_server.config.settings")
    try:
        execute_from_command_line(["spanlock-server", *sys.argv[1:]])
    except (ImproperlyConfigured, RefusedError, SpanlockError) as error:
        sys.exit(f"Error: {error}")
    except OperationalError as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"Error from the database: {error}")
