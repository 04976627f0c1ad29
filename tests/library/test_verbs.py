"""The Python API, as the manual teaches it."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

import spanlock as api
from spanlock.formats import robustgec
from spanlock.formats.para import write_para
from spanlock.systems import Answer, Flaw, predict
from spanlock.systems.protocol import Identity

# Model-written.
RAW = [
    ("My sister go to work by train.", "My sister goes to work by train."),
    ("She don't like green tea, I think.", "She doesn't like green tea, I think."),
    ("We bought two ticket for the show.", "We bought two tickets for the show."),
]
M2 = """\
S He go to the big school .
A 1 2|||{0}|||goes|||REQUIRED|||-NONE-|||0

S They has a old car .
A 1 3|||{0}|||have an|||REQUIRED|||-NONE-|||0

S 我 不 知道 .
A -1 -1|||NA|||-NONE-|||REQUIRED|||-NONE-|||0
"""


@pytest.fixture(scope="module")
def benchmark(cases):
    return api.load(cases)


@pytest.fixture(scope="module")
def made():
    return api.perturb([*RAW, ("Go", "Go!")], variants=3, seed=1)


def test_importing_the_package_imports_nothing_else():
    code = "import spanlock, sys; print([it for it in sys.modules if 'spanlock.' in it])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    assert api.__version__[0].isdigit()


def test_the_verbs_give_the_variants_and_figures_of_the_commands(made, spanlock):
    Path("rows.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in [*RAW, ("Go", "Go!")]))
    spanlock("perturb", "rows.tsv", "-o", "theirs.jsonl", "--variants", "3", "--seed", "1")
    made.save("mine.jsonl")
    assert Path("mine.jsonl").read_bytes() == Path("theirs.jsonl").read_bytes()
    assert ([it.original.source for it in made.left_out], len(made)) == (["Go"], 3)

    lines = [it.replace("go to", "goes to") for it in made.sources]
    Path("out.txt").write_text("\n".join(lines))
    theirs = json.loads(spanlock("score", "mine.jsonl", "out.txt", "--json").stdout)
    report = api.score(made, lines)
    assert report.as_dict() == theirs
    assert (report.precision, report.recall, report.strict_crs) == (
        100,
        33.33,
        theirs["strict_crs"],
    )


def test_rows_of_any_kind_give_the_same_cases():
    sources, targets = map(list, zip(*RAW, strict=True))
    wanted = api.load(RAW)
    assert wanted.sources[1] == "She do n't like green tea , I think ."
    kinds = [iter(RAW), np.array(RAW), {"src": sources, "tgt": targets}, list(wanted)]
    assert [api.load(kind).cases for kind in kinds] == [wanted.cases] * 4
    assert api.load(sources, targets).cases == wanted.cases
    assert api.load(sources).sources == wanted.sources


@pytest.mark.extras
def test_a_frame_and_a_dataset_keep_all_of_a_benchmark(made, tmp_path):
    pandas, datasets = pytest.importorskip("pandas"), pytest.importorskip("datasets")
    made.save(tmp_path / "a.csv")
    made.save(tmp_path / "a.jsonl")
    lines = (tmp_path / "a.jsonl").read_text().splitlines()
    dataset = datasets.Dataset.from_list(list(map(json.loads, lines)))
    tables = [pandas.read_csv(tmp_path / "a.csv"), dataset.to_pandas(), dataset[:]]
    for table in (*tables, dataset.with_format("numpy"), datasets.DatasetDict(train=dataset)):
        assert api.load(table).cases == made.cases
    frame = pandas.DataFrame(RAW, columns=["source", "target"]).assign(id=[1, None, 3])
    assert [case.id for case in api.load(frame)] == ["1", "", "3"]


def test_robustgec_is_downloaded_once(cases, serve, monkeypatch, tmp_path):
    para = b"".join(write_para(cases))
    server = serve(lambda request: (200, [para]))
    source = robustgec.Source(server.url, {"mini": sha256(para).hexdigest()})
    monkeypatch.setattr(robustgec, "RELEASED", source)
    monkeypatch.setenv("SPANLOCK_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    first, second = api.load("robustgec"), api.load("robustgec")
    assert (first.cases, first[7].id, len(server.requests)) == (second.cases, "mini-8", 1)


def test_saving_loses_nothing_silently(made, tmp_path):
    for _ in range(2):
        made.save(tmp_path / "a.jsonl.gz")
    with pytest.raises(api.SpanlockError, match="force=True"):
        made[:1].save(tmp_path / "a.jsonl.gz")
    assert api.load(tmp_path / "a.jsonl.gz").cases == made.cases
    made[:1].save(tmp_path / "a.jsonl.gz", force=True)
    assert len(api.load(tmp_path / "a.jsonl.gz")) == 1
    with pytest.warns(UserWarning, match="who or what made each variant"):
        made.save(tmp_path / "para.txt")


@pytest.mark.parametrize(("kind", "f"), [("R:VERB", 35.71), ("Vform", 100)])
def test_an_m2_file_s_figures_are_those_of_its_own_metric(kind, f, tmp_path):
    (tmp_path / "gold.m2").write_text(M2.format(kind))
    gold = api.load(tmp_path / "gold.m2", language="en")
    targets = [case.original.target for case in gold]
    report = api.score(gold, targets, resamples=0)
    assert (report.f, report.maxmatch.f, report.strict_crs) == (f, 100, None)
    assert report.f == next(iter(report.by_metric.values())).f
    assert api.score(gold[:1], targets[:1], resamples=0).f == 100


def asked(verb, data, **options):
    seen = []
    verb(data, lambda it: seen.append(it) or it, **options)
    return seen


def test_a_function_gets_the_same_text_before_and_after_saving(made, tmp_path):
    made.save(path := tmp_path / "a.jsonl")
    assert asked(api.evaluate, made) == asked(api.evaluate, path)
    assert api.load(path).cases == made.cases
    assert asked(api.evaluate, path)[0] == RAW[0][0]
    assert asked(api.evaluate, path, raw_text=False) == made.sources
    assert RAW[1][0] in asked(api.probe, RAW, variants=1, save=path)
    assert RAW[1][0] in asked(api.probe, path)


def test_a_saved_slice_of_an_m2_file_keeps_its_own_edits(tmp_path):
    (tmp_path / "gold.m2").write_text(text := M2.format("Vform"))
    part = api.load(tmp_path / "gold.m2", language="en")[1:]
    part.save(tmp_path / "part.m2")
    assert (tmp_path / "part.m2").read_text() == text.split("\n\n", 1)[1] + "\n"
    losses = []
    part.save(tmp_path / "part.jsonl", warn=losses.append)
    assert "own edits" in losses[-1].detail


def test_cases_chosen_from_an_m2_file_keep_its_own_edits(tmp_path):
    (tmp_path / "gold.m2").write_text(M2.format("R:VERB"))
    gold = api.load(tmp_path / "gold.m2", language="en")
    cases = [*gold[1:2], gold[0]]
    targets = [case.original.target for case in cases]
    assert api.score(api.load(iter(cases)), targets, resamples=0).f == 35.71
    assert pickle.loads(pickle.dumps(cases)) == cases
    changed = api.score([cases[0], replace(cases[1], id="7")], targets, resamples=0)
    assert changed.f == 100
    assert "own edits are not kept" in changed.warnings[0]


def test_a_case_has_a_short_repr(made):
    assert repr(replace(made[0], id="7")) == (
        "<Case 7: 'My sister go to work by train .' → 'My sister goes to work by train .',"
        " variants: 3>"
    )


def test_predictions_for_other_variants_are_refused():
    def ending(words):
        return [
            {"source": source, "target": target, "variants": [f"{source[:-1]} {words}."]}
            for source, target in RAW
        ]

    with pytest.raises(api.SpanlockError, match="other variants"):
        api.score(ending("today"), api.load(ending("as usual")).sources)


def test_pairs_with_the_correction_first_are_refused():
    words = [("because", "becuase"), ("beautiful", "beatiful"), ("government", "goverment")]
    pairs = [(f"He wrote {right} there.", f"He wrote {wrong} there.") for right, wrong in words]
    with pytest.raises(api.SpanlockError, match="sources first"):
        api.load(pairs)
    assert len(api.load(pair[::-1] for pair in pairs)) == 3
    assert len(api.load({"source": first, "target": second} for first, second in pairs)) == 3


def test_answers_are_scored_with_their_flaws(benchmark, sources, targets):
    assert api.score(benchmark, predict(Identity(), sources)).recall == 0
    report = api.score(benchmark, [Answer("", Flaw.REFUSED), *map(Answer, targets[1:])])
    assert (report.recall, "without an answer" in report.warnings[0]) == (87.5, True)
    assert api.evaluate(benchmark, lambda it: "", allow_unanswered=True).recall == 0


def test_an_audit_finds_a_fault_and_cleans_it(cases):
    first = cases[0]
    twice = replace(first, variants=(*first.variants[:2], first.variants[0]))
    result = api.audit([twice, cases[1]], warnings=False)
    assert [(it.case, it.id, it.variant) for it in result.findings] == [(1, "c1", 3)]
    assert [len(case.variants) for case in result.cleaned] == [2, 5]


def test_every_result_is_short_and_displays(benchmark, targets, wavering):
    report = api.score(benchmark, wavering)
    comparison = api.compare(api.score(benchmark, targets), report)
    probe = api.probe(RAW, str.strip, variants=1, writer=lambda it: f"{it[:-1]} today.")
    assert comparison["strict_crs"].difference == -12.5
    assert probe.sentences[0].variants[0].provenance.origin == "model-written"
    others = api.audit(benchmark[:1]), api.predict(benchmark, "identity")
    for result in (benchmark, report, report.unstable[0], comparison, probe, *others):
        assert len(repr(result)) < 130
        assert '<div class="spanlock">' in result._repr_html_()


MISTAKES = {
    "This is None": lambda b, t: api.load(None),
    "type bytes": lambda b, t: api.load(b"She go home."),
    "put them in a list": lambda b, t: api.score(b, t[0]),
    "type dict": lambda b, t: api.load({"source": "He go.", "target": "He goes."}),
    "list of tokens": lambda b, t: api.load([it.split() for it in t]),
    "start with an id": lambda b, t: api.load([(n, *row) for n, row in enumerate(RAW)]),
    "Empty targets": lambda b, t: api.load([*RAW, ("He go home.", float("nan"))]),
    "no corrections": lambda b, t: api.perturb(t),
    "resemble their sources": lambda b, t: api.score(b, t[::-1]),
    "shuffled": lambda b, t: api.scoring.score(b.cases, t[::-1]),
    "moved line": lambda b, t: api.score(RAW, [target for _, target in RAW[::-1]]),
    "47 predictions": lambda b, t: api.score(b, t[1:]),
    "are empty": lambda b, t: api.score(b, [*t[:8], *[""] * 40]),
    "Join its tokens": lambda b, t: api.score(b, [it.split() for it in t]),
    "allow_unanswered": lambda b, t: api.score(b, [Answer(it, Flaw.TRUNCATED) for it in t]),
    "swapped": lambda b, t: api.score(t, b),
    "data first": lambda b, t: api.evaluate("identity", RAW),
    "got no answer": lambda b, t: api.evaluate(b, lambda it: ""),
    "is a list, not text": lambda b, t: api.evaluate(b, lambda it: [it]),
    "Give an instance": lambda b, t: api.evaluate(b, Identity),
    "no option 'betta'": lambda b, t: api.evaluate(b, lambda it: 1 / 0, betta=1),
    "scored differently": lambda b, t: api.compare(api.score(b, t), api.score(b, t, beta=1)),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_named(cause, benchmark, targets):
    with pytest.raises((api.SpanlockError, TypeError), match=cause):
        MISTAKES[cause](benchmark, targets)
