"""How long 5,000 cases take to export, and whether memory grows with a file's size.

The cases are RobustGEC's text. Their locks and perturbations come from a token diff and their
provenance is made up, since only the amount of data matters here.
"""

import os
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import filled_in, real_data
from spanlock.cases import Case
from spanlock.files import spreadsheets, xlsx
from spanlock.files.inputs import InputFile
from spanlock.formats import jsonl, m2, para, reading, robustgec
from spanlock.formats.corpus import rows
from spanlock.formats.release.archive import write_release
from spanlock.formats.release.card import ReleaseInfo

CASES = 5_000
WRITERS: dict[str, Callable[[Iterable[Case]], Iterator[bytes]]] = {
    "para.txt": para.write_para,
    "JSONL": jsonl.write_jsonl,
    "M2": m2.write_m2,
    "CSV": lambda cases: spreadsheets.write_csv(rows.case_rows(cases)),
    "XLSX": lambda cases: xlsx.write_xlsx(rows.case_rows(cases)),
    "archive": lambda cases: write_release(cases, ReleaseInfo(name="timing", version="1")),
}


def peak_megabytes(items: Iterable[object]) -> float:
    tracemalloc.start()
    for _ in items:
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    data = real_data()
    cases = list(islice(cycle(map(filled_in, robustgec.load(data / "robustgec"))), CASES))
    print(f"{CASES:,} cases, load average {os.getloadavg()[0]:.1f}")
    for name, write in WRITERS.items():
        wall, cpu = time.perf_counter(), time.process_time()
        size = sum(map(len, write(cases)))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{name:9} {wall:5.2f} s, {cpu:5.2f} s of CPU, {size / 1e6:4.1f} MB", flush=True)
    for count in (500, 2_000):
        peak = peak_megabytes(WRITERS["archive"](cases[:count]))
        print(f"Writing an archive of {count:,} cases peaks at {peak:.1f} MB", flush=True)
    with TemporaryDirectory() as folder:
        path = Path(folder, "corpus.m2")
        for copies in (1, 4):
            path.write_bytes((data / "corpora" / "bea19-dev.m2").read_bytes() * copies)
            peak = peak_megabytes(reading.read([InputFile.from_path(path)]))
            print(f"Reading {path.stat().st_size / 1e6:.1f} MB of M2 peaks at {peak:.1f} MB")


if __name__ == "__main__":
    main()
