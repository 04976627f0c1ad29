"""`spanlock report`, `spanlock stats`, frames and the example notebook."""

import csv
import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from spanlock.cases import Approval, Origin, Provenance
from spanlock.formats.jsonl import write_jsonl
from spanlock.reporting.condensed import condense
from spanlock.reporting.grids import holm
from spanlock.reporting.runs import barely_editing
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
def out(spanlock, files, cases):
    """A report on variants that nobody reviewed."""
    made = Provenance(Origin.SYNTHETIC, Approval.UNREVIEWED)
    marked = (
        replace(case, variants=tuple(replace(it, provenance=made) for it in case.variants))
        for case in cases
    )
    Path("cases.jsonl").write_bytes(b"".join(write_jsonl(marked)))
    assert spanlock("report", "cases.jsonl", *files, "-o", "out/paper").exit_code == 0
    return Path("out/paper")


@pytest.fixture
def _no_figures(monkeypatch):
    monkeypatch.setattr("spanlock.reporting.figures.figures", lambda *grids: ())


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_tables_hold_the_scorer_s_figures_with_the_best_and_the_worse_marked(spanlock, out):
    def of_second(name):
        return [it for it in rows_of(out / f"{name}.csv") if it["system"] == NAMES[1]]

    options = ["--json", "--explain", "--gleu", "--types", "2"]
    score = json.loads(spanlock("score", "cases.jsonl", "b.txt", *options).stdout)
    rows = {(row["system"], row["subset"]): row for row in rows_of(out / "main.csv")}
    for subset, figures in {"All": score, **score["subsets"]}.items():
        row = rows[NAMES[1], subset]
        assert float(row["f"]) == figures["original"]["f"]
        assert float(row["strict_crs_low"]) == figures["intervals"]["strict_crs"][0]
        assert int(row["active_variants"]) == figures["active_variants"]
    best, _, idle = (line for line in (out / "main.md").read_text().splitlines() if "| All" in line)
    assert "†" not in best
    assert "| **100.00** (" in best.split("|", 11)[-1]
    assert ("| All | idle | – | 0.00† (" in idle, "**" in idle, idle.count("‡")) == (True, False, 5)
    whole = rows[NAMES[1], "All"]
    assert (float(whole["gleu"]), whole["edit_rate"]) == (score["gleu"], "85.42")
    (causes,) = (it for it in of_second("causes") if it["subset"] == "All")
    assert [causes[key] for key in ("flip", "harmful", "new_word")] == ["1", "1", "0"]
    assert {it["type"]: int(it["tp"]) for it in of_second("edits-by-type")} == {
        name: counts["tp"] for name, counts in score["error_types"].items()
    }
    (example,) = rows_of(out / "examples.csv")
    assert (example["cause"], example["variant"]) == ("Flip", "My sister go to work by bus .")
    assert [(int(it["variants"]), it["active_p_crs"]) for it in of_second("action-active")] == [
        (35, "97.14")
    ]
    buckets = of_second("distance")
    assert [(it["bucket"], float(it["strict_p_crs"])) for it in buckets] == [
        (it["label"], it["strict_p_crs"]) for it in score["breakdowns"]["distance"]
    ]
    assert all(float(it["low"]) <= float(it["strict_p_crs"]) <= float(it["high"]) for it in buckets)
    assert score["signature"] in (out / "index.html").read_text()
    # A PDF's description is in UTF-16.
    contents = {it.name: it.read_bytes().replace(b"\0", b"") for it in out.iterdir()}
    assert [name for name, it in contents.items() if b"40 synthetic" not in it] == []


@pytest.mark.usefixtures("_no_figures")
def test_runs_of_one_system_give_their_mean_spread_and_noise(spanlock, files, sources, targets):
    for name, skipped in {"one": range(0, 48, 7), "two": range(6, 48, 12)}.items():
        lines = [sources[at] if at in skipped else it for at, it in enumerate(targets)]
        Path(f"{name}.txt").write_text("\n".join(lines))
    told = spanlock(
        "report", "cases.jsonl", "x=one.txt", "x=two.txt", "y=b.txt", "-o", "out"
    ).stderr
    assert "x: Noise could explain the instability" in told
    (runs,) = rows_of(Path("out/runs.csv"))
    assert (runs["system"], runs["runs"], runs["noise"]) == ("x", "2", "50.00")
    *_, x, y = rows_of(Path("out/main.csv"))
    assert (x["recall"], x["recall_sd"], y["recall_sd"]) == ("62.50", "17.68", "")


def test_a_system_barely_edits_beside_the_references_and_the_others(files, sources, targets):
    benchmark = Benchmark("cases.jsonl")
    wild = [it.replace(" ", " so ", 3) for it in targets]
    lines = {"idle": sources, "few": targets[:6] + sources[6:], "right": targets, "wild": wild}
    systems = {name: [condense(benchmark.score(it, resamples=0))] for name, it in lines.items()}
    assert barely_editing(systems, None) == barely_editing(systems, "news") == {"idle", "few"}
    assert barely_editing({name: systems[name] for name in ("idle", "few")}, None) == {"idle"}
    assert barely_editing({"idle": systems["idle"]}, None) == {"idle"}


def test_holm_s_correction():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.extras
def test_the_latex_compiles_with_its_figures_whatever_the_systems_are_called(spanlock, out):
    program = find("pdflatex") or missing("pdflatex")
    (out / "stats.tex").write_text(spanlock("stats", "cases.jsonl", "--latex").stdout)
    parts = [rf"\input{{{path.name}}}\clearpage" for path in out.glob("*.tex")]
    figures = [rf"\includegraphics{{{path.name}}}\par" for path in out.glob("*.pdf")]
    assert (len(parts), len(figures)) == (25, 12)
    head = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (out / "paper.tex").write_text("\n".join([head, *parts, *figures, r"\end{document}"]))
    command = [program, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=out, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "cases.jsonl", "a.txt", "a=b.txt", "-o", "out"], "two files are named a"),
        (["report", "cases.jsonl", "x=a.txt", "x=./a.txt", "-o", "out"], "the run a.txt twice"),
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


@pytest.mark.usefixtures("_no_figures")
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
