import csv
import io

import pytest
from django.test import Client
from markdown_it import MarkdownIt

from spanlock.cases import Case
from spanlock.scoring import settings as scorer_settings
from spanlock_server.evaluation.services import boards
from tests.server.evaluation.bench import (
    CASES,
    brittle,
    file_of,
    idle,
    lines_of,
    make_release,
    perfect,
    ranks,
    results,
    scored,
    upload,
    verbs_only,
)
from tests.server.lab import Lab, api, browser, codes, run_jobs

BASELINE = (None, "Identity baseline")
AWKWARD = r"=1+1 | <b>a</b> *b* [c](d) 50% & $x_1$ \input{e} #~^"


def export(who, release, extension, **headers):
    return api(who).get(f"/api/v1/releases/{release.pk}/leaderboard.{extension}", **headers)


def test_the_baseline_is_computed_once_and_is_stable_but_unranked(lab, release):
    assert results(lab.researcher, release) == []
    results(lab.admin, release)
    run_jobs()
    [row] = results(lab.researcher, release)
    assert (row["rank"], row["is_baseline"], row["scores"]["strict_crs"]) == (None, True, 100)
    assert (row["scores"]["original"]["fn"], row["scores"]["original"]["f"]) == (len(CASES), 0)
    assert api(lab.admin).post(f"/api/v1/submissions/{row['id']}/withdraw/").status_code == 403
    page = browser(lab.researcher).get(f"/releases/{release.pk}/leaderboard/").text
    assert "Identity baseline" in page
    assert ">baseline<" not in page


def test_stability_alone_earns_no_rank_and_sorting_by_it_changes_none(lab, release):
    for system in (idle, brittle, perfect):
        scored(lab.researcher, release, system)
    expected = [(1, "perfect"), (2, "brittle"), (3, "idle"), BASELINE]
    assert ranks(lab.researcher, release) == expected
    by_crs = ranks(lab.researcher, release, sort="crs")
    assert by_crs == [(1, "perfect"), (3, "idle"), BASELINE, (2, "brittle")]
    assert ranks(lab.researcher, release, sort="delta_f")[-1] == (2, "brittle")


def test_the_page_shows_four_figures_until_more_are_asked_for(lab, release):
    scored(lab.researcher, release, perfect)
    page, url = browser(lab.researcher), f"/releases/{release.pk}/leaderboard/"
    queries = ("", "?sort=strict_crs", "?figures=all", "?sort=crs")
    assert [len(page.get(url + query).context["columns"]) for query in queries] == [4, 4, 9, 9]


def test_a_subset_is_ranked_by_its_own_figures_and_equals_share_a_rank(lab, release):
    for system in (verbs_only, brittle, perfect):
        scored(lab.researcher, release, system)
    assert ranks(lab.researcher, release, subset="articles") == [
        *[(1, "brittle"), (1, "perfect"), (3, "verbs_only"), BASELINE]
    ]
    assert ranks(lab.researcher, release, subset="verbs")[2] == (3, "brittle")
    url = f"/releases/{release.pk}/leaderboard/"
    assert codes(api(lab.researcher).get(f"/api/v1{url}?subset=none")) == ["invalid"]
    assert browser(lab.researcher).get(f"{url}?sort=name").status_code == 400


def test_a_release_without_variants_is_ranked_by_f(lab):
    cases = [Case(case.original, (), id=case.id, subset=case.subset) for case in CASES]
    release = make_release(lab.project, cases, hides_targets=True)
    scored(lab.researcher, release, verbs_only, cases=cases)
    entry = scored(lab.researcher, release, perfect, cases=cases)
    assert ranks(lab.researcher, release) == [(1, "perfect"), (2, "verbs_only"), BASELINE]
    for path in (f"/releases/{release.pk}/leaderboard/", f"/submissions/{entry.pk}/"):
        assert "100.00" in browser(lab.researcher).get(path).text


def test_an_owner_keeps_an_entry_private_publishes_it_and_withdraws_it(lab, release, rival):
    entry = scored(lab.researcher, release, is_published=False)
    url = f"/api/v1/submissions/{entry.pk}/"
    assert ranks(rival, release) == [BASELINE]
    assert [api(who).get(url).status_code for who in (rival, lab.admin)] == [404, 200]
    assert api(lab.admin).patch(url, {"is_published": True}).status_code == 403

    api(lab.researcher).patch(url, {"is_published": True})
    api(lab.researcher).patch(url, {"name": "Renamed"})
    assert ranks(rival, release) == [(1, "Renamed"), BASELINE]
    assert api(rival).post(f"{url}withdraw/").status_code == 403
    assert api(rival).get(f"/api/v1/releases/{release.pk}/submissions/").json()["count"] == 0

    assert api(lab.researcher).post(f"{url}withdraw/").json()["is_withdrawn"]
    assert codes(api(lab.researcher).patch(url, {"is_published": True})) == ["withdrawn"]
    assert ranks(rival, release) == [BASELINE]


