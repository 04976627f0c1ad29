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
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.parameters import finite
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


@click.command(
    "train",
    cls=GroupedCommand,
    epilog="spanlock train corpus.m2 --model FacebookAI/roberta-base -o my-tagger",
    context_settings={"show_default": True},
)
@click.argument("data", nargs=-1, type=_EXISTING)
@Heading.DATA.option(
    "--parallel",
    nargs=2,
    multiple=True,
    type=_EXISTING,
    metavar="SOURCES TARGETS",
    help="Also train on two files of parallel text. DATA is then optional. You can repeat"
    " this option.",
)
@Heading.TRAINING.option(
    "--model",
    required=True,
    metavar="NAME",
    help="Start from this Hugging Face model or folder. An encoder, such as"
    " FacebookAI/roberta-base, starts a new tagger. A tagger's folder or a seq2seq model, such as"
    " T5, is fine-tuned.",
)
@Heading.OUTPUT.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the model into this new folder. If the run stops, run the same command again to"
    " continue it.",
)
@Heading.DATA.option(
    "--split",
    default="train",
    metavar="NAME",
    help="If the data has splits, train on this one. Data without splits is all used.",
)
@Heading.DATA.option(
    "--dev",
    type=_EXISTING,
    metavar="DATA",
    help="Report F0.5 and strict CRS on these cases after each quarter of the training. If they"
    " have splits, only dev is used. Unless you give --keep-bias, a tagger is saved with the value"
    " that has the best F0.5 on them.",
)
@Heading.DATA.option("--skip-correct", is_flag=True, help="Leave out originals that have no error.")
@Heading.TRAINING.option(
    "--epochs",
    type=_ABOVE_ZERO,
    callback=finite,
    default=_DEFAULTS.epochs,
    metavar="X",
    help="Go through the data this many times. It can be a fraction.",
)
@Heading.TRAINING.option(
    "--learning-rate",
    type=_ABOVE_ZERO,
    callback=finite,
    default=_DEFAULTS.learning_rate,
    metavar="X",
    help="Use this peak learning rate for AdamW. The rate warms up at the start, and decays over"
    " the last 40% of the steps.",
)
@Heading.TRAINING.option(
    "--batch-tokens",
    type=click.IntRange(1),
    default=_DEFAULTS.batch_tokens,
    metavar="N",
    help="Put this many subwords in a batch, including padding.",
)
@Heading.TRAINING.option(
    "--kl-weight",
    type=click.FloatRange(0),
    callback=finite,
    default=_DEFAULTS.kl_weight,
    metavar="X",
    help="Give this weight to CPR's penalty for treating an original and its variants"
    " differently. With 0, variants are ordinary training data.",
)
@Heading.TRAINING.option(
    "--no-dropout", is_flag=True, help="Turn dropout off, which is faster on a CPU."
)
@Heading.TRAINING.option(
    "--seed",
    type=click.IntRange(0, 2**31),
    default=_DEFAULTS.seed,
    metavar="N",
    help="Set the random seed. On the same CPU, the same seed gives the same weights.",
)
@Heading.TRAINING.option(
    "--device",
    metavar="NAME",
    help="Train on this device, such as cpu or cuda:1.  [default: a GPU if there is one]",
)
@Heading.MODELS.option(
    "--tags",
    type=click.IntRange(3),
    default=Start("").tags,
    metavar="N",
    help="Let a new tagger learn at most this many tags.",
)
@Heading.MODELS.option(
    "--keep-bias",
    type=float,
    callback=finite,
    metavar="X",
    help="Make a tagger correct less (higher values) or more (lower values). The value is saved"
    " with it. To change it without training again, repeat the finished command with another value."
    "  [default: 0 for a new tagger]",
)
@Heading.MODELS.option(
    "--prompt",
    metavar="TEMPLATE",
    help="Train a seq2seq model with this prompt. {sentence} is replaced with the sentence. "
    " [default: as in `spanlock predict`]",
)
@Heading.MODELS.option(
    "--raw/--tokenized",
    "raw_text",
    default=None,
    help="Give a seq2seq model ordinary text (“I'm late.”) or tokens (“I 'm late .”)."
    "  [default: raw]",
)
@reading_options()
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
    raw_text: bool | None,
    no_dropout: bool,
    reading: CorpusOptions,
    **settings: Any,
) -> None:
    """Train a tagger, or fine-tune a tagger or a seq2seq model.

    Each DATA is a corpus, such as an M2 file, or a release or benchmark. Cases with variants are
    trained with CPR (context perturbation robust training), which teaches a model to correct an
    original and its variants alike. The last line of the output is the value to give to --system.
    """
    if not data and not parallel:
        raise click.UsageError("Give DATA, or --parallel SOURCES TARGETS.")
    if not all(map(find_spec, ("torch", "transformers"))):
        raise SpanlockError(
            "Training needs more packages. In your clone of Spanlock, run: pip install '.[train]'"
        )
    cases = _chosen(_read([*((path,) for path in data), *parallel], reading), split, skip_correct)
    held_out = _held_out(dev, reading, cases) if dev else []
    # Torch takes seconds to import, which neither --help nor a faulty file should wait for.
    from spanlock.training.development import Development  # noqa: PLC0415
    from spanlock.training.runs import Run  # noqa: PLC0415
    from spanlock.training.tagger import set_keep_bias  # noqa: PLC0415

    start = Start(model, tags, prompt, raw_text is not False)
    run = Run(output, start, cases, Settings(dropout=not no_dropout, **settings))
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
            f"{path} has no case with an error. If it has splits, only the split “dev” is used."
        )
    known = {case.original.source for case in trained}
    if shared := sum(case.original.source in known for case in cases):
        warning = f"{shared:,} of the {len(cases):,} dev sentences are also in the training data."
        click.echo(f"Warning: {warning} This makes the dev scores too high.", err=True)
    return cases


def _chosen(cases: Sequence[Case], split: str, skip_correct: bool) -> list[Case]:
    """Cases of another split stay out, so that a release's test cases are never trained on."""
    chosen = [case for case in cases if case.split in ("", split)]
    if others := ", ".join(sorted({case.split for case in cases} - {"", split})):
        if not chosen:
            raise SpanlockError(f"No case is in the split “{split}”. The data has: {others}.")
        click.echo(
            f"Left out {len(cases) - len(chosen):,} cases of other splits: {others}.", err=True
        )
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
