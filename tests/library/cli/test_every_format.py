"""Every format by every command: the same cases come out."""

import json
from pathlib import Path

import pytest

from spanlock import probe
from spanlock.cli.main import main
from spanlock.cli.scoring_options import GATE_FAILED
from spanlock.errors import SpanlockError
from spanlock.formats.benchmarks import read_benchmark_path
from spanlock.formats.corpus.sentences import CorpusOptions
from spanlock.formats.jsonl import to_json
from spanlock.formats.reading import Need, Rows, read
from tests.forms import BENCHMARKS, CASES, CORPORA, PAIRS, SENTENCES, SOURCES, TARGETS, lines

FORMS = CORPORA | BENCHMARKS | SENTENCES


def written(form):
    for name, content in FORMS[form].items():
        Path(name).write_bytes(content)
    return list(FORMS[form])


def output(done):
    assert done.exit_code == 0, done.output
    return done.stdout


def originals(path):
    return [(case.original.source, case.original.target) for case in read_benchmark_path(path)]


def samples(form):
    if form in BENCHMARKS:
        return [(it.source, it.target) for case in CASES for it in case.samples]
    return PAIRS


@pytest.mark.parametrize("form", FORMS)
def test_commands_that_need_only_sources(spanlock, form):
    files, sources = written(form), lines(source for source, _ in samples(form)).decode()
    assert output(spanlock("predict", *files, "--system", "identity")) == sources
    assert output(spanlock("convert", *files, "-", "--to", "sources")) == sources
    probed = spanlock("probe", *files, "--system", "identity", "--save", "saved.jsonl")
    assert probed.exit_code == GATE_FAILED  # It corrects nothing.
    assert originals("saved.jsonl") == (
        list(zip(SOURCES, SOURCES, strict=True)) if form in SENTENCES else PAIRS
    )


@pytest.mark.parametrize("form", CORPORA | BENCHMARKS)
def test_commands_that_need_targets(spanlock, form):
    files = written(form)
    targets = [target for _, target in samples(form)]
    Path("good").write_bytes(lines(targets))
    Path("weak").write_bytes(lines([SOURCES[0], *targets[1:]]))
    assert output(spanlock("convert", *files, "-", "--to", "targets")) == lines(targets).decode()
    scored = json.loads(output(spanlock("score", *files, "weak", "--json", "--resamples", "0")))
    assert [scored["original"][count] for count in ("tp", "fp", "fn")] == [2, 0, 1]
    compared = spanlock("compare", *files, "weak", "good", "--json", "--resamples", "10")
    assert json.loads(output(compared))["cases"] == 3
    assert json.loads(output(spanlock("stats", *files, "--json")))["cases"] == 3
    output(spanlock("perturb", *files, "-o", "made.jsonl", "--variants", "1"))
    assert originals("made.jsonl") == PAIRS


def test_a_report_reads_as_score_does(spanlock):
    Path("good").write_bytes(lines(TARGETS))
    output(spanlock("report", *written("pairs.txt"), "good", "-o", "out", "--resamples", "0"))
    assert "100.0" in Path("out/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("form", FORMS)
def test_a_command_that_needs_variants(spanlock, form):
    done = spanlock("audit", written(form)[0], "--json", "--no-warnings")
    if form in BENCHMARKS:
        assert json.loads(output(done))["clean"] == 3
    else:
        assert (done.exit_code, "it has no variants" in done.stderr) == (1, True)


@pytest.mark.parametrize("form", SENTENCES)
def test_sentences_alone_are_refused_where_targets_are_needed(spanlock, form):
    done = spanlock("convert", *written(form), "out.m2")
    assert done.exit_code == 1
    assert "no corrections" in done.stderr or "Which column contains the target" in done.stderr


@pytest.mark.parametrize(
    "name",
    [
        "audit",
        "compare",
        "convert",
        "perturb",
        "predict",
        "probe",
        "report",
        "score",
        "stats",
        "train",
    ],
)
def test_every_command_takes_every_reading_option(name):
    flags = {flag for it in main.get_command(None, name).params for flag in it.opts}
    assert {it.flag for it in CorpusOptions.declared()} <= flags


def test_a_lone_record_of_tokens_is_one_sentence(spanlock):
    Path("a.jsonl").write_text('{"source": ["We", "is", "late"], "target": ["We", "are", "late"]}')
    assert output(spanlock("predict", "a.jsonl", "--system", "identity")) == "We is late\n"
    assert output(spanlock("convert", "a.jsonl", "-", "--to", "targets")) == "We are late\n"


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('<DOC nid="1">\n<TEXT>\n<P>\nWe is late.\n</P>\n</TEXT>\n</DOC>\n', "SGML"),
        ('<?xml version="1.0"?><learner><p>We <NS><i>is</i></NS> late.</p></learner>', "XML"),
        ('{"a1": {"sentence": "他们很多高。", "error_flag": 1, "operation": "[]"}}', "FCGEC"),
    ],
)
def test_formats_that_are_not_read_are_refused_by_name(spanlock, content, name):
    Path("corpus").write_text(content, encoding="utf-8")
    done = spanlock("predict", "corpus", "--system", "identity")
    assert (done.exit_code, name in done.stderr) == (1, True)


def test_an_m2_file_whose_corrections_are_all_unk_is_scored_by_them(spanlock):
    Path("a.m2").write_bytes(CORPORA["a.m2"]["a.m2"].replace(b"R:OTHER", b"UNK"))
    Path("good").write_bytes(lines(TARGETS))
    scored = json.loads(output(spanlock("score", "a.m2", "good", "--json")))["maxmatch"]
    assert (scored["tp"], scored["f"]) == (3, 100)


def test_further_references_are_a_list_in_jsonl_and_may_be_its_text(spanlock):
    record = {"source": "We is late .", "target": "We are late .", "other_targets": ["I am late ."]}
    Path("old.jsonl").write_text(json.dumps(record | {"other_targets": '["I am late ."]'}))
    assert json.loads(output(spanlock("convert", "old.jsonl", "-", "--to", "jsonl"))) == record


def test_a_note_on_corrections_names_their_file(spanlock):
    Path("a.src").write_bytes(lines(SOURCES))
    Path("a.tgt").write_bytes(lines([TARGETS[0], "", TARGETS[2]]))
    done = spanlock("convert", "a.src", "a.tgt", "out.m2", "--empty-target", "no-change")
    assert "a.tgt, line 2: Empty targets" in done.stderr


@pytest.mark.parametrize(
    "values",
    [PAIRS, [{"src": s, "corrected": t} for s, t in PAIRS], CASES, list(map(to_json, CASES))],
)
def test_rows_in_memory_are_read_like_a_file(values):
    assert [(it.source, it.target) for it in read(Rows(values))] == PAIRS


def test_a_sentence_in_memory_is_never_taken_for_a_format():
    texts = ['{"source": "x"}', "S is a letter", "O-S one\ttwo"]
    found = read(Rows(texts), need=Need.SOURCES)
    assert [it.source for it in found] == [" ".join(text.split()) for text in texts]


def test_a_probe_in_python_writes_no_english_into_german():
    sentences = [
        "Die Kinder spielt im Winter gern draußen im Garten.",
        "Meine Schwester fährt jeden Morgen mit dem Zug zur Arbeit.",
    ]
    with pytest.raises(SpanlockError, match="English"):
        probe(sentences, lambda text: text, method="rules")
    made = [
        it.source for case in probe(sentences, lambda text: text).sentences for it in case.variants
    ]
    assert made
    assert all("Kinder" in it and "Schwester" in it for it in made)
