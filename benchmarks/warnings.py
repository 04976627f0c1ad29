"""How often the warnings catch a real error, and how often they doubt a released variant.

A hit: one learner's error is put back into its corrected sentence, and any warning follows.
A false alarm: any warning on a variant of the released benchmark that replays through the locks.
"""

import argparse
import os
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.data import real_data
from spanlock.checks import warnings
from spanlock.checks.grammar import Draft, find_warnings
from spanlock.checks.registry import CHECKS
from spanlock.edits import Edit, apply, position
from spanlock.extraction import extract
from spanlock.files.inputs import InputFile
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.m2 import NONE, NOOP, UNCLEAR, UNKNOWN, read_m2
from spanlock.perturbations import recover

TUNING = ("wi-train-A.m2", "wi-train-B.m2", "wi-train-C.m2"), ("conll14",)
HELD_OUT = ("bea19-dev.m2",), ("bea19", "tem8")
# The warnings that doubt a kind of edit without judging its grammar, and so come cheaply.
BLUNT = {"comma", "preposition"}
TIMED_CASES = 200


def errors_put_back(path: Path) -> Iterator[tuple[str, Draft]]:
    """Each corrected error of an M2 file with its type, as a perturbation of the target."""
    for block in read_m2(InputFile.from_path(path)):
        source = block.source.split()
        marked = sorted(block.annotations, key=position)
        errors = [error for error in marked if error.type not in {NOOP, UNKNOWN, UNCLEAR}]
        edits = [Edit(e.start, e.end, e.correction.replace(NONE, "")) for e in errors]
        target = apply(source, edits)
        offset = 0
        for error, edit in zip(errors, edits, strict=True):
            start = edit.start + offset
            undo = Edit(start, start + len(edit.tokens), " ".join(source[edit.start : edit.end]))
            offset += edit.growth
            yield error.type, Draft(target, (), (undo,))


def released_variants(path: Path) -> Iterator[list[Draft]]:
    """For each case, the variants that are a change outside the locks."""
    cases = read_benchmark_path(path)
    for case, locks in zip(cases, extract(case.original for case in cases), strict=True):
        tokens = tuple(case.original.source.split())
        perturbations = (recover(case.original, locks, variant) for variant in case.variants)
        yield [Draft(tokens, locks, edits) for edits in perturbations if edits]


def codes(drafts: Sequence[Draft]) -> list[set[str]]:
    return [{finding.code for finding in findings} for findings in find_warnings(drafts)]


def share(results: Sequence[set[str]], counted: set[str]) -> str:
    return f"{sum(not counted.isdisjoint(found) for found in results) / len(results):.1%}"


def print_shares(columns: dict[str, list[set[str]]]) -> None:
    raised = {code for results in columns.values() for found in results for code in found}
    rows = {code: {code} for code in CHECKS if code in raised}
    rows |= {f"any but {' and '.join(sorted(BLUNT))}": raised - BLUNT, "any": raised}
    print(f"{'':32}", *(f"{name:>22}" for name in columns))
    print(f"{'count':32}", *(f"{len(results):>22,}" for results in columns.values()))
    for label, counted in rows.items():
        print(f"{label:32}", *(f"{share(results, counted):>22}" for results in columns.values()))


def print_hits_by_type(types: Sequence[str], results: Sequence[set[str]]) -> None:
    hits = Counter(kind for kind, found in zip(types, results, strict=True) if found)
    print("\nHits by ERRANT type")
    for kind, count in Counter(types).most_common(20):
        print(f"{kind:16} {count:6,} {hits[kind] / count:7.1%}")


def print_latency(cases: Sequence[list[Draft]]) -> None:
    times = []
    for drafts in random.Random(1).sample([case for case in cases if len(case) == 5], TIMED_CASES):
        start = time.perf_counter()
        warnings(drafts[0].tokens, drafts[0].locks, [draft.perturbation for draft in drafts])
        times.append((time.perf_counter() - start) * 1000)
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"\nFive variants, warm: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
    print(f"Load average: {os.getloadavg()[0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the data for tuning the rules")
    corpora, subsets = TUNING if parser.parse_args().tuning else HELD_OUT
    data = real_data()
    errors = [error for name in corpora for error in errors_put_back(data / "corpora" / name)]
    released = {
        name: list(released_variants(data / "robustgec" / name / "para.txt")) for name in subsets
    }
    columns = {"hits": codes([draft for _, draft in errors])}
    for name, cases in released.items():
        columns[f"false alarms, {name}"] = codes([draft for case in cases for draft in case])
    print_shares(columns)
    print_hits_by_type([kind for kind, _ in errors], columns["hits"])
    print_latency([case for cases in released.values() for case in cases])


if __name__ == "__main__":
    main()
