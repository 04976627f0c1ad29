"""`spanlock probe`, `spanlock.probe` and the gate, on model-written sentences."""

import json
import sys
from random import Random
from xml.etree import ElementTree

import pytest

import spanlock as library
from spanlock.errors import SpanlockError
from spanlock.formats.jsonl import write_jsonl

LINES = [
    f"The {who} go to a good school in teh {where} ."
    for who in ("teacher", "doctor", "friend", "mother")
    for where in ("city", "park", "hotel")
]
LOOKUP = {"go": "goes", "teh": "the"}
PROGRAM = f"""
import sys
for line in sys.stdin:
    with open("calls", "a") as calls:
        print(sys.argv[1], file=calls)
    known = sys.argv[1] == "lookup" or " ".join(line.split()) in {LINES!r}
    print(*({LOOKUP!r}.get(word, word) if known else word for word in line.split()))
"""
STEADY, BRITTLE = (f"cmd:{sys.executable} fix.py {kind}" for kind in ("lookup", "memory"))


def lookup(sentence):
    return " ".join(LOOKUP.get(word, word) for word in sentence.split())


@pytest.fixture
def probe(spanlock, tmp_path):
    (tmp_path / "fix.py").write_text(PROGRAM)
    (tmp_path / "mine.txt").write_text("\n".join(LINES))
    return lambda *options, file="mine.txt": spanlock("probe", file, *options)


def test_a_context_free_corrector_scores_100_and_gets_no_f_without_references(probe):
    result = probe("--system", STEADY, "--min-strict-crs", "100", "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["passed"], found["strict_crs"]) == (0, True, 100)
    assert (found["causes"], found["noise"]) == ({"flip": 0, "new_word": 0, "replaced_word": 0}, 0)
    assert "original" not in found
    assert "Warning" not in result.stderr
    assert result.stdout == probe("--system", STEADY, "--min-strict-crs", "100", "--json").stdout


def test_a_system_that_leaves_sentences_unanswered_does_not_pass_for_stable():
    silent = library.probe(LINES, lambda it: "" if "hotel" in it else lookup(it), min_strict_crs=50)
    assert not silent.passed
    assert "did not answer" in silent.reason
    once = library.probe(LINES, lambda it: "" if it == LINES[0] else lookup(it), min_strict_crs=50)
    assert once.passed
    assert any("did not answer 1 of" in note for note in once.notes)


def test_a_system_that_runs_words_together_fails_although_scoring_would_mend_that():
    lines = [f"Well, {line.lower()}" for line in LINES]
    spoiled = library.probe(lines, lambda it: lookup(it).replace(", ", ","), baseline=lookup)
    assert "after a punctuation mark: 12 against the baseline's 0" in spoiled.reason
    assert (spoiled.passed, library.probe(lines, lookup, baseline=lookup).passed) == (False, True)


def test_an_edit_on_new_words_counts_unless_the_baseline_makes_it_too():
    def spoil(sentence):
        return lookup(sentence).replace("(", "[")

    alone, shared = library.probe(LINES, spoil, lookup), library.probe(LINES, spoil, spoil)
    bracketed = sum("(" in it.source for case in alone.sentences for it in case.variants)
    assert alone.causes == {"flip": 0, "new_word": bracketed, "replaced_word": 0}
    assert "more false alarms" in alone.reason
    assert "“(” → “[”" in alone.reason
    assert (shared.strict_crs, shared.verdict) == (100, "passed")


def test_the_gate_calls_a_gain_a_gain(probe):
    result = probe("--system", STEADY, "--baseline", BRITTLE)
    assert result.exit_code == 0
    assert "significantly above the baseline's" in result.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--system", BRITTLE, "--min-strict-crs", "50"], "under the minimum of 50"),
        (["--system", BRITTLE, "--baseline", STEADY], "significantly below the baseline's 100"),
        (["--system", "identity", "--baseline", STEADY], "largely stopped correcting"),
        (["--system", "identity"], "largely stopped correcting"),
    ],
)
def test_the_gate_fails_with_3_and_says_why_in_the_last_line(probe, options, reason):
    result = probe(*options)
    assert result.exit_code == 3
    assert reason in result.stdout.splitlines()[-1]


def test_saved_answers_are_used_again_while_a_sample_agrees(probe, tmp_path):
    options = ["--system", BRITTLE, "--baseline", STEADY, "--json"]
    first = json.loads(probe(*options, "--save", "saved.jsonl").stdout)
    (tmp_path / "calls").unlink()
    again = json.loads(probe(*options, "--seed", "9", file="saved.jsonl").stdout)
    assert again == first
    calls = (tmp_path / "calls").read_text().split()
    assert 0 < calls.count("lookup") < calls.count("memory") / 4

    (tmp_path / "fix.py").write_text(PROGRAM.replace('== "lookup"', '== "neither"'))
    changed = json.loads(probe(*options, "--save", "new.jsonl", file="saved.jsonl").stdout)
    assert (changed["passed"], changed["baseline"]["strict_crs"]) == (True, 0)
    assert "no longer gives its saved answers" in changed["notes"][-1]
    assert "saved answers" not in probe(*options, file="new.jsonl").stdout


@pytest.mark.parametrize(
    ("system", "file"), [("cmd:false", "mine.txt"), (STEADY, "lost.txt"), ("nonsense", "mine.txt")]
)
def test_a_crashed_run_leaves_no_green_junit_file(probe, tmp_path, system, file):
    (tmp_path / "a.xml").write_text('<?xml version="1.0"?>\n<testsuites failures="0"/>')
    assert probe("--system", system, "--junit", "a.xml", file=file).exit_code in (1, 2)
    assert not (tmp_path / "a.xml").exists()


