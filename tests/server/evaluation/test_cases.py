import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanlock.cases import Pair
from spanlock.edits import Edit
from spanlock.locks import Lock
from spanlock.scoring import compare, score
from spanlock.scoring.consistency import perturbation_of
from spanlock.scoring.counts import Counts
from spanlock.scoring.results import SampleResult
from spanlock.synthetic import SYNTHETIC
from spanlock_server.evaluation.alignment import bands
from spanlock_server.evaluation.reports import report_of
from spanlock_server.evaluation.services import upgrading
from tests.server.evaluation.bench import (
    CASES,
    brittle,
    lines_of,
    make_release,
    perfect,
    scored,
    verbs_only,
)
from tests.server.lab import api, browser, codes, run_jobs

VERBS = [case.id for case in CASES if case.subset == "verbs"]
ARTICLES = [case.id for case in CASES if case.subset == "articles"]
SYNTHETIC_CASES = [
    replace(case, variants=tuple(replace(it, provenance=SYNTHETIC) for it in case.variants))
    for case in CASES
]


def test_filters_find_the_cases_with_one_variant_that_meets_them_all(lab, release):
    url = f"/api/v1/submissions/{scored(lab.researcher, release, brittle).pk}/cases/"

    def found(**query):
        return [case["id"] for case in api(lab.researcher).get(url, query).json()["results"]]

    assert found() == found(action="insert") == VERBS + ARTICLES
    assert found(unstable=True) == found(unstable=True, action="insert", distance="3–5") == VERBS
    assert found(unstable=True, action="delete") == []
    assert found(error_type="DET") == ARTICLES
    assert found(distance="0") == found(action=".*") == found(action="(") == []


def test_the_explorer_shows_six_outputs_and_says_what_changed(lab, release):
    url = f"/submissions/{scored(lab.researcher, release, brittle).pk}/cases/"
    page = browser(lab.researcher).get(url, {"unstable": "on"})
    assert [len(case["lines"]) for case in page.context["cases"]] == [6] * len(VERBS)
    assert page.text.count("vanished: “go” → “goes”") == len(VERBS)
    assert "No case matches" in browser(lab.researcher).get(url, {"action": "shout"}).text


def test_the_paired_test_is_the_scorers_own(lab, release):
    first, second = (scored(lab.researcher, release, system) for system in (brittle, perfect))
    answer = api(lab.researcher).get(f"/api/v1/submissions/{first.pk}/compare/{second.pk}/")
    expected = compare(*(score(CASES, lines_of(system)).results for system in (brittle, perfect)))
    assert answer.json()["figures"] == {name: found.as_dict() for name, found in expected.items()}
    page = browser(lab.researcher).get(f"/submissions/{first.pk}/compare/", {"other": second.pk})
    assert "+50.00" in page.text
    assert len(page.context["cases"][0]["lines"]) == 12


def test_a_comparison_warns_of_systems_that_edit_at_very_different_rates(lab, release):
    first, second = (scored(lab.researcher, release, system) for system in (perfect, perfect))
    timid = scored(lab.researcher, release, verbs_only)
    url = f"/submissions/{first.pk}/compare/"
    for other, count in ((second, 0), (timid, 1)):
        assert len(api(lab.researcher).get(f"/api/v1{url}{other.pk}/").json()["warnings"]) == count
        page = browser(lab.researcher).get(url, {"other": other.pk})
        assert page.text.count("very different rates") == count


def test_a_score_stored_by_an_earlier_version_opens_and_then_gets_what_it_lacks(lab):
    entry = scored(lab.researcher, release := make_release(lab.project, SYNTHETIC_CASES), brittle)
    whole = json.loads(json.dumps(entry.scores))
    for summary in (entry.scores, *entry.scores["subsets"].values()):
        del summary["active_p_crs"], summary["active_variants"]
        del summary["intervals"]["active_p_crs"], summary["causes"], summary["flips"]
        summary["intervals"]["f"] = [100, 100]
    for bucket in entry.scores["breakdowns"]["action"]:
        del bucket["active_p_crs"], bucket["active_variants"]
    entry.scores["warnings"] = []
    entry.save(update_fields=["scores"])
    for url in (f"/submissions/{entry.pk}/", f"/releases/{release.pk}/leaderboard/"):
        assert "Active P-CRS" in browser(lab.researcher).get(url).text
    upgrading.ask(lab.project.pk)
    run_jobs()
    entry.refresh_from_db()
    assert entry.scores == whole


