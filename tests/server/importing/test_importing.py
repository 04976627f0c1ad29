import gzip
import io
from datetime import timedelta

import pytest
from django.utils import timezone
from openpyxl import Workbook

from spanlock.files import limits
from spanlock.files.inputs import InputFile
from spanlock.files.text import ENCODINGS
from spanlock_server.accounts import throttling
from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.importing import job as import_job
from spanlock_server.importing import services
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job, Upload
from spanlock_server.jobs.running import run_job
from spanlock_server.jobs.sweep import sweep
from spanlock_server.workflow.models import Case
from tests.server.files import FAULTY_M2, M2, attached, imported, numbered, upload
from tests.server.lab import Lab, api, browser, codes, run_jobs


def originals(lab):
    return list(Original.objects.filter(case__project=lab.project).order_by("case"))


def stored():
    return [model.objects.count() for model in (Corpus, Original, Case, Upload, Job)]


def workbook(*rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture
def between_batches(monkeypatch):
    """Call a function once, when the import has staged its first five sentences."""
    monkeypatch.setattr(import_job, "PAIRS_AT_ONCE", 5)
    plan = import_job.variants.plan

    def arrange(interruption):
        waiting = [interruption]

        def interrupted(*arguments):
            if waiting and Original.objects.exists():
                waiting.pop()()
            return plan(*arguments)

        monkeypatch.setattr(import_job.variants, "plan", interrupted)

    return arrange


def test_an_m2_file_becomes_cases_that_annotators_get_with_their_locks(lab):
    corpus = imported(lab, M2)

    assert (corpus["state"], corpus["name"], corpus["case_count"]) == ("done", "corpus", 3)
    assert corpus["job"]["progress"] == {"done": 3, "total": 3}
    given = api(lab.annotator).post("/api/v1/projects/lab/annotations/next/").json()
    assert given["locks"] == [
        {"start": 1, "end": 2, "correction": "likes", "type": "R:VERB:SVA"},
        {"start": 1, "end": 2, "correction": "liked", "type": "R:VERB:TENSE", "reference": 1},
    ]
    assert not Upload.objects.exists()


def test_only_an_import_that_runs_or_has_cases_uses_up_its_name(lab):
    def uploaded(text):
        return services.upload(lab.admin, [InputFile.from_bytes("essays.m2", text.encode())])

    failed = services.start(lab.admin, uploaded(M2))
    Job.objects.filter(pk=failed.job_id).update(state=Job.State.FAILED)
    first, second = uploaded(M2), uploaded(M2)
    assert first.name == "essays"
    assert [services.start(lab.admin, it).name for it in (first, second)] == ["essays", "essays-2"]


def test_the_chosen_annotator_makes_the_targets(lab):
    imported(lab, M2, annotator=1)
    assert originals(lab)[0].target == "She liked green tea ."


def test_raw_parallel_text_is_tokenised_alike_on_both_sides(lab):
    imported(lab, "She don't like tea.\n", "source.txt", more=["She doesn't like tea.\n"])
    (original,) = originals(lab)
    assert original.source == "She do n't like tea ."
    assert [(lock.start, lock.correction) for lock in original.locks] == [(1, "does")]


ROW = ["7", "essays", "She like café .", "She likes café .", "=SUM(1)"]
HEADER = ["id", "subset", "Original", "Corrected", "level"]
TABLE = f"{';'.join(HEADER)}\r\n{';'.join(ROW)}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("excel.csv", TABLE.encode("cp1252")),
        ("unicode.txt", TABLE.replace(";", "\t").encode("utf-16")),
        ("packed.csv.gz", gzip.compress(TABLE.encode("utf-8-sig"))),
        ("book.xlsx", workbook(["A title"], HEADER, [], [*ROW[:4], "'=SUM(1)"])),
        ("lines.jsonl", repr(dict(zip(HEADER, ROW, strict=True))).replace("'", '"')),
    ],
    ids=lambda value: value if "." in str(value)[-6:] else "",
)
def test_a_sentence_keeps_its_id_subset_and_extra_columns(lab, name, content):
    imported(lab, content, name)
    (original,) = originals(lab)
    assert [original.external_id, original.subset, original.source, original.target] == ROW[:4]
    assert original.extra["level"].lstrip("'") == "=SUM(1)"


