"""The paper's CPR experiment on a small tagger, with people's variants and with drafts.

Strict CRS moves steeply with recall, so each arm's KEEP bias is set to give the same recalls on the
test split. The base at those biases is the paper's KEEP-bias control. Every step leaves its result
in the work folder, so the same command goes on where it stopped.
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import click

from benchmarks.data import real_data
from spanlock.cases import Case
from spanlock.files.inputs import InputFile
from spanlock.files.writing import write_text
from spanlock.formats import reading
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sentences import Sentence
from spanlock.formats.jsonl import from_json, to_json
from spanlock.formats.release.splits import Splits, assign_splits
from spanlock.scoring import CaseResult, compare
from spanlock.synthetic.recipes import Recipe
from spanlock.training.settings import Settings, Start

if not find_spec("torch"):
    print("Skipped: this needs the train extra.", file=sys.stderr)
    raise SystemExit(0)

import torch

from spanlock.training.calibration import Dial
from spanlock.training.pretrained import find_device
from spanlock.training.runs import Run
from spanlock.training.tagger import Tagger

ENCODER = Start("sentence-transformers/all-MiniLM-L6-v2", tags=300)
BASE = Settings(learning_rate=3e-4, batch_tokens=768, dropout=False)
TUNING = Settings(epochs=1.0, learning_rate=1.5e-4, batch_tokens=768, dropout=False)
SPLITS = Splits(train=60, dev=20, test=20)
RECALLS, COMMON = (10, 15, 20), 15
WIDEST_BIAS, BISECTIONS = 6.0, 10
CONTROL = "KEEP bias"

# An arm's figures at each recall, and at the common one its results case by case.
Curve = dict[str, Any]


def bias_for(dial: Dial, cases: Sequence[Case], recall: float) -> float:
    """The KEEP bias that gives this `recall` on the originals, or comes nearest."""
    low, high = -WIDEST_BIAS, WIDEST_BIAS
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        is_bolder = dial.figure(cases, middle, "recall") > recall
        low, high = (middle, high) if is_bolder else (low, middle)
    return (low + high) / 2


@dataclass(frozen=True)
class Plan:
    epochs: float
    tuning_cases: int
    replayed: int
    kl_weight: float
    test_cases: int


@dataclass
class Experiment:
    work: Path
    plan: Plan
    seed: int
    device: str | None

    def step(self, name: str, do: Callable[[], Any]) -> Any:
        """What `do` gave when it first finished."""
        path = self.work / f"{name}.json"
        if not path.exists():
            print(f"Seed {self.seed}: {name} …", file=sys.stderr, flush=True)
            started = time.process_time()
            write_text(path, json.dumps({"result": do(), "cpu": time.process_time() - started}))
        return json.loads(path.read_text())["result"]

    def train(self, name: str, start: Start, cases: Sequence[Case], settings: Settings) -> str:
        run = Run(self.work / name, start, cases, replace(settings, seed=self.seed))
        self.step(f"train-{name}", lambda: sum(1 for _ in run.steps(self.device)))
        return name

    def tune(self, name: str, cases: Sequence[Case], weight: float) -> str:
        """Some of the base's own data is mixed in, or it would forget errors that it knew."""
        cases = [*cases, *_sample(learner_errors(), self.plan.replayed, 0)]
        settings = replace(TUNING, kl_weight=weight)
        return self.train(name, Start(str(self.work / "base")), cases, settings)

    def drafted(self, cases: Sequence[Case]) -> list[Case]:
        """The originals with the default drafts in the place of people's variants."""

        def do() -> list[Any]:
            bare = [Sentence.from_case(replace(case, variants=())) for case in cases]
            return [to_json(sentence.case) for sentence in Recipe(seed=self.seed).make(bare)]

        return list(map(from_json, self.step("variants-synthetic", do)))

    def dial(self, name: str) -> Dial:
        return Dial(Tagger.load(self.work / name).to(find_device(self.device)))

    def curve(self, name: str, test: Sequence[Case]) -> Curve:
        def do() -> Curve:
            dial = self.dial(name)
            reports = {it: dial.score(test, bias_for(dial, test, it)) for it in RECALLS}
            figures = {str(at): report.overall.scores.figures() for at, report in reports.items()}
            return figures | {"results": [it.as_dict() for it in reports[COMMON].results]}

        return self.step(f"curve-{name}", do)

    def run(self, train: Sequence[Case], test: Sequence[Case]) -> dict[str, Curve]:
        self.work.mkdir(exist_ok=True)
        plan, weight = self.plan, self.plan.kl_weight
        base = self.train("base", ENCODER, learner_errors(), replace(BASE, epochs=plan.epochs))
        curves = {CONTROL: self.curve(base, test)}
        curves["CPR"] = self.curve(self.tune("cpr", train, weight), test)
        synthetic = self.tune("synthetic", self.drafted(train), weight)
        curves["Synthetic CPR"] = self.curve(synthetic, test)
        curves["No KL"] = self.curve(self.tune("no-kl", train, 0), test)
        return curves


