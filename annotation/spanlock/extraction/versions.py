"""The versions of everything that decides which edits are found."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version

from spanlock.extraction.model import model_version


@cache
def versions() -> Mapping[str, str]:
    """ERRANT's, spaCy's and the model's, read without loading any of them."""
    return {"errant": version("errant"), "spacy": version("spacy"), "model": model_version()}
