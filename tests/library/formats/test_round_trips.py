"""Whatever is written reads back the same."""

import csv
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanlock.cases import Approval, Case, Origin, Pair, Provenance, Variant
from spanlock.edits import Edit, diff
from spanlock.errors import InputError
from spanlock.files.inputs import InputFile
from spanlock.files.spreadsheets import write_csv
from spanlock.files.xlsx import write_xlsx
from spanlock.formats import reading
from spanlock.formats.corpus.rows import case_rows
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.jsonl import write_jsonl
from spanlock.formats.m2 import format_block
from spanlock.formats.para import write_para
from spanlock.locks import Lock

AWKWARD = [
    "a",
    "é",
    "😀",
    '"',
    "'",
    ",",
    ";",
    "|",
    "=",
    "-",
    "\\",
    "<",
    "&",
    "\x01",
    "_x0041_",
    "S",
]
tokens = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=3).map("".join)
targets = st.lists(tokens, max_size=4).map(" ".join)
sources = st.lists(tokens, min_size=1, max_size=4).map(" ".join)
provenances = st.builds(
    Provenance, st.sampled_from(Origin), st.sampled_from(Approval), targets, st.integers(1, 9)
)
edits = st.builds(Edit, st.just(0), st.integers(0, 1), targets)
locks = st.builds(Lock, st.just(0), st.integers(0, 1), targets, st.just("R:OTHER"))
variants = st.builds(
    Variant, sources, targets, st.none() | st.tuples(edits), st.none() | provenances
)
any_case = st.builds(
    Case,
    st.builds(Pair, sources, targets),
    st.lists(variants, min_size=1, max_size=2).map(tuple),
    id=targets,
    subset=targets,
    locks=st.none() | st.just(()) | st.tuples(locks),
    extra=st.dictionaries(tokens, targets, max_size=2),
)
few = settings(max_examples=25)


def read(pieces):
    file = InputFile.from_bytes("file", b"".join(pieces))
    return list(reading.read([file], CorpusOptions(tokenized=True)))


@pytest.mark.parametrize(
    "write",
    [
        write_jsonl,
        lambda cases: write_csv(case_rows(cases)),
        lambda cases: write_csv(case_rows(cases), "\t"),
        lambda cases: write_xlsx(case_rows(cases)),
    ],
    ids=["jsonl", "csv", "tsv", "xlsx"],
)
@few
@given(written=st.lists(any_case, min_size=1, max_size=2))
def test_nothing_of_a_case_is_lost(write, written):
    assert [sentence.case for sentence in read(write(written))] == written


@few
@given(any_case)
def test_para_keeps_every_text(case):
    (found,) = read(write_para([case]))
    assert [(s.source, s.target) for s in found.case.samples] == [
        (s.source, s.target) for s in case.samples
    ]


@given(sources, targets)
def test_m2_keeps_a_pair_or_refuses_its_bars(source, target):
    found = [Lock(e.start, e.end, e.text, "R") for e in diff(source.split(), target.split())]
    try:
        written = format_block(source, found)
    except InputError:
        assert "|" in target
    else:
        assert [(s.source, s.target) for s in read([written.encode()])] == [(source, target)]


@given(st.lists(st.tuples(sources, targets), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_tables_from_pythons_writer_read_back(pairs, delimiter):
    stems = [letter * 40 for letter in "xyz"]  # So that each target resembles its own source.
    pairs = [(stem + a, stem + b) for stem, (a, b) in zip(stems, pairs, strict=False)]
    csv.writer(text := StringIO(), delimiter=delimiter).writerows([("src", "tgt"), *pairs])
    assert [(s.source, s.target) for s in read([text.getvalue().encode()])] == pairs
