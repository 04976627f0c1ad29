"""`spanlock-server import_corpus` against `errant_parallel` on the W&I training sentences.

python -m benchmarks.importing [--sentences N]

The import runs in a scratch installation on SQLite, or on an empty database that DATABASE_URL
names. It also runs on a quarter of the sentences, to show whether memory grows with the file.
"""

import argparse
import os
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_data
from benchmarks.stock import run, using
from spanlock.files.inputs import InputFile
from spanlock.formats import reading

SERVER = [sys.executable, "-m", "spanlock_server"]
ERRANT = [sys.executable, "-c", "from errant.commands.parallel_to_m2 import main; main()"]
PROJECTS = """
from spanlock_server.accounts.models import User
from spanlock_server.projects.services import create_project
user = User.objects.create(username="timing", can_create_projects=True)
for slug in ("quarter", "whole"):
    create_project(user, name=slug, slug=slug)
"""


def install(folder: Path, checkout: Path | None = None) -> dict[str, str]:
    """Make an installation with two empty projects in `folder`, and return its settings."""
    settings = {"SPANLOCK_DATA_DIR": str(folder / "data"), "REDIS_URL": "", **using(checkout)}
    run([*SERVER, "migrate"], folder, settings)
    run([*SERVER, "shell", "-c", PROJECTS], folder, settings)
    return settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, help="a seeded sample of this size")
    size = parser.parse_args().sentences
    paths = sorted(real_data().glob("corpora/wi-train-*.m2"))
    blocks = [b for path in paths for b in path.read_text(encoding="utf-8").strip().split("\n\n")]
    random.Random(1).shuffle(blocks)
    blocks = blocks[:size]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        settings = install(folder)
        for slug, count in (("quarter", len(blocks) // 4), ("whole", len(blocks))):
            (folder / "corpus.m2").write_text("\n\n".join(blocks[:count]), encoding="utf-8")
            ours = run([*SERVER, "import_corpus", slug, "corpus.m2"], folder, settings)
            if not ours.output.startswith(f"Imported {count:,} of"):
                sys.exit(f"Not all {count:,} sentences came in: {ours.output}")
            print(f"{'import_corpus':16}{count:7,} sentences {ours}", flush=True)

        pairs = list(reading.read([InputFile.from_path(folder / "corpus.m2")]))
        for side in ("source", "target"):
            text = "".join(f"{getattr(pair, side)}\n" for pair in pairs)
            (folder / side).write_text(text, encoding="utf-8")
        stock = run([*ERRANT, "-orig", "source", "-cor", "target", "-out", "stock.m2"], folder)
    print(f"{'errant_parallel':16}{len(pairs):7,} sentences {stock}")
    print(
        f"The import is {stock.seconds / ours.seconds:.1f}× as fast by the clock, and"
        f" {stock.cpu_seconds / ours.cpu_seconds:.1f}× by CPU time."
        f" Load average: {os.getloadavg()[1]:.1f}"
    )


if __name__ == "__main__":
    main()
