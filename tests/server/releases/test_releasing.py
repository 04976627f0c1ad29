import io
import json
import threading
import zipfile
from hashlib import sha256

import pytest
from django.db import connection
from django.urls import reverse
from openpyxl import load_workbook

from spanlock_server.corpora.models import Original
from spanlock_server.jobs.models import Job, Upload
from spanlock_server.releases import candidates, files
from spanlock_server.releases.models import FrozenCase, Release
from spanlock_server.workflow.services import curating, gold
from tests.server.files import (
    FLAWED,
    SOUND,
    ask_for_release,
    attached,
    block,
    download,
    released,
)
from tests.server.lab import Lab, api, browser, codes, run_jobs

ALL_FILES = [file.name for file in files.FILES]


def cases_of(lab, release, **part):
    lines = download(lab.admin, release, "cases.jsonl", **part).splitlines()
    return [json.loads(line) for line in lines]


def loaded(lab, content=SOUND, **fields):
    return released(lab, file=attached("para.txt", content), **fields)


def test_a_name_is_enough_to_freeze_the_complete_cases(lab):
    lab.complete_case()
    asked = ask_for_release(lab).json()
    assert (asked["state"], asked["version"]) == ("queued", "1.0")
    assert api(lab.researcher).get("/api/v1/projects/lab/releases/").json()["results"] == []

    run_jobs()
    (release,) = api(lab.researcher).get("/api/v1/projects/lab/releases/").json()["results"]
    assert (release["state"], release["case_count"]) == ("ready", 1)
    assert release["files"] == ALL_FILES
    assert download(lab.researcher, release, "para.txt").decode() == SOUND
    assert len(download(lab.researcher, release, "input.txt").splitlines()) == 6
    assert sha256(download(lab.admin, release, "cases.jsonl")).hexdigest() == release["checksum"]


def test_variants_carry_their_provenance_and_people_their_pseudonyms(lab):
    lab.adjudicated_case()
    release = released(lab)
    (case,) = cases_of(lab, release)
    assert [variant["provenance"]["approval"] for variant in case["variants"]] == [
        "adjudicated",
        *["reviewed"] * 4,
    ]
    assert case["variants"][0]["provenance"]["author"] == lab.annotator.pseudonym
    assert case["variants"][0]["perturbation"] == [{"start": 8, "end": 9, "text": "teacher"}]

    archive = zipfile.ZipFile(io.BytesIO(download(lab.admin, release, "release.zip")))
    assert not any(b"lab-annotator" in archive.read(name) for name in archive.namelist())
    card = archive.read("Bench-1.0/README.md").decode()
    assert "| correctness | 0.000 | 0.800 | 5 |" in card


def test_what_is_left_out_is_shown_before_freezing_and_kept_with_the_release(lab):
    lab.complete_case()
    gold.set_gold(lab.admin, lab.adjudicated_case(), is_gold=True)
    curating.retire(lab.admin, lab.add_case(), "Not a sentence.")
    lab.add_case()

    outlook = api(lab.admin).get("/api/v1/projects/lab/releases/preview/").json()
    assert outlook["cases"] == 1
    counts = {item["code"]: item["cases"] for item in outlook["left_out"]}
    assert counts == {"open": 1, "retired": 1, "gold": 1}
    assert "Gold cases" in browser(lab.admin).get("/projects/lab/releases/new/").text
    release = released(lab)
    assert (release["case_count"], release["left_out"]) == (1, outlook["left_out"])


def test_a_release_holds_only_the_chosen_subsets_and_ids_never_repeat(lab):
    for subset in ("b", "a", "b", "c"):
        Original.objects.filter(case=lab.complete_case()).update(subset=subset, external_id="7")
    assert codes(ask_for_release(lab, subsets=["z"])) == ["unknown_subset"]

    release = released(lab, subsets=["b", "a"])
    cases = cases_of(lab, release)
    assert [(case["subset"], case["id"]) for case in cases] == [
        ("a", "7"),
        ("b", "7.2"),
        ("b", "7.3"),
    ]
    assert [item["code"] for item in release["left_out"]] == ["subset"]
    assert cases_of(lab, release, subset="b") == cases[1:]


def test_every_file_is_the_same_bytes_after_the_project_has_moved_on(lab):
    case = lab.adjudicated_case()
    release = released(lab)
    before = {name: download(lab.admin, release, name) for name in ALL_FILES}
    curating.reopen(lab.admin, case, [case.variants.first().pk], "On second thought, no.")
    lab.configure(reviewers_per_variant=3)
    assert {name: download(lab.admin, release, name) for name in ALL_FILES} == before


