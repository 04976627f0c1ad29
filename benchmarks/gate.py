"""Mutation testing of the gate: broken correctors must fail it, and honest ones must pass.

Each is built from Harper, which is also the baseline, and probed with the default settings on
sentences of BEA-19, with and without their references. A trial draws other sentences.
"""

from functools import cache
from random import Random

import click

import spanlock
from benchmarks import mutants
from benchmarks.data import real_data
from benchmarks.harper import Harper
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.languages import ENGLISH
from spanlock.probing.result import Probe
from spanlock.scoring.gate import gate


def failures_by_chance(probe: Probe, deals: int) -> int:
    """Each case's two results are dealt at random to two systems, which are thereby equal."""
    pairs = list(zip(probe.system.results, probe.baseline.results, strict=True))
    rng = Random(0)
    dealt = (zip(*(rng.sample(pair, 2) for pair in pairs), strict=True) for _ in range(deals))
    return sum(not gate(one, other).passed for one, other in dealt)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--sentences", "size", default=500)
@click.option("--trials", default=1, help="Of each corrector.")
@click.option("--seed", default=0, help="Of the first trial.")
@click.option("--only", multiple=True, help="Only the correctors whose name holds this.")
@click.option("--deals", default=0, help="Of each honest pair's results to two equal systems.")
def main(size: int, trials: int, seed: int, deals: int, only: tuple[str, ...]) -> None:
    cases = read_benchmark_path(real_data() / "robustgec" / "bea19")
    pairs = [(it.original.source, it.original.target) for it in cases if it.original.target]
    raw = [(ENGLISH.detokenize(source), ENGLISH.detokenize(target)) for source, target in pairs]
    harper = Harper()
    real = cache(lambda text: harper.correct([text])[0])
    print("| Trial | Kind | Corrector | Without references | With references |")
    for trial in range(seed, seed + trials):
        sample = Random(trial).sample(raw, size)
        both = [
            ("broken", name, it, real) for name, it in mutants.broken(real, trial, size).items()
        ]
        both += [("honest", name, *it) for name, it in mutants.honest(real, trial).items()]
        for kind, name, system, baseline in both:
            if only and not any(part in f"{kind} {name}" for part in only):
                continue
            cells = []
            for sentences in ([source for source, _ in sample], sample):
                probe = spanlock.probe(sentences, system, baseline, seed=trial)
                failed = [it.name for it in probe.gate.conditions if it.passed is False]
                cells.append(", ".join(failed) or "passed")
                if kind == "honest" and deals:
                    cells[-1] += f" ({failures_by_chance(probe, deals)} of {deals} deals fail)"
            print(f"| {trial} | {kind} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
