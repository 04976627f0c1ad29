"""Querysets that are compiled once."""

from collections.abc import Callable, Hashable
from copy import copy
from enum import Enum
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import QuerySet
from django.db.transaction import TransactionManagementError
from django.http import Http404

from spanlock_server.compiling.statements import Parameter, Statement

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Given = dict[int | str, Any]


class Compiled(Generic[Arguments, Row]):
    """Decorates a function that builds a queryset from its arguments, and from nothing else.

    An argument of exactly `int` or `str` becomes a parameter of the SQL, so the function may only
    compare a field with it. An enum, a bool or None may shape the query, which is compiled once for
    each such value.
    """

    def __init__(self, build: Callable[Arguments, QuerySet[Any, Row]]) -> None:
        self._build = build
        self._queries: dict[Hashable, _Query] = {}

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Row]:
        query, given = self._bind(args, kwargs)
        return query.rows(given)

    def first(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Row | None:
        """All rows are fetched, so the queryset should be sliced unless it has one at most."""
        return next(iter(self(*args, **kwargs)), None)

    def get(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Row:
        """The one row, or the model's `DoesNotExist`."""
        if (row := self.first(*args, **kwargs)) is None:
            model = self._bind(args, kwargs)[0].queryset.model
            raise model.DoesNotExist(f"No {model._meta.verbose_name} matches {args}.")
        return row

    def get_or_404(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Row:
        if (row := self.first(*args, **kwargs)) is None:
            raise Http404
        return row

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple["_Query", Given]:
        given: Given = dict([*enumerate(args), *kwargs.items()])
        shape = tuple((key, _shape(value)) for key, value in given.items())
        if shape not in self._queries:
            stand_ins = {key: Parameter(key) if it is Parameter else it for key, it in shape}
            positional = [stand_ins.pop(index) for index in range(len(args))]
            self._queries[shape] = _Query(self._build(*positional, **stand_ins))  # type: ignore[arg-type]
        return self._queries[shape], given


def _shape(value: object) -> Hashable:
    if type(value) in (int, str):
        return Parameter
    if value is None or isinstance(value, Enum | bool):
        return value
    raise TypeError(f"A compiled query cannot take a {type(value).__name__}.")


class _Query:
    """Django still makes the SQL and the objects. Only its compiler's `execute_sql` is replaced."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self.queryset = queryset
        self._compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._statement = Statement(*self._compiler.as_sql())

    def rows(self, given: Given) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]  # Each thread has its own.
        if self.queryset.query.select_for_update and not connection.in_atomic_block:
            raise TransactionManagementError("Rows can only be locked in a transaction.")
        if not (rows := self._statement.run(connection, given)):
            return []
        compiler = copy(self._compiler)
        compiler.connection = connection
        vars(compiler)["execute_sql"] = lambda *args, **kwargs: [rows]
        queryset = self.queryset.all()
        vars(queryset.query)["get_compiler"] = lambda *args, **kwargs: compiler
        return list(queryset)
