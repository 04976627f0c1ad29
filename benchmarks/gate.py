"""Mutation testing of the gate: broken correctors must fail it, and honest ones must pass.

Each is built from Harper, which is also the baseline, and probed with the default settings on
sentences of BEA-19, with and without their references. A trial draws other sentences.
"""

from dataclasses import replace
from functools import cache
from random import Random
from types import SimpleNamespace

import click

from benchmarks import mutants
from benchmarks.data import real_data
from benchmarks.harper import Harper
from spanlock.cli.scoring_options import prepare
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.reading import Need, Rows, read
from spanlock.languages import ENGLISH
from spanlock.probing.result import Probe
from spanlock.probing.running import run
from spanlock.probing.text import Text
from spanlock.scoring.gate import gate
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.recipes import Recipe


def corrector(function: mutants.Corrector) -> Corrector:
    system = SimpleNamespace(correct=lambda sentences: map(function, sentences))
    return Corrector(system, "a mutant", raw_text=True)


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
@click.option("--saved", "is_saved", is_flag=True, help="Make a trial's variants once, as in CI.")
def main(
    size: int, trials: int, seed: int, deals: int, is_saved: bool, only: tuple[str, ...]
) -> None:
    cases = read_benchmark_path(real_data() / "robustgec" / "bea19")
    pairs = [(it.original.source, it.original.target) for it in cases if it.original.target]
    raw = [(ENGLISH.detokenize(source), ENGLISH.detokenize(target)) for source, target in pairs]
    prepare(1)
    harper = Harper()
    real = cache(lambda text: harper.correct([text])[0])
    print("| Trial | Kind | Corrector | Without references | With references |")
    baseline = corrector(real)
    for trial in range(seed, seed + trials):
        sample, recipe = Random(trial).sample(raw, size), Recipe(seed=trial)
        inputs = ([(source, None) for source, _ in sample], sample)
        texts = [Text.of(read(Rows(it, "BEA-19"), CorpusOptions(), need=Need.ANY)) for it in inputs]
        if is_saved:
            texts = [
                replace(it, sentences=run(it, [baseline], recipe, None).sentences) for it in texts
            ]
        kinds = [("broken", name) for name in mutants.broken(real, trial, size)]
        for kind, name in [*kinds, *(("honest", name) for name in mutants.honest(real, trial))]:
            if only and not any(part in f"{kind} {name}" for part in only):
                continue
            cells = []
            for text in texts:
                # Some keep a state, so each probe gets new ones.
                broken = mutants.broken(real, trial, size).get(name)
                new, old = (broken, real) if broken else mutants.honest(real, trial)[name]
                probe = run(
                    text,
                    [corrector(new), baseline if old is real else corrector(old)],
                    recipe,
                    None,
                )
                failed = [it.name for it in probe.gate.conditions if it.passed is False]
                cells.append(", ".join(failed) or "passed")
                if kind == "honest" and deals:
                    cells[-1] += f" ({failures_by_chance(probe, deals)} of {deals} deals fail)"
            print(f"| {trial} | {kind} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
