"""Write plain rows. Unlike `save`, this sends no signal, and a value cannot be an expression."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

from spanlock_server.compiling.statements import Parameter, Statement

Fields = Sequence["Field[Any, Any]"]


def insert(*rows: Model) -> None:
    """Save a few new rows of one model, and give them their ids."""
    if not rows:
        return
    database = connections[DEFAULT_DB_ALIAS]
    statement, fields = _insert(type(rows[0]), len(rows))
    values = [
        field.get_db_prep_save(field.pre_save(row, add=True), database)
        for row in rows
        for field in fields
    ]
    for row, (pk,) in zip(rows, statement.run(database, values), strict=True):
        row.pk = pk
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: Model, *names: str) -> None:
    """Save these fields of a row."""
    database = connections[DEFAULT_DB_ALIAS]
    statement, fields = _update(type(row), names)
    values = [field.get_db_prep_save(field.pre_save(row, add=False), database) for field in fields]
    if not statement.run(database, [*values, row.pk]):
        raise ObjectDoesNotExist(f"There is no {row._meta.verbose_name} {row.pk} to update.")


@lru_cache(maxsize=200)
def _insert(model: type[Model], count: int) -> tuple[Statement, Fields]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(_column(field) for field in fields)
    values = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    table, pk = _table(model), _column(model._meta.pk)
    sql = f"INSERT INTO {table} ({columns}) VALUES {values} RETURNING {pk}"
    return _statement(sql, len(fields) * count), fields


@cache
def _update(model: type[Model], names: tuple[str, ...]) -> tuple[Statement, Fields]:
    by_name = {field.name: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in names]
    changes = ", ".join(f"{_column(field)} = %s" for field in fields)
    table, pk = _table(model), _column(model._meta.pk)
    sql = f"UPDATE {table} SET {changes} WHERE {pk} = %s RETURNING {pk}"
    return _statement(sql, len(fields) + 1), fields


def _statement(sql: str, values: int) -> Statement:
    return Statement(sql, [Parameter(index) for index in range(values)])


def _table(model: type[Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _column(field: "Field[Any, Any]") -> str:
    return connection.ops.quote_name(str(field.column))
