"""Names that the manual shows. Programs import them, so none may move."""

import inspect
import subprocess
import sys
from enum import Enum
from importlib import import_module

import pytest

import spanlock

PUBLIC = {
    "cases": "Case Pair Variant",
    "checks": "Finding Limits refusals warnings",
    "edits": "Edit",
    "errors": "SpanlockError",
    "extraction": "do_without_torch extract parse tokenize",
    "formats.benchmarks": "read_benchmark_path",
    "languages": "get_language",
    "locks": "Lock",
    "robustgec": "download load",
    "scoring": """Benchmark CaseResult Difference Report Settings
        compare render_html score signature""",
    "specs": "load_system",
    "systems": "Answer Flaw Journal Monitor Runner check_answered predict",
    "systems.options": "EndpointOptions HuggingFaceOptions TaggerOptions",
    "training.cpr": "IGNORE Batch Loss Sample collate cpr_loss seq2seq_group tagged_group",
    "": " ".join(spanlock.__all__),
}
METHODS = {
    "Benchmark": "read save score",
    "CaseResult": "from_dict",
    "Runner": "ask",
}


def public_things(module):
    if module == "training.cpr":
        pytest.importorskip("torch")
    found = import_module(f"spanlock.{module}".rstrip("."))
    return {name: getattr(found, name, None) for name in PUBLIC[module].split()}


def unexplained(thing):
    """The parameters that the docstring does not name. An error or an enum has none of its own."""
    if not callable(thing) or (isinstance(thing, type) and issubclass(thing, Exception | Enum)):
        return []
    text = inspect.getdoc(thing) or ""
    return [
        it for it in inspect.signature(thing).parameters if it != "self" and f"`{it}`" not in text
    ]


@pytest.mark.parametrize("module", PUBLIC)
def test_a_released_name_is_importable_where_it_was(module):
    assert None not in public_things(module).values()


@pytest.mark.parametrize("module", PUBLIC)
def test_a_docstring_explains_every_parameter(module):
    things = public_things(module)
    for name in things.keys() & METHODS.keys():
        things |= {f"{name}.{it}": getattr(things[name], it) for it in METHODS[name].split()}
    assert {name: left for name, it in things.items() if (left := unexplained(it))} == {}


def test_the_module_that_fetches_the_spacy_model_runs_as_a_program():
    subprocess.run([sys.executable, "-Werror", "-m", "spanlock.extraction.model"], check=True)
