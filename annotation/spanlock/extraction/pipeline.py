"""The spaCy pipeline, loaded on first need and shared by the threads of a process."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import TYPE_CHECKING

from spanlock.extraction.model import model_path

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy never forgets a word. Starting afresh now and then bounds a long-lived worker's memory.
MOST_STRINGS = 400_000

_lock = RLock()
_loaded: "Language | None" = None


@contextmanager
def pipeline() -> Iterator["Language"]:
    """The pipeline, for one thread at a time: spaCy's vocabulary is not safe to share."""
    global _loaded
    with _lock:
        if _loaded is None or len(_loaded.vocab.strings) > MOST_STRINGS:
            import spacy  # noqa: PLC0415 - takes a second, which most callers never need

            _loaded = spacy.load(model_path(), exclude=["ner", "senter"])
        yield _loaded
