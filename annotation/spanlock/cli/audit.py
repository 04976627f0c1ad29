"""`spanlock audit`: the editor's checks, run over a benchmark file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

import spanlock
from spanlock.checks import Limits
from spanlock.checks.registry import CHECKS
from spanlock.cli.files import check_output, force_option
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.progress import progress_bar
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.scoring_options import jobs_option, json_option, prepare
from spanlock.files.problems import ignore
from spanlock.formats.conversion import EXTENSIONS, Output, check_references
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.reading import Need, read
from spanlock.formats.saving import form_of

if TYPE_CHECKING:
    from spanlock.verbs.auditing import Audit

COUNT = click.IntRange(min=1)

_FORMS = (
    Output.JSONL,
    Output.JSON,
    Output.CSV,
    Output.TSV,
    Output.XLSX,
    Output.RELEASE,
    Output.PARA,
)
_PARA_LOSES = (
    "Warning: a para.txt stores only sentences and no ids, so predictions for the whole benchmark"
    " cannot be scored on it. If you need that, write FILE.jsonl."
)


@click.command(
    "audit", cls=GroupedCommand, epilog="spanlock audit benchmark.jsonl -o cleaned.jsonl"
)
@click.argument("benchmark", type=click.Path(exists=True, path_type=Path))
@Heading.OUTPUT.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the benchmark here, without the variants that got a refusal or a warning.",
)
@force_option
@json_option
@Heading.CHECKS.option(
    "--no-warnings",
    is_flag=True,
    help="Check only that the variants keep the locked errors and stay within the limits. Do not"
    " look for new errors. This is quicker.",
)
@Heading.CHECKS.option(
    "--variants",
    type=COUNT,
    metavar="N",
    help="Expect this many variants per case.  [default: any number]",
)
@Heading.CHECKS.option(
    "--max-edits",
    type=COUNT,
    metavar="N",
    help="Refuse a variant that has more than N edits.  [default: no limit]",
)
@Heading.CHECKS.option(
    "--max-changed-tokens",
    type=COUNT,
    metavar="N",
    help="Refuse a variant that changes more than N tokens.  [default: no limit]",
)
@jobs_option
@reading_options()
def command(
    benchmark: Path,
    output: Path | None,
    force: bool,
    as_json: bool,
    no_warnings: bool,
    variants: int | None,
    max_edits: int | None,
    max_changed_tokens: int | None,
    jobs: int | None,
    reading: CorpusOptions,
) -> None:
    """Check that the variants of BENCHMARK keep the original's errors, and add no new ones.

    BENCHMARK is a para.txt, a JSONL file or a table of cases, a release, or a folder of subsets. A
    refusal means that a variant breaks a rule. A warning means that it may have a new error.
    Neither changes the exit status. Cases and variants are counted from 1.

    With -o, ids are kept, so predictions for BENCHMARK can also be scored on the cleaned file.
    """
    if output:
        form = _form_of(output)
        check_output(output, benchmark, name="-o", force=force)
    jobs = prepare(jobs)
    with noting() as note:
        given = spanlock.Benchmark.of(read([benchmark], reading, need=Need.VARIANTS, warn=note))
    if output:
        check_references(given.sentences, form)
    language = given.language
    if not (language.is_english or no_warnings):
        click.echo(
            f"Spelling and grammar warnings are for English only. In {language.name}, only"
            " repeats, capitals and punctuation are checked.",
            err=True,
        )
    limits = Limits(variants=variants, max_edits=max_edits, max_tokens=max_changed_tokens)
    with progress_bar("Checking cases") as progress:
        result = spanlock.audit(
            given, warnings=not no_warnings, limits=limits, jobs=jobs, progress=progress
        )
    click.echo(json.dumps(result.as_dict(), indent=2) if as_json else "\n".join(_lines(result)))
    if output:
        cleaning = result.cleaning
        description = cleaning.description(not no_warnings)
        result.cleaned.save(output, force=True, description=description, jobs=jobs, warn=ignore)
        click.echo(f"Wrote {output}. {cleaning.summary}", err=as_json)
        if form is Output.PARA:
            click.echo(_PARA_LOSES, err=True)


def _form_of(output: Path) -> Output:
    form = form_of(output)
    if form is None or form not in _FORMS:
        endings = ", ".join(ending for ending, form in EXTENSIONS.items() if form in _FORMS)
        detail = (
            f"{output.name} is not the name of a benchmark. Write one such as cleaned.jsonl"
            f" ({endings}). `spanlock convert` can then turn it into an input file or M2."
        )
        raise click.BadParameter(detail, param_hint="-o")
    return form


def _lines(result: "Audit") -> Iterator[str]:
    for finding in result.findings:
        yield f"{finding.place}: {finding.level} {finding.code}: {finding.detail}"
    if result.findings:
        yield ""
        for code, count in result.counts.items():
            yield f"{count:>7,}  {CHECKS[code].level}  {code}"
        yield ""
    yield (
        "Cases: {cases:,}. Variants: {variants:,}, of which {replayed:,} can be rebuilt without"
        " changing a locked error and {clean:,} have no refusal."
    ).format(**result.totals)
