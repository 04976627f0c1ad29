"""The same sentences in every format that is read. All are model-written."""

import gzip
import json
from io import BytesIO
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from spanlock.cases import Case, Pair, Variant
from spanlock.files.spreadsheets import write_csv
from spanlock.files.xlsx import write_xlsx
from spanlock.formats.corpus.rows import case_rows
from spanlock.formats.jsonl import to_json, write_jsonl
from spanlock.formats.para import write_para
from spanlock.formats.release.archive import write_release
from spanlock.formats.release.card import ReleaseInfo

PAIRS = [
    ("My brother go to the big market , too .", "My brother goes to the big market , too ."),
    ("The teacher bought a orange in the town .", "The teacher bought an orange in the town ."),
    ("These small shops is shut in the evening .", "These small shops are shut in the evening ."),
]
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))
_SWAPS = [("market", "station"), ("town", "village"), ("evening", "morning")]
CASES = [
    Case(Pair(*pair), (Variant(*(text.replace(*swap) for text in pair)),))
    for pair, swap in zip(PAIRS, _SWAPS, strict=True)
]
_M2 = "".join(
    f"S {source}\nA {at} {at + 1}|||R:OTHER|||{target.split()[at]}|||REQUIRED|||-NONE-|||0\n\n"
    for (source, target), at in zip(PAIRS, (2, 3, 3), strict=True)
)
_TABLE = [("source", "target"), *PAIRS]
_RECORDS = [{"src": source, "tgt": target} for source, target in PAIRS]


def lines(texts):
    return "".join(f"{text}\n" for text in texts).encode()


def _raw(text):
    return text.replace(" .", ".").replace(" ,", ",")


def _parquet(records):
    pq.write_table(pa.Table.from_pylist(records), file := BytesIO())
    return file.getvalue()


def _zip(name, content):
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


def _one(name, content):
    return {name: content if isinstance(content, bytes) else b"".join(content)}


def _by_name(*forms):
    return {next(iter(files)): files for files in forms}


# Each form is its files' contents by name.
CORPORA = _by_name(
    _one("a.m2", _M2.encode()),
    {"a.src": lines(SOURCES), "a.tgt": lines(TARGETS)},
    _one("pairs.txt", lines(map("\t".join, PAIRS))),
    _one("raw.csv", write_csv([list(map(_raw, row)) for row in _TABLE])),
    _one("a.tsv.gz", gzip.compress(lines(map("\t".join, _TABLE)))),
    _one("a.xlsx", write_xlsx(_TABLE)),
    _one("a.json", json.dumps(_RECORDS).encode()),
    _one("tokens.jsonl", lines(json.dumps({k: r[k].split() for k in r}) for r in _RECORDS)),
    _one("a.parquet", _parquet(_RECORDS)),
)
BENCHMARKS = _by_name(
    _one("para.txt", write_para(CASES)),
    _one("cases.jsonl", write_jsonl(CASES)),
    _one("cases.csv", write_csv(case_rows(CASES))),
    _one("cases.xlsx", write_xlsx(case_rows(CASES))),
    _one("cases.parquet", _parquet(list(map(to_json, CASES)))),
    _one("subsets.zip", _zip("dev/para.txt", b"".join(write_para(CASES)))),
    _one("release.zip", write_release(CASES, ReleaseInfo(name="Test", version="1.0"))),
)
SENTENCES = _by_name(
    _one("lines.txt", lines(SOURCES)),
    _one("lines.csv", lines(SOURCES)),
    _one("ids.txt", lines(f"s{number}\t{text}" for number, text in enumerate(SOURCES))),
    _one("a.sent", lines(f"W0{number}_T1.en {text}" for number, text in enumerate(SOURCES))),
    _one("column.csv", write_csv([("Sentences",), *zip(SOURCES)])),
    _one("unquoted.csv", lines(["sentence", *SOURCES])),
    _one("column.xlsx", write_xlsx([*zip(SOURCES)])),
    _one("input.jsonl", lines(json.dumps({"id": str(len(it)), "source": it}) for it in SOURCES)),
    _one("hidden.zip", _zip("hidden/input.txt", lines(SOURCES))),
)
