"""Good files, damaged as people damage them. No wrong pair may come out without a message."""

import csv
import json
import re
from io import BytesIO, StringIO
from random import Random

import pyarrow
import pyarrow.parquet
import pytest

from spanlock.errors import InputError
from spanlock.files.xlsx import write_xlsx

HEADER = ("source", "target")
TRIES = 12


def joined(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def as_csv(rows, delimiter=","):
    csv.writer(text := StringIO(), delimiter=delimiter).writerows([HEADER, *rows])
    return text.getvalue().encode()


def as_parquet(rows):
    table = pyarrow.Table.from_pylist([dict(zip(HEADER, row, strict=True)) for row in rows])
    pyarrow.parquet.write_table(table, file := BytesIO())
    return file.getvalue()


def as_pandas(rows):
    columns = (dict(enumerate(column)) for column in zip(*rows, strict=True))
    return json.dumps(dict(zip(HEADER, columns, strict=True)), indent=1).encode()


def verb(source, target):
    """The index of the word that differs, and its two forms."""
    words = enumerate(zip(source.split(), target.split(), strict=True))
    return next((index, wrong, right) for index, (wrong, right) in words if wrong != right)


def as_m2(rows):
    blocks = []
    for source, target in rows:
        at, _, right = verb(source, target)
        blocks += [f"S {source}", f"A {at} {at + 1}|||R|||{right}|||REQUIRED|||-NONE-|||0", ""]
    return joined(blocks)


def as_character_edits(rows):
    records = []
    for source, target in rows:
        _, wrong, right = verb(source, target)
        at = source.index(f" {wrong} ") + 1
        records.append({"text": source, "edits": [[0, [[at, at + len(wrong), right]]]]})
    return joined(map(json.dumps, records))


def as_essays(texts):
    return joined(
        line
        for start in range(0, len(texts), 4)
        for line in (f"### essay_id = e{start}", *texts[start : start + 4], "")
    )


COLUMNS = {
    "csv": lambda rows: [as_csv(rows)],
    "tsv": lambda rows: [as_csv(rows, "\t")],
    "jsonl": lambda rows: [joined(json.dumps(dict(zip(HEADER, r, strict=True))) for r in rows)],
    "pandas": lambda rows: [as_pandas(rows)],
    "parallel": lambda rows: [joined(column) for column in zip(*rows, strict=True)],
    "essays": lambda rows: [as_essays(column) for column in zip(*rows, strict=True)],
    "xlsx": lambda rows: [b"".join(write_xlsx([HEADER, *rows]))],
    "parquet": lambda rows: [as_parquet(rows)],
}
FORMATS = COLUMNS | {
    "m2": lambda rows: [as_m2(rows)],
    "character edits": lambda rows: [as_character_edits(rows)],
}


def lose(items, rng):
    del items[rng.randrange(len(items))]


def double(items, rng):
    at = rng.randrange(len(items))
    items.insert(at, items[at])


def swap(items, rng):
    at = rng.randrange(len(items) - 1)
    items[at], items[at + 1] = items[at + 1], items[at]


def blank(items, rng):
    items[rng.randrange(len(items))] = ""


def check(read, files, pairs, seed):
    """Either the files are refused, or each wrong pair has a warning that names a line by it."""
    read.warnings.clear()
    try:
        found, problems = read(*files), ()
    except InputError as error:
        found, problems = [], error.problems
    assert all(p.line or p.code == "damaged_file" for p in problems), (seed, problems)
    named = set()
    for warning in read.warnings:
        listed = re.search(r"\(lines? ([\d, ]+)", warning.detail)
        named |= {warning.line, *map(int, re.findall(r"\d+", listed[1] if listed else ""))}
        if " and more)" in warning.detail:  # It counts the rest, and lists only the first lines.
            named |= set(range(warning.line, found[-1].line))
    for sentence in found:
        if (sentence.source, sentence.target) not in pairs:
            near = range(sentence.line - 1, sentence.line + 3)
            assert named.intersection(near), (seed, sentence, read.warnings)


@pytest.mark.parametrize("form", FORMATS)
def test_an_undamaged_file_gives_its_pairs_and_no_warning(read, pairs, form):
    assert read.pairs(*FORMATS[form](pairs)) == pairs
    assert read.warned == []


@pytest.mark.parametrize("damage", [lose, double, swap, blank])
@pytest.mark.parametrize("form", [form for form in FORMATS if form not in ("xlsx", "parquet")])
def test_a_damaged_line_gives_no_wrong_pair_in_silence(read, pairs, form, damage):
    for seed in range(TRIES):
        rng, files = Random(seed), FORMATS[form](pairs)
        which = rng.randrange(len(files))
        damage(lines := files[which].decode().splitlines(), rng)
        files[which] = joined(lines)
        check(read, files, pairs, seed)


@pytest.mark.parametrize("damage", [lose, double, swap, blank])
@pytest.mark.parametrize("form", COLUMNS)
def test_a_damaged_column_gives_no_wrong_pair_in_silence(read, pairs, form, damage):
    for seed in range(3 if form == "xlsx" else TRIES):
        rng, columns = Random(seed), [list(column) for column in zip(*pairs, strict=True)]
        damage(column := rng.choice(columns), rng)
        column.append("")
        check(read, FORMATS[form](list(zip(*columns, strict=False))), pairs, seed)


@pytest.mark.parametrize("form", FORMATS)
def test_a_lost_end_gives_no_wrong_pair_in_silence(read, pairs, form):
    for seed in range(TRIES):
        rng, files = Random(seed), FORMATS[form](pairs)
        which = rng.randrange(len(files))
        files[which] = files[which][: -rng.randrange(1, 200)]
        check(read, files, pairs, seed)