def test_an_input_that_is_named_as_the_junit_file_is_kept(probe, tmp_path):
    assert probe("--system", STEADY, "--junit", "mine.txt").exit_code == 2
    assert (tmp_path / "mine.txt").read_text() == "\n".join(LINES)


def test_without_baseline_and_minimum_stability_is_not_judged(probe, tmp_path):
    result = probe("--system", BRITTLE, "--junit", "a.xml")
    assert result.exit_code == 0
    assert result.stdout.splitlines()[-1].startswith("Not judged: Strict CRS is 0.00")
    assert ElementTree.parse(tmp_path / "a.xml").find(".//testcase/skipped") is not None


def test_noise_is_told_from_an_effect_of_context():
    rng = Random(1)
    noisy = library.probe(LINES, lambda it: it if rng.random() < 0.3 else lookup(it))
    assert noisy.noise > 0
    assert "Noise could explain the instability" in noisy.reason
    brittle = library.probe(LINES, lambda it: lookup(it) if it in LINES else it)
    assert (brittle.noise, brittle.causes["flip"]) == (0, 60)
    assert "Noise" not in brittle.reason


def test_the_reports_keep_the_text_as_text(probe, tmp_path):
    line = "The <b>x</b> @me | teacher go to a good school ."
    (tmp_path / "mine.txt").write_text("\n".join([line, *LINES]))
    (tmp_path / "fix.py").write_text(PROGRAM.replace(repr(LINES), repr([line, *LINES])))
    files = ["--html", "a.html", "--markdown", "a.md", "--junit", "a.xml"]
    probe("--system", BRITTLE, "--baseline", STEADY, *files)
    page, text = ((tmp_path / name).read_text() for name in ("a.html", "a.md"))
    assert "Newly unstable cases: 13" in page
    assert "&lt;b&gt;x" in page
    assert r"\<b\>x\</b\> \@me \|" in text
    suite = ElementTree.parse(tmp_path / "a.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "1")


@pytest.mark.parametrize(
    ("name", "content", "references"),
    [
        ("a.csv", "id,sentence\n1,{0}\n2,{1}\n", 0),
        ("a.csv", "source,target\n{0},{fixed}\n{1},\n", 1),
        ("a.csv", "source,target\n{0},{0}\n{1},{1}\n", 0),
        ("a.jsonl", '{{"text": "{0}"}}\n{{"text": "{1}"}}', 0),
        ("a.jsonl", '{{"source": "{0}"}}\n{{"source": "{1}", "target": "{1} ."}}', 1),
        ("a.txt", "\ufeffHi, Tom.\r\n\r\n{0}\r\n", 0),
    ],
)
def test_references_may_be_missing_for_any_sentence(tmp_path, name, content, references):
    (tmp_path / name).write_text(content.format(*LINES, fixed=lookup(LINES[0])))
    found = library.probe(tmp_path / name, lookup).as_dict()
    assert (found["sentences"], found["references"], found["strict_crs"]) == (2, references, 100)
    assert ("original" in found) == bool(references)


def test_a_plain_function_gets_raw_text_if_the_sentences_are_raw():
    seen = []
    found = library.probe(["The doctor don't go there."], lambda it: seen.append(it) or lookup(it))
    assert (found.passed, found.strict_crs, seen[0]) == (True, 100, "The doctor don't go there.")


def test_a_system_that_rewrites_everything_leaves_nothing_to_probe():
    with pytest.raises(SpanlockError, match="No sentence has a variant"):
        library.probe(LINES, lambda sentence: "Sorry")
    assert not library.probe(LINES, lambda sentence: "Sorry", lookup).passed


def test_compare_has_the_same_gate(spanlock, tmp_path, cases, sources, targets):
    brittle = [source if at % 6 == 1 else targets[at] for at, source in enumerate(sources)]
    (tmp_path / "cases.jsonl").write_bytes(b"".join(write_jsonl(cases)))
    (tmp_path / "a.txt").write_text("\n".join(targets))
    (tmp_path / "b.txt").write_text("\n".join(brittle))
    command = ["compare", "cases.jsonl", "a.txt", "b.txt"]
    plain, gated = spanlock(*command), spanlock(*command, "--gate")
    assert (plain.exit_code, gated.exit_code) == (0, 3)
    assert gated.stdout.splitlines()[-1].startswith("Failed: Strict CRS is 0.00, significantly")
    assert "The targets correct nothing" in spanlock("compare", *["a.txt"] * 4).stderr


def test_compare_fails_a_stable_system_whose_edits_are_wrong(spanlock, tmp_path, cases, targets):
    wrong = [sample.source.replace(" .", " !") for case in cases for sample in case.samples]
    (tmp_path / "cases.jsonl").write_bytes(b"".join(write_jsonl(cases)))
    (tmp_path / "a.txt").write_text("\n".join(targets))
    (tmp_path / "b.txt").write_text("\n".join(wrong))
    worse = spanlock("compare", "cases.jsonl", "a.txt", "b.txt", "--gate", "--resamples", "5")
    assert worse.exit_code == 3
    assert worse.stdout.splitlines()[-1].startswith("Failed: F0.5 is 0.00, significantly below")
    assert spanlock("compare", "cases.jsonl", "b.txt", "a.txt", "--gate").exit_code == 0
