"""Checks of what a program passes, with messages that name the cause."""

from numbers import Integral
from os import PathLike
from os.path import lexists
from pathlib import Path

from spanlock.errors import SpanlockError
from spanlock.files.problems import quoted


def kind_of(value: object) -> str:
    """What `value` is, for a message about a wrong type."""
    if isinstance(value, type):
        return f"the class {value.__name__}"
    return "None" if value is None else f"a value of type {type(value).__name__}"


def whole(name: str, value: object, least: int | None = None, most: int | None = None) -> int:
    """The `value` of the argument `name`, which must be a whole number within these bounds."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"`{name}` must be a whole number, not {kind_of(value)}.")
    if least is not None and int(value) < least:
        raise SpanlockError(f"`{name}` must be {least} or more.")
    if most is not None and int(value) > most:
        raise SpanlockError(f"`{name}` must be {most:,} or less.")
    return int(value)


def existing(path: str | PathLike[str]) -> Path:
    """`path`, if something is there. A string that is not a path is most often one sentence."""
    found = Path(path).expanduser() if str(path).startswith("~/") else Path(path)
    if path and lexists(found):
        return found
    advice = (
        " A string is read as a path. To give sentences, put them in a list."
        if " " in str(path)
        else ""
    )
    raise SpanlockError(f"{quoted(str(path), 200)} does not exist.{advice}")
