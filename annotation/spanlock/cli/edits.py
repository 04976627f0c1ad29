"""`spanlock edits`."""

# ruff: noqa: PLC0415 - extraction is imported when the command runs, so that `--help` is quick.

import sys
from itertools import islice
from pathlib import Path

import click

from spanlock.cases import Pair
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.reading import reading_options
from spanlock.cli.scoring_options import EXISTING, jobs_option, prepare, warn
from spanlock.formats.corpus.sentences import CorpusOptions


@click.command(
    "edits", cls=GroupedCommand, epilog="spanlock edits sources.txt targets.txt > edits.m2"
)
@click.argument("source", type=EXISTING)
@click.argument("targets", metavar="TARGET...", type=EXISTING, nargs=-1, required=True)
@Heading.OUTPUT.option(
    "--tokenize",
    type=click.Choice(["spacy", "none"]),
    help="Tokenise all text with spaCy first, or leave it as it is. Raw text needs spacy. "
    " [default: none]",
)
@reading_options("encoding", "language")
@jobs_option
def command(
    source: Path,
    targets: tuple[Path, ...],
    tokenize: str | None,
    reading: CorpusOptions,
    jobs: int | None,
) -> None:
    """Write the edits between parallel files as M2, as errant_parallel does.

    Each file has one sentence per line. Each TARGET becomes one annotator.
    """
    from spanlock.cli.progress import track
    from spanlock.formats.m2 import format_block
    from spanlock.languages import get_language
    from spanlock.languages.detection import language_of, names

    jobs = prepare(jobs)
    sources = _read(source, reading)
    columns = [sources, *(_read(target, reading, len(sources), source) for target in targets)]
    if reading.language:
        language = get_language(reading.language)
    elif not (language := language_of(sources, str(source))).is_english:
        warn([f"{source}: The text is read as {names([language])}."])
    if tokenize == "spacy" or language.by_character:
        columns = list(map(language.retokenize, columns))
    rows = [row for row in zip(*columns, strict=True) if row[0]]
    if skipped := len(sources) - len(rows):
        first = sources.index("") + 1
        warn([f"{source}: empty lines get no M2 block: {skipped:,}, the first on line {first}."])
    found = language.extract(
        (Pair(row[0], target) for row in rows for target in row[1:]), jobs=jobs
    )
    output = sys.stdout.buffer
    for row in track(rows, "Extracting", len(rows)):
        output.write(format_block(row[0], *islice(found, len(targets))).encode())
    output.flush()


def _read(
    path: Path, reading: CorpusOptions, expected: int = 0, source: Path | None = None
) -> list[str]:
    """The file's sentences. Blank lines at its end count only as far as the source has lines."""
    from spanlock.files.inputs import input_file
    from spanlock.files.text import read_lines, tidy
    from spanlock.formats.predictions.checks import Prediction, check_length

    file = input_file(path)
    lines = list(map(tidy, read_lines(file, reading.encoding).raw()))
    while len(lines) > expected and not lines[-1]:
        lines.pop()
    if source and len(lines) != expected:
        detail = (
            f"It has {len(lines):,} lines, but {source} has {expected:,}. They must have the same"
            " number of lines."
        )
        raise file.error("unequal_lengths", detail)
    for number, line in enumerate(lines, 1):
        check_length(file, Prediction(line, number))
    return lines
