"""English sentences that keep their template and values, so that the server can translate them.

Nothing is translated here. `_` and `ngettext` have these names so that xgettext finds their calls.
"""

from collections.abc import Mapping
from typing import Any


class Message(str):
    """A sentence in English. `parts` is JSON, from which it can be built in another language.

    It has the `template` and its `values`. A plural also has `plural` and `count`.
    """

    __slots__ = ("parts",)
    parts: Mapping[str, Any]


def _(template: str, **values: str | int) -> Message:
    """The `template`, with each `%(name)s` replaced by the value of that name."""
    message = Message(template % values)
    message.parts = {"template": template, "values": values}
    return message


def ngettext(singular: str, plural: str, count: int, **values: str | int) -> Message:
    """Like `_`, with the template that suits `count`. Both can show it as `%(count)s`."""
    message = Message((singular if count == 1 else plural) % {"count": count, **values})
    message.parts = {"template": singular, "plural": plural, "count": count, "values": values}
    return message
