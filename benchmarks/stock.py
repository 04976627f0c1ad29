"""Stock ERRANT as a yardstick, real pairs to try it on, and whole-process measurements."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from spanlock.cases import Pair
from spanlock.extraction.model import NAME, model_path
from spanlock.files.inputs import InputFile
from spanlock.files.text import read_lines, tidy
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.m2 import corrected, read_m2
from spanlock.locks import Lock

SUBSETS = ("tem8", "conll14", "bea19")
SPANLOCK = [sys.executable, "-c", "from spanlock.cli.main import main; main()"]


def using(checkout: Path | None) -> dict[str, str]:
    """The settings under which Python runs another checkout, on this environment's packages."""
    if not checkout:
        return {}
    roots = (str(checkout.resolve() / root) for root in ("annotation", "backend", "frontend"))
    return {"PYTHONPATH": os.pathsep.join(roots)}


def stock_annotator() -> Callable[[Pair], tuple[Lock, ...]]:
    """ERRANT as its manual uses it: its own pipeline, one sentence at a time."""
    import errant  # noqa: PLC0415 - slow
    import spacy  # noqa: PLC0415

    annotator = errant.load("en", spacy.load(model_path(), disable=["ner"]))

    def annotate(pair: Pair) -> tuple[Lock, ...]:
        edits = annotator.annotate(annotator.parse(pair.source), annotator.parse(pair.target))
        return tuple(Lock(edit.o_start, edit.o_end, edit.c_str, edit.type) for edit in edits)

    return annotate


def m2_pairs(path: Path) -> Iterator[Pair]:
    """Each sentence with each annotator's target."""
    file = InputFile.from_path(path)
    for block in read_m2(file):
        for annotator in sorted({edit.annotator for edit in block.annotations} or {0}):
            yield Pair(block.source, corrected(block, annotator, file)[0])


def real_pairs(data: Path) -> list[Pair]:
    """Every distinct pair of the corpora and the predictions whose sides differ."""

    def lines(path: str) -> list[str]:
        return list(read_lines(InputFile.from_path(data / path)))

    def sources(name: str) -> list[str]:
        return [block.source for block in read_m2(InputFile.from_path(data / "corpora" / name))]

    pairs = [pair for path in sorted(data.glob("corpora/*.m2")) for pair in m2_pairs(path)]
    for subset in SUBSETS:
        cases = read_benchmark_path(data / "robustgec" / subset / "para.txt")
        samples = [Pair(sample.source, sample.target) for case in cases for sample in case.samples]
        pairs += samples
        for system in ("harper", "synthetic"):
            outputs = lines(f"predictions/{system}.{subset}.txt")
            pairs += map(Pair, (sample.source for sample in samples), outputs)
    for reference in range(4):
        targets = lines(f"corpora/jfleg/dev.ref{reference}")
        pairs += map(Pair, lines("corpora/jfleg/dev.src"), targets)
    pairs += map(Pair, sources("bea19-dev.m2"), lines("predictions/t5-11b.bea19-dev.txt"))
    records = map(json.loads, lines("predictions/gpt-4.1.conll14-test.jsonl"))
    answers = (tidy(record["corrected_sentence"]) for record in records)
    pairs += map(Pair, sources("conll14-test.m2"), answers)
    return [pair for pair in dict.fromkeys(pairs) if pair.source != pair.target]


class Run(NamedTuple):
    """`megabytes` is the peak over all its processes, shared pages counted once; 0 off Linux."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s, {self.cpu_seconds:7.2f} CPU s, {self.megabytes:4.0f} MB"


def run(command: Sequence[object], folder: Path, settings: Mapping[str, str] | None = None) -> Run:
    """Run a command in a scratch folder, where stock ERRANT finds the model by its name."""
    if not (folder / NAME).exists():
        (folder / NAME).symlink_to(model_path())
    environment = {**os.environ, **(settings or {})}
    before, start, peak = os.times(), time.perf_counter(), 0.0
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        arguments = list(map(str, command))
        process = subprocess.Popen(
            arguments, cwd=folder, env=environment, stdout=output, stderr=errors
        )
        while process.poll() is None:
            peak = max(peak, _megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds, after = time.perf_counter() - start, os.times()
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{arguments} failed:\n{errors.read()}")
        return Run(seconds, sum(after[2:4]) - sum(before[2:4]), peak, output.read())


def _megabytes(pid: int) -> float:
    process = Path("/proc", str(pid))
    with suppress(OSError, IndexError):
        own = int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
        children = (process / "task" / str(pid) / "children").read_text().split()
        return own + sum(_megabytes(int(child)) for child in children)
    return 0
