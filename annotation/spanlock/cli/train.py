"""`spanlock train`: a tagger from a corpus, or CPR fine-tuning on a release."""

import math
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from spanlock.cases import Case
from spanlock.cli.numbers import finite
from spanlock.cli.progress import progress_bar
from spanlock.cli.reading import noting, reading_options
from spanlock.errors import SpanlockError
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.reading import read
from spanlock.training.settings import Settings, Start, Step

REPORT_SECONDS = 30
DEV_REPORTS = 4

_DEFAULTS = Settings()
_EXISTING = click.Path(exists=True, path_type=Path)
_ABOVE_ZERO = click.FloatRange(0, min_open=True)


@click.command("train", context_settings={"show_default": True})
@click.argument("data", nargs=-1, type=_EXISTING)
@click.option(
    "--parallel",
    nargs=2,
    multiple=True,
    type=_EXISTING,
    metavar="SOURCES TARGETS",
    help="Two files of parallel text, as well as DATA or in its place.",
)
@click.option("--model", required=True, metavar="NAME", help="A Hugging Face name, or a folder.")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="A new folder. The same command resumes a run that stopped.",
)
@click.option("--split", default="train", help="The cases to use, where the data has splits.")
@click.option(
    "--dev",
    type=_EXISTING,
    metavar="DATA",
    help="Report on these cases while training, and choose a tagger's KEEP bias on them.",
)
@click.option("--skip-correct", is_flag=True, help="Leave out originals that have no error.")
@click.option("--epochs", type=_ABOVE_ZERO, callback=finite, default=_DEFAULTS.epochs)
@click.option("--learning-rate", type=_ABOVE_ZERO, callback=finite, default=_DEFAULTS.learning_rate)
@click.option(
    "--batch-tokens",
    type=click.IntRange(1),
    default=_DEFAULTS.batch_tokens,
    help="Subwords in a batch, with padding.",
)
@click.option(
    "--kl-weight",
    type=click.FloatRange(0),
    callback=finite,
    default=_DEFAULTS.kl_weight,
    help="Of CPR's KL term. With 0, variants are plain training data.",
)
@click.option("--dropout/--no-dropout", default=_DEFAULTS.dropout)
@click.option("--seed", type=click.IntRange(0, 2**31), default=_DEFAULTS.seed)
@click.option("--device", help="cpu, cuda:1 and so on.  [default: a GPU if there is one]")
@click.option(
    "--tags", type=click.IntRange(3), default=Start("").tags, help="A new tagger: the most tags."
)
@click.option(
    "--keep-bias",
    type=float,
    callback=finite,
    help="A tagger: the higher, the fewer corrections. Changing it trains nothing again.",
)
@click.option("--prompt", metavar="TEMPLATE", help="A seq2seq model: as for `predict`.")
@click.option("--raw/--tokenized", "raw_text", default=True, help="A seq2seq model: likewise.")
@reading_options(runs_systems=True)
def command(
    data: tuple[Path, ...],
    parallel: tuple[tuple[Path, Path], ...],
    model: str,
    output: Path,
    split: str,
    dev: Path | None,
    skip_correct: bool,
    device: str | None,
    tags: int,
    keep_bias: float | None,
    prompt: str | None,
    raw_text: bool,
    reading: CorpusOptions,
    **settings: Any,
) -> None:
    """Train a tagger, or fine-tune a tagger or a seq2seq model.

    Each DATA is a corpus, such as an M2 file, or a release or benchmark. Cases with variants are
    trained with CPR. An encoder as --model starts a new tagger.
    """
    if not data and not parallel:
        raise click.UsageError("Give DATA, or --parallel SOURCES TARGETS.")
    if not all(map(find_spec, ("torch", "transformers"))):
        raise SpanlockError("Training needs an extra. In Spanlock's clone: pip install '.[train]'")
    cases = _chosen(_read([*((path,) for path in data), *parallel], reading), split, skip_correct)
    held_out = _held_out(dev, reading, cases) if dev else []
    # Torch takes seconds to import, which neither --help nor a faulty file should wait for.
    from spanlock.training.development import Development  # noqa: PLC0415
    from spanlock.training.runs import Run  # noqa: PLC0415
    from spanlock.training.tagger import set_keep_bias  # noqa: PLC0415

    run = Run(output, Start(model, tags, prompt, raw_text), cases, Settings(**settings))
    if keep_bias is not None and run.is_seq2seq:
        raise click.UsageError(f"Only a tagger has a KEEP bias, and {model} is a seq2seq model.")
    development = Development(held_out, keep_bias, device) if dev else None

    def steps() -> Iterator[Step]:
        for step in run.steps(device):
            yield step
            is_due = step.number % math.ceil(step.total / DEV_REPORTS) == 0
            if development and is_due and step.number < step.total:
                click.echo(f"Dev at step {step.number}: {development.so_far(run)}", err=True)

    if run.is_finished:
        click.echo(f"The run in {output} is already finished.", err=True)
    else:
        variants = sum(len(case.variants) for case in cases)
        click.echo(f"Training on {len(cases):,} originals and {variants:,} variants.", err=True)
        _follow(steps(), has_variants=bool(variants))
    if run.too_long:
        click.echo(f"Left out {run.too_long:,} cases that are too long for the model.", err=True)
    if development:
        standing = development.at_the_end(run)
        click.echo(f"Dev at the end: {standing}", err=True)
        keep_bias = standing.bias
    if keep_bias is not None:
        click.echo(f"Saved the KEEP bias {keep_bias:g} with the tagger.", err=True)
        set_keep_bias(output, keep_bias)
    click.echo(f"{'hf' if run.is_seq2seq else 'tagger'}:{output}")


