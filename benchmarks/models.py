"""What a system scores on an even sample of RobustGEC. Prints one JSON object for each SPEC."""

import json
import os
import sys
import time
from collections import Counter

import click

from benchmarks.data import real_data
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.scoring.scorer import score
from spanlock.specs import load_system
from spanlock.systems import Monitor, predict
from spanlock.systems.options import EndpointOptions

FIGURES = ("cases", "original", "delta_f", "crs", "p_crs", "strict_crs", "strict_p_crs")


@click.command(help=__doc__)
@click.argument("specs", metavar="SPEC...", nargs=-1)
@click.option("--every", default=50, show_default=True, help="Take every Nth case.")
@click.option("--raw", is_flag=True, help="Detokenise for systems that take tokens, too.")
@click.option("--base-url", help="The endpoint of an openai: system.")
def main(specs: tuple[str, ...], every: int, raw: bool, base_url: str | None) -> None:
    cases = read_benchmark_path(real_data() / "robustgec")[::every]
    sources = [sample.source for case in cases for sample in case.samples]
    monitor = Monitor(log=lambda line: print(line, file=sys.stderr))
    for spec in specs or ["identity"]:
        options = EndpointOptions(base_url) if base_url and spec.startswith("openai:") else None
        system = load_system(spec, monitor, options=options)
        started = time.process_time()
        answers = predict(system, sources, raw_text=raw or None, monitor=monitor)
        seconds = time.process_time() - started
        report = score(cases, [answer.text for answer in answers]).as_dict()
        result = {
            "system": spec,
            **{figure: report[figure] for figure in FIGURES},
            "intervals": report["intervals"],
            "flaws": Counter(answer.flaw for answer in answers if answer.flaw),
            "cpu_seconds": round(seconds, 1),
            "load_average": round(os.getloadavg()[0], 1),
        }
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
