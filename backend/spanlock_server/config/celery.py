"""The entry point of workers and the schedule: `celery -A spanlock_server.config.celery`."""

import os

from spanlock_server.jobs.celery import app

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "spanlock_server.config.settings")

__all__ = ["app"]
