"""`spanlock stats`."""

# ruff: noqa: PLC0415 - the scorer is imported when the command runs, so that `--help` is quick.

import json
from pathlib import Path

import click

from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.scoring_options import EXISTING, jobs_option, prepare
from spanlock.formats.corpus.sentences import CorpusOptions


@click.command("stats", cls=GroupedCommand, epilog="spanlock stats benchmark.jsonl --latex")
@click.argument("paths", metavar="BENCHMARK...", type=EXISTING, nargs=-1, required=True)
@Heading.OUTPUT.option("--json", "form", flag_value="json", help="Print the result as JSON.")
@Heading.OUTPUT.option(
    "--latex",
    "form",
    flag_value="latex",
    help="Print the tables as LaTeX, for the booktabs package.",
)
@Heading.OUTPUT.option(
    "--markdown-tables", "form", flag_value="markdown", help="Print the tables as Markdown."
)
@reading_options()
@jobs_option
def command(
    paths: tuple[Path, ...], form: str | None, reading: CorpusOptions, jobs: int | None
) -> None:
    """Describe a benchmark or a corpus: cases, lengths, errors, perturbations and provenance."""
    from spanlock.cli.score_tables import Terminal
    from spanlock.formats.reading import read
    from spanlock.reporting import markup
    from spanlock.reporting.statistics import statistics, tables

    jobs = prepare(jobs)
    with noting() as note:
        cases = read(paths, reading, warn=note).cases()
    data = statistics(cases, jobs)
    if form == "json":
        click.echo(json.dumps(data, indent=2))
        return
    for table in tables(data):
        titled = table._replace(header=[table.title, *table.header[1:]])
        if form:
            write = markup.latex_table if form == "latex" else markup.markdown_table
            click.echo(f"{write(titled)}\n")
        else:
            Terminal().table(table)
