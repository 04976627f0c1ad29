"""Options that travel as JSON, between a form, a job's row and the library."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from types import UnionType
from typing import Any, Self, get_args, get_origin

from pydantic import ConfigDict, TypeAdapter, ValidationError

from spanlock.errors import SpanlockError


class OptionError(SpanlockError):
    """An option has no such name, or no such value."""

    def __init__(self, option: str, detail: str) -> None:
        super().__init__(option, detail)
        self.option, self.detail = option, detail

    def __str__(self) -> str:
        return f"{self.option}: {self.detail}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Option:
    """One option as people meet it. Forms, the API and commands are all built from these.

    A form shows `label` and `help`. Commands and the API show `description`, which stands alone,
    and in which `metavar` names the value. `choices` has a label for each value. `flag` is for the
    command line, if it is not just `--name`; `off_flag` turns a switch off.
    `JsonOptions.declared` fills in the last three fields.
    """

    label: str
    help: str = ""
    description: str = ""
    metavar: str = ""
    least: int | None = None
    most: int | None = None
    choices: Mapping[Any, str] = field(default_factory=dict)
    may_be_empty: bool = False
    flag: str = ""
    off_flag: str = ""
    name: str = ""
    type: Any = str
    is_list: bool = False

    @property
    def words(self) -> dict[str, str]:
        """Each choice by the word for it on a command line, where a tab is hard to type."""
        return {"tab" if value == "\t" else str(value): str(value) for value in self.choices}

    def check(self, value: Any) -> None:
        """Raise `OptionError` if `value` is out of bounds."""
        if value is None or self.least is None:
            return
        if self.most is not None and not self.least <= value <= self.most:
            raise OptionError(self.name, f"It must be between {self.least} and {self.most}.")
        if value < self.least:
            raise OptionError(self.name, f"It must be {self.least} or more.")


def option(default: Any, label: str, help: str = "", **details: Any) -> Any:
    """A dataclass field with this `default`. The other arguments are those of `Option`."""
    return field(default=default, metadata={"option": Option(label=label, help=help, **details)})


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class JsonOptions:
    """A base for frozen dataclasses, which pydantic checks as they are read from JSON."""

    __slots__ = ()
    __pydantic_config__ = ConfigDict(strict=True, extra="forbid")

    @classmethod
    def declared(cls) -> list[Option]:
        """The fields that were made with `option`, each with its name, type and flag."""
        found = []
        for item in fields(cls):  # type: ignore[arg-type]
            if given := item.metadata.get("option"):
                kind = get_args(item.type)[0] if get_origin(item.type) is UnionType else item.type
                flag = given.flag or f"--{item.name.replace('_', '-')}"
                is_list = get_origin(kind) is tuple
                kind = kind if kind in (bool, int, float) else str
                found.append(replace(given, name=item.name, type=kind, is_list=is_list, flag=flag))
        return found

    def __post_init__(self) -> None:
        for declared in self.declared():
            declared.check(getattr(self, declared.name))

    @classmethod
    def picked_from(cls, values: Mapping[str, Any]) -> Self:
        """From a mapping that may hold other names too. None asks for an option's default."""
        given = {}
        for declared in cls.declared():
            if (value := values.get(declared.name)) not in (None, ()):
                given[declared.name] = declared.words.get(str(value), value)
        return cls.from_json(given)

    def to_json(self) -> dict[str, Any]:
        """The options as plain JSON values, by name."""
        return dict(_adapter(type(self)).dump_python(self, mode="json", warnings=False))

    @classmethod
    def from_json(cls, values: Mapping[str, object]) -> Self:
        """The options that `values` gives by name. Missing names take their defaults."""
        try:
            options: Self = _adapter(cls).validate_json(json.dumps(dict(values), default=str))
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0]) if first["loc"] else "options"
            raise OptionError(name, f"{first['msg']}.") from None
        return options
