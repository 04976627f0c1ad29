"""The guidelines and the test with which a project starts, and their model-made translations.

A project stores the English. It is translated when shown, for as long as no admin has changed it.
"""

import hashlib
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from django.utils.translation import get_language

# The default guidelines that older projects have. They give the same rules in other words.
_EARLIER_GUIDELINES = "7d51bab3531aec85"


@cache
def questions() -> list[dict[str, Any]]:
    return list(tomllib.loads(_read("questions.toml"))["question"])


def translated(text: str) -> str:
    """A default text in the active language. Any other text is returned as it is."""
    return _translations(get_language()).get(_digest(text), text)


@cache
def _translations(language: str) -> dict[str, str]:
    """By the digest of the English text."""
    found = {
        _digest(question[key]): question["translations"][language]
        for question in questions()
        for key in ("explanation", "earlier_explanation")
        if key in question and language in question["translations"]
    }
    name = f"guidelines.{language}.md"
    if (files(__package__) / name).is_file():
        found[_digest(_read("guidelines.md"))] = found[_EARLIER_GUIDELINES] = _read(name)
    return found


def _digest(text: str) -> str:
    """Spacing is ignored, since a browser changes the line ends of a text that it posts."""
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16]


def _read(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
