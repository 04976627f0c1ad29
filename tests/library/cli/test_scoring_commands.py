import gc
import json
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import errant
import pytest
from click.testing import CliRunner
from errant.commands import compare_m2, parallel_to_m2
from playwright.sync_api import sync_playwright

from spanlock.cli import errant_robustgec
from spanlock.cli.main import main
from spanlock.extraction import pipeline
from spanlock.formats.para import label, write_para
from tests.e2e.visitors import launch

M2 = """\
S This are a example of sentence .
A 1 2|||R:VERB:SVA|||is|||REQUIRED|||-NONE-|||0
A 2 3|||R:DET|||an|||REQUIRED|||-NONE-|||0
A 5 5|||M:DET|||a|||REQUIRED|||-NONE-|||0
A 0 1|||R:PRON|||These|||REQUIRED|||-NONE-|||1
A 2 4|||R:OTHER|||examples|||REQUIRED|||-NONE-|||1

S He want eat the the soup now .
A 1 2|||R:VERB:TENSE|||wants|||REQUIRED|||-NONE-|||0
A 3 4|||U:DET|||-NONE-|||REQUIRED|||-NONE-|||0
A 6 7|||UNK|||now|||REQUIRED|||-NONE-|||0

S We like very much it .
A 2 5|||R:WO|||it very much|||REQUIRED|||-NONE-|||0
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||1

S Nothing is wrong here .
"""
ANSWERS = """\
This is an example of sentences .
He wants eat the soup today .
We like it very much .
Nothing was wrong in this place .
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, cases, sources, wavering, monkeypatch):
    (tmp_path / "para.txt").write_bytes(b"".join(write_para(cases)))
    (tmp_path / "out.txt").write_text("\n".join(wavering))
    (tmp_path / "idle.txt").write_text("\n".join(sources))
    (tmp_path / "gold.m2").write_text(M2)
    (tmp_path / "answers.txt").write_text(ANSWERS)
    (tmp_path / "source.txt").write_text("".join(s[2:] for s in M2.splitlines(True) if s[0] == "S"))
    # The commands tune the process that they take for their own.
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    with chdir(tmp_path):
        yield


def spanlock(line, exit_code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


@pytest.fixture
def stock(monkeypatch, capsys):
    """Run one of ERRANT's own commands, and return what it prints."""
    with pipeline.shared_parser() as parser:
        annotator = errant.load("en", parser.nlp)
    monkeypatch.setattr(errant, "load", lambda language: annotator)

    def run(module, line):
        monkeypatch.setattr(sys, "argv", ["errant", *line.split()])
        capsys.readouterr()
        module.main()
        return capsys.readouterr().out

    return run


def test_the_terminal_shows_figures_breakdowns_and_unstable_cases():
    output = spanlock("score para.txt out.txt --explain").stdout
    for part in ("97.22", "Strict P-CRS", "Part of speech", "«bus»", "vanished: “go” → “goes”"):
        assert part in output


def test_json_stands_alone_on_standard_output():
    Path("raw.txt").write_text(Path("out.txt").read_text().replace(" .", "."))
    result = spanlock("score para.txt raw.txt --json --explain")
    data = json.loads(result.stdout)
    assert (data["original"]["f"], data["respaced"]) == (97.22, True)
    assert [case["id"] for case in data["unstable"]] == ["1"]
    assert result.stderr == f"Warning: {data['warnings'][0]}\n"


@pytest.mark.parametrize(
    ("line", "exit_code", "cause"),
    [
        ("score para.txt answers.txt", 1, "4 predictions, but the benchmark has 48"),
        ("score out.txt out.txt", 1, "not a benchmark"),
        ("score para.txt out.txt --beta 0", 1, "above 0"),
        ("score para.txt out.txt --beta 1e200", 1, "at most 1,000"),
        ("score para.txt out.txt --html out.txt", 2, "overwrite"),
        ("edits source.txt out.txt", 1, "48 lines, but source.txt has 4"),
    ],
)
def test_bad_input_gets_a_message(line, exit_code, cause):
    assert cause in spanlock(line, exit_code).stderr


def test_a_full_disk_leaves_the_earlier_html_report(full_disk):
    Path("report.html").write_text("before")
    with full_disk(50_000):
        result = spanlock("score para.txt out.txt --html report.html", 1)
    assert "File too large: 'report.html'" in result.stderr
    assert Path("report.html").read_text() == "before"


