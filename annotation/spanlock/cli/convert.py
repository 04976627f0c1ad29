"""`spanlock convert`: a corpus or a benchmark in another format."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import click

from spanlock.cli.files import check_output, force_option, format_of
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.parameters import json_object
from spanlock.cli.progress import track
from spanlock.cli.reading import noting, options_as, reading_options
from spanlock.cli.scoring_options import EXISTING, jobs_option
from spanlock.extraction.workers import default_jobs
from spanlock.files.options import OptionError
from spanlock.formats import saving
from spanlock.formats.conversion import Output, convert
from spanlock.formats.corpus.sampling import Selection, select, with_locks
from spanlock.formats.corpus.sentences import CorpusOptions, Sentence
from spanlock.formats.reading import Need, read
from spanlock.formats.release.card import ReleaseInfo
from spanlock.formats.release.splits import Splits
from spanlock.languages import get_language
from spanlock.systems.batches import BATCH_APIS, BatchApi, requests, write_requests
from spanlock.systems.prompts import CHAT, Prompt, default_for

_FORMATS = [*map(str, Output), *BATCH_APIS]
_FORMAT_NAMES = ", ".join(_FORMATS)


@click.command(
    "convert",
    cls=GroupedCommand,
    epilog="spanlock convert corpus.m2 sample.jsonl --min-errors 1 --size 500",
)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=EXISTING)
@click.argument("output", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@Heading.OUTPUT.option(
    "--to",
    type=click.Choice(_FORMATS),
    metavar="FORMAT",
    help=f"Write this format: {_FORMAT_NAMES}.  [default: chosen by the extension of OUTPUT]",
)
@force_option
@reading_options()
@options_as("selection", Selection, Selection.declared(), Heading.SELECTION)
@Heading.OUTPUT.option(
    "--splits",
    metavar="TRAIN/DEV/TEST",
    help="Divide the cases at random into training, development and test splits of these sizes,"
    " such as 80/10/10. Do this before you make variants with --method surround.",
)
@Heading.OUTPUT.option(
    "--release-version",
    default="1.0",
    show_default=True,
    metavar="VERSION",
    help="Set the version of a release (.zip). The release is named after OUTPUT.",
)
@Heading.BATCH.option(
    "--model",
    metavar="NAME",
    help="Send the requests to this model. Use the provider's name for it. This is required for a"
    " batch.",
)
@Heading.BATCH.option(
    "--prompt",
    metavar="TEMPLATE",
    help="Send this prompt to the model. {sentence} is replaced with the sentence.  [default: an"
    " instruction to correct it]",
)
@Heading.BATCH.option(
    "--extra-body",
    metavar="JSON",
    callback=json_object,
    help="Add the fields of this JSON object to each request. A null value removes a field.",
)
@jobs_option
def command(
    inputs: tuple[Path, ...],
    output: Path,
    reading: CorpusOptions,
    selection: Selection,
    **given: Any,
) -> None:
    """Convert a corpus or a benchmark to another format.

    INPUT is M2, CSV, TSV, XLSX, JSON(L), Parquet, a para.txt, a release or a benchmark's folder.
    Several inputs are read as parallel text: first the sources, then the corrections.

    OUTPUT can be - for standard output. It is compressed if its name ends in .gz.
    """
    api = BATCH_APIS.get(given["to"])
    form = Output.SOURCES if api else Output(given["to"] or format_of(output))
    if not api and any(given[name] for name in ("model", "prompt", "extra_body")):
        raise click.UsageError(
            f"--model, --prompt and --extra-body need --to {' or '.join(BATCH_APIS)}."
        )
    if api and not (given["model"] or "").strip():
        raise click.UsageError(
            f"--to {given['to']} needs --model, with the provider's name for it."
        )
    check_output(output, *inputs, force=given["force"])
    splits = _splits(given["splits"], selection.seed)
    lock = partial(with_locks, jobs=given["jobs"] or default_jobs())
    info = ReleaseInfo(name=output.stem, version=given["release_version"])
    need = Need.ANY if form in (Output.SOURCES, Output.INPUTS) else Need.TARGETS
    with noting() as note:
        # A batch's results are predictions, which need an answer for every line.
        found = read(inputs, reading, need=need, warn=note, every_line=bool(api))
        sentences = select(track(found, "Reading"), selection, lock)
        if api:
            pieces = _batch(api, sentences, output, given)
        else:
            pieces = convert(sentences, form, info, splits, lock, note)
        saving.write(output, pieces, force=True)


def _batch(
    api: BatchApi, sentences: Iterable[Sentence], output: Path, given: dict[str, Any]
) -> Iterable[bytes]:
    cases = [sentence.case for sentence in sentences]
    if not cases:
        raise click.ClickException("No sentence passes the filters.")
    sources = [sample.source for case in cases for sample in case.samples]
    model, language = given["model"], get_language(cases[0].language)
    prompt = Prompt(given["prompt"] or default_for(CHAT, language))
    click.echo(f"{len(sources):,} requests for the model {model}.", err=True)
    if len(sources) > api.most_requests:
        click.echo(
            f"Warning: a batch takes at most {api.most_requests:,} requests. Send them in parts,"
            " and join the results in one file.",
            err=True,
        )
    found = requests(api, sources, model, prompt, given["extra_body"] or {}, language)
    return write_requests(api, found, output.name)


def _splits(shares: str | None, seed: int) -> Splits | None:
    try:
        return None if shares is None else Splits.parse(shares, seed)
    except OptionError as error:
        raise click.BadParameter(error.detail, param_hint="--splits") from None