@pytest.mark.parametrize(
    ("name", "content", "code", "line"),
    [
        ("spans.m2", FAULTY_M2, "span_out_of_range", 12),
        ("paper.pdf", b"%PDF-1.7 and so on", "not_text", None),
        ("empty.m2", b"", "empty_file", None),
        ("odd.csv", "one,two,three\na,b,c\n", "columns_needed", 1),
        ("nul.jsonl", '{"source": "a", "target": "b", "x": "\\u0000"}', "nul_character", 1),
        ("half.jsonl", '{"source": "a", "target": "b", "\\ud800": "x"}', "nul_character", 1),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_file_is_refused_at_once_with_its_line_and_stores_nothing(
    lab, name, content, code, line
):
    answer = upload(lab, content, name)
    assert answer.status_code == 400
    error = answer.json()["errors"][0]
    assert (error["code"], error["file"], error["line"]) == (code, name, line)
    assert stored() == [0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("odd.jsonl", '{"source": "a b", "target": "a c", "x": NaN, "y": [1e999, {"z": null}]}'),
        ("odd.xlsx", workbook(["source", "target", "x_x0000_"], ["a b", "a c", "_xD800_ _x0000_"])),
    ],
    ids=["json", "xlsx"],
)
def test_no_extra_value_breaks_the_database(lab, name, content):
    answer = upload(lab, content, name)
    run_jobs()
    assert (answer.status_code, Case.objects.count()) in [(201, 1), (400, 0)]


def test_parallel_files_of_unequal_length_are_refused_with_both_counts(lab):
    answer = upload(lab, "a b .\nc d .\ne f .\n", "source.txt", more=["a b .\nc d .\n"])
    detail = answer.json()["errors"][0]["detail"]
    assert "3" in detail
    assert "2" in detail
    assert stored() == [0, 0, 0, 0, 0]


def test_the_admin_may_import_the_rest_of_a_faulty_file(lab):
    corpus = imported(lab, FAULTY_M2, skip_faulty=True)
    assert corpus["case_count"] == 3
    assert corpus["report"]["warning_counts"]["span_out_of_range"] == 1


def test_a_fault_beyond_the_preview_fails_the_job_and_adds_nothing(lab):
    corpus = imported(lab, numbered(20_001) + "\tNo source .\n", "long.tsv")
    assert corpus["state"] == "failed"
    assert [(item["code"], item["line"]) for item in corpus["problems"]] == [
        ("empty_source", 20_003)
    ]
    assert not Original.objects.exists()


def test_a_second_import_adds_nothing_however_the_file_is_saved(lab):
    imported(lab, M2)
    again = imported(lab, M2.replace("\n", "\r\n").encode("utf-16"), "copy.m2")
    assert (again["state"], again["case_count"], again["report"]["known"]) == ("done", 0, 3)
    assert Case.objects.count() == 3
    assert imported(Lab("other"), M2)["case_count"] == 3


def test_a_sentence_that_a_file_has_twice_comes_in_twice_and_is_reported(lab):
    corpus = imported(lab, M2 + M2)
    assert corpus["case_count"] == 6
    assert corpus["report"]["warning_counts"]["repeated_sentence"] == 3


def test_two_workers_importing_the_same_file_add_it_once(lab, between_batches):
    first, second = (upload(lab, numbered(12), "pens.tsv").json()["job"]["id"] for _ in range(2))
    app.loader.import_default_modules()
    between_batches(lambda: run_job(second))
    run_job(first)
    assert sorted(Corpus.objects.values_list("case_count", flat=True)) == [0, 12]
    assert Original.objects.count() == Case.objects.count() == 12


def test_an_import_whose_worker_is_killed_shows_nothing_and_then_finishes(lab, between_batches):
    def die():
        raise SystemExit

    upload(lab, numbered(12), "pens.tsv")
    between_batches(die)
    with pytest.raises(SystemExit):
        run_jobs()
    assert (Original.objects.count(), Case.objects.count()) == (5, 0)

    Job.objects.update(due_at=timezone.now())
    sweep()
    run_jobs()
    assert [original.number for original in originals(lab)] == list(range(1, 13))
    assert Original.objects.count() == 12


def test_a_cancelled_import_leaves_nothing_and_can_start_again(lab, between_batches):
    url = f"/api/v1/corpora/{upload(lab, numbered(12), 'pens.tsv').json()['id']}/"
    between_batches(lambda: api(lab.admin).post(f"{url}cancel/"))
    run_jobs()
    assert api(lab.admin).get(url).json()["state"] == "cancelled"
    assert not Original.objects.exists()

    assert api(lab.admin).post(f"{url}import/").json()["state"] == "queued"
    run_jobs()
    assert Case.objects.count() == 12
    assert codes(api(lab.admin).post(f"{url}cancel/")) == ["not_running"]
    assert codes(api(lab.admin).post(f"{url}import/")) == ["already_started"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_on_the_menu_can_be_read(lab, encoding):
    assert upload(lab, M2.encode(encoding), encoding=encoding).status_code == 201


@pytest.mark.parametrize(
    ("options", "first_words"),
    [
        ({"max_tokens": 6}, ["She", "The"]),
        ({"min_errors": 1}, ["She", "We"]),
        ({"error_types": ["DET"]}, ["We"]),
        ({"error_free_share": 0}, ["She", "We"]),
    ],
)
def test_filters_choose_the_sentences(lab, options, first_words):
    corpus = imported(lab, M2, **options)
    assert [original.tokens[0] for original in originals(lab)] == first_words
    assert corpus["report"]["filtered"] == 3 - len(first_words)


def test_a_larger_sample_with_the_same_seed_adds_only_the_difference(lab):
    assert imported(lab, numbered(30), "pens.tsv", size=5, seed=3)["case_count"] == 5
    assert imported(lab, numbered(30), "pens.tsv", size=8, seed=3)["case_count"] == 3


def test_filters_that_nothing_passes_fail_the_import_with_the_reason(lab):
    corpus = imported(lab, M2, min_tokens=50)
    assert (corpus["state"], corpus["problems"][0]["code"]) == ("failed", "nothing_selected")


def test_options_that_contradict_each_other_are_named(lab):
    error = upload(lab, M2, min_tokens=9, max_tokens=2).json()["errors"][0]
    assert (error["code"], error["attr"]) == ("bad_option", "max_tokens")


@pytest.mark.parametrize(("word", "splits"), [("well - known", True), ("well-known", False)])
def test_the_corpus_remembers_how_it_tokenises_hyphens(lab, word, splits):
    imported(lab, f"S He is {word} here .\n")
    assert Corpus.objects.get().splits_hyphens is splits


def test_a_preview_asks_for_unknown_columns_and_imports_once_they_are_named(lab):
    table = "learner,teacher,year\nShe like tea .,She likes tea .,2020\n"
    corpus = upload(lab, table, "odd.csv", preview=True).json()
    url = f"/api/v1/corpora/{corpus['id']}/"
    assert (corpus["state"], corpus["job"]) == ("preview", None)
    assert corpus["preview"]["columns"] == ["learner", "teacher", "year"]
    assert codes(api(lab.admin).post(f"{url}import/")) == ["columns_needed"]

    columns = {"source_column": "learner", "target_columns": ["teacher"]}
    preview = api(lab.admin).patch(url, columns, format="json").json()["preview"]
    assert preview["can_import"]
    assert preview["sentences"][0]["locks"][0]["correction"] == "likes"
    assert not Original.objects.exists()

    api(lab.admin).post(f"{url}import/")
    run_jobs()
    assert originals(lab)[0].extra == {"year": "2020"}


def test_a_discarded_or_forgotten_preview_leaves_no_file(lab):
    first = upload(lab, M2, preview=True).json()
    assert api(lab.admin).delete(f"/api/v1/corpora/{first['id']}/").status_code == 204
    assert stored() == [0, 0, 0, 0, 0]

    upload(lab, M2, preview=True)
    Corpus.objects.update(created_at=timezone.now() - services.PREVIEW_LIFETIME - timedelta(1))
    upload(lab, M2, preview=True)
    assert stored() == [1, 0, 0, 1, 0]


def test_uploads_are_limited_in_size_and_rate(lab, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    monkeypatch.setattr(throttling, "UPLOADS", throttling.Rate("uploads", limit=1, minutes=1))
    assert codes(upload(lab, M2)) == ["too_large"]
    assert upload(lab, M2).status_code == 429


def test_only_the_projects_admins_reach_its_corpora(lab):
    pk = upload(lab, M2, preview=True).json()["id"]
    for who, status in [(lab.annotator, 403), (lab.researcher, 403), (Lab("other").admin, 404)]:
        answers = [
            api(who).get("/api/v1/projects/lab/corpora/"),
            api(who).post("/api/v1/projects/lab/corpora/", {"file": attached("a.m2", M2)}),
            *(
                api(who).generic(verb, f"/api/v1/corpora/{pk}/")
                for verb in ("GET", "PATCH", "DELETE")
            ),
            *(api(who).post(f"/api/v1/corpora/{pk}/{verb}/") for verb in ("import", "cancel")),
            *(
                browser(who).post(f"/projects/lab/corpora/{path}")
                for path in ("", f"{pk}/", f"{pk}/cancel/", f"{pk}/discard/")
            ),
        ]
        assert {answer.status_code for answer in answers} == {status}


def test_the_page_names_a_faulty_line_and_imports_the_rest_when_told_to(lab):
    admin = browser(lab.admin)
    url = admin.post("/projects/lab/corpora/", {"file": attached("<b>.m2", FAULTY_M2)}).url
    preview = admin.get(url).text
    assert "&lt;b&gt;.m2, line 12" in preview
    assert "→ likes" in preview
    assert "Nothing was imported" in admin.post(url, {"name": "Mine", "import": ""}).text

    admin.post(url, {"name": "Mine", "skip_faulty": "on", "import": ""})
    assert "Waiting to start" in admin.get(url).text
    run_jobs()
    assert "Imported 3 cases" in admin.get(url).text
    assert Corpus.objects.get().name == "Mine"


def test_the_page_lets_the_admin_choose_columns_and_keeps_the_choice(lab):
    admin, table = browser(lab.admin), "learner,teacher,id\nShe like tea .,She likes tea .,9\n"
    url = admin.post("/projects/lab/corpora/", {"file": attached("odd.csv", table)}).url
    chosen = {"source_column": "learner", "target_columns": "teacher", "id_column": " "}
    shown = admin.post(url, {"name": "odd", "error_free_share": "20", **chosen}, follow=True)
    form = shown.context["form"]
    assert {name: form[name].value() for name in chosen} == chosen
    assert form["error_free_share"].value() == 20
    assert shown.context["first"][0].extra == [("id", "9")]


def test_the_page_stores_nothing_of_a_file_that_no_option_can_mend(lab):
    file = attached("paper.pdf", b"%PDF-1.7")
    assert (
        "a PDF document" in browser(lab.admin).post("/projects/lab/corpora/", {"file": file}).text
    )
    assert stored() == [0, 0, 0, 0, 0]
