"""`spanlock compare`."""

# ruff: noqa: PLC0415 - the scorer is imported when the command runs, so that `--help` is quick.

import json
from pathlib import Path
from typing import Any

import click

import spanlock
from spanlock.cli.help_pages import GroupedCommand, Heading
from spanlock.cli.scoring_options import (
    EXISTING,
    end_with,
    given_settings,
    min_strict_crs_option,
    open_benchmark,
    prepare_to_score,
    scoring_options,
    warn,
)


@click.command(
    "compare", cls=GroupedCommand, epilog="spanlock compare benchmark.jsonl old.txt new.txt --gate"
)
@click.argument("benchmark_paths", metavar="BENCHMARK...", type=EXISTING, nargs=-1, required=True)
@click.argument("paths", metavar="PREDICTIONS_A PREDICTIONS_B", type=EXISTING, nargs=2)
@Heading.GATE.option(
    "--gate",
    "is_gated",
    is_flag=True,
    help="Fail, with exit status 3, if B is significantly less stable than A, changes more correct"
    " text (false alarms), or is less accurate.",
)
@min_strict_crs_option
@scoring_options
def command(
    benchmark_paths: tuple[Path, ...],
    paths: tuple[Path, Path],
    is_gated: bool,
    min_strict_crs: float | None,
    **options: Any,
) -> None:
    """Test whether two systems differ on a benchmark.

    The files are those that `spanlock score` takes. For each figure, you get B minus A, a paired
    bootstrap interval over cases, and a two-sided p-value by approximate randomisation. With --gate
    or --min-strict-crs, A is the baseline and B is the system that passes or fails.
    """
    jobs = prepare_to_score(options)
    from spanlock.cli.progress import progress_bar
    from spanlock.cli.score_tables import print_comparison
    from spanlock.scoring.gate import gate

    benchmark = open_benchmark(benchmark_paths, options, paths)
    is_gated = is_gated or min_strict_crs is not None
    if is_gated and not benchmark.has_variants:
        raise click.UsageError(
            "--gate and --min-strict-crs need a benchmark with variants. For a corpus, use"
            " `spanlock probe`."
        )
    settings = given_settings(options)
    systems = [benchmark.read(path, column=options["column"]) for path in paths]
    reports = []
    for name, predictions in zip("AB", systems, strict=True):
        with progress_bar(f"Scoring {name}") as progress:
            reports.append(
                spanlock.score(
                    benchmark, predictions, resamples=0, jobs=jobs, progress=progress, **settings
                )
            )
    first, second = reports
    warnings = [first.caveat] if first.caveat else []
    for name, report in zip("AB", reports, strict=True):
        warnings += [f"{name}: {each}" for each in report.warnings if each != report.caveat]
    resampling = {"resamples": options["resamples"], "seed": options["seed"]}
    by_metric = {
        metric: spanlock.compare(one, other, **resampling)
        for (metric, one), other in zip(
            first.by_metric.items(), second.by_metric.values(), strict=True
        )
    }
    warnings += next(iter(by_metric.values())).warnings
    if not any(result.original.reference for result in first.results):
        warnings.append(
            "The targets correct nothing, so the system that edits least gets the best F-score."
            " For text without references, use `spanlock probe`."
        )
    warn(warnings)
    verdict = None
    if is_gated:
        verdict = gate(second.results, first.results, min_strict_crs, settings=first.settings)
    if options["as_json"]:
        data = {
            "cases": first.overall.scores.cases,
            **{
                "maxmatch" if metric == "MaxMatch" else "figures": {
                    name: each.as_dict() for name, each in differences.items()
                }
                for metric, differences in by_metric.items()
            },
            "causes": {"first": first.overall.causes, "second": second.overall.causes},
            "flips": {"first": first.overall.flips, "second": second.overall.flips},
            "bootstrap": resampling,
            "signature": first.signature,
            "warnings": warnings,
        }
        data |= {"passed": verdict.passed, "reason": verdict.reason} if verdict else {}
        click.echo(json.dumps(data, indent=2))
    else:
        print_comparison(by_metric, [str(path) for path in paths], reports, warnings)
    if verdict:
        end_with(verdict, options["as_json"])