@pytest.mark.django_db(transaction=True)
def test_a_case_reopened_during_the_freeze_is_released_whole_and_nobody_waits(monkeypatch):
    lab = Lab()
    case = lab.complete_case()
    complete_cases = candidates.complete_cases

    def reopen():
        curating.reopen(lab.admin, case, [case.variants.first().pk], "On second thought, no.")
        connection.close()

    def interrupted(*arguments):
        other = threading.Thread(target=reopen)
        other.start()
        other.join(20)
        assert not other.is_alive()
        return complete_cases(*arguments)

    monkeypatch.setattr(candidates, "complete_cases", interrupted)
    release = released(lab)
    assert case.variants.filter(status="accepted").count() == 4
    assert download(lab.admin, release, "para.txt").decode() == SOUND


def test_splits_are_seeded_and_keep_equal_originals_together(lab):
    originals = [(f"He have {number} pens .", f"He has {number} pens .") for number in range(10)]
    para = "".join(block(pair, original=pair) for pair in originals * 2)
    first, again, other = (
        [case["split"] for case in cases_of(lab, loaded(lab, para, splits="60/20/20", seed=seed))]
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first[:10] == first[10:]
    assert [first.count(name) for name in ("train", "dev", "test")] == [12, 4, 4]
    release = {"id": Release.objects.last().pk}
    ids = [
        json.loads(line)["id"]
        for line in download(lab.admin, release, "input.jsonl", split="dev").splitlines()
    ]
    assert ids[::2] == [f"{number}-O" for number, name in enumerate(first, 1) if name == "dev"]
    assert (
        "?subset=&amp;split=dev"
        in browser(lab.admin).get(f"/projects/lab/releases/{release['id']}/").text
    )


def test_a_loaded_benchmark_stands_as_it_is_with_its_faults(lab):
    release = loaded(lab, SOUND + FLAWED)
    assert download(lab.admin, release, "para.txt").decode() == SOUND + FLAWED
    assert download(lab.admin, release, "originals.m2").decode().count("|||goes|||") == 2
    assert "input.m2" not in release["files"]
    answer = api(lab.admin).get(f"/api/v1/releases/{release['id']}/files/input.m2")
    assert codes(answer) == ["file_unavailable"]
    assert [upload.name for upload in Upload.objects.all()] == ["Bench-1.0.zip"]


def test_a_release_archive_loads_as_the_same_release(lab):
    lab.complete_case()
    first = released(lab, splits="0/0/1")
    archive = attached("bench.zip", download(lab.admin, first, "release.zip"))
    second = released(lab, file=archive)
    assert (second["version"], second["checksum"]) == ("2.0", first["checksum"])


def test_text_stays_text_in_spreadsheets_and_headers(lab):
    pair = ("=SUM(1) are <b> .", "=SUM(1) is <b> .")
    release = loaded(lab, block(pair, original=pair), name='a"; b/../é<i>')
    sheet = load_workbook(io.BytesIO(download(lab.admin, release, "cases.xlsx"))).active
    assert (sheet["E2"].value, sheet["E2"].data_type) == (pair[0], "s")
    assert b"\"'=SUM(1) are" in download(lab.admin, release, "cases.csv")
    url = f"/projects/lab/releases/{release['id']}/"
    assert "<i>" not in browser(lab.admin).get(url).text
    answer = browser(lab.admin).get(f"{url}files/release.zip")
    assert answer["Content-Disposition"] == "attachment; filename*=utf-8''a_b_.._%C3%A9_i_-1.0.zip"


def test_a_researcher_gets_only_the_inputs_of_a_release_that_hides_its_targets(lab):
    unwritable = block(("He go .", "He goes|| ."), original=("She go .", "She goes|| ."))
    release = loaded(lab, SOUND + unwritable, hides_targets=True)
    route, page = f"/api/v1/releases/{release['id']}/", f"/projects/lab/releases/{release['id']}/"
    assert "goes" in browser(lab.admin).get(page).text

    seen = [api(lab.researcher).get(route).content, browser(lab.researcher).get(page).content]
    for name in ALL_FILES:
        for answer in (
            api(lab.researcher).get(f"{route}files/{name}"),
            browser(lab.researcher).get(f"{page}files/{name}"),
        ):
            assert answer.status_code == (200 if name in ("input.txt", "input.jsonl") else 403)
            seen.append(answer.getvalue())
    assert b"goes" not in b"".join(seen)

    assert api(lab.researcher).patch(route, {"hides_targets": False}).status_code == 403
    assert browser(lab.researcher).post(f"{page}hide/").status_code == 403
    browser(lab.admin).post(f"{page}hide/")
    assert b"goes" in download(lab.researcher, release, "para.txt")


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "empty_release"),
        ({"name": ""}, "blank"),
        ({"splits": "80/20"}, "bad_splits"),
        ({"splits": "nan/1/1"}, "bad_splits"),
        ({"file": SOUND.replace("A2-T", "A3-T")}, "bad_label"),
        ({"file": "S An M2 file .\n"}, "not_a_benchmark"),
        ({"file": SOUND, "robustgec": True}, "not_robustgec"),
    ],
)
def test_a_bad_request_names_its_cause_and_stores_nothing(lab, fields, code):
    if "file" in fields:
        fields = fields | {"file": attached("para.txt", fields["file"])}
    assert codes(ask_for_release(lab, **fields)) == [code]
    assert [model.objects.count() for model in (Release, Upload, Job)] == [0, 0, 0]


