"""Whether Spanlock gives stock ERRANT's edits on every real pair, and every expected figure.

python -m benchmarks.exactness [--only figures|edits] [--answers FILE]

Stock ERRANT takes about half an hour. With --answers, what it finds is kept for the next run.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import real_data
from benchmarks.stock import SUBSETS, real_pairs, stock_annotator
from spanlock.cases import Pair
from spanlock.cli.progress import track
from spanlock.extraction import extract
from spanlock.extraction.workers import default_jobs
from spanlock.locks import Lock
from spanlock.scoring import Benchmark, Settings, score

Check = tuple[bool, str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["figures", "edits"])
    parser.add_argument("--answers", type=Path, help="keep it outside the repository")
    arguments = parser.parse_args()
    data, failed = real_data(), False
    with TemporaryDirectory() as scratch:
        answers = arguments.answers or Path(scratch, "answers.jsonl")
        parts = {"figures": _figures(data), "edits": _edits(real_pairs(data), answers)}
        for name in [arguments.only] if arguments.only else parts:
            for holds, text in parts[name]:
                print("ok   " if holds else "WRONG", text, flush=True)
                failed |= not holds
    sys.exit(failed)


def _figures(data: Path) -> Iterator[Check]:
    jobs = default_jobs()
    for row in json.loads((data / "expected" / "robustgec_scores.json").read_text()):
        benchmark = Benchmark(data / row["benchmark"])
        predictions = benchmark.read(data / row["predictions"])
        ours = benchmark.score(predictions, settings=Settings(tokenize=row["tokenize"]), jobs=jobs)
        found = ours.as_dict()
        holds = all(
            want.items() <= found[key].items() if isinstance(want, dict) else want == found[key]
            for key, want in row["scores"].items()
        )
        yield holds, f"{row['predictions']}, --tokenize {row['tokenize']}"

    def against_m2(reference: str, name: str) -> dict[str, float]:
        benchmark = Benchmark(data / "corpora" / reference)
        report = benchmark.score(benchmark.read(data / "predictions" / name), jobs=jobs)
        return dict(report.as_dict()["original"])

    t5 = against_m2("bea19-dev.m2", "t5-11b.bea19-dev.txt")
    yield (t5["tp"], t5["fp"], t5["fn"], t5["f"]) == (3815, 2441, 3646, 58.72), f"T5: {t5}"
    gpt = against_m2("conll14-test.m2", "gpt-4.1.conll14-test.jsonl")
    yield gpt["f"] >= 58, f"GPT-4.1, raw text: {gpt}"
    for subset in SUBSETS:
        cases = Benchmark(data / "robustgec" / subset / "para.txt").cases
        raw = [detokenize(sample.target) for case in cases for sample in case.samples]
        figures = score(cases, raw, jobs=jobs).overall.scores.figures()
        text = f"{subset}'s targets, detokenised: F0.5 {figures['f']}, lower {figures['lower_f']}"
        yield figures["f"] >= 99.5, text


def detokenize(text: str) -> str:
    """Tokens as a person would type them."""
    text = re.sub(r'" ([^"]*?) "', r'"\1"', text)
    text = re.sub(r"(?<=\w) - (?=\w)", "-", text)
    text = re.sub(r" (?=(?:[,.;:?!)%\]]+|n't|'(?:s|m|d|re|ve|ll))(?:[ \"]|$))", "", text)
    return re.sub(r"([(\[$]) ", r"\1", text).replace("can not", "cannot")


def _edits(pairs: list[Pair], path: Path) -> Iterator[Check]:
    stock = _stock_answers(pairs, path)
    found = zip(pairs, extract(pairs, jobs=default_jobs()), strict=True)
    wrong = [pair for pair, edits in track(found, "Spanlock", len(pairs)) if edits != stock[pair]]
    yield not wrong, f"typed edits differ on {len(wrong)} of {len(pairs):,} pairs {wrong[:3]}"
    found = zip(pairs, extract(pairs, jobs=default_jobs(), typed=False), strict=True)
    wrong = [
        pair
        for pair, edits in track(found, "Without types", len(pairs))
        if edits != tuple(replace(it, type="") if it.is_corrected else it for it in stock[pair])
    ]
    yield not wrong, f"untyped edits differ on {len(wrong)} of {len(pairs):,} pairs {wrong[:3]}"


def _stock_answers(pairs: list[Pair], path: Path) -> dict[Pair, tuple[Lock, ...]]:
    with path.open("a+", encoding="utf-8") as file:
        file.seek(0)
        answers = {
            Pair(source, target): tuple(Lock(*edit) for edit in edits)
            for source, target, edits in map(json.loads, file)
        }
        if missing := [pair for pair in pairs if pair not in answers]:
            annotate = stock_annotator()
            for pair in track(missing, "Stock ERRANT", len(missing)):
                answers[pair] = annotate(pair)
                edits = list(map(astuple, answers[pair]))
                print(json.dumps([pair.source, pair.target, edits]), file=file)
    return answers


if __name__ == "__main__":
    main()
