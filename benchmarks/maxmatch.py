"""MaxMatch's CPU time on CoNLL-14, beside the times recorded for the official scorer."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time

from benchmarks.data import real_data
from spanlock.files.inputs import input_file
from spanlock.formats.m2 import read_m2
from spanlock.scoring.maxmatch.counting import results


def command_seconds(*arguments: object) -> float:
    """The CPU time of `spanlock score`, start-up included, with an empty cache."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", "from spanlock.cli.main import main; main()", "score"]
        env = os.environ | {"SPANLOCK_CACHE_DIR": cache}
        subprocess.run([*command, *map(str, arguments)], env=env, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    data = real_data()
    expected = json.loads((data / "expected/maxmatch.json").read_text())
    gold = data / expected["gold"]
    blocks = list(read_m2(input_file(gold)))
    print("| Run | Official | The algorithm | `--metric maxmatch` | Both figures |")
    for name, run in expected["runs"].items():
        lines = (data / name).read_text().splitlines()
        started = time.process_time()
        results(blocks, lines, 0.5)
        times = [run["cpu_seconds"], time.process_time() - started]
        times += [command_seconds(gold, data / name, *it) for it in (["--metric=maxmatch"], [])]
        print(f"| {name} | {' | '.join(f'{it:.2f}' for it in times)} |")
    by_length = sorted(blocks, key=lambda block: len(block.source.split()))
    for block in (by_length[len(blocks) // 2], by_length[-1]):
        tokens = block.source.split()
        hard = {"loop": (tokens[:5] * 200), "unrelated": map(str, range(1000))}
        for kind, prediction in hard.items():
            started = time.process_time()
            results([block], [" ".join(prediction)], 0.5)
            seconds = time.process_time() - started
            print(f"1,000 tokens, {kind}, for a source of {len(tokens)}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