def test_help_imports_nothing_slow():
    code = "import sys, spanlock.cli.score, spanlock.cli.compare, spanlock.cli.edits;"
    code += "print({'numpy', 'spacy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_compare_tests_each_figure():
    recall = json.loads(spanlock("compare para.txt idle.txt out.txt --json").stdout)["figures"][
        "recall"
    ]
    assert recall["difference"] == 87.5
    assert recall["p_value"] < 0.05
    assert "+87.50" in spanlock("compare para.txt idle.txt out.txt").stdout


def test_edits_writes_what_errant_parallel_writes(stock):
    Path("second.txt").write_text("These are examples .\n\nWe like very much it .\n\n")
    stock(parallel_to_m2, "-orig source.txt -cor answers.txt second.txt -out stock.m2")
    assert (
        spanlock("edits source.txt answers.txt second.txt").stdout == Path("stock.m2").read_text()
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("--types 3", "-cat 3"),
        ("--types 1 --mode dt", "-cat 1 -dt"),
        ("--types 2 --mode ds", "-cat 2 -ds"),
        ("--mode cse --beta 2", "-cse -b 2"),
        ("--size single", "-single"),
        ("--size multi --mode dt", "-multi -dt"),
        ("--ignore R:WO --ignore R:VERB:SVA", "-filt R:WO R:VERB:SVA"),
    ],
)
def test_an_m2_reference_gives_errant_compares_figures(ours, theirs, stock):
    stock(parallel_to_m2, "-orig source.txt -cor answers.txt -out hypothesis.m2")
    printed = stock(compare_m2, f"-hyp hypothesis.m2 -ref gold.m2 {theirs}")
    rows = [
        line.split() for line in printed.splitlines() if line[-1:].isdigit() and "TP" not in line
    ]
    data = json.loads(spanlock(f"score gold.m2 answers.txt --json {ours}").stdout)
    found = [*data.get("error_types", {}).items(), (None, data["original"])]
    assert [(name, *counts.values()) for name, counts in found] == [
        (
            row[0] if len(row) == 7 else None,
            *map(int, row[-6:-3]),
            *(round(100 * float(x), 2) for x in row[-3:]),
        )
        for row in rows
    ]
    assert "crs" not in data
    assert any("-NONE-" in note for note in data["warnings"])


@pytest.fixture
def authors(cases, wavering, capsys):
    outputs = iter(wavering)
    Path("eval.txt").write_text(
        "\n".join(
            "".join(
                f"{label(n)}-S {s.source}\n{label(n)}-T {s.target}\n{label(n)}-P {next(outputs)}\n"
                for n, s in enumerate(case.samples)
            )
            for case in cases
        )
    )

    def run(flags):
        errant_robustgec.main(["-file", "eval.txt", *flags.split()])
        return capsys.readouterr().out

    return run


def test_the_authors_command_prints_their_layout_and_log(authors):
    output = authors("-evallog log.txt -cat 1")
    assert "Worst Result (Sample Num 6):" in output
    assert "TP\tFP\tFN\tPrec\tRec\tF0.5\n6\t0\t2\t100.00\t75.00\t93.75\n" in output
    assert "R              6        0        2        1.0      0.75     0.9375\n" in output
    assert output.endswith("CRS: 7 (87.5%)\nP-CRS: 7.8 (97.5%)\n")
    log = Path("log.txt").read_text().split("\n\n")[0]
    assert log.startswith("Sent ID: 0\nO-S My sister go to work by train .\n")
    assert log.endswith("lower F-value: 1\nLowest P/R/F-value Till Now: 100.00/0.00/0.00")


@pytest.mark.parametrize(
    ("flags", "counts"),
    [
        ("-start 1 -end 3 -cs", "2\t0\t0\t"),
        ("-b 1 -dt", "F1.0\n7\t0\t1\t100.00\t87.50\t93.33"),
        ("-ds -multi", "0\t0\t0\t"),
        ("-cse -single -filt R:DET R:PREP", "5\t0\t1\t"),
    ],
)
def test_the_authors_command_takes_their_flags(flags, counts, authors):
    assert counts in authors(flags).partition("Best Result")[0]


def test_the_authors_log_does_not_overwrite_their_file(authors):
    with pytest.raises(SystemExit, match="would overwrite"):
        authors("-evallog eval.txt")
    assert Path("eval.txt").read_text().startswith("O-S")


def test_the_html_report_draws_its_charts_offline_and_keeps_text_as_text():
    Path("out.txt").write_text(Path("out.txt").read_text().replace("bus", "<img/src=x>"))
    spanlock("score para.txt out.txt --tokenize none --html report.html")
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(url := Path("report.html").resolve().as_uri())
        assert events == [url]
        assert page.evaluate("Object.keys(Chart.instances).length") == 6
        assert "<img/src=x>" in page.inner_text("article")
