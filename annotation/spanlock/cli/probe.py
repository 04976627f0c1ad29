"""`spanlock probe`."""

# ruff: noqa: PLC0415 - the scorer is imported when the command runs, so that `--help` is quick.

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spanlock.cli.files import check_output
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.scoring_options import EXISTING, end_with, min_strict_crs_option, prepare
from spanlock.cli.system_options import running, say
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


@click.command("probe")
@click.argument("paths", metavar="SENTENCES...", type=EXISTING, nargs=-1, required=True)
@click.option("--system", required=True, metavar="SPEC", help="The corrector, as for predict.")
@click.option("--baseline", metavar="SPEC", help="Fail if the system is worse than this one.")
@min_strict_crs_option
@click.option("--json", "as_json", is_flag=True, help="Write JSON instead of tables.")
@click.option("--html", type=FILE, help="Also write the report as a page.")
@click.option("--markdown", type=FILE, help="Also write it for a pull request.")
@click.option(
    "--junit",
    type=FILE,
    is_eager=True,
    callback=_clear_junit,
    help="Also write the gate as JUnit XML.",
)
@click.option(
    "--save",
    type=FILE,
    help="Keep the variants and the baseline's answers in this JSONL file, to give as SENTENCES.",
)
@click.option(
    "--show", type=click.IntRange(0), default=10, show_default=True, help="Unstable cases to show."
)
@variant_options
@reading_options(runs_systems=True)
def command(
    paths: tuple[Path, ...],
    system: str,
    baseline: str | None,
    min_strict_crs: float | None,
    as_json: bool,
    show: int,
    reading: CorpusOptions,
    making: Making,
    **files: Path | None,
) -> None:
    """Test whether a corrector is stable on your own sentences.

    SENTENCES is one sentence a line, a corpus or a benchmark; references are optional. What the
    references or the systems correct is locked. Variants change other words, or add a sentence
    before or after. The exit status is 3 if the system is under the minimum or has largely stopped
    correcting; or if, beside the baseline, it is less stable, raises more false alarms or corrects
    worse.
    """
    from spanlock.formats.reading import Need, read
    from spanlock.probing import output, saving
    from spanlock.probing.running import run
    from spanlock.probing.text import Text

    for name, path in files.items():
        if path:
            check_output(path, *paths, name=f"--{name}")
            # A run that does not finish must not leave an earlier run's verdict.
            if name != "save" and is_replaced(path):
                path.resolve().unlink()
    making.check_options(system, *filter(None, [baseline]))
    prepare(1)
    with noting() as note:
        text = Text.of(read(paths, reading, need=Need.ANY, warn=note))
    spoken = get_language(text.language)
    if not any(sentence.variants for sentence in text.sentences):
        making.check(spoken)

    settings = making.settings(baseline) if baseline else ""
    with running() as monitor:
        tested = making.corrector(system, spoken, monitor, None)
        before = making.corrector(baseline, spoken, monitor, None) if baseline else None
        is_stale = False
        if before and (known := saving.answers(text.sentences, settings)):
            is_stale = saving.are_stale(known, before)
            if not is_stale:
                say(f"Using the baseline's {len(known):,} saved answers. A sample still agrees.")
                before.remember(known)
        recipe = making.recipe(spoken, monitor, None)
        probe = run(text, [tested, *filter(None, [before])], recipe, min_strict_crs)
        probe = replace(probe, were_answers_stale=is_stale)
        for line in recipe.summary():
            say(line)
        if saved := files["save"]:
            saving.save(saved, probe, before, settings)
    for name in ("html", "markdown", "junit"):
        if path := files[name]:
            write_text(path, getattr(output, name)(probe))
    if as_json:
        click.echo(json.dumps(probe.as_dict(), indent=2))
    else:
        _print(probe, show)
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
