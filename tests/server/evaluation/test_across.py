"""The leaderboard's bundle, its hardest cases, and the explorer's filters."""

import csv
import gc
import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from spanlock.scoring import CaseResult
from spanlock.scoring.resampling import compare
from spanlock_server.evaluation import outcomes
from spanlock_server.evaluation.models import Analysis, Submission
from spanlock_server.evaluation.services import upgrading
from tests.server.evaluation.bench import CASES, brittle, make_release, perfect, scored
from tests.server.lab import api, browser, codes, run_jobs


def bundle(who, release, *entries):
    path = f"/api/v1/releases/{release.pk}/bundle/"
    ticked = {"entries": [entry.pk for entry in entries]}
    browser(who).post(f"/releases/{release.pk}/leaderboard/bundle/", ticked)
    assert codes(api(who).get(path)) == ["not_ready"]
    run_jobs()
    archive = ZipFile(BytesIO(api(who).get(path).getvalue()))
    return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}


def test_the_bundle_has_the_ticked_entries_and_no_private_one(lab, release, rival):
    entries = [scored(lab.researcher, release, system) for system in (perfect, brittle)]
    private = scored(rival, release, is_published=False)
    files = bundle(lab.researcher, release, *entries)
    assert "| verbs | brittle | **100.00** (" in files["main.md"]
    assert list(csv.DictReader(files["main.csv"].splitlines()))[-1]["gleu"] == "100.00"
    assert {"action-by-subset.tex", "causes.tex", "edits-by-type.csv", "stability.pdf"} < set(files)
    assert "very old friend" in files["examples.md"]
    asked = api(lab.researcher).post(
        f"/api/v1/releases/{release.pk}/bundle/", {"entries": [private.pk]}
    )
    assert codes(asked) == ["not_ready"]


def test_a_bundle_holds_one_entry_s_cases_at_a_time(lab, release, monkeypatch):
    monkeypatch.setattr("spanlock.reporting.figures.figures", lambda *grids: ())
    entries = [scored(lab.researcher, release, system) for system in (perfect, brittle)]
    load, held = Submission.results, []

    def counting(entry, split):
        gc.collect()
        held.append(sum(type(it) is CaseResult for it in gc.get_objects()))
        return load(entry, split)

    monkeypatch.setattr(Submission, "results", counting)
    bundle(lab.researcher, release, *entries)
    assert held == [held[0]] * 2


def test_comparing_and_reporting_read_no_case(lab, release, monkeypatch):
    first, second = (scored(lab.researcher, release, system) for system in (brittle, perfect))
    expected = compare(first.results(""), second.results(""))
    monkeypatch.delattr(CaseResult, "from_dict")

    def compared():
        return api(lab.researcher).get(f"/api/v1/submissions/{first.pk}/compare/{second.pk}/")

    assert compared().json()["figures"] == {name: it.as_dict() for name, it in expected.items()}
    assert "“go” → “goes”" in browser(lab.researcher).get(f"/submissions/{first.pk}/").text


def test_an_earlier_version_s_submissions_compare_at_once_or_after_a_job(lab, release, monkeypatch):
    first, second = (scored(lab.researcher, release, system) for system in (brittle, perfect))
    stored = {(it.submission_id, bytes(it.packed), str(it.fixes)) for it in Analysis.objects.all()}
    Analysis.objects.all().delete()

    def compared(one, other):
        return api(lab.researcher).get(f"/api/v1/submissions/{one.pk}/compare/{other.pk}/")

    assert compared(first, second).json()["figures"]["strict_crs"]["difference"] == 50
    monkeypatch.setattr(outcomes, "MOST_CASES_IN_A_REQUEST", len(CASES) - 1)
    assert codes(compared(second, first)) == ["not_ready"]
    upgrading.ask(lab.project.pk)
    run_jobs()
    assert compared(second, first).json()["figures"]["strict_crs"]["difference"] == -50
    assert {
        (it.submission_id, bytes(it.packed), str(it.fixes)) for it in Analysis.objects.all()
    } == stored


def test_a_hidden_release_s_bundle_has_no_sentence_and_no_small_group(lab, monkeypatch):
    monkeypatch.setattr("spanlock.reporting.figures.figures", lambda *grids: ())
    release = make_release(lab.project, CASES[:7], hides_targets=True)
    entry = scored(lab.researcher, release, brittle, cases=CASES[:7])
    files = bundle(lab.researcher, release, entry)
    texts = str([*files, *(it for name, it in files.items() if name.endswith((".md", ".csv")))])
    texts += re.sub(r"base64,[^>]*", "", files["index.html"])
    secrets = ("articles", "DET", "library", "friend", "goes", "-by-subset", "-active")
    assert [word for word in secrets if word in texts] == []
    assert not [name for name in files if name.startswith("examples")]
    assert "articles" in bundle(lab.admin, release, entry)["main.md"]


@pytest.mark.parametrize("is_from_an_earlier_version", [False, True])
def test_the_explorer_filters_by_subset_frequency_word_class_and_difference(
    lab, release, is_from_an_earlier_version
):
    entry, other = (scored(lab.researcher, release, system) for system in (brittle, perfect))
    for each in (entry, other) if is_from_an_earlier_version else ():
        each.outcomes.update(subset="", digest="", variants="[stable/replace/0]")
        del each.scores["causes"]
        each.save()
    upgrading.ask(lab.project.pk)
    run_jobs()

    def count(page="cases", **query):
        found = browser(lab.researcher).get(f"/submissions/{entry.pk}/{page}/", query)
        return found.context["rows"].paginator.count

    assert (count(), count(subset="articles"), count(subset="articles", unstable="on")) == (
        12,
        6,
        0,
    )
    assert [count(unstable="on", part_of_speech=tag) for tag in ("ADV", "NOUN")] == [6, 0]
    assert [count(frequency="very common", action=it) for it in ("replace", "delete")] == [12, 0]
    assert (count("compare", other=other.pk), count("compare", other=other.pk, differ="on")) == (
        12,
        6,
    )


def test_the_hardest_cases_are_those_that_break_the_most_systems(lab, release):
    def fussy(case, sample):
        return sample.source if "sister" in case.id and "very" in sample.source else sample.target

    for system in (brittle, fussy):
        scored(lab.researcher, release, system)
    shown = browser(lab.researcher).get(f"/releases/{release.pk}/leaderboard/hardest/").context
    first = shown["cases"][0]
    assert (shown["breaking_all"], len(shown["cases"]), first.result.id) == (1, 7, "verbs-sister")
    assert [(number, names) for number, _, names in first.variants] == [(4, ["brittle", "fussy"])]
