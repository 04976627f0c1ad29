"""`spanlock audit`: the editor's checks, run over a benchmark file."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import click

from spanlock.cases import Case
from spanlock.checks import Limits
from spanlock.checks.audit import CaseAudit, audit, clean
from spanlock.checks.registry import CHECKS, Finding
from spanlock.cli.files import check_output, force_option
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.progress import track
from spanlock.cli.reading import noting, reading_options
from spanlock.cli.scoring_options import jobs_option, json_option, prepare
from spanlock.files.inputs import unpacked_name
from spanlock.files.problems import ignore
from spanlock.files.writing import write_atomically
from spanlock.formats.conversion import EXTENSIONS, Output, check_references, convert
from spanlock.formats.corpus.sampling import with_locks
from spanlock.formats.corpus.sentences import CorpusOptions, Sentence
from spanlock.formats.reading import Need, read
from spanlock.formats.release.card import ReleaseInfo
from spanlock.languages import get_language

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
    "Warning: a para.txt holds only sentences, so it has no ids, and predictions for the whole"
    " benchmark cannot be scored on it. For that, write FILE.jsonl."
)


@click.command(
    "audit", cls=GroupedCommand, epilog="spanlock audit benchmark.jsonl -o cleaned.jsonl"
)
@click.argument("benchmark", type=click.Path(exists=True, path_type=Path))
@Heading.OUTPUT.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the benchmark here, without the variants that have a finding.",
)
@force_option
@json_option
@Heading.CHECKS.option(
    "--no-warnings",
    is_flag=True,
    help="Check only the lock rules and the limits, and do not look for new errors. This"
    " is quicker.",
)
@Heading.CHECKS.option(
    "--variants",
    type=COUNT,
    metavar="N",
    help="Expect this many variants per case.  [default: any number]",
)
@Heading.CHECKS.option(
    "--max-edits", type=COUNT, metavar="N", help="Refuse a variant that has more than N edits."
)
@Heading.CHECKS.option(
    "--max-changed-tokens",
    type=COUNT,
    metavar="N",
    help="Refuse a variant that changes more than N tokens.",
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
    """Check the variants of BENCHMARK against the lock rules, and for new errors.

    BENCHMARK is a para.txt, a JSONL file or a table of cases, a release, or a folder of subsets.
    Cases and variants are counted from 1. Findings do not change the exit status.

    With -o, ids are kept, and predictions for BENCHMARK can be scored on the cleaned file.
    """
    if output:
        form = _form_of(output)
        check_output(output, benchmark, name="-o", force=force)
    jobs = prepare(jobs)
    with noting() as note:
        cases = read([benchmark], reading, need=Need.VARIANTS, warn=note).cases()
    if output:
        check_references(map(Sentence.from_case, cases), form)
    language = get_language(cases[0].language)
    if not (language.is_english or no_warnings):
        click.echo(
            f"Spelling and grammar warnings are for English only. In {language.name}, only"
            " repeats, capitals and punctuation are checked.",
            err=True,
        )
    limits = Limits(variants=variants, max_edits=max_edits, max_tokens=max_changed_tokens)
    results = audit(cases, limits, warn=not no_warnings, jobs=jobs)
    audits = list(track(results, "Checking cases", len(cases)))
    click.echo(_json(cases, audits) if as_json else "\n".join(_lines(cases, audits)))
    if output:
        cleaning = clean(cases, audits)
        _write(cleaning.cases, cleaning.description(not no_warnings), output, form, jobs)
        click.echo(f"Wrote {output}. {cleaning.summary}", err=as_json)
        if form is Output.PARA:
            click.echo(_PARA_LOSES, err=True)


def _form_of(output: Path) -> Output:
    name = unpacked_name(output.name)
    form = next((form for ending, form in EXTENSIONS.items() if name.endswith(ending)), None)
    if form is None or form not in _FORMS:
        endings = ", ".join(ending for ending, form in EXTENSIONS.items() if form in _FORMS)
        detail = (
            f"{output.name} is not the name of a benchmark. Write one such as cleaned.jsonl"
            f" ({endings}). `spanlock convert` makes inputs or M2 from that."
        )
        raise click.BadParameter(detail, param_hint="-o")
    return form


def _write(cases: Sequence[Case], description: str, output: Path, form: Output, jobs: int) -> None:
    info = ReleaseInfo(name=output.stem, version="1.0", description=description)
    sentences, lock = map(Sentence.from_case, cases), partial(with_locks, jobs=jobs)
    with write_atomically(output) as file:
        file.writelines(convert(sentences, form, info, None, lock, ignore))


def _json(cases: Sequence[Case], audits: Sequence[CaseAudit]) -> str:
    findings = [
        {
            "case": number,
            "id": cases[number - 1].id or None,
            "variant": None if finding.variant is None else finding.variant + 1,
            "code": finding.code,
            "level": finding.level,
            "detail": finding.detail,
        }
        for number, finding in _findings(audits)
    ]
    return json.dumps({**_totals(audits), "findings": findings}, indent=2)


def _lines(cases: Sequence[Case], audits: Sequence[CaseAudit]) -> Iterator[str]:
    for number, finding in _findings(audits):
        name = f" ({cases[number - 1].id})" if cases[number - 1].id else ""
        variant = "" if finding.variant is None else f", variant {finding.variant + 1}"
        yield f"case {number}{name}{variant}: {finding.level} {finding.code}: {finding.detail}"
    counts = Counter(finding.code for _, finding in _findings(audits))
    if counts:
        yield ""
        for code, check in CHECKS.items():
            if counts[code]:
                yield f"{counts[code]:>7,}  {check.level}  {code}"
        yield ""
    yield (
        "Cases: {cases:,}. Variants: {variants:,}, of which {replayed:,} replay through the lock "
        "rules and {clean:,} have no refusal."
    ).format(**_totals(audits))


def _totals(audits: Sequence[CaseAudit]) -> dict[str, int]:
    variants = [variant for case in audits for variant in case.variants]
    return {
        "cases": len(audits),
        "variants": len(variants),
        "replayed": sum(bool(variant.perturbation) for variant in variants),
        "clean": sum(variant.is_clean for variant in variants),
    }


def _findings(audits: Sequence[CaseAudit]) -> Iterator[tuple[int, Finding]]:
    for number, case in enumerate(audits, 1):
        of_variants = (finding for variant in case.variants for finding in variant.findings)
        yield from ((number, finding) for finding in (*case.findings, *of_variants))
