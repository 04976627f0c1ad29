"""Where the benchmarks find real corpora, which may not be redistributed."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from spanlock.cases import Approval, Case, Origin, Provenance, Variant
from spanlock.edits import apply, diff
from spanlock.locks import Lock, derive_target, touched

ROOT = Path(__file__).parents[1]


def real_data() -> Path:
    """The data folder. Without one, the benchmark ends here and says why."""
    folder = Path(os.environ.get("SPANLOCK_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "robustgec").is_dir():
        print(f"Skipped: {folder} holds no real corpora. Set SPANLOCK_TEST_DATA.", file=sys.stderr)
        raise SystemExit(0)
    return folder


def filled_in(case: Case) -> Case:
    """The case as a project would release it: every variant sound, and everything known."""
    tokens = case.original.source.split()
    edits = diff(tokens, case.original.target.split())
    locks = tuple(Lock(edit.start, edit.end, edit.text, "R:OTHER") for edit in edits)
    made = Provenance(Origin.PERSON, Approval.REVIEWED, "annotator-1")
    variants = []
    for variant in case.variants:
        changes = tuple(e for e in diff(tokens, variant.source.split()) if not touched(e, locks))
        source, target = apply(tokens, changes), derive_target(tokens, locks, changes)
        variants.append(Variant(" ".join(source), " ".join(target), changes, made))
    return replace(case, locks=locks, variants=tuple(variants))
