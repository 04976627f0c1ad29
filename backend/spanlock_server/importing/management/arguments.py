"""Declared options as a management command's arguments."""

from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from spanlock.files.options import Option


def add_options(parser: ArgumentParser, title: str, options: Iterable[Option]) -> None:
    """Add `options` as a group. One that is not given is None."""
    group = parser.add_argument_group(title.lower())
    for item in options:
        how: dict[str, Any] = {"dest": item.name, "default": None}
        if item.type is bool:
            how["action"] = "store_true"
        else:
            how["action"] = "append" if item.is_list else "store"
            how |= {"type": item.type, "choices": list(item.words) or None}
            how["metavar"] = item.metavar or None
        group.add_argument(item.flag, help=item.description, **how)
        if item.off_flag:
            group.add_argument(
                item.off_flag,
                action="store_false",
                dest=item.name,
                default=None,
                help=f"The opposite of {item.flag}.",
            )
