"""`spanlock stats`."""

# ruff: noqa: PLC0415 - the scorer is imported when the command runs, so that `--help` is quick.

import json
from pathlib import Path
from typing import Any

import click

from spanlock.cli.parameters import language_option
from spanlock.cli.scoring_options import EXISTING, jobs_option, prepare


@click.command("stats")
@click.argument("paths", metavar="BENCHMARK...", type=EXISTING, nargs=-1, required=True)
@click.option("--json", "form", flag_value="json", help="Write JSON instead of tables.")
@click.option("--latex", "form", flag_value="latex", help="Write booktabs tables.")
@click.option("--markdown", "form", flag_value="markdown", help="Write Markdown tables.")
@language_option
@jobs_option
def command(paths: tuple[Path, ...], form: str | None, language: Any, jobs: int | None) -> None:
    """Describe a benchmark or a corpus: cases, lengths, errors, perturbations and provenance."""
    from spanlock.cli.files import show_warnings
    from spanlock.cli.score_tables import Terminal
    from spanlock.files.inputs import input_file
    from spanlock.files.problems import Tally
    from spanlock.formats.benchmarks import read_benchmark_path
    from spanlock.formats.corpus import CorpusOptions, read_corpus
    from spanlock.formats.spacing import in_language
    from spanlock.reporting import markup
    from spanlock.reporting.statistics import statistics, tables

    jobs = prepare(jobs)
    if len(paths) == 1 and paths[0].is_dir():
        cases = [in_language(case, language) for case in read_benchmark_path(paths[0])]
    else:
        options, warnings = CorpusOptions(language=language and language.code), Tally(1)
        cases = [it.case for it in read_corpus([*map(input_file, paths)], options, warn=warnings)]
        show_warnings(warnings)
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
