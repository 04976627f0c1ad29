"""Queries whose SQL is compiled once, for the routes that every annotator and reviewer calls.

Building and compiling a queryset costs the ORM several times what running it costs the database.
Anywhere else, that is not worth a thought: use plain querysets.
"""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from enum import Enum
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, QuerySet
from django.db.transaction import TransactionManagementError
from django.http import Http404

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")


class Compiled(Generic[Arguments, Row]):
    """Decorates a function that builds a queryset from its arguments, and from nothing else.

    An argument of exactly `int` or `str` becomes a parameter of the SQL, so the function may only
    compare a field with it. An enum, a bool or None may shape the query, which is compiled once for
    each such value.
    """

    def __init__(self, build: Callable[Arguments, QuerySet[Any, Row]]) -> None:
        self.build = build
        self._statements: dict[Hashable, _Statement] = {}

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Row]:
        given: dict[int | str, Any] = {**dict(enumerate(args)), **kwargs}  # type: ignore[dict-item]
        shape = tuple((key, _shape(value)) for key, value in given.items())
        if shape not in self._statements:
            stand_ins = {key: _Parameter(key) if it is _Parameter else it for key, it in shape}
            positional = [stand_ins.pop(index) for index in range(len(args))]
            self._statements[shape] = _Statement(self.build(*positional, **stand_ins))  # type: ignore[arg-type]
        return self._statements[shape].rows(given)

    def first(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Row | None:
        """All rows are fetched, so the queryset should be sliced unless it has one at most."""
        return next(iter(self(*args, **kwargs)), None)

    def get(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Row:
        """The one row, or 404."""
        if (row := self.first(*args, **kwargs)) is None:
            raise Http404
        return row


def _shape(value: object) -> Hashable:
    if type(value) in (int, str):
        return _Parameter
    if value is None or isinstance(value, Enum | bool):
        return value
    raise TypeError(f"A compiled query cannot take a {type(value).__name__}.")


class _Parameter(Expression):
    def __init__(self, key: int | str) -> None:
        super().__init__()
        self.key = key

    def as_sql(self, compiler: object, connection: object) -> tuple[str, Any]:
        return "%s", [self]


class _Statement:
    """Django still runs the SQL and makes the rows. Only the compiler's `as_sql` is replaced."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self._queryset = queryset
        self._compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._parameters = self._compiler.as_sql()

    def rows(self, given: dict[int | str, Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]  # Each thread has its own.
        if self._queryset.query.select_for_update and not connection.in_atomic_block:
            raise TransactionManagementError("Rows can only be locked in a transaction.")
        values: Sequence[Any] = [
            given[item.key] if isinstance(item, _Parameter) else item for item in self._parameters
        ]
        compiler = copy(self._compiler)
        compiler.connection = connection
        vars(compiler)["as_sql"] = lambda: (self._sql, values)
        queryset = self._queryset.all()
        vars(queryset.query)["get_compiler"] = lambda *args, **kwargs: compiler
        return list(queryset)
