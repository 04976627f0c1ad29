"""Run the same SQL again and again: on PostgreSQL, as a prepared statement."""

import threading
from collections.abc import Sequence
from typing import Any, Self

import psycopg
from django.db import connection as default_connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models import Expression
from django.db.transaction import mark_for_rollback_on_error
from psycopg.sql import quote


class Parameter(Expression):
    """Stands for a value that each run gives under this key."""

    def __init__(self, key: int | str) -> None:
        super().__init__()
        self.key = key

    def as_sql(self, compiler: object, connection: object) -> tuple[str, Any]:
        return "%s", [self]


class Statement:
    """SQL as Django writes it, and for each `%s` in it a `Parameter` or a constant."""

    def __init__(self, sql: str, values: Sequence[Any]) -> None:
        if default_connection.vendor == "postgresql":
            sql, values = _for_postgresql(sql, values)
        self._sql, self._values = sql, values
        self._thread = threading.local()

    def run(self, connection: BaseDatabaseWrapper, given: Any) -> list[tuple[Any, ...]]:
        """The rows that it selects or returns."""
        values = [given[it.key] if isinstance(it, Parameter) else it for it in self._values]
        cursor = self._cursor(connection)
        with mark_for_rollback_on_error():
            cursor.execute(self._sql, values)
        rows: list[tuple[Any, ...]] = cursor.fetchall()
        return rows

    def _cursor(self, connection: BaseDatabaseWrapper) -> CursorWrapper:
        """Django's cursors put the values into the SQL, so they never prepare it.

        Its `server_side_binding` would limit every bulk query to 65,535 values. The cursor is kept
        because it remembers how to convert the statement's values and columns.
        """
        if connection.vendor != "postgresql":
            return connection.cursor()
        connection.close_if_health_check_failed()
        connection.ensure_connection()
        cursor: Any = getattr(self._thread, "cursor", None)
        if cursor is None or cursor.connection is not connection.connection:
            cursor = self._thread.cursor = _PreparingCursor(connection.connection)
        wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
        return wrap(cursor)


class _PreparingCursor(psycopg.RawCursor[Any]):
    def execute(self, *args: Any, **kwargs: Any) -> Self:
        """With a threshold left on, psycopg would keep the text of other queries, uploads too."""
        usual, self.connection.prepare_threshold = self.connection.prepare_threshold, 0
        try:
            return super().execute(*args, **kwargs)
        finally:
            self.connection.prepare_threshold = usual


def _for_postgresql(sql: str, values: Sequence[Any]) -> tuple[str, list[Parameter]]:
    """Constants go into the SQL, or a plan that is made once could use no partial index."""
    parameters, shown = [], []
    for value in values:
        if isinstance(value, Parameter):
            parameters.append(value)
            shown.append(f"${len(parameters)}")
        else:
            shown.append(quote(value))
    return sql % tuple(shown), parameters