def test_a_private_leaderboard_is_for_researchers_and_admins(lab, release):
    url, outsider = f"/releases/{release.pk}/leaderboard/", Lab("other").admin
    assert Client().get(url).url == f"/sign-in/?next={url}"
    assert Client().get(f"/api/v1{url}").status_code == 401
    assert [browser(who).get(url).status_code for who in (outsider, lab.annotator)] == [404, 403]
    for who in (lab.researcher, lab.annotator):
        assert api(who).patch(f"/api/v1{url}settings/", {"is_public": True}).status_code == 403
        assert api(who).post(f"/api/v1{url}rescore/").status_code == 403


def test_a_public_leaderboard_shows_no_sentence_and_no_account(lab, release):
    lines = [line.lower() for line in lines_of(brittle)]
    file = file_of(lines, f"{lab.researcher}.txt")
    entry = scored(lab.researcher, release, name="Shown", file=file)
    assert str(lab.researcher) in entry.scores["warnings"][0]
    url = f"/releases/{release.pk}/leaderboard"
    api(lab.admin).patch(f"/api/v1{url}/settings/", {"is_public": True})
    paths = [f"{url}/", *(f"/api/v1{url}{end}" for end in ("/", ".csv", ".md", ".tex"))]
    for client in (Client(), browser(lab.annotator)):
        for path in paths:
            text = client.get(path).text
            assert "Shown" in text
            assert str(lab.researcher) not in text
            assert "old friend" not in text
        assert client.get(f"/submissions/{entry.pk}/").status_code in (302, 403)


def test_only_like_signatures_are_ranked_until_an_admin_rescores(lab, release, monkeypatch):
    old = scored(lab.researcher, release, perfect)
    monkeypatch.setattr(scorer_settings, "METRIC_VERSION", scorer_settings.METRIC_VERSION + 1)
    assert "Rescore them" in browser(lab.admin).get(f"/releases/{release.pk}/leaderboard/").text
    new = scored(lab.researcher, release, brittle)
    assert ranks(lab.researcher, release) == [(1, "brittle"), (None, "perfect"), BASELINE]
    assert "| outdated | perfect |" in export(lab.researcher, release, "md").text
    comparison = f"/api/v1/submissions/{old.pk}/compare/{new.pk}/"
    assert codes(api(lab.researcher).get(comparison)) == ["other_signature"]

    rescoring = api(lab.admin).post(f"/api/v1/releases/{release.pk}/leaderboard/rescore/")
    assert rescoring.json() == {"entries": 3}
    assert len(results(lab.researcher, release)) == 3
    run_jobs()
    assert ranks(lab.researcher, release) == [(1, "perfect"), (2, "brittle"), BASELINE]
    assert api(lab.researcher).get(comparison).status_code == 200


def test_a_quota_of_nothing_closes_the_leaderboard(lab, release):
    url = f"/releases/{release.pk}/leaderboard/settings/"
    assert browser(lab.admin).post(url, {"daily_quota": 0}).status_code == 302
    assert "closed" in upload(lab.researcher, release).json()["errors"][0]["detail"]


def test_a_release_that_is_not_ready_gets_no_baseline(lab, release):
    type(release).objects.update(checksum="")
    assert codes(upload(lab.admin, release)) == ["not_ready"]
    assert not release.submissions.exists()


class TestAwkwardNames:
    @pytest.fixture(autouse=True)
    def _entry(self, lab, release):
        boards.open_board(release)
        scored(lab.researcher, release, brittle, name=AWKWARD)

    def test_stay_text_in_csv(self, lab, release):
        answer = export(lab.researcher, release, "csv", HTTP_ACCEPT="text/csv")
        row = next(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
        assert (row["rank"], row["name"], row["crs"]) == ("1", f"'{AWKWARD}", "50.00")
        assert float(row["crs_low"]) < 50 < float(row["crs_high"])

    def test_stay_text_in_markdown(self, lab, release):
        tokens = MarkdownIt().enable("table").parse(export(lab.researcher, release, "md").text)
        cells = [[(t.type, t.content) for t in token.children or ()] for token in tokens]
        assert [("text", AWKWARD)] in cells

    def test_stay_text_in_latex(self, lab, release):
        expected = (
            r"1 & =1+1 \textbar{} \textless{}b\textgreater{}a\textless{}/b\textgreater{} {*}b{*}"
            r" {[}c{]}(d) 50\% \& \$x\_1\$ \textbackslash{}input\{e\}"
            r" \#\textasciitilde{}\textasciicircum{} &"
        )
        assert expected in export(lab.researcher, release, "tex").text

    def test_stay_text_on_the_page(self, lab, release):
        text = browser(lab.researcher).get(f"/releases/{release.pk}/leaderboard/").text
        assert "&lt;b&gt;a&lt;/b&gt;" in text
        assert "<b>a</b>" not in text


def test_an_export_names_its_release_and_subset(lab, release):
    scored(lab.researcher, release)
    for extension in ("csv", "md", "tex"):
        url = f"/api/v1/releases/{release.pk}/leaderboard.{extension}?subset=verbs"
        answer = api(lab.researcher).get(url)
        assert f"-verbs.{extension}" in answer["Content-Disposition"]
        assert all(name.encode() in answer.getvalue() for name in (str(release), "verbs"))
