"""Which rows make up a project, worked out from the models, so that new fields travel unasked.

A row belongs to a project if its foreign keys lead there. Accounts and stored files belong to no
project; they travel when one of its rows points at them.
"""

import re
from functools import cache, reduce
from operator import or_
from typing import Any

from django.apps import apps
from django.db.models import Field, ForeignKey, IntegerField, Model, Q, QuerySet

from spanlock_server.accounts.models import OneTimeLink, User
from spanlock_server.audit.models import Event
from spanlock_server.jobs.models import Chunk, Job, Upload
from spanlock_server.projects.models import Project
from spanlock_server.workflow.models import Assignment

FORMAT = "spanlock-project"
# An export names the models' tables and columns. A new one needs only a default. To rename or drop
# one, raise this, and have `restoring` translate the rows of earlier versions.
FORMAT_VERSION = 3
# By table, the columns that had other names up to format 2.
RENAMED = {
    "workflow.case": {"seats": "places_left"},
    "workflow.assignment": {"bars": "excludes_member"},
    "workflow.variant": {"panel": "verdict_summary"},
}
MANIFEST = "manifest.json"

Table = type[Model]

SHARED: list[Table] = [User, Upload, Chunk]

_SECRET = re.compile(r"(?:^|_)(?:password|secret|token|key)$")
_OF_AN_ACCOUNT = ("id", "username")


def name_of(table: Table) -> str:
    return f"tables/{table._meta.label_lower}.jsonl"


def with_current_names(table: Table, row: dict[str, Any]) -> dict[str, Any]:
    renamed = RENAMED.get(table._meta.label_lower, {})
    return {renamed.get(name, name): value for name, value in row.items()}


def columns(table: Table) -> list[Field[Any, Any]]:
    """An account travels as a bare name, and no secret travels at all."""
    fields = table._meta.concrete_fields
    if table is User:
        return [field for field in fields if field.name in _OF_AN_ACCOUNT]
    return [field for field in fields if not _is_secret(field)]


def _is_secret(field: Field[Any, Any]) -> bool:
    return not isinstance(field, IntegerField) and bool(_SECRET.search(field.name))


def links(table: Table) -> list[tuple[ForeignKey[Any, Any], Table]]:
    """Each foreign key, with the table that it points at."""
    keys = [field for field in columns(table) if isinstance(field, ForeignKey)]
    return [(key, key.target_field.model) for key in keys]


@cache
def in_order() -> list[Table]:
    """Every table after those that it cannot be stored without."""
    waiting = sorted([*_paths(), *SHARED], key=name_of)
    placed: list[Table] = []
    needed = {target for table in waiting for _, target in links(table)}

    def rank(table: Table) -> tuple[bool, int, int, bool]:
        unplaced = [(key, target) for key, target in links(table) if target not in placed]
        is_blocked = any(not key.null for key, _ in unplaced)
        # Events, jobs and drafts name rows inside their JSON, so they wait for those rows.
        late_links = sum(target is not Job for _, target in unplaced)
        lateness = {Assignment: 1, Job: 2, Event: 3}.get(table, 0)
        return is_blocked, lateness, late_links, table not in needed

    while waiting:
        placed.append(min(waiting, key=rank))
        waiting.remove(placed[-1])
    return placed


def rows(table: Table, project: Project) -> QuerySet[Any]:
    everything = table._base_manager.order_by("pk")
    if table in _paths():
        return everything.filter(**{_paths()[table]: project.pk})
    if table is Chunk:
        return everything.filter(upload__in=rows(Upload, project))
    pointed_at = (
        Q(pk__in=rows(owned, project).order_by().values(key.attname))
        for owned in _paths()
        for key, target in links(owned)
        if target is table
    )
    return everything.filter(reduce(or_, pointed_at))


@cache
def _paths() -> dict[Table, str]:
    """For each table that a project owns, the shortest lookup from a row to the project's key."""
    tables = [
        t for t in apps.get_models(include_auto_created=True) if not issubclass(t, OneTimeLink)
    ]
    paths: dict[Table, str] = {Project: "pk"}
    while found := {
        table: f"{key.name}__{paths[target]}"
        for table in tables
        if table not in paths
        for key, target in links(table)
        if target is Project or (target in paths and not key.null)
    }:
        paths |= found
    return paths
