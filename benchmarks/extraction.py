"""`spanlock edits` against `errant_parallel` on the W&I training sentences, in one run.

python -m benchmarks.extraction [--sentences N]
"""

import argparse
import os
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_data
from benchmarks.stock import SPANLOCK, m2_pairs, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, help="a seeded sample of this size")
    size = parser.parse_args().sentences
    paths = sorted(real_data().glob("corpora/wi-train-*.m2"))
    pairs = [pair for path in paths for pair in m2_pairs(path)]
    if size:
        pairs = random.Random(1).sample(pairs, size)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for side in ("source", "target"):
            text = "".join(f"{getattr(pair, side)}\n" for pair in pairs)
            (folder / side).write_text(text, encoding="utf-8")
        command = [sys.executable, "-c", "from errant.commands.parallel_to_m2 import main; main()"]
        stock = run([*command, "-orig", "source", "-cor", "target", "-out", "stock.m2"], folder)
        print(f"{len(pairs):,} sentences\n{'errant_parallel':18}{stock}")
        for jobs in (1, 2):
            ours = run([*SPANLOCK, "edits", "source", "target", "--jobs", jobs], folder)
            print(f"{f'--jobs {jobs}':18}{ours} {stock.seconds / ours.seconds:6.1f}×")
            if ours.output != (folder / "stock.m2").read_text(encoding="utf-8"):
                sys.exit("The two M2 files differ.")
    print(f"The M2 files are equal. Load average: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
