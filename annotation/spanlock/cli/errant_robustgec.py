"""`errant_robustgec`: the flags and the layout of the RobustGEC authors' scorer.

It uses argparse, as theirs does, since click has no option that takes any number of values.
"""

# ruff: noqa: PLC0415 - the scorer is imported when the command runs, so that `-h` is quick.

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from spanlock.cli.scoring_options import prepare, warn
from spanlock.errors import SpanlockError

_MODES = {
    "dt": "score detection of tokens",
    "ds": "score detection of spans",
    "cs": "score correction of spans (the default)",
    "cse": "score correction of spans, and their error types",
}


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    try:
        _run(arguments)
    except (SpanlockError, OSError) as error:
        sys.exit(f"Error: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "errant_robustgec",
        description="Score a file of -S, -T and -P lines. Its text must be tokenised.",
    )
    add = parser.add_argument
    add("-file", type=Path, required=True, help="the file with sources, targets and predictions")
    add("-evallog", help="write each case's scores and its best and worst sentences to this file")
    add("-cat", type=int, choices=[1, 2, 3], help="add counts by operation, category or both")
    add("-b", "--beta", type=float, default=0.5, help="the weight of recall (default: 0.5)")
    modes = parser.add_mutually_exclusive_group()
    for mode, text in _MODES.items():
        modes.add_argument(f"-{mode}", dest="mode", action="store_const", const=mode, help=text)
    sizes = parser.add_mutually_exclusive_group()
    for size, text in (
        ("single", "with at most one token on each side"),
        ("multi", "with several tokens on either side"),
    ):
        text = f"count only edits {text}"
        sizes.add_argument(f"-{size}", dest="size", action="store_const", const=size, help=text)
    add("-filt", nargs="+", default=[], metavar="TYPE", help="leave out these error types")
    add("-start", type=int, help="the first case to score, counted from 0")
    add("-end", type=int, help="the case to stop before")
    add("-cache", help="has no effect: the cache is in SPANLOCK_CACHE_DIR")
    return parser


def _run(arguments: argparse.Namespace) -> None:
    from spanlock.cli.files import would_overwrite
    from spanlock.cli.progress import progress_bar
    from spanlock.files.inputs import input_file
    from spanlock.files.writing import write_text
    from spanlock.formats.corpus.sentences import CorpusOptions
    from spanlock.formats.predictions.reading import read_predictions
    from spanlock.formats.reading import Need, read
    from spanlock.reporting.authors_layout import evaluation_log, summary
    from spanlock.scoring import Settings
    from spanlock.scoring.respacing import look_raw
    from spanlock.scoring.scorer import score
    from spanlock.scoring.settings import Mode, Respace, Size, Tokenize

    if arguments.evallog and would_overwrite(Path(arguments.evallog), arguments.file):
        raise SpanlockError("-evallog would overwrite -file. Give another name.")
    jobs = prepare(None)
    settings = Settings(
        tokenize=Tokenize.NONE,
        respace=Respace.NEVER,
        beta=arguments.beta,
        mode=arguments.mode or Mode.CORRECTION,
        size=arguments.size or Size.ALL,
        ignore=tuple(arguments.filt),
    )
    file = input_file(arguments.file)
    # The authors' scorer runs English ERRANT on any text.
    cases = read([file], CorpusOptions(language="en"), need=Need.VARIANTS).cases()
    predictions = read_predictions(file, cases)
    if look_raw([sample.source for case in cases for sample in case.samples], predictions.lines):
        raise SpanlockError(
            "The predictions are not tokenised as their sources are. Tokenise them, or use"
            " `spanlock score`."
        )
    lines = iter(predictions.lines)
    rows = [(case, [next(lines) for _ in case.samples]) for case in cases]
    if not (rows := rows[arguments.start : arguments.end]):
        raise SpanlockError(f"-start and -end leave none of the file's {len(cases):,} cases.")
    cases = [case for case, _ in rows]
    with progress_bar("Scoring") as progress:
        report = score(
            cases,
            [line for _, outputs in rows for line in outputs],
            settings=settings,
            type_tier=arguments.cat,
            resamples=0,
            warnings=predictions.warnings,
            jobs=jobs,
            progress=progress,
        )
    warn(report.warnings)
    print(*summary(report, arguments.cat), sep="\n")
    if arguments.evallog:
        log = "".join(f"{line}\n" for line in evaluation_log(report, cases))
        write_text(Path(arguments.evallog), log)
