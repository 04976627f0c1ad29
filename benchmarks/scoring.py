"""`spanlock score` against stock ERRANT: whole-process time and memory, in one run.

python -m benchmarks.scoring [--subset tem8] [--cases N] [--no-stock]
"""

import argparse
import json
import os
import random
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_data
from benchmarks.stock import SPANLOCK, SUBSETS, Run, run
from spanlock.cases import Case, Pair
from spanlock.extraction import extract
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.para import write_para


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subset", choices=SUBSETS, default="tem8")
    parser.add_argument("--cases", type=int, help="score only the first N cases")
    parser.add_argument("--no-stock", action="store_true", help="leave out the slow yardstick")
    arguments = parser.parse_args()
    data = real_data().resolve()
    cases = read_benchmark_path(data / "robustgec" / arguments.subset / "para.txt")
    cases = cases[: arguments.cases]
    path = data / "predictions" / f"synthetic.{arguments.subset}.txt"
    predictions = path.read_text(encoding="utf-8").split("\n")
    sources = [sample.source for case in cases for sample in case.samples]
    print(f"{arguments.subset}: {len(cases):,} cases, {os.cpu_count()} cores")

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def score(cases: Sequence[Case], lines: Sequence[str], cache: str, *options: str) -> Run:
            (folder / "para.txt").write_bytes(b"".join(write_para(cases)))
            text = "\n".join(lines[: sum(len(case.samples) for case in cases)])
            (folder / "predictions.txt").write_text(f"{text}\n", encoding="utf-8")
            command = [*SPANLOCK, "score", "para.txt", "predictions.txt", "--json", *options]
            return run(command, folder, {"SPANLOCK_CACHE_DIR": str(folder / cache)})

        # Scored before with the sources as predictions, so that no prediction's edits are cached.
        score(cases, sources, "warm")
        runs = {
            "empty cache": score(cases, predictions, "cold"),
            "new predictions": score(cases, predictions, "warm"),
            "same predictions": score(cases, predictions, "warm"),
            "then --explain": score(cases, predictions, "warm", "--explain"),
        }
        stock = None
        if not arguments.no_stock:
            yardstick = data.parent / "tools" / "stock_errant_baseline.py"
            stock = run([sys.executable, yardstick, "para.txt", "predictions.txt"], folder)
            print(f"{'stock ERRANT':18}{stock}")
        for name, ours in runs.items():
            print(f"{name:18}{ours}", f"{stock.seconds / ours.seconds:6.1f}×" if stock else "")
            if stock and not _holds(json.loads(ours.output), json.loads(stock.output)):
                sys.exit("The figures differ from the yardstick's.")
        print(f"{'a tenth, empty':18}{score(cases[: len(cases) // 10 or 1], predictions, 'tenth')}")
        print(f"{'--help':18}{run([*SPANLOCK, 'score', '--help'], folder)}")
    _time_runaways(sources)
    print(f"Load average: {os.getloadavg()[1]:.1f}")


def _holds(ours: object, theirs: object) -> bool:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return all(_holds(ours.get(key), value) for key, value in theirs.items())
    return ours == theirs


def _time_runaways(sources: Sequence[str]) -> None:
    """The slowest of several runaway outputs of each kind, with the model already loaded."""
    rng = random.Random(1)
    words = " ".join(sources).split()
    chosen = [source.split() for source in rng.sample(sources, 4)]
    chosen.append(max(map(str.split, sources), key=len))
    outputs = {
        "1,000-token loop": [(s[: len(s) // 2] + s[:7] * 1000)[:1000] for s in chosen],
        "200 unrelated": [rng.choices(words, k=200) for _ in chosen],
    }
    list(extract([Pair("a b", "a c")]))
    for name, texts in outputs.items():
        times = []
        for source, text in zip(chosen, texts, strict=True):
            start = time.process_time()
            list(extract([Pair(" ".join(source), " ".join(text))]))
            times.append(time.process_time() - start)
        print(f"{name:18}{max(times):7.2f} CPU s at worst")


if __name__ == "__main__":
    main()
