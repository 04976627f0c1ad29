"""`spanlock predict`: run a system over a benchmark."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

import spanlock
from spanlock.cli.files import check_output, force_option
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.progress import progress_bar
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.system_options import (
    LOG_EVERY_SECONDS,
    SystemOptions,
    running,
    say,
    settings_of,
    system_option,
    system_options,
)
from spanlock.errors import SpanlockError
from spanlock.files.writing import write_atomically
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.predictions.writing import write_predictions
from spanlock.formats.reading import Need, read
from spanlock.languages import Language
from spanlock.specs import load_system, parse_spec, takes_prompt
from spanlock.systems import Answer, Journal, check_answered, prompts
from spanlock.systems.protocol import PredictionError


@click.command(
    "predict",
    cls=GroupedCommand,
    epilog="spanlock predict benchmark.jsonl --system cmd:./correct -o predictions.txt",
)
@click.argument("benchmark", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@system_option("spec")
@Heading.OUTPUT.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="Write the predictions here, not to standard output. If the run stops, run the same"
    " command again to continue it.",
)
@force_option
@Heading.OUTPUT.option(
    "--allow-unanswered",
    is_flag=True,
    help="Write the predictions even if more than 2% of the sentences got an empty, refused or"
    " incomplete reply. These are scored as uncorrected.",
)
@system_options
@reading_options()
def command(
    benchmark: tuple[Path, ...],
    spec: str,
    output: Path,
    force: bool,
    allow_unanswered: bool,
    systems: SystemOptions,
    reading: CorpusOptions,
) -> None:
    """Run a system on BENCHMARK, and write one prediction per line.

    BENCHMARK is anything that `spanlock score` takes, a release's input file, or a file with one
    sentence per line.
    """
    systems.check([spec])
    check_output(output, *benchmark, name="--output", force=force)
    is_resumable = output != Path("-") and (output.is_file() or not output.exists())
    with noting(may_skip=False) as note:
        given = spanlock.Benchmark.of(
            read(benchmark, reading, need=Need.SOURCES, warn=note, every_line=True)
        )
    language = given.language
    journal = _journal(output, spec, systems, language) if is_resumable else None
    if journal and journal.is_former and takes_prompt(spec) and "prompt" not in systems.named:
        _check_language(journal, language, force)
    try:
        with _progress() as progress, running(progress) as monitor:
            system = load_system(spec, monitor, language, systems.of(spec))
            answers = spanlock.predict(
                given,
                system,
                raw_text=systems.raw_text,
                allow_unanswered=True,  # Checked below, with advice for the command line.
                journal=journal,
                monitor=monitor,
            )
        if not allow_unanswered:
            _check_answered(answers)
    except BaseException:
        if journal and journal.path.exists():
            click.echo(f"The answers so far are kept in {journal.path}.", err=True)
        raise
    with write_atomically(output) as file:
        file.writelines(write_predictions([it.line for it in answers], output.name))
    if journal:
        journal.path.unlink(missing_ok=True)


def _journal(output: Path, spec: str, systems: SystemOptions, language: Language) -> Journal:
    """The journal beside the output. It names the prompt that a model brings with it."""
    kind, name = parse_spec(spec)
    own = prompts.of_model(name) if kind == "hf" and "prompt" not in systems.named else None
    changes = {} if own in (None, prompts.SEQ2SEQ) else {"prompt": own}
    options = systems.of(spec, **changes)
    unlimited = systems.of(spec, max_new_tokens=None, **changes)
    return Journal(
        output.with_name(f"{output.name}.partial"),
        settings=f"{settings_of(spec, unlimited)} {language.name}",
        limit=getattr(options, "max_new_tokens", None),
        former_settings=settings_of(spec, options),
    )


def _check_language(journal: Journal, language: Language, force: bool) -> None:
    """The default prompt names the language."""
    doubt = f"{journal.path} is from Spanlock 0.2, which did not record the prompt's language."
    if not (language.is_english or force):
        raise SpanlockError(
            f"{doubt} If that run was in {language.name} too, add --force to continue it. If not,"
            " repeat it in its own --language, or delete the file to start again."
        )
    say(f"{doubt} The language is assumed to be {language.name}.")


def _check_answered(answers: Sequence[Answer]) -> None:
    try:
        check_answered(answers)
    except PredictionError as error:
        raise PredictionError(
            f"{error} Repeat the command to ask for the missing answers again. With"
            " --allow-unanswered, they are scored as uncorrected and counted in the report.",
            error.setting,
        ) from None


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
