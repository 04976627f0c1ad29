"""The `spanlock-server` command."""

import gc
import os
import sys
from contextlib import suppress

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError, OperationalError, ProgrammingError

from spanlock.errors import SpanlockError
from spanlock_server.errors import RefusedError
from spanlock_server.operations import schema


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "spanlock_server.config.settings")
    gc.set_threshold(20_000)  # Most of what start-up makes is kept, so there is little to collect.
    try:
        execute_from_command_line(["spanlock-server", *sys.argv[1:]])
    except (ImproperlyConfigured, RefusedError, SpanlockError) as error:
        sys.exit(f"Error: {error}")
    except (OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        with suppress(DatabaseError):  # It may not be reachable at all.
            if advice := schema.advice():
                sys.exit(f"Error: {advice}")
        sys.exit(f"Error from the database: {error}")
    finally:
        gc.freeze()  # Python would search every module for garbage as it exits.
