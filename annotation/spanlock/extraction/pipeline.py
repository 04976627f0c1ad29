"""The parser, loaded on first need and shared by the threads of a process."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import RLock
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spanlock.extraction.parser import Parser

# spaCy never forgets a word. Starting afresh now and then bounds a long-lived worker's memory.
MOST_STRINGS = 400_000
_INFO = "spacy.cli.info"  # All that `import spacy` takes from its command line.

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
            with _lean_imports():
                module = import_module("spanlock.extraction.parser")
            _parser = module.Parser()
        yield _parser


@contextmanager
def _lean_imports() -> Iterator[None]:
    """Import spaCy without its command line, a third of the wait, and perhaps without PyTorch."""
    # None makes an import fail, which thinc takes for PyTorch not being installed.
    wanted: dict[str, Any] = {"torch": None} if _hides_torch else {}
    wanted[_INFO] = SimpleNamespace(info=lambda *args, **kw: import_module(_INFO).info(*args, **kw))
    stand_ins = {name: module for name, module in wanted.items() if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        yield
    finally:
        for name in stand_ins:
            del sys.modules[name]