@cache
def learner_errors() -> list[Case]:
    """W&I's training sentences that have an error."""
    files = map(InputFile.from_path, sorted(real_data().glob("corpora/wi-train-*.m2")))
    return [s.case for file in files for s in reading.read([file]) if s.source != s.target]


def _sample(cases: Sequence[Case], size: int, seed: int) -> list[Case]:
    return Random(seed).sample(cases, min(size, len(cases)))


def print_results(runs: Sequence[dict[str, Curve]]) -> None:
    """Each cell is the mean over the seeds, with their range."""

    def spread(values: Sequence[float]) -> str:
        return f"{fmean(values):.1f}" + f" ({min(values):.1f} to {max(values):.1f})" * (
            len(runs) > 1
        )

    def gain(run: dict[str, Curve], arm: str) -> str:
        control, own = ([*map(CaseResult.from_dict, run[it]["results"])] for it in (CONTROL, arm))
        found = compare(control, own)["strict_crs"]
        return f"{found.difference:+.1f} ({found.low:.1f} to {found.high:.1f})"

    columns = {f"Strict CRS at recall {at}": (at, "strict_crs") for at in RECALLS}
    columns |= {f"{name} at {COMMON}": (COMMON, name) for name in ("recall", "f", "delta_f")}
    print(f"| Arm | {' | '.join(columns)} | Each seed's gain at {COMMON}, with its interval |")
    for arm in runs[0]:
        cells = [spread([run[arm][str(at)][key] for run in runs]) for at, key in columns.values()]
        print(f"| {arm} | {' | '.join(cells)} | {', '.join(gain(run, arm) for run in runs)} |")


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--seed", "seeds", multiple=True, default=[0, 1, 2], help="Repeatable.")
@click.option("--epochs", default=1.5, help="Of the base model.")
@click.option("--tuning-cases", default=3000, help="For each fine-tuning.")
@click.option("--replayed", default=8000, help="Sentences of W&I, mixed into each fine-tuning.")
@click.option("--kl-weight", default=16.0)
@click.option("--test-cases", default=1000, help="Drawn from the test split.")
@click.option("--threads", default=1)
@click.option("--device")
def main(work: Path, seeds: Sequence[int], threads: int, device: str | None, **given: Any) -> None:
    cases = read_benchmark_path(real_data() / "robustgec")
    torch.set_num_threads(threads)
    work.mkdir(parents=True, exist_ok=True)
    stated, path = json.dumps(given, sort_keys=True), work / "plan.json"
    if path.exists() and path.read_text() != stated:
        raise click.ClickException(f"{work} holds a run with other options: {path.read_text()}")
    path.write_text(stated)
    plan, named = Plan(**given), list(zip(cases, assign_splits(cases, SPLITS), strict=True))
    train = _sample([case for case, split in named if split == "train"], plan.tuning_cases, 0)
    test = _sample([case for case, split in named if split == "test"], plan.test_cases, 0)
    runs = [Experiment(work / f"seed-{it}", plan, it, device).run(train, test) for it in seeds]
    print(f"Seeds: {len(runs)}. Cases: {len(train):,} to fine-tune on, {len(test):,} to test on.")
    print_results(runs)


if __name__ == "__main__":
    main()