def test_a_version_is_given_once_and_a_ready_release_is_never_discarded(lab):
    release = loaded(lab, version="2024")
    again = ask_for_release(lab, file=attached("para.txt", SOUND), version="2024")
    assert codes(again) == ["version_taken"]
    assert codes(api(lab.admin).delete(f"/api/v1/releases/{release['id']}/")) == ["frozen"]


def test_a_release_that_is_not_ready_has_no_files_and_can_be_discarded(lab):
    pk = ask_for_release(lab, file=attached("para.txt", SOUND)).json()["id"]
    assert codes(api(lab.admin).get(f"/api/v1/releases/{pk}/files/para.txt")) == ["not_ready"]
    assert "Waiting to start" in browser(lab.admin).get(f"/projects/lab/releases/{pk}/").text
    assert api(lab.admin).delete(f"/api/v1/releases/{pk}/").status_code == 204
    run_jobs()
    assert [model.objects.count() for model in (Release, FrozenCase, Upload)] == [0, 0, 0]


def test_unknown_files_and_parts_are_refused(lab):
    route = f"/api/v1/releases/{loaded(lab)['id']}/files/"
    admin = api(lab.admin)
    assert admin.get(f"{route}secrets.txt", HTTP_ACCEPT="text/plain").status_code == 404
    assert codes(admin.get(f"{route}para.txt?subset=nowhere")) == ["unknown_part"]
    assert codes(admin.get(f"{route}para.txt?split=other")) == ["unknown_part"]
    assert codes(admin.get(f"{route}release.zip?subset=")) == ["whole_only"]


def test_each_role_reaches_only_its_part_of_the_releases(lab):
    pk = loaded(lab)["id"]
    for who, reads, writes in [
        (lab.researcher, 200, 403),
        (lab.reviewers[0], 403, 403),
        (Lab("other").admin, 404, 404),
    ]:
        reading = [
            api(who).get("/api/v1/projects/lab/releases/"),
            *(api(who).get(f"/api/v1/releases/{pk}/{path}") for path in ("", "files/para.txt")),
            *(
                browser(who).get(f"/projects/lab/releases/{path}")
                for path in ("", f"{pk}/", f"{pk}/files/para.txt")
            ),
        ]
        writing = [
            api(who).post("/api/v1/projects/lab/releases/", {"name": "Mine"}),
            api(who).get("/api/v1/projects/lab/releases/preview/"),
            api(who).delete(f"/api/v1/releases/{pk}/"),
            *(
                browser(who).post(f"/projects/lab/releases/{path}")
                for path in ("new/", "load/", f"{pk}/hide/", f"{pk}/discard/")
            ),
        ]
        assert {answer.status_code for answer in reading} == {reads}
        assert {answer.status_code for answer in writing} == {writes}


def test_the_pages_freeze_and_load(lab):
    lab.complete_case()
    admin = browser(lab.admin)
    frozen = admin.post("/projects/lab/releases/new/", {"name": "Ours", "splits": "1/0/1"})
    theirs = {"name": "Theirs", "file": attached("para.txt", SOUND)}
    load = admin.post("/projects/lab/releases/load/", theirs)
    run_jobs()
    assert "Frozen from this project" in admin.get(frozen.url).text
    assert "Loaded from a file" in admin.get(load.url).text
    refused = admin.post("/projects/lab/releases/new/", {"name": "Ours", "version": "1.0"})
    assert "Enter a different version" in refused.text


def test_a_new_version_keeps_hidden_targets_hidden_unless_told_otherwise(lab):
    lab.complete_case()
    assert not released(lab)["hides_targets"]
    released(lab, hides_targets=True, if_given_away="hide")
    assert released(lab)["hides_targets"]
    as_a_form = api(lab.admin).post("/api/v1/projects/lab/releases/", {"name": "Form"}, "multipart")
    assert as_a_form.json()["hides_targets"]
    page = browser(lab.admin).get(reverse("freeze-release", args=["lab"]))
    assert page.context["form"]["hides_targets"].value()
    assert not released(lab, hides_targets=False, if_given_away="keep")["hides_targets"]


def test_a_full_store_fails_a_freeze_once_and_says_so(lab, settings):
    lab.complete_case()
    settings.STORE_BYTES = 10
    job = Job.objects.get(pk=released(lab)["job"]["id"])
    assert (job.state, job.attempt) == (Job.State.FAILED, 1)
    assert "no room" in job.error


def test_a_part_is_saved_under_a_name_of_its_own(lab):
    lab.complete_case()
    url = f"/api/v1/releases/{released(lab, splits='100/0/0')['id']}/files/input.txt"
    answer = api(lab.admin).get(url, {"subset": "Sentences", "split": "train"})
    assert answer["Content-Disposition"] == 'attachment; filename="sentences-train-input.txt"'
