"""ERRANT's error types in words, in the reader's language."""

from django.utils.translation import gettext_lazy as _

_OPERATIONS = {"M": _("missing %(what)s"), "U": _("unnecessary %(what)s"), "R": _("wrong %(what)s")}
_CATEGORIES = {
    "ADJ": _("adjective"),
    "ADJ:FORM": _("adjective form"),
    "ADV": _("adverb"),
    "CONJ": _("conjunction"),
    "CONTR": _("contraction"),
    "DET": _("article or determiner"),
    "MORPH": _("word form"),
    "NOUN": _("noun"),
    "NOUN:INFL": _("plural form"),
    "NOUN:NUM": _("singular or plural"),
    "NOUN:POSS": _("possessive"),
    "ORTH": _("capitals or spaces"),
    "OTHER": _("wording"),
    "PART": _("particle"),
    "PREP": _("preposition"),
    "PRON": _("pronoun"),
    "PUNCT": _("punctuation"),
    "SPELL": _("spelling"),
    "VERB": _("verb"),
    "VERB:FORM": _("verb form"),
    "VERB:INFL": _("verb ending"),
    "VERB:SVA": _("subject–verb agreement"),
    "VERB:TENSE": _("verb tense"),
    "WO": _("word order"),
}
# These read badly as an operation and a category.
_PHRASES = {
    "UNK": _("marked as an error"),
    "M:OTHER": _("missing words"),
    "U:OTHER": _("unnecessary words"),
    "M:VERB:TENSE": _("missing helping verb"),
    "U:VERB:TENSE": _("unnecessary helping verb"),
    "M:VERB:FORM": _("missing part of a verb"),
    "U:VERB:FORM": _("unnecessary part of a verb"),
    "R:NOUN:NUM": _CATEGORIES["NOUN:NUM"],
    "R:VERB:SVA": _CATEGORIES["VERB:SVA"],
}


def error_type(code: str) -> str:
    """`M:PRON` is “missing pronoun”, and `PRON` is “pronoun”. A corpus's own type is unchanged."""
    if words := _PHRASES.get(code) or _CATEGORIES.get(code):
        return str(words)
    operation, _colon, category = code.partition(":")
    if operation not in _OPERATIONS or not category:
        return code
    return _OPERATIONS[operation] % {"what": _CATEGORIES.get(category, category)}


def all_error_types() -> dict[str, str]:
    """The words for each type that a lock can have, by its code."""
    codes = [f"{operation}:{category}" for operation in _OPERATIONS for category in _CATEGORIES]
    return {code: error_type(code) for code in [*codes, *_PHRASES]}
