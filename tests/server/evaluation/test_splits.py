"""A release with a test split ranks on it. See `bench.SPLITS` for what each split holds."""

import csv
import json
import re
from dataclasses import replace
from importlib import import_module
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from spanlock.files.inputs import InputFile
from spanlock.scoring import score
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.services import upgrading
from spanlock_server.jobs.models import Job
from spanlock_server.releases.models import Release
from spanlock_server.transfer.exporting import export_project
from spanlock_server.transfer.restoring import restore_project
from tests.server.evaluation.bench import (
    SPLIT_CASES,
    TEST_CASES,
    brittle,
    file_of,
    lines_of,
    make_release,
    memoriser,
    perfect,
    ranks,
    results,
    scored,
    upload,
    verbs_only,
)
from tests.server.lab import api, browser, codes, run_jobs

BASELINE = (None, "Identity baseline")


@pytest.fixture
def release(lab):
    return make_release(lab.project, SPLIT_CASES)


def get(who, path, **query):
    return api(who).get(f"/api/v1/{path}", query)


def send(who, release, lines, name="out.txt"):
    data = {"name": "System", "file": file_of(lines, name)}
    return api(who).post(f"/api/v1/releases/{release.pk}/submissions/", data)


def inputs(who, release, name, **query):
    return get(who, f"releases/{release.pk}/files/{name}", **query).getvalue().decode().splitlines()


def test_a_system_that_learned_the_training_cases_gains_no_rank_by_them(lab, release):
    for system in (memoriser, verbs_only):
        scored(lab.researcher, release, system, cases=SPLIT_CASES)
    scored(lab.researcher, release, perfect, cases=TEST_CASES)

    def recalls(**query):
        rows = results(lab.researcher, release, **query)[:-1]
        return [(it["name"], round(it["scores"]["original"]["recall"], 2)) for it in rows]

    assert recalls() == [("perfect", 100), ("verbs_only", 71.43), ("memoriser", 28.57)]
    assert recalls(split="train") == [("memoriser", 100), ("verbs_only", 25)]
    assert ranks(lab.researcher, release, subset="articles")[:2] == [
        (1, "memoriser"),
        (1, "perfect"),
    ]
    baseline = results(lab.researcher, release)[-1]["scores"]
    assert (baseline["split"], baseline["cases"]) == ("test", 7)
    path = f"releases/{release.pk}/leaderboard"
    assert codes(get(lab.researcher, f"{path}/", split="all")) == ["invalid"]
    assert "Split: test. All subsets." in get(lab.researcher, f"{path}.md").getvalue().decode()
    table = get(lab.researcher, f"{path}.csv", split="dev").getvalue().decode().splitlines()
    assert [row["split"] for row in csv.DictReader(table)] == ["dev", "dev", "dev"]


def test_a_test_score_is_the_scorers_whatever_else_the_file_answers(lab, release):
    expected = score(TEST_CASES, lines_of(brittle, TEST_CASES), explain=True, type_tier=2).as_dict()
    for cases, answered in ((TEST_CASES, "test"), (SPLIT_CASES, "")):
        entry = scored(lab.researcher, release, brittle, cases=cases)
        shown = get(lab.researcher, f"submissions/{entry.pk}/").json()
        assert (shown["answered_split"], shown["scores"]) == (
            answered,
            expected | {"split": "test"},
        )


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize(("query", "answered"), [({"split": "test"}, "test"), ({}, "")])
def test_answers_to_the_offered_inputs_are_accepted(lab, has_ids, query, answered):
    release = make_release(
        lab.project, [it if has_ids else replace(it, id="") for it in SPLIT_CASES]
    )
    plain = inputs(lab.researcher, release, "input.txt", **query)
    records = map(json.loads, reversed(inputs(lab.researcher, release, "input.jsonl", **query)))
    with_ids = [json.dumps({"id": it["id"], "prediction": it["source"]}) for it in records]
    for lines, name in ((plain, "out.txt"), (with_ids, "out.jsonl")):
        entry = Submission.objects.get(pk=send(lab.researcher, release, lines, name).json()["id"])
        assert (entry.answered_split, entry.output.lines) == (answered, plain)


