import json
from dataclasses import replace

import pytest

from spanlock.cases import Case, Pair, Variant
from spanlock.errors import SpanlockError
from spanlock.scoring import Benchmark, CaseResult, Settings, compare, score, signature


def one_case(*rows):
    """The result for rows of a source, a target and a prediction: the original's first."""
    case = Case(Pair(*rows[0][:2]), tuple(Variant(*row[:2]) for row in rows[1:]))
    return score([case], [row[2] for row in rows], resamples=0)


def test_the_figures_of_a_wavering_system(cases, wavering):
    data = score(cases, wavering).as_dict()
    assert list(data["original"]) == ["tp", "fp", "fn", "precision", "recall", "f"]
    assert list(data["original"].values()) == [7, 0, 1, 100, 87.5, 97.22]
    assert data["upper"] == data["original"]
    assert list(data["lower"].values()) == [6, 0, 2, 100, 75, 93.75]
    names = ["cases", "variants", "delta_f", "crs", "p_crs", "strict_crs", "strict_p_crs"]
    assert [data[name] for name in names] == [8, 40, 3.47, 87.5, 97.5, 87.5, 97.5]


def test_a_subset_gets_the_figures_it_would_get_alone(cases, wavering):
    subsets = score(cases, wavering).subsets
    assert subsets["essays"] == score(cases[4:], wavering[24:]).overall
    assert subsets["news"].scores.robustness.crs == 75


def test_cases_may_have_any_number_of_variants(cases, wavering, targets):
    short = replace(cases[0], variants=cases[0].variants[:1])
    data = score([short, cases[1]], wavering[:2] + targets[6:12]).as_dict()
    assert (data["p_crs"], data["strict_p_crs"]) == (50, 83.33)


def test_two_different_wrong_corrections_are_stable_only_by_the_published_metric():
    report = one_case(
        ("He go home .", "He goes home .", "He went home ."),
        ("Now he go home .", "Now he goes home .", "Now he going home ."),
    )
    assert (report.as_dict()["crs"], report.as_dict()["strict_crs"]) == (100, 0)
    (change,) = report.unstable[0].variants[0].changes
    assert (change.kind, change.before.text, change.after.text) == ("changed", "went", "going")


@pytest.mark.parametrize(
    ("source", "prediction", "kinds"),
    [
        ("Today we fed big cat at noon", "Today we fed the big cat at noon", []),
        ("We fed cat at noon", "We fed the cat at noon", []),
        ("We big cat at noon", "We the big cat at noon", []),
        ("We washed small cat at noon", "We washed the small cat at noon", []),
        ("We fed big cat at dusk", "We fed big cat at dusk", ["vanished"]),
        ("We fed big cat at dusk", "We fed the big cats at dusk", ["appeared"]),
        ("We fed big cat at dusk", "We fed the big cat at dawn", ["appeared"]),
        ("We fed big cat at dusk", "We fed a big cat at dusk", ["changed"]),
    ],
)
def test_edits_are_compared_at_the_originals_positions(source, prediction, kinds):
    target = "We fed the big cat at noon"
    report = one_case(("We fed big cat at noon", target, target), (source, prediction, prediction))
    assert [change.kind for change in report.results[0].variants[0].changes] == kinds


def test_the_same_edit_on_a_perturbed_word_is_a_difference():
    report = one_case(
        ("I like tea", "I like tea", "I like milk"), ("I like rum", "I like rum", "I like milk")
    )
    assert [c.kind for c in report.results[0].variants[0].changes] == ["appeared", "vanished"]


def test_intervals_are_seeded_and_hold_the_figure(cases, wavering):
    first, again, other = (score(cases, wavering, seed=s, resamples=30).overall for s in (1, 1, 2))
    assert first == again != other
    for name, value in first.scores.figures().items():
        assert first.intervals[name][0] <= value <= first.intervals[name][1]


