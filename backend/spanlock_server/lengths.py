"""How long a text may be. Forms and serializers take their limits from here and from models."""

from django.db.models import Model

# A reason, a comment or a key, for which no column sets a limit.
LONG_TEXT = 2000
# The name of a column or a subset, or something to search for.
SHORT_TEXT = 200


def longest(model: type[Model], field: str) -> int | None:
    """The `max_length` of the model's `field`."""
    return next(it.max_length for it in model._meta.concrete_fields if it.name == field)
