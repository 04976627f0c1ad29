"""`spanlock convert`: a corpus or a benchmark in another format."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import click

from spanlock.cli.files import check_output, force_option, format_of, show_warnings
from spanlock.cli.parameters import json_object
from spanlock.cli.progress import track
from spanlock.errors import InputError
from spanlock.files.inputs import input_file
from spanlock.files.options import OptionError
from spanlock.files.problems import Tally
from spanlock.files.writing import write_atomically
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.conversion import Output, convert
from spanlock.formats.corpus import CorpusOptions, Sentence, read_corpus
from spanlock.formats.corpus.sampling import Selection, select, with_locks
from spanlock.formats.release import ReleaseInfo
from spanlock.formats.release.splits import NAMES, Splits
from spanlock.formats.spacing import in_language
from spanlock.languages import get_language
from spanlock.systems.batches import BATCH_APIS, BatchApi, requests, write_requests
from spanlock.systems.prompts import CHAT, Prompt, default_for

_WARNINGS_OF_A_KIND = 3
_HINTS = {
    "columns_needed": "Name them with --source-column and --target-column.",
    "overlapping_spans": "--skip-faulty leaves such sentences out.",
    "slipped_lines": "--skip-faulty leaves the slipped lines out.",
    "span_out_of_range": "--skip-faulty leaves such sentences out.",
}


def _with_import_options(function: Callable[..., None]) -> Callable[..., None]:
    for item in reversed([*CorpusOptions.declared(), *Selection.declared()]):
        flags = list(item.flags)
        if item.off_flags:
            first, *others = item.off_flags
            flags = [f"{flags[0]}/{first}", *(f" /{flag}" for flag in others)]
        function = click.option(
            *flags,
            item.name,
            type=click.Choice(list(item.words)) if item.choices else item.type,
            is_flag=item.type is bool,
            multiple=item.is_list,
            default=None,
            help=item.description,
        )(function)
    return function


@click.command("convert")
@click.argument(
    "inputs",
    metavar="INPUT...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.argument("output", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option(
    "--to", type=click.Choice([*map(str, Output), *BATCH_APIS]), help="Default: by OUTPUT's name."
)
@force_option
@_with_import_options
@click.option("--splits", metavar="TRAIN/DEV/TEST", help="Such as 80/10/10. Uses --seed.")
@click.option("--name", help="Of a release. Default: OUTPUT's name.")
@click.option("--release-version", default="1.0", show_default=True)
@click.option("--model", help="Of a batch's requests.")
@click.option("--prompt", metavar="TEMPLATE", help="Of a batch: a text that holds {sentence}.")
@click.option(
    "--extra-body",
    metavar="JSON",
    callback=json_object,
    help="Of a batch: more fields for each request. A null takes one out.",
)
@click.option("--jobs", type=click.IntRange(1), default=1, help="Processes that run ERRANT.")
def command(inputs: tuple[Path, ...], output: Path, **given: Any) -> None:
    """Convert a corpus or a benchmark to another format.

    INPUT is M2, CSV, TSV, XLSX, JSON(L), Parquet, a para.txt, a release or a benchmark's folder.
    Several inputs are parallel text: the sources, then the corrections. OUTPUT may be - for
    standard output, and is packed if it ends in .gz. What you do not say about INPUT is guessed.
    """
    api = BATCH_APIS.get(given["to"])
    form = Output.SOURCES if api else Output(given["to"] or format_of(output))
    if not api and any(given[name] for name in ("model", "prompt", "extra_body")):
        raise click.UsageError(
            f"--model, --prompt and --extra-body need --to {' or '.join(BATCH_APIS)}."
        )
    check_output(output, *inputs, force=given["force"])
    options, selection, splits = _options(given)
    warnings = Tally(_WARNINGS_OF_A_KIND)
    lock = partial(with_locks, jobs=given["jobs"])

    if len(inputs) == 1 and inputs[0].is_dir():
        language = get_language(options.language) if options.language else None
        cases = (in_language(case, language) for case in read_benchmark_path(inputs[0]))
        read: Iterable[Sentence] = map(Sentence.from_case, cases)
    else:
        read = read_corpus([*map(input_file, inputs)], options, warn=warnings)
    sentences = select(track(read, "Reading"), selection, lock)
    info = ReleaseInfo(name=given["name"] or output.stem, version=given["release_version"])
    try:
        with write_atomically(output) as file:
            if api:
                file.writelines(_batch(api, sentences, output, given))
            else:
                file.writelines(convert(sentences, form, info, splits, lock, warnings))
    except InputError as error:
        hints = {_HINTS[problem.code] for problem in error.problems if problem.code in _HINTS}
        raise click.ClickException("\n".join([str(error), *sorted(hints)])) from error
    finally:
        show_warnings(warnings)


def _batch(
    api: BatchApi, sentences: Iterable[Sentence], output: Path, given: dict[str, Any]
) -> Iterable[bytes]:
    cases = [sentence.case for sentence in sentences]
    if not cases:
        raise click.ClickException("No sentence passes the filters.")
    sources = [sample.source for case in cases for sample in case.samples]
    model, language = given["model"] or api.default_model, get_language(cases[0].language)
    prompt = Prompt(given["prompt"] or default_for(CHAT, language))
    hint = "" if given["model"] else " Choose another with --model."
    click.echo(f"{len(sources):,} requests for the model {model}.{hint}", err=True)
    if len(sources) > api.most_requests:
        click.echo(
            f"Warning: a batch takes at most {api.most_requests:,} requests. Send them in parts,"
            " and join the results in one file.",
            err=True,
        )
    found = requests(api, sources, model, prompt, given["extra_body"] or {}, language)
    return write_requests(api, found, output.name)


def _options(given: dict[str, Any]) -> tuple[CorpusOptions, Selection, Splits | None]:
    try:
        options, selection = CorpusOptions.picked_from(given), Selection.picked_from(given)
        splits = None if given["splits"] is None else Splits.parse(given["splits"], selection.seed)
    except OptionError as error:
        flag = "splits" if error.option in NAMES else error.option.replace("_", "-")
        raise click.BadParameter(error.detail, param_hint=f"--{flag}") from None
    return options, selection, splits
