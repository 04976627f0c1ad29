"""`spanlock perturb`: automatic variants for a corpus."""

from pathlib import Path

import click

from spanlock.cli.files import check_output, force_option, format_of
from spanlock.cli.progress import track
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.system_options import running, say
from spanlock.cli.variant_options import Making, resumable, variant_options
from spanlock.errors import SpanlockError
from spanlock.files.writing import write_atomically
from spanlock.formats.conversion import Output, check_references, convert
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.reading import read
from spanlock.formats.release.card import ReleaseInfo
from spanlock.languages import get_language

FORMS_WITH_PROVENANCE = {"jsonl", "json", "csv", "tsv", "xlsx", "release"}


@click.command("perturb")
@click.argument("corpus", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Its ending gives the format, as for `convert`. Any other name gets para.txt's.",
)
@force_option
@variant_options
@reading_options(runs_systems=True)
def command(
    corpus: tuple[Path, ...], output: Path, force: bool, reading: CorpusOptions, making: Making
) -> None:
    """Write variants that leave a corpus's errors alone.

    CORPUS is anything that `spanlock convert` reads; several files are parallel text. Variants
    come from rules, a masked language model (mlm) or a writer (llm), and pass every check. A
    sentence for which too few are found is left out, and counted. Only llm writes other languages
    than English. A run with a writer or --against resumes when its command is repeated.
    """
    making.check_options()
    check_output(output, *corpus, name="--output", force=force)
    form = _form_or_para(output)
    with noting() as note:
        sentences = list(read(corpus, reading, warn=note))
    check_references(sentences, form)
    language = get_language(sentences[0].language)
    making.check(language, is_guess=reading.language is None)
    is_file = output != Path("-") and (output.is_file() or not output.exists())
    memory = output.with_name(f"{output.name}.partial") if is_file else None
    with running() as monitor, resumable(memory):
        recipe = making.recipe(language, monitor, memory)
        made = list(track(recipe.make(sentences), "Perturbing", len(sentences)))
        for line in recipe.summary():
            say(line)
        count = recipe.count
        short = [sentence for sentence in made if len(sentence.variants) < count]
        if not any(sentence.variants for sentence in made):
            raise SpanlockError("No sentence has a variant that passes the checks.")
        if len(short) == len(made):
            raise SpanlockError(f"No sentence has {count} variants that pass. Lower --variants.")
    complete = (sentence for sentence in made if len(sentence.variants) == count)
    info = ReleaseInfo(name=output.stem, version="1.0")
    with write_atomically(output) as file:
        file.writelines(convert(complete, form, info, None, with_locks, lambda problem: None))
    if memory:
        memory.unlink(missing_ok=True)

    cases, origin = len(sentences) - len(short), recipe.provenance.origin
    click.echo(f"Wrote {cases:,} cases with {cases * count:,} {origin} variants.", err=True)
    if short:
        places = ", ".join(s.id or f"line {s.line}" for s in short[:5])
        click.echo(
            f"Left out {len(short):,} of {len(sentences):,} sentences, for which fewer than {count}"
            f" variants passed the checks: {places}{', …' if short[5:] else '.'}",
            err=True,
        )
    if form not in FORMS_WITH_PROVENANCE:
        click.echo(
            f"The format {form} cannot mark variants as {origin}. Write .jsonl to share them"
            " or to import them into a project.",
            err=True,
        )


def _form_or_para(output: Path) -> Output:
    try:
        return format_of(output)
    except click.UsageError:
        return Output.PARA
