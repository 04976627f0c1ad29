"""`spanlock predict`: run a system over a benchmark."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from spanlock.cli.files import check_output, force_option
from spanlock.cli.progress import progress_bar
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.system_options import (
    LOG_EVERY_SECONDS,
    check_given,
    options_for,
    running,
    settings_of,
    system_options,
)
from spanlock.files.writing import write_atomically
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.predictions.writing import write_predictions
from spanlock.formats.reading import Need, read
from spanlock.languages import get_language
from spanlock.specs import FORMS, load_system, parse_spec
from spanlock.systems import Journal, predict, prompts


@click.command()
@click.argument("benchmark", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--system", "spec", required=True, metavar="SPEC", help=f"{', '.join(FORMS.values())}."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="Write here, not to standard output. The same command then resumes a run that stopped.",
)
@force_option
@system_options
@reading_options(runs_systems=True)
def command(
    benchmark: tuple[Path, ...],
    spec: str,
    output: Path,
    force: bool,
    raw_text: bool | None,
    reading: CorpusOptions,
    **given: Any,
) -> None:
    """Run a system over BENCHMARK, and write one prediction a line.

    BENCHMARK is anything that `spanlock score` takes, a release's inputs, or sentences alone.
    """
    check_given([spec], given)
    options = options_for(spec, given)
    check_output(output, *benchmark, name="--output", force=force)
    is_resumable = output != Path("-") and (output.is_file() or not output.exists())
    with noting(may_skip=False) as note:
        cases = read(benchmark, reading, need=Need.SOURCES, warn=note, every_line=True).cases()
    sources = [sample.source for case in cases for sample in case.samples]
    language = get_language(cases[0].language)
    journal = _journal(output, spec, options) if is_resumable else None
    try:
        with _progress() as progress, running(progress) as monitor:
            system = load_system(spec, monitor, language, **options)
            answers = predict(
                system,
                sources,
                raw_text=raw_text,
                language=language,
                journal=journal,
                monitor=monitor,
            )
    except BaseException:
        if journal and journal.path.exists():
            click.echo(f"The answers so far are kept in {journal.path}.", err=True)
        raise
    with write_atomically(output) as file:
        file.writelines(write_predictions([answer.text for answer in answers], output.name))
    if journal:
        journal.path.unlink(missing_ok=True)


def _journal(output: Path, spec: str, options: dict[str, Any]) -> Journal:
    """The journal beside the output. It names the prompt that a model brings with it."""
    kind, name = parse_spec(spec)
    own = prompts.of_model(name) if kind == "hf" and "prompt" not in options else None
    chosen = options if own in (None, prompts.SEQ2SEQ) else options | {"prompt": own}
    return Journal(output.with_name(f"{output.name}.partial"), settings_of(spec, chosen))


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. A cluster's log gets a line now and then."""
    logged = time.monotonic()

    def log(done: int, total: int) -> None:
        nonlocal logged
        if time.monotonic() - logged >= LOG_EVERY_SECONDS:
            logged = time.monotonic()
            click.echo(f"{done:,} of {total:,} sentences done.", err=True)

    with progress_bar("Predicting") as advance:
        yield advance if sys.stderr.isatty() else log
