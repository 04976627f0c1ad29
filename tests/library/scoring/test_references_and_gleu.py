"""Scores against several references, on a corpus without variants, and GLEU."""

import json
import sys
from math import exp
from pathlib import Path

import pytest
from click.testing import CliRunner
from errant.commands import compare_m2, parallel_to_m2

from spanlock.cases import Case, Pair
from spanlock.cli.convert import command as convert
from spanlock.cli.score import command
from spanlock.edits import Edit
from spanlock.extraction import extract
from spanlock.extraction.model import NAME, model_path
from spanlock.perturbations import perturbed
from spanlock.scoring import score
from spanlock.scoring.counts import Counts
from spanlock.scoring.gleu import corpus_gleu

# A source, two references and a prediction.
ROWS = [
    (
        "My aunt buy bicycle .",
        "My aunt bought a bicycle .",
        "My aunt buys bicycles .",
        "My aunt buys bicycle .",
    ),
    (
        "My dog bark loud .",
        "My dog barks loud .",
        "My dog barked loudly .",
        "My dog barks loudly .",
    ),
    ("My bus is late .", "My bus was late .", "My bus is late .", "My bus is late ."),
    (
        "My son like to swim in sea .",
        "My son likes to swim in the sea .",
        "My son liked to swim in sea .",
        "My son like to swim in a sea .",
    ),
]


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / name for name in ("src", "ref0", "ref1", "out")]
    for path, lines in zip(paths, zip(*ROWS, strict=True), strict=True):
        path.write_text("\n".join(lines) + "\n")
    return list(map(str, paths))


def scored(*arguments):
    result = CliRunner().invoke(
        command, [*map(str, arguments), "--json", "--resamples=0", "--metric=errant"]
    )
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def counts(data):
    return [data["original"][name] for name in ("tp", "fp", "fn")]


def test_the_counts_are_those_of_errant_parallel_then_errant_compare(files, monkeypatch, capsys):
    source, *references, output = files
    monkeypatch.chdir(Path(source).parent)
    Path(NAME).symlink_to(model_path())  # ERRANT loads the model by its name.
    for tool, arguments in (
        (parallel_to_m2, ["-orig", source, "-cor", *references, "-out", f"{source}.m2"]),
        (parallel_to_m2, ["-orig", source, "-cor", output, "-out", f"{output}.m2"]),
        (compare_m2, ["-ref", f"{source}.m2", "-hyp", f"{output}.m2"]),
    ):
        monkeypatch.setattr(sys, "argv", ["errant", *arguments])
        tool.main()
    stock = list(map(int, capsys.readouterr().out.split("F0.5")[1].split()[:3]))
    assert counts(scored(*files)) == stock
    assert all(counts(scored(*files, "--annotator", one)) != stock for one in (0, 1))


@pytest.mark.parametrize("form", ["jsonl", "csv", "xlsx", "m2"])
def test_a_corpus_has_one_score_in_every_form(files, form):
    *corpus, output = files
    path = Path(output).with_name(f"corpus.{form}")
    CliRunner().invoke(convert, [*corpus, str(path)])
    assert scored(path, output, "--gleu") == scored(*files, "--gleu")
    one = ("--annotator", 1, "--gleu")
    assert scored(path, output, *one) == scored(*files, *one)


def test_a_variant_corrected_like_its_original_gets_its_counts_and_the_same_buckets():
    pairs = [Pair(source, first, other_targets=(second,)) for source, first, second, _ in ROWS]
    cases = [
        Case(pair, (perturbed(pair, locks, [Edit(0, 1, "Her old")]),))
        for pair, locks in zip(pairs, extract(pairs), strict=True)
    ]
    outputs = [text for *_, it in ROWS for text in (it, it.replace("My", "Her old"))]
    report = score(cases, outputs, explain=True, resamples=0)
    assert all(it.variants[0].counts == it.original.counts for it in report.results)
    assert report.results[0].original.counts == Counts(tp=1, fn=1)
    assert report.as_dict()["strict_crs"] == 100
    other = score(cases, [it.target for case in cases for it in case.samples], explain=True)
    assert [it.variants[0].traits for it in other.results] == [
        it.variants[0].traits for it in report.results
    ]


@pytest.mark.parametrize(
    ("prediction", "expected"),
    [
        ("a b c d e f g Y", 1),
        ("a b c d e f g Z", (7 / 8 * 6 / 7 * 5 / 6 * 4 / 5) ** 0.25),
        ("a b c d e f g X", (6 / 8 * 5 / 7 * 4 / 6 * 3 / 5) ** 0.25),  # The error is kept.
        ("a b c d", exp(1 - 8 / 4)),
        ("", 0),
    ],
)
def test_gleu_follows_its_definition(prediction, expected):
    pair = Pair("a b c d e f g X", "a b c d e f g Y")
    assert corpus_gleu([pair], [prediction]) == round(100 * expected, 2)


def test_gleu_is_the_authors_for_jflegs_unchanged_sources(real_data):
    source, *references = (
        (real_data / "corpora/jfleg" / f"dev.{name}").read_text().splitlines()
        for name in ("src", "ref0", "ref1", "ref2", "ref3")
    )
    rows = zip(source, *references, strict=True)
    pairs = [Pair(row[0], row[1], other_targets=row[2:]) for row in rows]
    assert corpus_gleu(pairs, source) == 38.21