def test_an_interval_has_the_width_that_theory_gives(cases, sources, targets):
    report = score([cases[0]] * 400, (targets[:6] + sources[:6]) * 200)
    assert report.overall.intervals["recall"] == pytest.approx((45.1, 54.9), abs=0.6)


def test_the_paired_test_gives_the_sign_tests_p_value(cases, sources, targets):
    idle, better = score(cases, sources).results, score(cases, targets[:30] + sources[30:]).results
    recall = compare(idle, better, resamples=20_000)["recall"]
    assert (recall.first, recall.second, recall.difference) == (0, 62.5, 62.5)
    assert recall.p_value == pytest.approx(2 / 2**5, abs=0.01)
    assert 0 < recall.low < 62.5 < recall.high
    assert compare(better, better)["f"].p_value == 1


def test_results_on_other_cases_cannot_be_compared(cases, sources):
    results = score(cases, sources).results
    with pytest.raises(SpanlockError, match="same cases"):
        compare(results[:4], results[4:])


def test_breakdowns_give_each_buckets_size_and_stability():
    rows = [
        ("She go to the big shop .", "goes"),
        ("She go to the capacious shop .", "go"),
        ("She often go to the big shop .", "go"),
        ("She go to the shop .", "goes"),
    ]
    pairs = [(source, source.replace("go", "goes")) for source, _ in rows]
    case = Case(Pair(*pairs[0]), tuple(Variant(*pair) for pair in pairs[1:]))
    report = score([case], [source.replace("go", verb) for source, verb in rows], explain=True)
    assert {
        name: [(bucket.label, bucket.variants, bucket.strict_p_crs) for bucket in buckets]
        for name, buckets in report.breakdowns.items()
    } == {
        "action": [("replace", 1, 0), ("insert", 1, 0), ("delete", 1, 100)],
        "distance": [("0", 1, 0), ("2", 2, 50)],
        "frequency": [("rare", 1, 0)],
        "part_of_speech": [("ADJ", 2, 50), ("ADV", 1, 0)],
        "error_type": [("VERB:SVA", 3, 33.33)],
    }


def test_results_survive_json(cases, wavering):
    results = score(cases, wavering, explain=True).results
    stored = json.loads(json.dumps([result.as_dict() for result in results]))
    assert tuple(map(CaseResult.from_dict, stored)) == results


def test_a_result_without_targets_gives_no_correction_away(cases, sources):
    result = score(cases, sources, explain=True).results[0]
    assert "goes" in json.dumps(result.as_dict())
    assert "goes" not in json.dumps(result.without_targets().as_dict())


def test_progress_runs_to_its_end(cases, wavering):
    calls = []
    score(cases, wavering, explain=True, progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert calls[-1][0] == calls[-1][1]


def test_the_signature_names_settings_and_versions(cases, sources):
    assert score(cases, sources).signature == signature() != signature(Settings(beta=1))
    assert all(name in signature() for name in ("errant:3.", "spacy:3.", "en_core_web_sm-3."))


def test_an_ignored_type_that_never_occurs_is_pointed_out(cases, sources):
    (warning,) = score(cases, sources, settings=Settings(ignore=("DET", "R:DET"))).warnings
    assert "ignored type DET." in warning


def test_a_wrong_number_of_predictions_is_refused(cases, sources):
    with pytest.raises(SpanlockError, match="47 predictions, but the benchmark has 48"):
        score(cases, sources[1:])


def test_a_real_run_matches_the_expected_figures(real_data):
    name = "predictions/harper.tem8.txt"
    runs = json.loads((real_data / "expected" / "robustgec_scores.json").read_text())
    (run,) = (run for run in runs if run["predictions"] == name)
    benchmark = Benchmark(real_data / run["benchmark"])
    data = benchmark.score(benchmark.read(real_data / name)).as_dict()
    for key, expected in run["scores"].items():
        found = {k: data[key][k] for k in expected} if isinstance(expected, dict) else data[key]
        assert found == expected
