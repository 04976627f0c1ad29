"""The parser, loaded on first need and shared by the threads of a process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import RLock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spanlock.extraction.parser import Parser

# spaCy never forgets a word. Starting afresh now and then bounds a long-lived worker's memory.
MOST_STRINGS = 400_000

_lock = RLock()
_parser: "Parser | None" = None
_hides_torch = False


def do_without_torch() -> None:
    """Keep spaCy from importing PyTorch, which takes seconds and which this model never uses.

    For a program that owns its process: spaCy's own PyTorch layers will not work in it afterwards.
    PyTorch itself can still be imported.
    """
    global _hides_torch
    _hides_torch = True


@contextmanager
def shared_parser() -> Iterator["Parser"]:
    """The parser, for one thread at a time: spaCy's vocabulary is not safe to share."""
    global _parser
    with _lock:
        if _parser is None or len(_parser.nlp.vocab.strings) > MOST_STRINGS:
            _parser = None
            with _torch_hidden():
                _parser = import_module("spanlock.extraction.parser").Parser()
        yield _parser


@contextmanager
def _torch_hidden() -> Iterator[None]:
    if not _hides_torch or "torch" in sys.modules:
        yield
        return
    sys.modules["torch"] = None  # type: ignore[assignment]  # Makes `import torch` fail.
    try:
        yield
    finally:
        del sys.modules["torch"]