@pytest.mark.parametrize(("cases", "count"), [(TEST_CASES, 42), (SPLIT_CASES, 72)])
def test_a_short_file_is_refused_against_the_cases_that_it_was_made_for(lab, release, cases, count):
    (error,) = send(lab.researcher, release, lines_of(perfect, cases)[:-1]).json()["errors"]
    assert "(42 sentences), or for the whole release (72)" in error["detail"]
    assert f"{count - 1} predictions, but the benchmark has {count} sentences" in error["detail"]


def test_predictions_for_other_sentences_are_refused_with_what_to_give(lab, release):
    lines = ["It rained all day , so we stayed at home ."] * 12
    (error,) = send(lab.researcher, release, lines).json()["errors"]
    assert error["detail"] == (
        "Give predictions for the test split of all subsets (42 sentences), or for the whole"
        " release (72). This file matches neither of them."
    )


@pytest.mark.parametrize(
    ("subsets", "answered"), [(["articles"], "test"), (["articles", "verbs"], "")]
)
def test_a_zip_answers_the_subsets_of_the_test_split_or_all(lab, subsets, answered):
    cases = [it if it.subset == "articles" else replace(it, split="train") for it in SPLIT_CASES]
    release, query = make_release(lab.project, cases), {"split": answered} if answered else {}
    with ZipFile(packed := BytesIO(), "w") as archive:
        for subset in subsets:
            lines = inputs(lab.researcher, release, "input.txt", subset=subset, **query)
            archive.writestr(f"{subset}.txt", "\n".join(lines))
    answer = upload(lab.researcher, release, file=SimpleUploadedFile("out.zip", packed.getvalue()))
    assert answer.json()["answered_split"] == answered


def test_a_release_without_a_test_split_is_ranked_as_a_whole(lab):
    cases = [replace(case, split=case.split.replace("test", "dev")) for case in SPLIT_CASES]
    entry = scored(lab.researcher, make_release(lab.project, cases), cases=cases)
    assert (entry.scores["cases"], "split" in entry.scores, entry.other_scores) == (12, False, {})


def test_cases_comparisons_and_the_hardest_cases_keep_to_one_split(lab, release):
    entry, other = (
        scored(lab.researcher, release, it, cases=SPLIT_CASES) for it in (brittle, perfect)
    )
    narrow = scored(lab.researcher, release, perfect, cases=TEST_CASES)
    who, path = lab.researcher, f"submissions/{entry.pk}/"
    for query, numbers, unstable in (
        ({}, [2, 3, 4, 5, 6, 8, 11], 5),
        ({"split": "train"}, [1, 7, 9, 12], 1),
    ):
        assert [
            it["number"] for it in get(who, f"{path}cases/", **query).json()["results"]
        ] == numbers
        gap = get(who, f"{path}compare/{other.pk}/", **query).json()["figures"]["strict_crs"]
        assert gap["difference"] == round(100 * unstable / len(numbers), 2)
        page = browser(who).get(f"/{path}compare/", {"other": other.pk, **query})
        assert [row.number for row in page.context["rows"]] == numbers
        assert browser(who).get(f"/{path}", query).context["report"].overall.scores.cases == len(
            numbers
        )
        hardest = browser(who).get(f"/releases/{release.pk}/leaderboard/hardest/", query)
        assert len(hardest.context["cases"]) == unstable
    assert get(who, f"{path}compare/{narrow.pk}/").json()["split"] == "test"
    assert codes(get(who, f"{path}compare/{narrow.pk}/", split="dev")) == ["no_scores"]
    page = browser(who).get(f"/submissions/{narrow.pk}/", {"split": "dev"})
    assert "has predictions for the test split only" in page.text


