"""MaxMatch against M2 files, as users meet it. The sentences here are model-written."""

import json
from pathlib import Path

import pytest

from spanlock.extraction import model, versions
from spanlock.scoring import Benchmark, Settings, compare


def block(source, *edits):
    """Each edit is (start, end, correction), and may go on with a type and an annotator."""
    lines = [
        "A {} {}|||{kind}|||{}|||REQUIRED|||-NONE-|||{by}".format(*it[:3], kind=kind, by=by)
        for it in edits
        for kind, by in [(*it[3:], *("Wci", 0)[len(it) - 3 :])]
    ]
    return "\n".join([f"S {source}", *lines, "", ""])


BIRDS = block("Two bird sit in a old tree .", (1, 3, "birds sat", "Nn"), (4, 5, "an||the", "Art"))
RIVER = block("They crossed over the river .", (2, 3, "-NONE-", "Prep"))
RIGHT = ["Two birds sat in the old tree .", "They crossed the river ."]
SCHOOL = block("她 每天 坐 公工 汽车 上班 。", (3, 4, "公共")) + block("这 本 书 很 有 意思 。")


@pytest.fixture
def scored(spanlock):
    def scored(gold, lines, *options):
        Path("gold.m2").write_text(gold)
        Path("out.txt").write_text("\n".join(lines))
        done = spanlock("score", "gold.m2", "out.txt", *options)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout) if "--json" in options else done.stdout

    return scored


def counts(figures):
    return figures["tp"], figures["fp"], figures["fn"]


@pytest.mark.parametrize(
    ("gold", "lines", "expected"),
    [
        (BIRDS + RIVER, RIGHT, (3, 0, 0)),
        (BIRDS + RIVER, [it.replace(" .", ".") for it in RIGHT], (3, 0, 0)),
        (block("I think so too .", (1, 3, "think not so")), ["I think not so too ."], (1, 0, 0)),
        (block("He go to work by bus ."), ["He goes to work on bus ."], (0, 1, 0)),
        (block("He go to his work by bus ."), ["He goes to his work on bus ."], (0, 2, 0)),
        (block("We saw cat .", (2, 2, "a")), ["We saw a a cat ."], (1, 1, 0)),
        (block("We saw cat .", (2, 2, "a", "UNK")), ["We saw a cat ."], (1, 0, 0)),
        (block("We saw cat .", (2, 2, "a"), (2, 3, "cats", "Nn", 1)), ["We saw cats ."], (1, 0, 0)),
        (block("We saw cat .", (2, 2, "a"), (-1, -1, "", "noop", 1)), ["We saw cat ."], (0, 0, 0)),
        (SCHOOL, ["她 每天 坐 公共 汽车 上班 。", "这 本 书 很 有 意思 。"], (1, 0, 0)),
        (SCHOOL, ["她每天坐公共汽车上班。", "这本书很有意思。"], (1, 0, 0)),
    ],
    ids=[
        *("alternatives", "raw", "wide span", "two kept", "three kept", "inserted twice", "UNK"),
        *("best annotator", "noop", "Chinese words", "raw Chinese"),
    ],
)
def test_the_counts(scored, gold, lines, expected):
    assert counts(scored(gold, lines, "--json", "--metric", "maxmatch")["maxmatch"]) == expected


def test_both_figures_are_given_and_the_files_own_leads(scored):
    data = scored(BIRDS + RIVER, RIGHT, "--json")
    assert (data["maxmatch"]["f"], data["original"]["tp"]) == (100, 0)
    assert data["maxmatch"]["error_types"]["Prep"] == {"tp": 1, "fn": 0, "recall": 100}
    assert data["maxmatch"]["intervals"]["f"][0] < 100
    assert "maxmatch:1" in data["maxmatch"]["signature"]
    shown = scored(BIRDS + RIVER, RIGHT, "--html", "report.html")
    assert shown.index("MaxMatch") < shown.index("ERRANT")
    assert "MaxMatch recall by error type" in Path("report.html").read_text()
    shown = scored(RIVER.replace("Prep", "U:PREP"), RIGHT[1:])
    assert shown.index("ERRANT") < shown.index("MaxMatch")


