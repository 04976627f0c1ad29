"""`spanlock score` against stock ERRANT: whole-process time and memory, in one run.

python -m benchmarks.scoring [--subset tem8] [--cases N] [--turns N] [--no-stock]
    [--baseline CHECKOUT]

Each figure is the median of the turns. The checkouts take turns, and stock ERRANT runs once.
"""

import argparse
import json
import os
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.data import real_data
from benchmarks.stock import SPANLOCK, SUBSETS, Run, run, using
from spanlock.cases import Pair
from spanlock.extraction import extract
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.para import write_para

LOOP_CASES = 1000
# A training loop. The second call has another system's predictions, and the third repeats them.
LOOP = f"""
import time
from spanlock.scoring import Benchmark
benchmark = Benchmark("para.txt")
del benchmark.cases[{LOOP_CASES}:]
count = sum(len(case.samples) for case in benchmark.cases)
for name in ("harper.txt", "synthetic.txt", "synthetic.txt"):
    with open(name, "rb") as every, open("some.txt", "wb") as some:
        some.writelines(every.readlines()[:count])
    predictions = benchmark.read("some.txt")
    start = time.perf_counter()
    benchmark.score(predictions)
    print(time.perf_counter() - start)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subset", choices=SUBSETS, default="tem8")
    parser.add_argument("--cases", type=int, help="score only the first N cases")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--no-stock", action="store_true", help="leave out the slow yardstick")
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="time it too")
    arguments = parser.parse_args()
    data = real_data().resolve()
    checkouts = [arguments.baseline, None] if arguments.baseline else [None]
    runs: dict[tuple[Path | None, str], list[Run]] = defaultdict(list)
    stock = None
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sources = _prepare(folder, data, arguments.subset, arguments.cases)
        for turn in range(arguments.turns):
            for checkout in checkouts:
                for name, ours in _turn(folder, checkout):
                    runs[checkout, name].append(ours)
            if turn == arguments.turns // 2 and not arguments.no_stock:
                yardstick = data.parent / "tools" / "stock_errant_baseline.py"
                stock = run([sys.executable, yardstick, "para.txt", "synthetic.txt"], folder)
                print(f"{'stock ERRANT':24}{stock}")
    for checkout in checkouts:
        print(checkout or "This checkout")
        _report({name: its for (whose, name), its in runs.items() if whose == checkout}, stock)
    _time_runaways(sources)
    print(f"Load average: {os.getloadavg()[1]:.1f}")


def _prepare(folder: Path, data: Path, subset: str, most: int | None) -> list[str]:
    """Write the benchmark and three systems' predictions, and return the sources."""
    cases = read_benchmark_path(data / "robustgec" / subset / "para.txt")[:most]
    print(f"{subset}: {len(cases):,} cases, {os.cpu_count()} cores")
    (folder / "para.txt").write_bytes(b"".join(write_para(cases)))
    sources = [sample.source for case in cases for sample in case.samples]
    systems = {"sources": sources}
    for name in ("harper", "synthetic"):
        text = (data / "predictions" / f"{name}.{subset}.txt").read_text(encoding="utf-8")
        systems[name] = text.split("\n")[: len(sources)]
    for name, lines in systems.items():
        (folder / f"{name}.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")
    return sources


def _turn(folder: Path, checkout: Path | None) -> Iterator[tuple[str, Run]]:
    def empty_cache() -> dict[str, str]:
        return {"SPANLOCK_CACHE_DIR": mkdtemp(dir=folder), **using(checkout)}

    def score(settings: dict[str, str], *options: str, system: str = "synthetic") -> Run:
        command = [*SPANLOCK, "score", "para.txt", f"{system}.txt", "--json", *options]
        return run(command, folder, settings)

    yield "empty cache", score(empty_cache())
    yield "--explain, empty cache", score(empty_cache(), "--explain")
    # Scored before with the sources as predictions, so that no prediction's edits are cached.
    score(warm := empty_cache(), system="sources")
    yield "new predictions", score(warm)
    yield "same predictions", score(warm)
    yield "then --explain", score(warm, "--explain")
    yield "loop", run([sys.executable, "-c", LOOP], folder, empty_cache())


def _report(runs: dict[str, list[Run]], stock: Run | None) -> None:
    calls = zip(*(map(float, loop.output.split()) for loop in runs.pop("loop")), strict=True)
    for name, turns in runs.items():
        ours = median_low(turns)
        print(f"{name:24}{ours}", f"{stock.seconds / ours.seconds:6.1f}×" if stock else "")
        if stock and not _holds(json.loads(ours.output), json.loads(stock.output)):
            sys.exit("The figures differ from the yardstick's.")
    first, new, same = map(median_low, calls)
    print(
        f"Benchmark.score of {LOOP_CASES:,} cases in one process: {first:.2f} s, then"
        f" {new:.2f} s with new predictions, then {same:.2f} s with the same"
    )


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
        print(f"{name:24}{max(times):7.2f} CPU s at worst")


if __name__ == "__main__":
    main()