def test_every_page_and_export_gives_the_causes_and_says_that_variants_are_synthetic(lab, rival):
    release = make_release(lab.project, SYNTHETIC_CASES)
    first, second = (scored(lab.researcher, release, system) for system in (brittle, perfect))
    board, entry = f"/releases/{release.pk}/leaderboard", f"/submissions/{first.pk}"
    assert "60 synthetic and unreviewed" in browser(rival).get(f"{board}/").text
    pages = [f"{board}/?figures=all", f"{entry}/", f"{entry}/cases/"]
    pages.append(f"{entry}/compare/?other={second.pk}")
    texts = [browser(rival).get(url).text for url in pages]
    ends = (
        f"{board}/",
        f"{board}.csv",
        f"{board}.md",
        f"{board}.tex",
        f"{entry}/compare/{second.pk}/",
    )
    texts += [api(rival).get(f"/api/v1{end}").getvalue().decode() for end in ends]
    for text in texts:
        assert "60 synthetic and unreviewed" in text
        assert "flip" in text.lower()
    assert "Flip: 6" in texts[0]
    assert "“go” → “goes”" in texts[1]
    assert json.loads(texts[-1])["causes"]["first"] == {
        "flip": 6,
        "new_word": 0,
        "replaced_word": 0,
    }


def test_hidden_targets_hide_what_to_fix_and_the_split_of_few_flips(lab):
    entry = scored(lab.researcher, make_release(lab.project, hides_targets=True), brittle)
    url = f"/submissions/{entry.pk}/"
    scores = api(lab.researcher).get(f"/api/v1{url}").json()["scores"]
    assert scores["causes"]["flip"] == scores["subsets"]["verbs"]["causes"]["flip"] == 6
    assert "flips" not in [*scores, *scores["subsets"]["verbs"]]
    assert "goes" not in browser(lab.researcher).get(url).text
    assert "goes" in browser(lab.admin).get(url).text
    assert api(lab.admin).get(f"/api/v1{url}").json()["scores"]["flips"]["harmful"] == 6


def test_nobody_compares_with_a_private_entry_or_across_releases(lab, release, rival):
    mine, private = scored(lab.researcher, release), scored(rival, release, is_published=False)
    elsewhere = scored(lab.researcher, make_release(lab.project))
    url = f"/submissions/{mine.pk}/compare/"
    assert api(lab.researcher).get(f"/api/v1{url}{private.pk}/").status_code == 404
    assert "Paired test" not in browser(lab.researcher).get(url, {"other": private.pk}).text
    assert codes(api(lab.researcher).get(f"/api/v1{url}{elsewhere.pk}/")) == ["other_release"]


def test_stored_scores_give_the_scorers_report_back():
    report = score(CASES, lines_of(brittle), explain=True, type_tier=2, warnings=["Careful."])
    assert report_of(json.loads(json.dumps(report.as_dict()))) == replace(report, results=())


def sample(source, edits=(), perturbation=()):
    locks = tuple(Lock(*edit, "") for edit in edits)
    return SampleResult(source, "", locks, (), Counts(), tuple(perturbation))


def texts(rows):
    return [[" ".join(piece.text for piece in cell) for cell in row] for row in rows]


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        (
            sample("Now he go home", [(2, 3, "went")], [Edit(0, 0, "Now")]),
            [["", "he", "go goes", "to", "home"], ["Now", "he", "go went", "", "home"]],
        ),
        (
            sample("go home", [(1, 1, "back")], [Edit(0, 1, "")]),
            [["he", "go goes", "to", "home"], ["∅", "go", "back", "home"]],
        ),
    ],
)
def test_each_word_stands_under_the_originals(variant, expected):
    [band] = bands([sample("he go home", [(1, 2, "goes"), (2, 2, "to")]), variant])
    assert texts(band) == expected


WORDS = st.lists(st.sampled_from("abcd"), min_size=1, max_size=9)


@given(WORDS, WORDS, st.data())
def test_aligned_cells_spell_the_source_and_the_prediction(original, words, data):
    source = " ".join(words)
    perturbation = perturbation_of(Pair(" ".join(original), ""), (), Pair(source, ""))
    start = data.draw(st.integers(0, len(words)))
    end = data.draw(st.integers(start, len(words)))
    stretches = bands([sample(source, [(start, end, "x")], perturbation)], width=6)
    pieces = [p for [row] in stretches for cell in row for p in cell if p.text != "∅"]
    assert [p.text for p in pieces if p.kind != "added"] == words
    assert [p.text for p in pieces if p.kind != "removed"] == [*words[:start], "x", *words[end:]]