def test_a_bundle_names_its_entries_and_its_split(lab, release, monkeypatch):
    monkeypatch.setattr("spanlock.reporting.figures.figures", lambda *grids: ())
    ticked = [
        scored(lab.researcher, release, it, cases=SPLIT_CASES).pk for it in (memoriser, perfect)
    ]
    client, path = browser(lab.researcher), f"/releases/{release.pk}/leaderboard/bundle/"
    for split, recall in (("", "28.57"), ("train", "**100.00**")):
        waiting = client.post(path, {"entries": ticked, "split": split}, follow=True)
        run_jobs()
        for page in (waiting, client.get(path)):
            assert "<li>memoriser</li><li>perfect</li>" in page.text
            assert f"on the {split or 'test'} split" in page.text
        archive = ZipFile(BytesIO(get(lab.researcher, f"releases/{release.pk}/bundle/").getvalue()))
        table = archive.read("main.md").decode()
        assert f"| All | memoriser | **100.00** | {recall}" in re.sub(r" \(.*?\)", "", table)
        assert f"All figures are on the {split or 'test'} split." in table


def test_hidden_targets_leave_no_small_group_to_find_by_subtraction(lab):
    release = make_release(lab.project, SPLIT_CASES, hides_targets=True)
    entry, other = (
        scored(lab.researcher, release, it, cases=SPLIT_CASES) for it in (memoriser, perfect)
    )
    who, path = lab.researcher, f"submissions/{entry.pk}/"
    shown = get(who, path).json()["scores"]
    assert (shown["cases"], shown["subsets"]) == (7, {})  # Verbs would give away two of articles.
    for split in ("dev", "train"):
        answer = get(who, path, split=split).json()
        assert answer["scores"] is None
        assert "fewer than 5 cases" in answer["why_no_scores"]
        assert results(who, release, split=split) == []
        assert codes(get(who, f"{path}compare/{other.pk}/", split=split)) == ["no_scores"]
        asked = api(who).post(
            f"/api/v1/releases/{release.pk}/bundle/", {"entries": [entry.pk], "split": split}
        )
        assert codes(asked) == ["no_scores"]
    assert get(lab.admin, path, split="dev").json()["scores"]["cases"] == 1


def test_a_tiny_hidden_test_split_is_still_ranked(lab):
    cases = SPLIT_CASES[6:]
    release = make_release(lab.project, cases, hides_targets=True)
    scored(lab.researcher, release, cases=cases)
    assert "100.00" in browser(lab.researcher).get(f"/releases/{release.pk}/leaderboard/").text


def pooled(lab, release, *systems):
    """Submissions as earlier versions stored them: scored as if the release had no splits."""
    Release.objects.filter(pk=release.pk).update(contents={})
    entries = [scored(lab.researcher, release, it, cases=SPLIT_CASES) for it in systems]
    Release.objects.filter(pk=release.pk).update(contents=release.contents)
    assert {entry.scores["cases"] for entry in entries} == {12}
    return entries


def test_a_pooled_score_is_never_ranked_and_is_carried_over_once(lab, release):
    (old,) = pooled(lab, release, memoriser)
    new = scored(lab.researcher, release, verbs_only, cases=TEST_CASES)
    assert ranks(lab.researcher, release) == [(1, "verbs_only")]
    assert codes(get(lab.researcher, f"submissions/{new.pk}/compare/{old.pk}/")) == ["no_scores"]
    board = browser(lab.researcher).get(f"/releases/{release.pk}/leaderboard/")
    assert "2 submissions are being scored" in board.text
    import_module("spanlock_server.evaluation.migrations.0007_splits").queue_upgrades(apps, None)
    run_jobs()
    upgrading.ask(lab.project.pk)
    assert ranks(lab.researcher, release) == [(1, "verbs_only"), (2, "memoriser"), BASELINE]
    assert Job.objects.filter(kind=upgrading.UPGRADE.name).count() == 1


def test_a_restored_export_is_ranked_on_its_test_split(lab, release):
    pooled(lab, release, memoriser, verbs_only)
    upload(lab.researcher, release, perfect, SPLIT_CASES)
    file = InputFile.from_bytes("project.zip", b"".join(export_project(lab.admin)))
    admin = restore_project(lab.admin.user, file, "moved").admin
    run_jobs()
    expected = [(1, "perfect"), (2, "verbs_only"), (3, "memoriser"), BASELINE]
    assert ranks(admin, admin.project.releases.get()) == expected
