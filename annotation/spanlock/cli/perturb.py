"""`spanlock perturb`: automatic variants for a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from spanlock.cli.files import check_output, force_option, format_of
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.progress import track
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.system_options import running, say
from spanlock.cli.variant_options import Making, resumable, variant_options
from spanlock.files.writing import write_atomically
from spanlock.formats.conversion import Output, check_references, convert
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import CorpusOptions, Sentence
from spanlock.formats.reading import read
from spanlock.formats.release.card import ReleaseInfo
from spanlock.languages import get_language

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
    help="Write the benchmark here. The ending gives the format, such as .jsonl or .csv."
    " An unknown ending gives the format of para.txt.",
)
@force_option
@Heading.VARIANTS.option(
    "--keep",
    is_flag=True,
    help="Keep the variants that a case has, and add more until it has as many as --variants.",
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
    """Write variants that leave a corpus's errors alone.

    CORPUS is anything that `spanlock convert` reads; several files are parallel text. Variants
    come from English rules, a masked language model (mlm), a writer (llm), or a correct sentence
    of the corpus before or after the original (surround), and pass every check. A sentence for
    which too few are found is left out, and counted. A run with a writer or --against resumes when
    its command is repeated.
    """
    from spanlock.synthetic.surround import targets_given_away  # noqa: PLC0415 - imports spaCy

    making.check_options()
    check_output(output, *corpus, name="--output", force=force)
    form = _form_or_para(output)
    with noting() as note:
        sentences = list(read(corpus, reading, warn=note))
    check_references(sentences, form)
    language = get_language(sentences[0].language)
    making.check(language)
    is_file = output != Path("-") and (output.is_file() or not output.exists())
    memory = output.with_name(f"{output.name}.partial") if is_file else None
    kept = [len(sentence.variants) * keep for sentence in sentences]
    with running() as monitor, resumable(memory):
        recipe = replace(making.recipe(language, monitor, memory), keep=keep)
        made = list(track(recipe.make(sentences), "Perturbing", len(sentences)))
        for line in recipe.summary():
            say(line)
        written = recipe.usable(sentences, made)
    info = ReleaseInfo(name=output.stem, version="1.0")
    with write_atomically(output) as file:
        file.writelines(convert(written, form, info, None, with_locks, lambda problem: None))
    if memory:
        memory.unlink(missing_ok=True)

    count = recipe.count
    short = [(it, had) for it, had in zip(made, kept, strict=True) if len(it.variants) < count]
    origins = Counter(
        variant.provenance.origin
        for sentence, had in zip(made, kept, strict=True)
        if had or len(sentence.variants) == count
        for variant in sentence.variants[had:]
        if variant.provenance
    )
    parts = [f"{number:,} {origin}" for origin, number in sorted(origins.items())]
    parts += [f"{sum(kept):,} kept"] * any(kept)
    _tell(f"Wrote {len(written):,} cases with {' and '.join(parts)} variants.")
    if left_out := [sentence for sentence, had in short if not had]:
        _tell(
            f"Left out {len(left_out):,} of {len(sentences):,} sentences, for which fewer than"
            f" {count} variants passed the checks: {_places(left_out)}"
        )
    if still_short := [sentence for sentence, had in short if had]:
        _tell(
            f"Kept {len(still_short):,} cases that still have fewer than {count} variants:"
            f" {_places(still_short)}"
        )
    if given_away := targets_given_away(written):
        _tell(
            f"The corrected targets of {given_away:,} cases are neighbours in other cases, because"
            " too few sentences have no error. Those targets cannot be hidden."
        )
    if origins and form not in FORMS_WITH_PROVENANCE:
        _tell(
            f"The format {form} cannot mark variants as {' or '.join(sorted(origins))}. Write"
            " .jsonl to share them or to import them into a project."
        )


def _tell(line: str) -> None:
    click.echo(line, err=True)


def _places(sentences: Sequence[Sentence]) -> str:
    places = ", ".join(it.id or f"line {it.line}" for it in sentences[:5])
    return f"{places}{', …' if sentences[5:] else '.'}"


def _form_or_para(output: Path) -> Output:
    try:
        return format_of(output)
    except click.UsageError:
        return Output.PARA
