"""The checks on all of RobustGEC: `spanlock audit`, and an import of the cases with their variants.

python -m benchmarks.auditing [--baseline CHECKOUT]
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_data
from benchmarks.importing import SERVER, install
from benchmarks.stock import SPANLOCK, run
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.para import write_para


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="time it first")
    baseline = parser.parse_args().baseline
    benchmark = real_data().resolve() / "robustgec"
    for checkout in [baseline, None] if baseline else [None]:
        print(checkout or "This checkout")
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            settings = {"SPANLOCK_CACHE_DIR": scratch, **install(folder, checkout)}
            audit = run([*SPANLOCK, "audit", benchmark], folder, settings)
            print(f"{'audit':16}{audit} {audit.output.splitlines()[-1]}", flush=True)
            (folder / "para.txt").write_bytes(b"".join(write_para(read_benchmark_path(benchmark))))
            imported = run([*SERVER, "import_corpus", "whole", "para.txt"], folder, settings)
            print(f"{'import_corpus':16}{imported} {imported.output.splitlines()[0]}", flush=True)
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
