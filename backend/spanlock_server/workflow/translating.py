"""The library's messages in the reader's language, whether they are new or were stored."""

from collections.abc import Mapping
from typing import Any

from django.utils import translation

from spanlock.checks import Finding
from spanlock.messages import Message


def translated(text: str) -> str:
    """A `Message` in the active language. Any other text is returned as it is."""
    found = _translation(text.parts) if isinstance(text, Message) else None
    return found or str(text)


def stored_warning(warning: Finding) -> dict[str, Any]:
    """An item of `Variant.warnings`: its `detail` in English, and a `message` to translate."""
    message = {"message": warning.detail.parts} if isinstance(warning.detail, Message) else {}
    return {"code": warning.code, "detail": str(warning.detail), **message}


def shown_warning(stored: Mapping[str, Any]) -> dict[str, str]:
    """An item of `Variant.warnings` as the reader sees it. Earlier releases stored only English."""
    detail = _translation(stored["message"]) if "message" in stored else None
    return {"code": stored["code"], "detail": detail or stored["detail"]}


def _translation(parts: Mapping[str, Any]) -> str | None:
    """None if the catalogue lacks the template, as it may one that another release stored."""
    english = parts["template"], parts.get("plural")
    if "plural" in parts:
        template = translation.ngettext(parts["template"], parts["plural"], parts["count"])
    else:
        template = translation.gettext(parts["template"])
    return None if template in english else str(template % parts["values"])