def test_an_annotator_of_one_sentence_is_no_reference_for_the_others(scored):
    gold = SCHOOL + block("我 的 朋有 来 了 。", (2, 3, "朋友"), (2, 3, "朋友们", "S", 1))
    data = scored(gold, ["她每天坐公工汽车上班。", "这本书很有意思。", "我的朋友来了。"], "--json")
    assert counts(data["maxmatch"]) == counts(data["original"]) == (1, 0, 1)


def test_a_span_outside_its_sentence_is_left_out_and_counted(scored):
    gold = SCHOOL + block("我 的 朋有 来 了 。", (2, 30, "朋友"))
    data = scored(gold, ["她每天坐公共汽车上班。", "这本书很有意思。", "我的朋友来了。"], "--json")
    assert counts(data["maxmatch"]) == (1, 1, 0)
    assert any("does not fit" in it and "1 in all" in it for it in data["warnings"])


def test_a_loop_and_an_unrelated_line_are_one_edit_each(tmp_path):
    (tmp_path / "gold.m2").write_text(BIRDS + RIVER * 30)
    lines = [RIGHT[0] + " old tree ." * 330, " ".join(map(str, range(200))), *[RIGHT[1]] * 29]
    report = Benchmark(tmp_path / "gold.m2").score(
        lines, settings=Settings(metric="maxmatch", tokenize="none")
    )
    assert [it.original.counts[:2] for it in report.results[:2]] == [(2, 1), (1, 2)]


def test_without_the_spacy_model_there_is_still_maxmatch(scored, monkeypatch, request):
    for cache in (model.model_path, versions.versions):
        cache.cache_clear()
        request.addfinalizer(cache.cache_clear)
    monkeypatch.setenv(model.SETTING, "nowhere")
    data = scored(BIRDS + RIVER, [it.replace(" .", ".") for it in RIGHT], "--json")
    assert (data["maxmatch"]["f"], "original" in data) == (100, False)
    assert "Only the MaxMatch scores" in data["warnings"][-1]


def test_compare_report_and_python_have_it(scored, spanlock):
    scored((BIRDS + RIVER) * 10, RIGHT * 10)
    Path("half.txt").write_text(f"{RIGHT[0]}\nThey crossed over the river .\n" * 10)
    data = json.loads(spanlock("compare", "gold.m2", "half.txt", "out.txt", "--json").stdout)
    assert (data["maxmatch"]["recall"]["difference"], data["figures"]["recall"]["difference"]) == (
        33.33,
        0,
    )
    assert data["maxmatch"]["recall"]["p_value"] < 0.05
    assert spanlock("report", "gold.m2", "half.txt", "out.txt", "-o", "paper").exit_code == 0
    assert "MaxMatch" in Path("paper/main.tex").read_text()
    assert "ERRANT" in Path("paper/main-errant.md").read_text()
    gold = Benchmark("gold.m2")
    half, whole = (gold.score(gold.read(name)).maxmatch for name in ("half.txt", "out.txt"))
    assert compare(half.results, whole.results)["recall"].difference == 33.33


def test_maxmatch_is_refused_where_it_has_no_meaning(scored, spanlock):
    scored(RIVER, RIGHT[1:])
    Path("pairs.tsv").write_text(f"source\ttarget\nThey crossed over the river .\t{RIGHT[1]}\n")
    asked = ["out.txt", "--metric", "maxmatch"]
    assert "needs an M2 file" in spanlock("score", "pairs.tsv", *asked).stderr
    assert "has no mode" in spanlock("score", "gold.m2", *asked, "--mode", "ds").stderr


def test_three_systems_get_the_official_counts_on_conll14(real_data):
    expected = json.loads((real_data / "expected/maxmatch.json").read_text())
    gold, settings = (
        Benchmark(real_data / expected["gold"]),
        Settings(tokenize="none", metric="maxmatch"),
    )
    for name, run in expected["runs"].items():
        found = gold.score(gold.read(real_data / name), settings=settings).as_dict()["maxmatch"]
        tp, fp, fn = counts(found)
        assert (tp, tp + fp, tp + fn, found["f"]) == tuple(
            run[it] for it in ("correct", "proposed", "gold", "f")
        )
