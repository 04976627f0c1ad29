"""Names that the manual shows. Programs import them, so none may move."""

import subprocess
import sys
from importlib import import_module

import pytest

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
    "systems": "Answer Flaw Journal Monitor predict",
    "training.cpr": "IGNORE Batch Loss Sample collate cpr_loss seq2seq_group tagged_group",
}


@pytest.mark.parametrize("module", PUBLIC)
def test_a_released_name_is_importable_where_it_was(module):
    if module == "training.cpr":
        pytest.importorskip("torch")
    found = import_module(f"spanlock.{module}")
    assert [name for name in PUBLIC[module].split() if not hasattr(found, name)] == []


def test_the_module_that_fetches_the_spacy_model_runs_as_a_program():
    subprocess.run([sys.executable, "-Werror", "-m", "spanlock.extraction.model"], check=True)
