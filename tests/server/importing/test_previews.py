"""What the preview says of a whole file, and the choices that it asks for."""

from importlib import import_module

import pytest
from django.apps import apps

from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.importing import previews, surveys
from spanlock_server.jobs.models import Job
from tests.server.files import imported, upload
from tests.server.lab import api, browser, run_jobs
from tests.server.pages import OpenForm

TABLE = "Spring term\n\nbefore,after\nHe run .,He runs .\nWe sing .,\n"
COLUMNS = {"source_column": "before", "target_columns": "after"}


def previewed(lab, content, **options):
    corpus = upload(lab, content, "marks.csv", preview=True, **options).json()
    path = f"/projects/{lab.project.slug}/corpora/{corpus['id']}/"
    return corpus, OpenForm(browser(lab.admin), path, "name")


def test_the_page_imports_empty_targets_only_once_their_meaning_is_chosen(lab):
    _, form = previewed(lab, TABLE, **COLUMNS)
    assert "Choose what the empty targets mean." in form.save(**{"import": ""}).text
    assert Corpus.objects.get().is_preview
    assert form.save(**{"import": "", "empty_target": "no-change"}).status_code == 302
    run_jobs()
    assert [original.target for original in Original.objects.order_by("number")] == [
        "He runs .",
        "We sing .",
    ]


def test_the_preview_counts_to_the_end_of_a_long_file(lab):
    rows = "".join(f"Cat {n} naps .,Cat {n} naps .\n" for n in range(20_005))
    content = f"source,target\n{rows}He run .,He runs .\nWe sing .,\n"
    found = upload(lab, content, "long.csv", preview=True, min_errors=1).json()["preview"]
    assert (found["sentence_count"], found["is_complete"]) == (20_006, True)
    assert found["taken"] == {"sentences": 1, "is_estimate": False}
    assert [(x["code"], x["line"]) for x in found["faults"]] == [("empty_target", 20_008)]


@pytest.mark.parametrize("line", [2, 999, 2**63])
def test_an_impossible_header_line_is_refused_and_the_choices_are_kept(lab, line):
    corpus, form = previewed(lab, TABLE, **COLUMNS)
    answer = api(lab.admin).patch(
        f"/api/v1/corpora/{corpus['id']}/", {"header_line": line}, format="json"
    )
    assert answer.status_code == 400
    assert form.save(header_line=line).status_code == 200
    assert form.values["source_column"] == ["before"]
    assert Corpus.objects.get().options == corpus["options"]


def test_a_choice_that_hides_the_columns_does_not_wipe_them(lab):
    _, form = previewed(lab, TABLE, **COLUMNS)
    assert form.save(format="json").status_code == 302
    assert OpenForm(form.client, form.path, "name").save(format="").status_code == 302
    assert Corpus.objects.get().options["target_columns"] == ["after"]


def test_a_split_column_is_kept_under_the_names_that_releases_use(lab):
    rows = "He run .,He runs .,Validation\nWe sings .,We sing .,TEST\nI is .,I am .,\n"
    imported(lab, f"source,target,Split\n{rows}", "splits.csv")
    assert [x.split for x in Original.objects.order_by("number")] == ["dev", "test", ""]


def test_a_job_reads_a_large_file_to_its_end_and_the_import_waits_for_it(lab, monkeypatch):
    monkeypatch.setattr(surveys, "LARGE", 100)
    monkeypatch.setattr(previews, "CHECKED", 200)
    rows = "".join(f"Cat {n} nap .,Cat {n} naps .\n" for n in range(205))
    corpus, form = previewed(lab, f"source,target\n{rows}We sing .,\n")
    assert (corpus["preview"]["sentence_count"], corpus["preview"]["taken"]) == (200, None)
    first = Job.objects.get()
    page = form.save(**{"import": ""}).text
    assert "200 so far" in page
    assert "The file is still being read" in page
    assert Job.objects.get() == first
    run_jobs()
    found = api(lab.admin).get(f"/api/v1/corpora/{corpus['id']}/").json()["preview"]
    assert (found["sentence_count"], found["is_complete"]) == (205, True)
    assert found["taken"] == {"sentences": 205, "is_estimate": False}
    assert [(x["code"], x["line"]) for x in found["faults"]] == [("empty_target", 207)]
    assert "Choose what the empty targets mean." in form.save(**{"import": ""}).text
    assert form.save(**{"import": "", "empty_target": "leave-out"}).status_code == 302
    assert Job.objects.get().kind == "import"


def test_discarding_a_large_upload_stops_its_reading(lab, monkeypatch):
    monkeypatch.setattr(surveys, "LARGE", 10)
    corpus, _ = previewed(lab, TABLE, **COLUMNS)
    assert Job.objects.get().is_pending
    api(lab.admin).delete(f"/api/v1/corpora/{corpus['id']}/")
    assert not Job.objects.exists()


@pytest.mark.parametrize(("stored", "migrated"), [(2**63, None), (3, 3), (None, None)])
def test_an_upload_stored_with_an_impossible_header_line_opens_again(lab, stored, migrated):
    corpus, form = previewed(lab, TABLE, **COLUMNS)
    Corpus.objects.update(options={**corpus["options"], "header_line": stored})
    migration = import_module("spanlock_server.corpora.migrations.0003_original_split")
    migration.Migration.operations[-1].code(apps, None)
    assert Corpus.objects.get().options == {**corpus["options"], "header_line": migrated}
    assert "before, after" in form.client.get(form.path).text
