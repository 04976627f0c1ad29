"""`spanlock report`, `spanlock stats`, frames and the example notebook."""

import csv
import json
import subprocess
from pathlib import Path

import pytest

from spanlock.formats.jsonl import write_jsonl
from spanlock.reporting.grids import holm
from spanlock.scoring import Benchmark
from tests.services.programs import ROOT, find, missing

NAMES = ["T5_large & 50% {x}", "[=SUM(1)] #2", "idle"]


@pytest.fixture
def files(spanlock, tmp_path, cases, sources, targets, wavering):
    (tmp_path / "cases.jsonl").write_bytes(b"".join(write_jsonl(cases)))
    for name, lines in {"a": targets, "b": wavering, "c": sources}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
    return [f"{name}={file}.txt" for name, file in zip(NAMES, "abc", strict=True)]


@pytest.fixture
def out(spanlock, files):
    assert spanlock("report", "cases.jsonl", *files, "-o", "out/paper").exit_code == 0
    return Path("out/paper")


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_tables_hold_the_scorer_s_figures_with_the_best_and_the_worse_marked(spanlock, out):
    score = json.loads(spanlock("score", "cases.jsonl", "b.txt", "--json", "--explain").stdout)
    rows = {(row["system"], row["subset"]): row for row in rows_of(out / "main.csv")}
    for subset, figures in {"All": score, **score["subsets"]}.items():
        row = rows[NAMES[1], subset]
        assert float(row["f"]) == figures["original"]["f"]
        assert float(row["strict_crs_low"]) == figures["intervals"]["strict_crs"][0]
        assert int(row["active_variants"]) == figures["active_variants"]
    best, _, idle = (line for line in (out / "main.md").read_text().splitlines() if "| All" in line)
    assert "†" not in best
    assert "| All | idle | – | 0.00† | 0.00† |" in idle
    buckets = [it for it in rows_of(out / "distance.csv") if it["system"] == NAMES[1]]
    assert [(it["bucket"], float(it["strict_p_crs"])) for it in buckets] == [
        (it["label"], it["strict_p_crs"]) for it in score["breakdowns"]["distance"]
    ]
    assert all(float(it["low"]) <= float(it["strict_p_crs"]) <= float(it["high"]) for it in buckets)
    assert score["signature"] in (out / "index.html").read_text()


def test_holm_s_correction():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.extras
def test_the_latex_compiles_with_its_figures_whatever_the_systems_are_called(spanlock, out):
    pytest.importorskip("matplotlib")
    program = find("pdflatex") or missing("pdflatex")
    (out / "stats.tex").write_text(spanlock("stats", "cases.jsonl", "--latex").stdout)
    parts = [rf"\input{{{path.name}}}\clearpage" for path in out.glob("*.tex")]
    figures = [rf"\includegraphics{{{path.name}}}\par" for path in out.glob("*.pdf")]
    assert (len(parts), len(figures)) == (12, 7)
    head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (out / "paper.tex").write_text("\n".join([head, *parts, *figures, r"\end{document}"]))
    command = [program, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=out, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "cases.jsonl", "x=a.txt", "x=b.txt", "-o", "out"], "two systems are named x"),
        (["report", "cases.jsonl", "x=z.txt", "-o", "out"], "there is no file z.txt"),
        (["score", "a.txt", "cases.jsonl"], "seem to be swapped"),
        (["compare", "a.txt", "b.txt", "cases.jsonl"], "seem to be swapped"),
    ],
)
def test_wrong_arguments_are_named(spanlock, files, arguments, message):
    result = spanlock(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_stats_count_the_cases_errors_and_perturbations(spanlock, files):
    found = json.loads(spanlock("stats", "cases.jsonl", "--json").stdout)
    assert (found["cases"], found["variants"], found["errors"]) == (8, 40, 8)
    assert (found["action"], found["origin"]) == ({"replace": 40}, {"not recorded": 40})
    assert found["subsets"]["news"]["error_types"]["DET"] == 1
    assert "Variants by part of speech" in spanlock("stats", "cases.jsonl").stdout


@pytest.mark.extras
def test_frames_have_a_row_for_each_variant(files, wavering):
    pytest.importorskip("pandas")
    benchmark = Benchmark("cases.jsonl")
    scored, plain = benchmark.score(wavering, explain=True).to_frame(), benchmark.to_frame()
    assert list(scored[~scored.consistent].source) == ["My sister go to work by bus ."]
    columns = ["case", "variant", "perturbation", "action", "distance", "part_of_speech"]
    assert scored[columns][:15].equals(plain[columns][:15])
    assert (len(plain), plain.locks[0]) == (40, ((2, 3, "goes"),))


@pytest.mark.extras
def test_the_manual_s_notebook_runs_and_shows_marked_up_sentences():
    client, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    client.NotebookClient(notebook, timeout=300, startup_timeout=300).execute()
    outputs = [cell.outputs[-1]["data"] for cell in notebook.cells if cell.cell_type == "code"]
    assert "<ins>goes</ins>" in outputs[0]["text/html"]
    assert "<mark>cousin</mark>" in outputs[1]["text/html"]


def test_a_note_on_the_predictions_is_in_every_output(spanlock, files, targets):
    Path("a.txt").write_text("\n".join(f"Corrected: {text}" for text in targets))
    spanlock("report", "cases.jsonl", "a.txt", "-o", "out")
    benchmark = Benchmark("cases.jsonl")
    outputs = [
        spanlock("score", "cases.jsonl", "a.txt", "--html", "a.html").stdout,
        spanlock("score", "cases.jsonl", "a.txt", "--json").stdout,
        *(
            Path(it).read_text()
            for it in ("a.html", "out/index.html", "out/main.md", "out/main.tex")
        ),
        benchmark.score(benchmark.read("a.txt"))._repr_html_(),
    ]
    assert all("48 predictions are wrapped" in output for output in outputs)
