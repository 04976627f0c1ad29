"""Queries whose SQL is built only once. For the few that run on nearly every request.

Django takes several times as long to build a short query as the database takes to answer it.
Only the SQL is kept: every call reads the database.
"""

import json
from collections.abc import Callable, Collection, Sequence
from datetime import UTC
from functools import reduce
from typing import Any, Generic, TypeVar

from django.db import connection, models
from django.db.models import QuerySet, Value
from django.http import Http404

Row = TypeVar("Row", bound=models.Model)

# For the kinds of field whose values the drivers do not return as Django does.
_READERS: dict[str, Callable[[Any], Any]] = {
    "BooleanField": bool,
    "DateTimeField": lambda time: time if time.tzinfo else time.replace(tzinfo=UTC),
    "JSONField": lambda value: json.loads(value) if isinstance(value, str) else value,
}


class _Place(str):
    """Stands for one of a call's values among the parameters. Its text is that value's index."""


class Prepared(Generic[Row]):
    """Call it with numbers or strings, for the rows that `query` gives for them.

    `query` gets an expression for each, so nothing but its keyword arguments may change its SQL.
    `related` is as for `select_related`, with parents first. The fields `without` are deferred.
    """

    def __init__(
        self, query: Callable[..., QuerySet[Row]], *related: str, without: Collection[str] = ()
    ) -> None:
        self._query, self._paths, self._without = query, ("", *related), without
        self._statements: dict[object, tuple[str, Sequence[Any], list[_Table]]] = {}

    def __call__(self, *values: int | str | None, **options: object) -> list[Row]:
        key = (connection.vendor, *options.items())
        if key not in self._statements:
            return self._prepare(key, values, options)
        sql, parameters, tables = self._statements[key]
        with connection.cursor() as cursor:
            cursor.execute(sql, _filled(parameters, values))
            rows = cursor.fetchall()
        return [_joined(tables, [table.read(row) for table in tables]) for row in rows]

    def get_or_404(self, *values: int | str) -> Row:
        for row in self(*values):
            return row
        raise Http404

    def _prepare(self, key: object, values: Sequence[Any], options: dict[str, Any]) -> list[Row]:
        """Let Django run the query this once, and keep the SQL that it sends."""
        rows = self._query(*(Value(_Place(index)) for index in range(len(values))), **options)
        tables: list[_Table] = []
        columns: list[str] = []
        for path in self._paths:
            tables.append(_Table(rows.model, path, self._without, start=len(columns)))
            columns += tables[-1].columns

        def keep(execute: Callable[..., Any], sql: str, parameters: Any, *rest: Any) -> Any:
            self._statements[key] = (sql, parameters, tables)
            return execute(sql, _filled(parameters, values), *rest)

        with connection.execute_wrapper(keep):
            found = list(rows.values_list(*columns))
        return [_joined(tables, [row[table.span] for table in tables]) for row in found]


class _Table:
    """The columns of the model at the end of `path`, and where they are in a row."""

    def __init__(self, model: Any, path: str, without: Collection[str], start: int) -> None:
        self.steps = path.split("__") if path else []
        for step in self.steps:
            model = model._meta.get_field(step).related_model
        named = {"__".join([*self.steps, it.attname]): it for it in model._meta.concrete_fields}
        fields = {column: field for column, field in named.items() if column not in without}
        self.model, self.columns = model, list(fields)
        self.names = [field.attname for field in fields.values()]
        self.span = slice(start, start + len(fields))
        self._readers = [_READERS.get(field.get_internal_type()) for field in fields.values()]

    def read(self, row: Sequence[Any]) -> list[Any]:
        pairs = zip(self._readers, row[self.span], strict=True)
        return [read(value) if read and value is not None else value for read, value in pairs]


def _filled(parameters: Sequence[Any], values: Sequence[Any]) -> list[Any]:
    return [values[int(it)] if isinstance(it, _Place) else it for it in parameters]


def _joined(tables: Sequence[_Table], parts: Sequence[Sequence[Any]]) -> Any:
    """The object of the first table, with those of the others attached."""
    first, *others = (
        table.model.from_db(connection.alias, table.names, part)
        for table, part in zip(tables, parts, strict=True)
    )
    for table, other in zip(tables[1:], others, strict=True):
        if other.pk is not None:
            setattr(reduce(getattr, table.steps[:-1], first), table.steps[-1], other)
    return first
