"""What `score`, `compare` and `edits` share. It imports nothing slow: `--help` is quick."""

import atexit
import gc
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spanlock.cli.help_pages import Heading
from spanlock.cli.parameters import finite
from spanlock.cli.reading import Command, noting, reading_options
from spanlock.errors import InputError

if TYPE_CHECKING:
    from spanlock.scoring import Benchmark
    from spanlock.scoring.gate import Gate

EXISTING = click.Path(exists=True, path_type=Path)
GATE_FAILED = 3  # 1 and 2 mean bad input.
SETTINGS = ("tokenize", "respace", "beta", "mode", "size", "ignore", "metric")

jobs_option = Heading.OTHER.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Run this many processes in parallel.  [default: one per core, up to 3]",
)
json_option = Heading.OUTPUT.option(
    "--json", "as_json", is_flag=True, help="Print the result as JSON."
)
min_strict_crs_option = Heading.GATE.option(
    "--min-strict-crs",
    type=click.FloatRange(0, 100),
    callback=finite,
    metavar="X",
    help="Fail, with exit status 3, if the system's strict CRS is below X. Strict CRS is the"
    " percentage of cases whose variants all get the same corrections as the original.",
)
_OPTIONS = [
    Heading.SCORING.option(
        "--column",
        metavar="NAME",
        help="Read the predictions from this column or JSON key.  [default: detected]",
    ),
    Heading.SCORING.option(
        "--tokenize",
        type=click.Choice(["spacy", "none"]),
        help="Tokenise all text with spaCy first, as was done for RobustGEC's published scores, or"
        " leave it as it is.  [default: spacy, or none for a corpus without variants]",
    ),
    Heading.SCORING.option(
        "--respace",
        type=click.Choice(["auto", "always", "never"]),
        help="Add spaces to predictions where their sources have them, for example before a comma."
        " With auto, this is done only if the predictions look like ordinary, untokenised text. "
        " [default: auto]",
    ),
    Heading.SCORING.option(
        "--metric",
        type=click.Choice(["errant", "maxmatch"]),
        help="For an M2 file, compute only this metric.  [default: both]",
    ),
    Heading.SCORING.option(
        "--beta",
        type=float,
        metavar="B",
        help="Set the F-score's beta. Values below 1 give precision more weight than recall. "
        " [default: 0.5]",
    ),
    Heading.SCORING.option(
        "--mode",
        type=click.Choice(["cs", "cse", "ds", "dt"]),
        help="Choose what an edit must share with the reference: its span and correction (cs), also"
        " its error type (cse), only its span (ds), or only each token that it changes (dt). "
        " [default: cs]",
    ),
    Heading.SCORING.option(
        "--size",
        type=click.Choice(["all", "single", "multi"]),
        help="Count all edits, only those with at most one token on each side (single), or"
        " only the others (multi).  [default: all]",
    ),
    Heading.SCORING.option(
        "--ignore",
        multiple=True,
        metavar="TYPE",
        help="Leave out an error type, such as R:SPELL. You can repeat this option.",
    ),
    Heading.INTERVALS.option(
        "--resamples",
        type=click.IntRange(0, 1_000_000),
        default=1000,
        show_default=True,
        metavar="N",
        help="Draw this many bootstrap samples of the cases for the 95% intervals. With 0, there"
        " are no intervals.",
    ),
    Heading.INTERVALS.option(
        "--seed",
        type=click.IntRange(min=0),
        default=1,
        show_default=True,
        metavar="N",
        help="Set the random seed. The same seed gives the same intervals.",
    ),
    jobs_option,
]


def scoring_options(command: Command) -> Command:
    return json_option(settings_options(command))


def settings_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return reading_options()(command)


def given_settings(options: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Settings` that the user set."""
    return {name: options[name] for name in SETTINGS if options[name] is not None}


def open_benchmark(
    paths: Sequence[Path], options: dict[str, Any], predictions: Sequence[Path] = ()
) -> "Benchmark":
    """`predictions` are looked at only to see whether they were given in its place."""
    from spanlock.scoring import Benchmark  # noqa: PLC0415

    with noting(may_skip=False):
        try:
            return Benchmark(*paths, options=options["reading"])
        except InputError:
            for path in predictions:
                with suppress(InputError):
                    Benchmark(path, options=options["reading"])
                    raise click.UsageError(
                        f"The arguments seem to be swapped: {path} is a benchmark, and {paths[0]}"
                        " is not. Give the benchmark first, and the predictions after it."
                    ) from None
            raise


def prepare(jobs: int | None) -> int:
    """Set this process up for extraction, and say how many processes to use."""
    from spanlock.extraction import do_without_torch  # noqa: PLC0415
    from spanlock.extraction.workers import collect_garbage_seldom, default_jobs  # noqa: PLC0415

    do_without_torch()
    collect_garbage_seldom()
    atexit.register(gc.freeze)
    return jobs or default_jobs()


def prepare_to_score(options: dict[str, Any]) -> int:
    """As `prepare`, and start loading the model, which then runs until the command ends."""
    from spanlock.extraction.head_start import head_start  # noqa: PLC0415

    jobs = prepare(options["jobs"])
    if options["metric"] != "maxmatch":
        click.get_current_context().with_resource(head_start(jobs))
    return jobs


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)


def end_with(gate: "Gate", as_json: bool) -> None:
    """Say why in the last line, and exit with 3 unless the gate was passed."""
    click.echo(gate.reason, err=as_json)
    if not gate.passed:
        raise SystemExit(GATE_FAILED)
