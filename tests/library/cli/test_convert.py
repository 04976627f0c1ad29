import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from spanlock.cli.main import main
from spanlock.formats.benchmarks import read_benchmark_path

PARA = "O-S He go home .\nO-T He goes home .\nA1-S He go out .\nA1-T He goes out .\n\n"
M2 = (
    "S He go home soonly .\n"
    "A 1 2|||R:VERB:SVA|||goes|||REQUIRED|||-NONE-|||0\n"
    "A 3 4|||UNK|||soonly|||REQUIRED|||-NONE-|||0\n\n"
)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("para.txt").write_text(PARA)
    Path("in.m2").write_text(M2)


def convert(arguments, status=0):
    result = CliRunner().invoke(main, ["convert", *arguments.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv", "xlsx", "jsonl.gz"])
@pytest.mark.parametrize(("name", "form"), [("para.txt", "para"), ("in.m2", "m2")])
def test_a_file_comes_back_the_same_through_any_format(name, form, ending):
    convert(f"{name} out.{ending}")
    assert convert(f"out.{ending} - --to {form}").stdout == Path(name).read_text()


def test_pairs_have_source_and_target_and_keep_their_columns():
    Path("in.csv").write_text("n;before;after;source\n1;a;b;exam\n")
    assert "--source-column" in convert("in.csv out.jsonl", status=1).stderr
    convert("in.csv out.jsonl --source-column before --target-column after --id-column n")
    record = {"id": "1", "source": "a", "target": "b", "extra.source": "exam"}
    assert json.loads(Path("out.jsonl").read_text()) == record
    assert "cannot store: id" in convert("out.jsonl out.txt").stderr


def test_parallel_text_goes_out_and_in():
    convert("in.m2 a.src")
    convert("in.m2 a.tgt")
    assert json.loads(convert("a.src a.tgt - --to json").stdout) == [
        {"source": "He go home soonly .", "target": "He goes home soonly ."}
    ]


def test_m2_of_a_benchmark_has_a_block_for_each_input():
    assert convert("para.txt - --to m2").stdout.count("A 1 2|||R:VERB:SVA|||goes") == 2


def test_a_release_gets_locks_perturbations_and_splits():
    convert("para.txt out.zip --splits 0/1/0")
    (case,) = read_benchmark_path(Path("out.zip"))
    assert (case.split, case.locks[0].correction) == ("dev", "goes")
    assert case.variants[0].perturbation[0].text == "out"


def test_splits_that_would_share_a_neighbouring_sentence_are_refused():
    other = "We like green tea ."
    surrounded = PARA.replace("out .", f"home . {other}")
    Path("two.txt").write_text(f"{surrounded}O-S {other}\nO-T {other}\nA1-S We .\nA1-T We .\n")
    assert "would share sentences" in convert("two.txt out.jsonl --splits 1/0/1", status=1).stderr
    convert("two.txt out.jsonl --splits 1/0/0")


def test_a_refusal_leaves_the_output_as_it_was():
    Path("in.m2").write_text(M2 + M2.replace("3 4", "3 9"))
    Path("out.csv").write_text("before")
    assert "in.m2, line 7" in convert("in.m2 out.csv --force", status=1).stderr
    assert Path("out.csv").read_text() == "before"
    assert "Warning: in.m2, line 7" in convert("in.m2 out.csv --skip-faulty --force").stderr


def test_a_forgotten_output_does_not_cost_the_last_reference():
    for name in ("src.txt", "ref0.txt", "ref1.txt"):
        Path(name).write_text("He go .\n")
    assert "ref1.txt exists. Give --force" in convert("src.txt ref0.txt ref1.txt", status=2).stderr
    assert Path("ref1.txt").read_text() == "He go .\n"


def test_a_disk_that_fills_leaves_the_output_as_it_was(full_disk):
    Path("out.csv").write_text("before")
    with full_disk():
        result = convert("in.m2 out.csv --force", status=1)
    assert "File too large: 'out.csv'" in result.stderr
    assert Path("out.csv").read_text() == "before"
    assert {path.name for path in Path().iterdir()} == {"para.txt", "in.m2", "out.csv"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("in.m2 out.doc", 2, "--to"),
        ("in.m2 nowhere/out.csv", 2, "no folder"),
        ("in.m2 out.csv --size 0", 2, "--size"),
        ("in.m2 out.csv --splits 80/20", 2, "three numbers"),
        ("in.m2 out.csv --min-tokens 99", 1, "No sentence passes"),
        ("para.txt para.txt", 2, "overwrite an input"),
        ("in.m2 out.zip", 1, "needs variants"),
    ],
)
def test_what_cannot_be_done_is_explained(arguments, status, message):
    assert message in convert(arguments, status).stderr
