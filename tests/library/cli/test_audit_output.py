"""`spanlock audit -o`. All text is model-written."""

import json
from pathlib import Path

import pytest

from spanlock.formats.benchmarks import read_benchmark_path

# A refusal, a sound variant and a warning; a case of refusals alone; a case with no finding.
CASES = [
    ["She like a pear .", "She like a pear .", "She like a plum .", "She like a apple ."],
    ["He like old trains .", "He like old trains ."],
    ["My aunt like warm rooms .", "My aunt like quiet rooms .", "My uncle like warm rooms ."],
]
SOURCES = [source for case in CASES for source in case]
ANSWERS = [it if "plum" in it else it.replace("like", "likes") for it in SOURCES]


@pytest.fixture(autouse=True)
def _files(spanlock):
    lines = [
        f"{name}-S {source}\n{name}-T {source.replace('like', 'likes')}\n"
        for case in CASES
        for name, source in zip(["O", "A1", "A2", "A3"], case, strict=False)
    ]
    Path("para.txt").write_text("".join(lines))
    Path("whole.txt").write_text("\n".join(ANSWERS) + "\n")


def kept(path):
    return {it.id: [v.source for v in it.variants] for it in read_benchmark_path(path)}


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz", "json", "csv", "tsv", "xlsx", "zip"])
def test_the_whole_predictions_are_scored_on_each_format(spanlock, ending):
    name = f"cleaned.{ending}"
    said = spanlock("audit", "para.txt", "-o", name).stdout
    assert "audit: 3. Cases left out because no variant remains: 1. Cases kept: 2." in said
    assert kept(name) == {"1": ["She like a plum ."], "3": CASES[2][1:]}
    figures = json.loads(spanlock("score", name, "whole.txt", "--json").stdout)
    assert (figures["variants"], figures["strict_crs"]) == (3, 50)


def test_compare_and_report_take_the_whole_predictions_beside_the_cleaned(spanlock):
    spanlock("audit", "para.txt", "-o", "cleaned.jsonl")
    Path("own.txt").write_text("".join(f"{ANSWERS[line]}\n" for line in (0, 2, 6, 7, 8)))
    assert spanlock("compare", "cleaned.jsonl", "own.txt", "whole.txt").exit_code == 0
    assert spanlock("report", "cleaned.jsonl", "own.txt", "whole.txt", "-o", "out").exit_code == 0


def test_no_warnings_leaves_out_only_refusals_and_json_stays_json(spanlock):
    result = spanlock("audit", "para.txt", "-o", "cleaned.jsonl", "--no-warnings", "--json")
    assert len(json.loads(result.stdout)["findings"]) == 2
    assert kept("cleaned.jsonl")["1"] == CASES[0][2:]


def test_a_para_file_is_written_but_takes_no_whole_predictions(spanlock):
    assert "FILE.jsonl" in spanlock("audit", "para.txt", "-o", "cleaned.txt").stderr
    assert len(read_benchmark_path("cleaned.txt")) == 2
    result = spanlock("score", "cleaned.txt", "whole.txt")
    assert result.exit_code == 1
    assert "audit -o FILE.jsonl" in result.stderr


def test_nothing_is_replaced_or_written_by_mistake(spanlock):
    Path("old.jsonl").write_text("old")
    assert "--force" in spanlock("audit", "para.txt", "-o", "old.jsonl").stderr
    assert "an input" in spanlock("audit", "para.txt", "-o", "para.txt", "--force").stderr
    assert "not the name of a benchmark" in spanlock("audit", "para.txt", "-o", "x.m2").stderr
    Path("bad.txt").write_text("O-S We sing .\nO-T We sing .\nA1-S We sing .\nA1-T We sing .\n")
    assert "nothing would be" in spanlock("audit", "bad.txt", "-o", "old.jsonl", "--force").stderr
    assert Path("old.jsonl").read_text() == "old"
    assert spanlock("audit", "para.txt", "-o", "old.jsonl", "--force").exit_code == 0
    assert list(kept("old.jsonl")) == ["1", "3"]
