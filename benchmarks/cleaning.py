"""How far real systems' figures move on each subset of RobustGEC when it is cleaned.

python -m benchmarks.cleaning

A system counts if the data folder has `predictions/NAME.SUBSET.txt`, with a line for every variant.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.data import real_data
from spanlock.cases import Case
from spanlock.checks.audit import CaseAudit, audit, clean
from spanlock.checks.registry import Level
from spanlock.files.inputs import InputFile
from spanlock.formats.predictions.reading import read_predictions
from spanlock.robustgec import load
from spanlock.scoring.scorer import score

FIGURES = ("f", "delta_f", "crs", "p_crs", "strict_crs", "strict_p_crs")


def versions(
    cases: Sequence[Case], audits: Sequence[CaseAudit]
) -> Iterator[tuple[str, Sequence[Case]]]:
    yield "whole", cases
    yield "--no-warnings", clean(cases, list(map(only_refusals, audits))).cases
    yield "cleaned", clean(cases, audits).cases


def only_refusals(result: CaseAudit) -> CaseAudit:
    variants = (
        replace(variant, findings=tuple(x for x in variant.findings if x.level is Level.REFUSAL))
        for variant in result.variants
    )
    return replace(result, variants=tuple(variants))


def print_rows(cases: Sequence[Case], audits: Sequence[CaseAudit], path: Path) -> None:
    for version, kept in versions(cases, audits):
        predictions = read_predictions(InputFile.from_path(path), kept)
        figures = score(kept, predictions.lines, resamples=0).overall.scores.figures()
        counts = f"{len(kept):,} | {sum(len(case.variants) for case in kept):,}"
        cells = " | ".join(f"{figures[name]:.1f}" for name in FIGURES)
        print(f"| {path.stem} | {version} | {counts} | {cells} |", flush=True)


def main() -> None:
    data = real_data()
    everything = load(data / "robustgec")
    print("| System and subset | Benchmark | Cases | Variants |", " | ".join(FIGURES), "|")
    for subset in dict.fromkeys(case.subset for case in everything):
        cases = [case for case in everything if case.subset == subset]
        audits = list(audit(cases))
        for path in sorted((data / "predictions").glob(f"*.{subset}.txt")):
            if not path.name.startswith("synthetic."):
                print_rows(cases, audits, path)


if __name__ == "__main__":
    main()
