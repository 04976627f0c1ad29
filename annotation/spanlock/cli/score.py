"""`spanlock score`."""

# ruff: noqa: PLC0415 - the scorer is imported when the command runs, so that `--help` is quick.

import json
from pathlib import Path
from typing import Any

import click

import spanlock
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.scoring_options import (
    EXISTING,
    given_settings,
    open_benchmark,
    prepare_to_score,
    scoring_options,
    warn,
)


@click.command(
    "score", cls=GroupedCommand, epilog="spanlock score benchmark.jsonl predictions.txt --explain"
)
@click.argument("benchmark_paths", metavar="BENCHMARK...", type=EXISTING, nargs=-1, required=True)
@click.argument("predictions_path", metavar="PREDICTIONS", type=EXISTING)
@Heading.OUTPUT.option(
    "--explain",
    is_flag=True,
    help="Also show stability by kind of perturbation, and the unstable cases.",
)
@Heading.OUTPUT.option(
    "--gleu", is_flag=True, help="Also show the GLEU score of the originals, from 0 to 100."
)
@Heading.OUTPUT.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write the report to this file, as a web page with charts and all that"
    " --explain shows.",
)
@Heading.OUTPUT.option(
    "--types",
    type=click.IntRange(1, 3),
    metavar="1|2|3",
    help="Also show counts by operation, such as M for missing (1), by error category, such as DET"
    " (2), or by both, such as M:DET (3).",
)
@Heading.OUTPUT.option(
    "--show",
    type=click.IntRange(min=0),
    metavar="N",
    help="Show this many unstable cases.  [default: with --explain, 10 in tables and all in JSON]",
)
@scoring_options
def command(
    benchmark_paths: tuple[Path, ...],
    predictions_path: Path,
    explain: bool,
    gleu: bool,
    html: Path | None,
    show: int | None,
    **options: Any,
) -> None:
    """Score predictions on a benchmark.

    BENCHMARK is a para.txt, a JSONL file of cases, a release archive or a folder of subsets. It can
    also be a corpus without variants, in any format that `spanlock convert` reads. For parallel
    text, give the sources and then each file of corrections.

    PREDICTIONS has one corrected sentence for each line of the benchmark's input.txt. It can be
    plain text, JSON, JSONL, CSV, TSV or XLSX, or a zip file or folder with one file per subset.
    """
    jobs = prepare_to_score(options)
    from spanlock.cli.progress import progress_bar
    from spanlock.scoring.causes import with_causes
    from spanlock.scoring.fixes import false_alarms, flipping

    if html:
        from spanlock.cli.files import check_output

        check_output(html, *benchmark_paths, predictions_path, name="--html")
    with progress_bar("Scoring") as progress:
        benchmark = open_benchmark(benchmark_paths, options, [predictions_path])
        report = spanlock.score(
            benchmark,
            predictions_path,
            column=options["column"],
            explain=explain or html is not None,
            gleu=gleu,
            type_tier=options["types"],
            resamples=options["resamples"],
            seed=options["seed"],
            jobs=jobs,
            progress=progress,
            **given_settings(options),
        )
    warn(report.warnings)
    if html:
        from spanlock.files.writing import write_text
        from spanlock.reporting.html import report_page

        title = f"{predictions_path.name} on {Path(*benchmark_paths[0].resolve().parts[-2:])}"
        write_text(html, report_page(report, title))
    if options["as_json"]:
        data = report.as_dict()
        if report.overall.scores.robustness and (explain or show):
            data["unstable"] = list(map(with_causes, report.unstable[:show]))
            for name, find in (("flipping", flipping), ("false_alarms", false_alarms)):
                data[name] = [fix.as_dict() for fix in find(report.results)]
        click.echo(json.dumps(data, indent=2))
    else:
        from spanlock.cli.score_tables import print_report

        print_report(report, 10 * explain if show is None else show)
