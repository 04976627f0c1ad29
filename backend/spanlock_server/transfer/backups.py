"""The whole database as one stream, which either kind of database can take back.

A backup is gzipped JSON Lines: a header that lists the applied migrations, then for each model an
object that names its fields, followed by its rows as arrays. It is read with the models as they
were at those migrations, so a later version restores it and migrates on from there.
"""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from itertools import groupby
from typing import IO, Any

from django.conf import settings
from django.core.management import call_command
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, BinaryField, Model
from django.utils import timezone

from spanlock.errors import SpanlockError
from spanlock_server.releases.snapshots import snapshot
from spanlock_server.transfer.exporting import as_text

FORMAT = "spanlock-backup-1"
LEFT_OUT = {"sessions.session"}  # Each row would let the holder of the file sign in.
END = {"end": True}

Migration = tuple[str, str]
Models = dict[str, type[Model]]


def write(stream: IO[bytes]) -> int:
    """Write one moment's content, while the server goes on working. Return the count of rows."""
    loader = MigrationLoader(connection)
    applied = sorted(loader.applied_migrations)
    if not applied:
        raise SpanlockError("The database is empty. Check DATABASE_URL and SPANLOCK_DATA_DIR.")
    header = {
        "format": FORMAT,
        "version": version("spanlock"),
        "made_at": timezone.now(),
        "migrations": applied,
    }
    models = _models(loader, applied)
    count = 0
    with snapshot(), gzip.GzipFile("", "wb", 6, stream) as packed:
        packed.write(_line(header))
        for label, model in models.items():
            names = [field.attname for field in model._meta.fields]
            packed.write(_line({"model": label, "fields": names}))
            rows = model._base_manager.order_by("pk").values_list(*names)
            for row in rows.iterator(_batch_size(model)):
                packed.write(_line(row))
                count += 1
        packed.write(_line(END))
    return count


def restore(stream: IO[bytes]) -> int:
    """Fill a database that has no accounts: with all of the backup, or with none of it."""
    try:
        with gzip.open(stream) as packed:
            lines = map(json.loads, packed)
            header = next(lines, None)
            if not isinstance(header, dict) or header.get("format") != FORMAT:
                raise SpanlockError("This is not a backup that this version of Spanlock can read.")
            models = _prepare([(app, name) for app, name in header["migrations"]])
            with transaction.atomic():
                count = _load(models, lines)
    except (gzip.BadGzipFile, EOFError, zlib.error, json.JSONDecodeError, UnicodeError) as error:
        raise SpanlockError(f"The file is damaged, or is not a backup: {error}") from error
    except (DataError, IntegrityError) as error:
        raise SpanlockError(
            f"Nothing was restored, because the database refused a row: {error}"
        ) from error
    call_command("migrate", verbosity=0, skip_checks=True)
    return count


def _prepare(migrations: list[Migration]) -> Models:
    """Bring the database to the schema of the backup."""
    executor = MigrationExecutor(connection)
    loader = executor.loader
    models = _models(loader, migrations)
    applied = set(loader.applied_migrations)
    users = _models(loader, applied).get(settings.AUTH_USER_MODEL.lower())
    if users and users._base_manager.exists():
        raise SpanlockError("This database is in use. Restore into a new, empty one.")
    if not applied <= set(migrations):
        raise SpanlockError(
            "This database has a newer schema than the backup. Restore into a new database that"
            " has not been migrated yet."
        )
    executor.migrate([], [(loader.graph.nodes[key], False) for key in set(migrations) - applied])
    return models


def _models(loader: MigrationLoader, migrations: Iterable[Migration]) -> Models:
    nodes: Any = list(migrations)
    if unknown := [".".join(node) for node in nodes if node not in loader.graph.nodes]:
        raise SpanlockError(
            f"This file comes from a newer Spanlock (it has {unknown[0]}). Upgrade Spanlock first."
        )
    models = loader.project_state(nodes).apps.get_models(include_auto_created=True)
    labelled = {model._meta.label_lower: model for model in models if not model._meta.proxy}
    return {label: labelled[label] for label in sorted(labelled.keys() - LEFT_OUT)}


def _load(models: Models, lines: Iterator[Any]) -> int:
    tables = {connection.ops.quote_name(model._meta.db_table): model for model in models.values()}
    with connection.cursor() as cursor:
        for table in tables:  # Migrating has made content types and permissions.
            cursor.execute(f"DELETE FROM {table}")
    count = 0
    heading: dict[str, Any] = {}
    for is_heading, group in groupby(lines, key=lambda line: isinstance(line, dict)):
        if is_heading:
            *_, heading = group  # Those before the last are of empty tables.
        else:
            count += _insert(models[heading["model"]], heading["fields"], group)
    if heading != END:
        raise EOFError("the end of the file is missing")
    with connection.cursor() as cursor:
        for table, model in tables.items():
            # SQLite carries on from the largest key by itself.
            if connection.vendor == "postgresql" and isinstance(model._meta.pk, AutoField):
                key = str(model._meta.pk.column)
                restart = (
                    f'SELECT setval(pg_get_serial_sequence(%s, %s), max("{key}")) FROM {table}'
                )
                cursor.execute(restart, [table, key])
    return count


def _insert(model: type[Model], names: list[str], rows: Iterable[list[Any]]) -> int:
    """In SQL, because `bulk_create` would set the fields that stamp their own time."""
    by_name = {field.attname: field for field in model._meta.fields}
    fields, quote = [by_name[name] for name in names], connection.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    values: Any = (
        [
            field.get_db_prep_save(field.to_python(value), connection)
            for field, value in zip(fields, row, strict=True)
        ]
        for row in rows
    )
    with connection.cursor() as cursor:
        table = quote(model._meta.db_table)
        try:
            cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", values)
        except DataError as error:
            raise DataError(f"in {table}, {error}") from error
        return int(cursor.rowcount)


def _batch_size(model: type[Model]) -> int:
    holds_files = any(isinstance(field, BinaryField) for field in model._meta.fields)
    return 20 if holds_files else 2000


def _line(value: object) -> bytes:
    return f"{json.dumps(value, default=as_text, separators=(',', ':'))}\n".encode()
