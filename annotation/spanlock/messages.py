"""English sentences that keep their template and values, so that the server can translate them.

Nothing is translated here. `_` and `ngettext` have these names so that xgettext finds their calls.
"""

from typing import Any


class Message(str):
    """A sentence in English. `parts` is JSON, from which it can be built in another language.

    It has the `template` and its `values`. A plural also has `plural` and `count`.
    """

    __slots__ = ("parts",)
    parts: dict[str, Any]


def _(template: str, **values: object) -> Message:
    """The `template`, with each `%(name)s` replaced by the value of that name."""
    message = Message(template % values)
    message.parts = {"template": template, "values": {name: str(it) for name, it in values.items()}}
    return message


def ngettext(singular: str, plural: str, count: int, **values: object) -> Message:
    """Like `_`, with the template that suits `count`. Both can show it as `%(count)s`."""
    message = _(singular if count == 1 else plural, count=count, **values)
    message.parts |= {"template": singular, "plural": plural, "count": count}
    return message
