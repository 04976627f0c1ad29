"""Where the benchmarks find real corpora, which may not be redistributed."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def real_data() -> Path:
    """The data folder. Without one, the benchmark ends here and says why."""
    folder = Path(os.environ.get("SPANLOCK_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "robustgec").is_dir():
        print(f"Skipped: {folder} holds no real corpora. Set SPANLOCK_TEST_DATA.", file=sys.stderr)
        raise SystemExit(0)
    return folder
