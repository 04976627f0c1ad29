"""The entry point of workers and the schedule: `celery -A spanlock_server.config.celery`."""

import os

from celery.signals import setup_logging, task_prerun, worker_init
from django.db import close_old_connections

from spanlock.extraction import do_without_torch
from spanlock.extraction.workers import collect_garbage_seldom

# Before the app is made: Celery sets Django up, and finds its tasks, only if it sees this then.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "spanlock_server.config.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # They would load every view into every worker.

from spanlock_server.jobs.celery import app

__all__ = ["app"]


@worker_init.connect
def prepare_for_extraction(**signal: object) -> None:
    do_without_torch()
    collect_garbage_seldom()


@task_prerun.connect
def check_the_connection(**signal: object) -> None:
    """As Django does before a request, so that a restart of the database fails no later job."""
    close_old_connections()


@setup_logging.connect
def keep_django_logging(**signal: object) -> None:
    """Celery leaves logging alone once this signal has a receiver."""