def _read(corpora: Iterable[Sequence[Path]], reading: CorpusOptions) -> list[Case]:
    with noting() as note:
        return [case for paths in corpora for case in read(paths, reading, warn=note).cases()]


def _held_out(path: Path, reading: CorpusOptions, trained: Sequence[Case]) -> list[Case]:
    """Where the data has splits, only `dev` is taken, so one release can serve both purposes."""
    cases = [case for case in _read([(path,)], reading) if case.split in ("", "dev")]
    if not any(case.original.source != case.original.target for case in cases):
        raise SpanlockError(
            f"{path} has no case with an error, in its split “dev” if it has splits."
        )
    known = {case.original.source for case in trained}
    if shared := sum(case.original.source in known for case in cases):
        warning = f"{shared:,} of the {len(cases):,} dev sentences are trained on too."
        click.echo(f"Warning: {warning} That flatters the figures.", err=True)
    return cases


def _chosen(cases: Sequence[Case], split: str, skip_correct: bool) -> list[Case]:
    """Cases of another split stay out, so that a release's test cases are never trained on."""
    chosen = [case for case in cases if case.split in ("", split)]
    if others := ", ".join(sorted({case.split for case in cases} - {"", split})):
        if not chosen:
            raise SpanlockError(f"No case is in the split “{split}”. The data has: {others}.")
        click.echo(f"Left out {len(cases) - len(chosen):,} cases of: {others}.", err=True)
    if skip_correct:
        chosen = [case for case in chosen if case.original.source != case.original.target]
    if not chosen:
        raise SpanlockError("No original has an error, so --skip-correct leaves nothing.")
    return chosen


def _follow(steps: Iterable[Step], *, has_variants: bool) -> None:
    """Show a bar on a terminal, and now and then the mean loss since the last such line."""
    recent: list[Step] = []
    reported = -math.inf
    with progress_bar("Training") as advance:
        for step in steps:
            advance(step.number, step.total)
            recent.append(step)
            if step.number == step.total or time.monotonic() - reported >= REPORT_SECONDS:
                line = f"Step {step.number} of {step.total}: NLL {fmean(s.nll for s in recent):.4f}"
                kl = f", KL {fmean(s.kl for s in recent):.4f}" if has_variants else ""
                print(line + kl, file=sys.stderr, flush=True)
                recent, reported = [], time.monotonic()
