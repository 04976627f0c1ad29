"""How a probe of RobustGEC's originals, without their targets, agrees with people's variants.

Each SPEC is probed alone. Beside each strict CRS stand its flips, new words and replaced words.
"""

import time
from collections.abc import Sequence

import click
import numpy as np

from benchmarks.data import real_data
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.reading import Need, Rows, read
from spanlock.probing.running import run
from spanlock.probing.text import Text
from spanlock.scoring import score
from spanlock.specs import load_system, name_of
from spanlock.synthetic.correctors import Corrector
from spanlock.synthetic.recipes import Recipe
from spanlock.systems import Answer


class Timed:
    def __init__(self, spec: str) -> None:
        self.system, self.seconds = load_system(spec), 0.0
        self.raw_text = getattr(self.system, "raw_text", False)
        self.batch_size = getattr(self.system, "batch_size", 32)

    def correct(self, sentences: Sequence[str], /) -> list[str | Answer]:
        started = time.process_time()
        answers = list(self.system.correct(sentences))
        self.seconds += time.process_time() - started
        return answers


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True)
@click.option("--every", default=10, help="Take every Nth case.")
def main(specs: tuple[str, ...], every: int) -> None:
    cases = read_benchmark_path(real_data() / "robustgec")[::every]
    sources = [sample.source for case in cases for sample in case.samples]
    rows = Rows([(case.original.source, None) for case in cases], "RobustGEC")
    text = Text.of(read(rows, CorpusOptions(), need=Need.ANY))
    print(f"{len(cases)} cases.")
    print("| System | People's | Probe's | Causes, people's | Causes, probe's | Own CPU s |")
    figures = []
    for spec in specs:
        corrector = Corrector(timed := Timed(spec), name_of(spec))
        started = time.process_time()
        probe = run(text, [corrector], Recipe(), None)
        own = time.process_time() - started - timed.seconds
        report = score(cases, corrector.outputs(sources), resamples=0)
        figures.append((report.overall.scores.figures()["strict_crs"], probe.strict_crs))
        causes = (list(it.values()) for it in (report.overall.causes, probe.causes))
        cells = [corrector.name, *figures[-1], *causes, f"{own:.0f}"]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    if len(specs) < 2:
        return
    people, probed = np.array(figures).T
    ranks = np.corrcoef(people.argsort().argsort(), probed.argsort().argsort())[0, 1]
    print(f"Pearson {np.corrcoef(people, probed)[0, 1]:.2f}, Spearman {ranks:.2f}")


if __name__ == "__main__":
    main()
