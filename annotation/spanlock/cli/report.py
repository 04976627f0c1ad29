"""`spanlock report`."""

# ruff: noqa: PLC0415 - the scorer is imported when the command runs, so that `--help` is quick.

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.scoring_options import (
    EXISTING,
    given_settings,
    open_benchmark,
    prepare_to_score,
    settings_options,
    warn,
)


@click.command(
    "report",
    cls=GroupedCommand,
    epilog="spanlock report benchmark.jsonl Old=old.txt New=new.txt -o paper",
)
@click.argument("benchmark_path", metavar="BENCHMARK", type=EXISTING)
@click.argument("systems", metavar="NAME=FILE...", nargs=-1, required=True)
@Heading.OUTPUT.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the tables and figures into this folder.",
)
@settings_options
def command(benchmark_path: Path, systems: tuple[str, ...], output: Path, **options: Any) -> None:
    """Write a paper's tables and figures for any number of systems.

    Each FILE contains a system's predictions, as for `spanlock score`. Without NAME=, the system is
    named after the file. Several files with the same NAME are runs of one system: the report shows
    their mean, their spread, and the share of originals that they answer differently.

    Tables are written as LaTeX, Markdown and CSV, and figures as PDF and SVG. index.html shows them
    all.
    """
    jobs = prepare_to_score(options)
    from spanlock.cli.files import would_overwrite
    from spanlock.cli.progress import progress_bar
    from spanlock.files.writing import write_atomically
    from spanlock.reporting.bundle import bundle, notes
    from spanlock.reporting.condensed import Condensed, condense

    paths = _named(systems)
    inputs = [path for _, path in paths]
    benchmark = open_benchmark([benchmark_path], options, inputs)
    settings = replace(benchmark.defaults, **given_settings(options))
    read = [(name, benchmark.read(path, column=options["column"])) for name, path in paths]
    output.mkdir(parents=True, exist_ok=True)
    reports: dict[str, list[Condensed]] = {}
    for name, predictions in read:
        with progress_bar(f"Scoring {name}") as progress:
            report = benchmark.score(
                predictions,
                settings=settings,
                explain=True,
                gleu=True,
                type_tier=2 if benchmark.language.is_english else 3,
                resamples=options["resamples"],
                seed=options["seed"],
                jobs=jobs,
                progress=progress,
            )
        reports.setdefault(name, []).append(condense(report))
    warn(notes(reports))
    files = bundle(reports, f"Systems on {benchmark_path.resolve().name}")
    for name in files:
        if would_overwrite(output / name, benchmark_path, *inputs):
            raise click.BadParameter(
                f"the report would overwrite {name}, which is an input.", param_hint="--output"
            )
    for name, content in files.items():
        with write_atomically(output / name) as file:
            file.write(content)
    click.echo(f"Wrote {len(files)} files. Open {output / 'index.html'}.", err=True)


def _named(arguments: Sequence[str]) -> list[tuple[str, Path]]:
    """A name and a path may each hold `=`, so the cut is where the rest is a file."""
    paths: list[tuple[str, Path]] = []
    unnamed = set()
    for argument in arguments:
        cuts = [(argument[:at], argument[at + 1 :]) for at, it in enumerate(argument) if it == "="]
        readings = [(name, Path(rest).expanduser()) for name, rest in cuts if name.strip() and rest]
        readings.append((Path(argument).stem, Path(argument)))
        name, path = next((it for it in readings if it[1].exists()), readings[0])
        if not path.exists():
            raise click.BadParameter(f"there is no file {path}.", param_hint="NAME=FILE")
        name = " ".join(name.split())
        if path == Path(argument):
            unnamed.add(name)
        earlier = [it for other, it in paths if other == name]
        if any(map(path.samefile, earlier)):
            raise click.BadParameter(f"{name} has the run {path} twice.", param_hint="NAME=FILE")
        if earlier and name in unnamed:
            detail = (
                f"two files are named {name}. Put NAME= before each, with the same name only for"
                " runs of one"
            )
            raise click.BadParameter(f"{detail} system.", param_hint="NAME=FILE")
        paths.append((name, path))
    return paths
