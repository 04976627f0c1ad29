"""`spanlock perturb`: automatic variants for a corpus."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

import spanlock
from spanlock.cases import Case
from spanlock.cli.files import check_output, force_option
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.progress import progress_bar
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.system_options import running, say
from spanlock.cli.variant_options import Making, resumable, variant_options
from spanlock.files.problems import ignore
from spanlock.formats.conversion import Output, check_references
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.reading import read
from spanlock.formats.saving import form_of

FORMS_WITH_PROVENANCE = {"jsonl", "json", "csv", "tsv", "xlsx", "release"}


@click.command(
    "perturb",
    cls=GroupedCommand,
    epilog="spanlock perturb corpus.m2 -o benchmark.jsonl --variants 3",
)
@click.argument("corpus", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@Heading.OUTPUT.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write the benchmark here. The extension chooses the format, such as .jsonl or .csv. With"
    " an unknown extension, the format is that of RobustGEC's para.txt.",
)
@force_option
@Heading.VARIANTS.option(
    "--keep",
    is_flag=True,
    help="Keep the existing variants of each case, and add more until it has as many as --variants."
    " By default they are replaced.",
)
@variant_options
@reading_options()
def command(
    corpus: tuple[Path, ...],
    output: Path,
    force: bool,
    keep: bool,
    reading: CorpusOptions,
    making: Making,
) -> None:
    """Write variants of a corpus's sentences that keep their errors unchanged.

    CORPUS is anything that `spanlock convert` reads. Several files are read as parallel text. Every
    variant passes the checks of `spanlock audit`. A sentence for which too few variants are found
    is left out, and counted.

    If a run with --writer or --against stops, run the same command again to continue it.
    """
    making.check_options()
    check_output(output, *corpus, name="--output", force=force)
    form = form_of(output) or Output.PARA
    with noting() as note:
        given = spanlock.Benchmark.of(read(corpus, reading, warn=note))
    check_references(given.sentences, form)
    making.check(given.language)
    is_file = output != Path("-") and (output.is_file() or not output.exists())
    memory = output.with_name(f"{output.name}.partial") if is_file else None
    with running() as monitor, resumable(memory):
        keywords = making.keywords(given.language, monitor, memory)
        with progress_bar("Perturbing") as progress:
            made = spanlock.perturb(given, keep=keep, progress=progress, **keywords)
    made.save(output, to=form, force=True, warn=ignore)
    if memory:
        memory.unlink(missing_ok=True)

    kept = given.cases if keep else []
    origins = _origins(made) - _origins(kept)
    parts = [f"{number:,} {origin}" for origin, number in sorted(origins.items())]
    if count := sum(len(case.variants) for case in kept):
        parts.append(f"{count:,} kept")
    say(f"Wrote {len(made):,} cases with {' and '.join(parts)} variants.")
    if origins and form not in FORMS_WITH_PROVENANCE:
        say(
            f"The format {form} cannot mark variants as {' or '.join(sorted(origins))}. Write"
            " .jsonl to share them or to import them into a project."
        )


def _origins(cases: Iterable[Case]) -> Counter[str]:
    return Counter(it.provenance.origin for case in cases for it in case.variants if it.provenance)
