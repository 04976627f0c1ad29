"""How soon a careless reviewer is paused, and how often a careful one is, at the default settings.

The rule is simulated many times. With --real, a team of two also works through the real services,
on RobustGEC's cases. Every review counts, including the short one that follows a planted fault.
"""

import argparse
import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.data import ROOT, real_data
from spanlock import review
from tests.services.server import Server

SHARE, THRESHOLD, MINIMUM = 10, 70, 15
REVIEWS = 200
CAN_BE_SPOILED = 0.97  # About what benchmarks.faults finds in English.
GOLD_ITEM = (False, True, True, True, True)  # Whether each of its variants is valid.


class Reviewer(NamedTuple):
    """The chances that they reject a bad variant and pass a good one."""

    catches: float
    passes: float


REVIEWERS = {
    "passes everything": Reviewer(0, 1),
    "rejects everything": Reviewer(1, 0),
    "right 50% of the time": Reviewer(0.5, 0.5),
    "right 80% of the time": Reviewer(0.8, 0.8),
    "right 90% of the time": Reviewer(0.9, 0.9),
}


def paused_at(reviewer: Reviewer, rng: Random, *, has_gold: bool) -> int | None:
    """The number of the review after which they are paused, if it is one of the first 200."""
    results: list[tuple[bool, bool]] = []
    accuracy, done, without = review.Accuracy(), 0, 0
    missed_gold = False
    while done < REVIEWS:
        done += 1
        is_gold = has_gold and (missed_gold or rng.random() * 100 < SHARE)
        is_new = done <= review.FIRST_REVIEWS
        chance = review.fault_chance(accuracy.caught, without, SHARE) * CAN_BE_SPOILED
        is_planted = not (is_gold or is_new) and rng.random() * 100 < chance
        without = 0 if is_planted or is_new else without + 1
        if not (is_gold or is_planted):
            continue
        for is_valid in GOLD_ITEM if is_gold else (False,):
            passes = rng.random() < (reviewer.passes if is_valid else 1 - reviewer.catches)
            results.append((is_valid, passes))
        accuracy = review.Accuracy.of(results)
        missed_gold = is_gold and any(valid != passed for valid, passed in results[-5:])
        if review.pause_reason(accuracy, threshold=THRESHOLD, minimum=MINIMUM):
            return done
        done += is_planted
    return None


def summary(results: Sequence[int | None]) -> str:
    paused = sorted(filter(None, results))
    shares = (sum(at <= most for at in paused) / len(results) for most in (25, REVIEWS))
    when = f"{statistics.median(paused):g} | {paused[-1]}" if paused else "- | -"
    return " | ".join([*(f"{share:.2%}" for share in shares), when])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--real", action="store_true")
    options = parser.parse_args()
    print("| Reviewer | Gold | Paused within 25 | Within 200 | Median review | Latest |")
    for name, reviewer in REVIEWERS.items():
        for has_gold in (False, True):
            rng = Random(f"{name} {has_gold}")
            results = [paused_at(reviewer, rng, has_gold=has_gold) for _ in range(options.runs)]
            print(f"| {name} | {'yes' if has_gold else 'no'} | {summary(results)} |")
    if options.real:
        with tempfile.TemporaryDirectory() as folder:
            server = Server(Path(folder))
            server.env["PYTHONPATH"] = f"{ROOT}:{server.env.get('PYTHONPATH', '')}"
            server.manage("migrate")
            print(server.python(f"from benchmarks.quality_team import run; run('{real_data()}')"))


if __name__ == "__main__":
    main()
