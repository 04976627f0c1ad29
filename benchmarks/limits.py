"""How soon a file over a limit is refused, and what the largest files within the limits cost.

The figures are CPU seconds in one process. Name some of the checks to run only those.
"""

import gzip
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from io import BytesIO, StringIO
from itertools import chain, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import xlsxwriter

from benchmarks.data import real_data
from spanlock.cases import Case, Pair
from spanlock.cli.main import main as spanlock
from spanlock.errors import InputError
from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.spreadsheets import csv_line
from spanlock.files.xlsx import write_xlsx
from spanlock.files.zips import read_members, write_zip
from spanlock.formats import reading, robustgec
from spanlock.formats.corpus.preview import preview_corpus
from spanlock.formats.para import write_para
from spanlock.formats.predictions.reading import read_predictions

HEADER = ("source", "target")
TOO_MANY = limits.MAX_SENTENCES + 1


@contextmanager
def timed(name: str) -> Iterator[None]:
    start, outcome = time.process_time(), "read"
    try:
        yield
    except InputError as error:
        outcome = error.problems[0].code
    print(f"{name:44} {time.process_time() - start:6.2f} s  {outcome}", flush=True)


def read(label: str, name: str, content: Iterable[bytes]) -> None:
    file = InputFile.from_bytes(name, b"".join(content))
    with timed(label):
        for _ in reading.read([file]):
            pass


def real_pairs(count: int) -> list[tuple[str, str]]:
    sentences = reading.read([InputFile.from_path(real_data() / "corpora" / "bea19-dev.m2")])
    return list(islice(cycle([(item.source, item.target) for item in sentences]), count))


def repeated(lines: list[bytes], count: int) -> Iterator[bytes]:
    return islice(cycle(lines), count)


def texts() -> None:
    pairs = real_pairs(4_000)
    rows = [*map(csv_line, pairs)]
    read("1,000,001 rows of CSV", "a.csv", chain([csv_line(HEADER)], repeated(rows, TOO_MANY)))
    read("2,000,000 empty rows of CSV", "a.csv", [csv_line(HEADER), rows[0], b",\n" * 2_000_000])
    records = [json.dumps(dict(zip(HEADER, pair, strict=True))).encode() for pair in pairs]
    read("1,000,001 lines of JSONL", "a.jsonl", [b"\n".join(repeated(records, TOO_MANY))])
    items = b", ".join(repeated(records, TOO_MANY))
    read("1,000,001 records in one JSON list", "a.json", [b"[", items, b"]"])
    file = InputFile.from_bytes("out.txt.gz", gzip.compress(b"a\n" * 8_000_000))
    with timed("8,000,000 short predictions in gzip"):
        read_predictions(file, [Case(Pair(*pair), ()) for pair in pairs])


def workbooks() -> None:
    # To save time, the rows of a small workbook are repeated.
    small = b"".join(write_xlsx([HEADER, *real_pairs(4_000)]))
    members = read_members(InputFile.from_bytes("a.xlsx", small))
    parts = {str(path): [member.open().read()] for path, member in members.items()}
    head, *rows, tail = parts["xl/worksheets/sheet1.xml"][0].split(b"</row>")
    filled = repeated([row + b"</row>" for row in rows], TOO_MANY)
    parts["xl/worksheets/sheet1.xml"] = [head, b"</row>", *filled, tail]
    read("1,000,001 rows of XLSX", "a.xlsx", write_zip(parts.items()))
    for label, columns in (("40 rows of XLSX", ()), ("The same, formatted in XFD", (2**14 - 1,))):
        with xlsxwriter.Workbook(file := BytesIO()) as book:
            sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
            for number, row in enumerate([HEADER, *real_pairs(40)]):
                sheet.write_row(number, 0, row)
                for column in columns:
                    sheet.write_blank(number, column, None, bold)
        read(label, "a.xlsx", [file.getvalue()])


def subsets() -> None:
    """The same case in each subset, so that the cache spares ERRANT, and the rest is timed."""
    case = next(iter(robustgec.load(real_data() / "robustgec")))
    para = b"".join(write_para([case]))
    answers = "".join(f"{sample.target}\n" for sample in case.samples).encode()
    with TemporaryDirectory() as folder:
        cases, predictions = Path(folder, "benchmark.zip"), Path(folder, "predictions.zip")
        for count in (1, 500, 1_000, 2_000):
            names = [f"part{number}" for number in range(count)]
            cases.write_bytes(b"".join(write_zip((f"{n}/para.txt", [para]) for n in names)))
            predictions.write_bytes(b"".join(write_zip((f"{n}.txt", [answers]) for n in names)))
            arguments = ["score", str(cases), str(predictions), "--jobs", "1"]
            with timed(f"Scoring {count:,} one-case subsets"), redirect_stdout(StringIO()):
                spanlock(arguments, standalone_mode=False)


def previews(count: int = 500_000) -> None:
    content = b"".join(map(csv_line, [HEADER, *real_pairs(count)]))
    raw = content.replace(b" .", b".").replace(b" ,", b",")
    for kind, text in (("tokenised", content), ("raw", raw)):
        with timed(f"The preview of {count:,} {kind} pairs"):
            preview_corpus([InputFile.from_bytes("a.csv", text)], check=None)


CHECKS: list[Callable[[], None]] = [texts, workbooks, subsets, previews]


def main() -> None:
    for check in CHECKS:
        if check.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            check()


if __name__ == "__main__":
    main()
