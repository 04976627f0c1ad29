"""ERRANT's error types in words, in the reader's language."""

from django.utils.translation import gettext_lazy as _

from spanlock.reporting.display import CATEGORIES
from spanlock_server.workflow.translating import translated

_OPERATIONS = {"M": _("missing %(what)s"), "U": _("unnecessary %(what)s"), "R": _("wrong %(what)s")}
# These read badly as an operation and a category.
_PHRASES = {
    "UNK": _("marked as an error"),
    "M:OTHER": _("missing words"),
    "U:OTHER": _("unnecessary words"),
    "M:VERB:TENSE": _("missing helping verb"),
    "U:VERB:TENSE": _("unnecessary helping verb"),
    "M:VERB:FORM": _("missing part of a verb"),
    "U:VERB:FORM": _("unnecessary part of a verb"),
}
# These read best as their category alone.
_BARE = ("R:NOUN:NUM", "R:VERB:SVA")


def error_type(code: str) -> str:
    """`M:PRON` is “missing pronoun”, and `PRON` is “pronoun”. A corpus's own type is unchanged."""
    if code in _PHRASES:
        return str(_PHRASES[code])
    operation, _colon, category = code.partition(":")
    if operation not in _OPERATIONS or not category:
        return translated(CATEGORIES.get(code, code))
    words = translated(CATEGORIES.get(category, category))
    return words if code in _BARE else _OPERATIONS[operation] % {"what": words}


def all_error_types() -> dict[str, str]:
    """The words for each type that a lock can have, by its code."""
    codes = [f"{operation}:{category}" for operation in _OPERATIONS for category in CATEGORIES]
    return {code: error_type(code) for code in [*codes, *_PHRASES]}
