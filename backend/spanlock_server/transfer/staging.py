"""A project that is being restored: stored in short transactions, out of everyone's reach.

It is staged for as long as it has no real slug: see `published`.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from spanlock.extraction.workers import batches
from spanlock_server.accounts.models import User
from spanlock_server.errors import ConflictError
from spanlock_server.jobs.models import Chunk, Upload
from spanlock_server.jobs.turns import Turns
from spanlock_server.projects.models import Project
from spanlock_server.published import STAGED_MARK
from spanlock_server.transfer import tables
from spanlock_server.transfer.models import Restore

ABANDONED_AFTER = timedelta(minutes=10)
ROWS_AT_ONCE, CHUNKS_AT_ONCE = 500, 8
_RECORDED: dict[tables.Table, str] = {Project: "projects", User: "accounts", Upload: "uploads"}


def unreachable_name() -> str:
    """No address, form or command takes a slug or a user name with a tilde."""
    return f"{STAGED_MARK}{uuid.uuid4().hex}"


class Staging:
    def __init__(self) -> None:
        self.record = Restore.objects.create()
        self._turns = Turns()

    @contextmanager
    def step(self) -> Iterator[None]:
        """A transaction, which fails if this restore has been given up."""
        with self._turns.take():
            active = Restore.objects.filter(pk=self.record.pk).exclude(active_at=None)
            if not active.update(active_at=timezone.now()):
                raise ConflictError(
                    "superseded",
                    "This restore was stopped, because another one with the same short name has"
                    " started.",
                )
            yield

    def claim(self, slug: str) -> None:
        """Take the place of an earlier try at this project, which may have crashed just now."""
        Restore.objects.filter(slug=slug).update(active_at=None)
        Restore.objects.filter(pk=self.record.pk).update(slug=slug)
        clear_abandoned()

    def store(self, table: tables.Table, rows: list[Any]) -> None:
        with self.step():
            table._base_manager.bulk_create(rows)
            if field := _RECORDED.get(table):
                getattr(self.record, field).extend(row.pk for row in rows)
                self.record.save(update_fields=[field])

    def publish(self, slug: str) -> None:
        """Call this within the last step."""
        Project._base_manager.filter(pk__in=self.record.projects).update(slug=slug)
        Restore.objects.filter(pk=self.record.pk).delete()

    def close(self) -> None:
        """Delete what was stored, unless it has been published."""
        with self._turns.take():
            Restore.objects.filter(pk=self.record.pk).update(active_at=None)
        clear_abandoned()


def clear_abandoned() -> None:
    """Delete the rows of every restore that failed, or whose process has gone."""
    silent = Q(active_at__lt=timezone.now() - ABANDONED_AFTER)
    Restore.objects.filter(silent).update(active_at=None)
    turns = Turns()
    for record in Restore.objects.filter(active_at=None):
        for project in Project._base_manager.filter(pk__in=record.projects):
            _delete_project(project, turns)
        _delete(Chunk.objects.filter(upload__in=record.uploads), turns, CHUNKS_AT_ONCE)
        _delete(Upload.objects.filter(pk__in=record.uploads), turns)
        _delete(User.objects.filter(pk__in=record.accounts), turns, 1)
        record.delete()


def _delete_project(project: Project, turns: Turns) -> None:
    """The reverse of storing it: first the links to later tables, then the tables from the last."""
    owned = [table for table in tables.in_order() if table not in tables.SHARED]
    for place, table in enumerate(owned):
        for key in (key for key, target in tables.links(table) if target in owned[place:]):
            for batch in _batches(tables.rows(table, project).exclude(**{key.name: None})):
                with turns.take():
                    batch.update(**{key.name: None})
    for table in reversed(owned):
        _delete(tables.rows(table, project), turns)


def _delete(rows: QuerySet[Any], turns: Turns, size: int = ROWS_AT_ONCE) -> None:
    for batch in _batches(rows, size):
        with turns.take():
            batch.only("pk").delete()


def _batches(rows: QuerySet[Any], size: int = ROWS_AT_ONCE) -> Iterator[QuerySet[Any]]:
    for pks in batches(list(rows.values_list("pk", flat=True)), lambda _: 1, size):
        yield rows.model._base_manager.filter(pk__in=pks)
