"""How many variants break each SPEC: by plain `perturb`, and after a search against each of them.

The originals are an even sample of RobustGEC's.
"""

from dataclasses import replace
from pathlib import Path

import click

from benchmarks.data import real_data
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.jsonl import write_jsonl
from spanlock.scoring.scorer import score
from spanlock.specs import load_system, name_of
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.recipes import Recipe
from spanlock.synthetic.search import BUDGET, Search


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
@click.option("--every", default=20, help="Take every Nth case.")
@click.option("--budget", default=BUDGET)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for the variants.")
def main(specs: tuple[str, ...], every: int, budget: int, keep: Path | None) -> None:
    released = read_benchmark_path(real_data() / "robustgec")[::every]
    sentences = [replace(Sentence.from_case(case), variants=()) for case in released]
    systems = {name_of(spec): load_system(spec) for spec in specs}
    judges = [Corrector(system, name) for name, system in systems.items()]
    print(
        f"| Variants | Cases | {' | '.join(f'Break {name}' for name in systems)} | Calls a find |"
    )
    for number, name in enumerate([None, *systems]):
        search = Search([Corrector(systems[name], name)], budget) if name else None
        cases = [it.case for it in Recipe(search=search).make(sentences) if len(it.variants) == 5]
        sources = [sample.source for case in cases for sample in case.samples]
        reports = (score(cases, judge.outputs(sources), resamples=0) for judge in judges)
        shares = [f"{100 - it.overall.scores.figures()['strict_p_crs']:.1f}%" for it in reports]
        cost = f"{search.correctors[0].calls / search.finds.total():.1f}" if search else "-"
        print(f"| {name or 'Plain'} | {len(cases)} | {' | '.join(shares)} | {cost} |", flush=True)
        if keep:
            (keep / f"{number}.jsonl").write_bytes(b"".join(write_jsonl(cases)))


if __name__ == "__main__":
    main()
