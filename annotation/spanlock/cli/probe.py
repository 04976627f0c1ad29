"""`spanlock probe`."""

# ruff: noqa: PLC0415 - the scorer is imported when the command runs, so that `--help` is quick.

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

import spanlock
from spanlock.cli.files import check_output
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.scoring_options import (
    EXISTING,
    end_with,
    json_option,
    min_strict_crs_option,
    prepare,
)
from spanlock.cli.system_options import running, system_option
from spanlock.cli.variant_options import Making, variant_options
from spanlock.files.writing import is_replaced, write_text
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.languages import get_language

if TYPE_CHECKING:
    from spanlock.probing.result import Probe

FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def _clear_junit(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Remove an earlier JUnit file first of all, since even a wrong argument may end the run."""
    if path and is_replaced(path) and re.match(rb"(<\?xml.*?>)?\s*<testsuite", path.read_bytes()):
        path.resolve().unlink()
    return path


@click.command(
    "probe",
    cls=GroupedCommand,
    epilog="spanlock probe sentences.txt --system cmd:./correct --html probe.html",
)
@click.argument("paths", metavar="SENTENCES...", type=EXISTING, nargs=-1, required=True)
@system_option("system")
@Heading.GATE.option(
    "--baseline",
    metavar="SPEC",
    help="Also run this system, such as your last version, and fail if --system is worse.",
)
@min_strict_crs_option
@json_option
@Heading.OUTPUT.option(
    "--html", type=FILE, help="Also write the report to this file, as a web page."
)
@Heading.OUTPUT.option(
    "--markdown", type=FILE, help="Also write a summary to this file, for a pull request."
)
@Heading.OUTPUT.option(
    "--junit",
    type=FILE,
    is_eager=True,
    callback=_clear_junit,
    help="Also write what passed and failed to this file, as JUnit XML for a CI service.",
)
@Heading.OUTPUT.option(
    "--save",
    type=FILE,
    help="Save the variants and the baseline's answers in this JSONL file. Give it as SENTENCES"
    " next time to use them again.",
)
@Heading.OUTPUT.option(
    "--show",
    type=click.IntRange(0),
    metavar="N",
    help="Show this many unstable cases.  [default: 10]",
)
@variant_options
@reading_options()
def command(
    paths: tuple[Path, ...],
    system: str,
    baseline: str | None,
    min_strict_crs: float | None,
    as_json: bool,
    show: int | None,
    reading: CorpusOptions,
    making: Making,
    **files: Path | None,
) -> None:
    """Test whether a corrector is stable on your own sentences.

    SENTENCES is a file with one sentence per line, a corpus or a benchmark. It needs no references.
    Variants keep the words that the references or the systems correct. They change other words, or
    add a sentence before or after.

    The exit status is 3 if the system fails. It fails if its strict CRS is below --min-strict-crs,
    or if it has largely stopped correcting. It also fails if it is significantly less stable than
    --baseline, changes more correct text (false alarms), or is less accurate.
    """
    from spanlock.formats.reading import Need, read
    from spanlock.probing import output

    for name, path in files.items():
        if path:
            check_output(path, *paths, name=f"--{name}")
            # A run that does not finish must not leave an earlier run's verdict.
            if name != "save" and is_replaced(path):
                path.resolve().unlink()
    making.check_options(system, *filter(None, [baseline]))
    prepare(1)
    with noting() as note:
        given = spanlock.Benchmark.of(read(paths, reading, need=Need.ANY, warn=note))
    if not given.has_variants:
        making.check(given.language)
    with running() as monitor:
        probe = spanlock.probe(
            given,
            making.corrector(system, given.language, monitor, None),
            making.corrector(baseline, given.language, monitor, None) if baseline else None,
            min_strict_crs=min_strict_crs,
            save=files["save"],
            **making.keywords(given.language, monitor, None),
        )
    for name in ("html", "markdown", "junit"):
        if path := files[name]:
            write_text(path, getattr(output, name)(probe))
    if as_json:
        click.echo(json.dumps(probe.as_dict(), indent=2))
    else:
        _print(probe, 10 if show is None else show)
    end_with(probe.gate, as_json)


def _print(probe: "Probe", shown: int) -> None:
    from spanlock.cli.score_tables import Terminal
    from spanlock.probing import output

    terminal = Terminal()
    terminal.line(output.heading(probe))
    for table in (*output.main_tables(probe), *output.breakdown_tables(probe)):
        terminal.table(table)
    if unstable := probe.unstable:
        new = len(probe.newly_unstable)
        count = f"{len(unstable):,}" + (f", of which {new:,} are new" if probe.baseline else "")
        terminal.line(f"\nUnstable cases: {count}. «Perturbed», [-removed-] and {{+added+}} words.")
        language = get_language(probe.system.report.settings.language)
        for at, result in enumerate(unstable[:shown]):
            terminal.case(result, language, " (new)" * (at < new))
    for note in probe.notes:
        terminal.line(f"\n{note}")
    terminal.line("")
