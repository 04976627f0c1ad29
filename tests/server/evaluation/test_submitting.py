import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connections
from django.utils import timezone

from spanlock.scoring import score
from spanlock_server.accounts import throttling
from spanlock_server.evaluation.models import Submission
from spanlock_server.evaluation.services import boards, scoring, submitting
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import run_job
from spanlock_server.projects.services import change_member
from tests.server.evaluation.bench import (
    CASES,
    brittle,
    file_of,
    lines_of,
    make_release,
    perfect,
    ranks,
    scored,
    upload,
)
from tests.server.lab import Lab, api, browser, codes, run_jobs

BASELINE = (None, "Identity baseline")


def fetch(who, submission_id):
    return api(who).get(f"/api/v1/submissions/{submission_id}/")


def run_current_job(submission_id):
    app.loader.import_default_modules()
    run_job(Submission.objects.get(pk=submission_id).job_id)


def test_an_upload_gets_the_scorers_own_figures_on_the_bulk_queue(lab, release):
    answer = upload(lab.researcher, release, brittle)
    assert (answer.status_code, answer.json()["state"]) == (201, "queued")
    assert set(Job.objects.values_list("queue", flat=True)) == {Queue.BULK}
    run_jobs()
    shown = fetch(lab.researcher, answer.json()["id"]).json()
    expected = score(CASES, lines_of(brittle), explain=True, type_tier=2).as_dict()
    assert (shown["state"], shown["scores"]) == ("done", expected)
    assert (expected["crs"], expected["p_crs"]) == (50, 90)
    assert ranks(lab.researcher, release) == [(1, "brittle"), BASELINE]


def test_the_figures_rank_before_the_breakdowns_are_made(lab, release):
    pk = upload(lab.researcher, release).json()["id"]
    run_current_job(pk)
    assert ranks(lab.researcher, release) == [(1, "perfect")]
    assert "breakdowns" not in fetch(lab.researcher, pk).json()["scores"]
    assert codes(api(lab.researcher).get(f"/api/v1/submissions/{pk}/cases/")) == ["not_ready"]
    run_jobs()
    assert "breakdowns" in fetch(lab.researcher, pk).json()["scores"]


def test_breakdowns_give_way_to_a_waiting_upload(lab, release):
    first = upload(lab.researcher, release).json()["id"]
    run_current_job(first)
    second = Submission.objects.get(pk=upload(lab.researcher, release, brittle).json()["id"])
    Job.objects.update(created_at=timezone.now() - timedelta(seconds=5))
    run_current_job(first)
    put_back = Submission.objects.get(pk=first)
    assert not put_back.is_explained
    assert put_back.job_id > second.job_id
    run_jobs()
    assert Submission.objects.get(pk=first).outcomes.count() == len(CASES)


def test_a_bad_file_is_refused_at_once_with_its_line_and_stores_nothing(lab, release):
    lines = lines_of(perfect)
    del lines[40]
    answer = upload(lab.researcher, release, file=file_of(lines))
    [error] = answer.json()["errors"]
    assert (answer.status_code, error["code"]) == (400, "wrong_count")
    assert error["file"] == "predictions.txt"
    assert 40 <= error["line"] <= 42
    page = browser(lab.researcher).post(
        f"/releases/{release.pk}/submit/", {"name": "My try", "file": file_of(lines)}
    )
    assert "71 predictions, but the benchmark has 72" in page.text
    assert 'value="My try"' in page.text
    assert not Submission.objects.exclude(owner=None).exists()


def test_a_column_that_cannot_be_guessed_is_asked_for(lab, release):
    rows = [json.dumps({"a": line, "b": line.upper()}) for line in lines_of(perfect)]
    assert upload(lab.researcher, release, file=file_of(rows, "p.jsonl")).status_code == 400
    entry = scored(lab.researcher, release, file=file_of(rows, "p.jsonl"), column="a")
    assert entry.scores["original"]["f"] == 100


@pytest.mark.parametrize("link", ["javascript:alert(1)", "ftp://example.org/a", "//example.org"])
def test_a_link_must_be_http(lab, release, link):
    assert upload(lab.researcher, release, link=link).json()["errors"][0]["attr"] == "link"
    pk = upload(lab.researcher, release, link="https://example.org/paper").json()["id"]
    changed = api(lab.researcher).patch(f"/api/v1/submissions/{pk}/", {"link": link})
    assert changed.status_code == 400


def test_only_researchers_and_admins_submit(lab, release):
    assert upload(lab.annotator, release).status_code == 403
    assert upload(Lab("other").admin, release).status_code == 404
    assert upload(lab.admin, release).status_code == 201


def test_a_paused_researcher_cannot_submit(lab, release):
    change_member(lab.admin, lab.researcher, state="paused")
    assert codes(upload(lab.researcher, release)) == ["paused"]


def test_the_quota_is_each_researchers_own_and_starts_again_each_day(lab, release, rival):
    boards.configure(lab.admin, release, {"daily_quota": 1})
    entry = scored(lab.researcher, release)
    submitting.withdraw(lab.researcher, entry)
    refused = upload(lab.researcher, release)
    assert (refused.status_code, codes(refused)) == (429, ["quota"])
    assert upload(rival, release).status_code == 201
    Submission.objects.update(created_at=timezone.now() - timedelta(days=1))
    assert upload(lab.researcher, release).status_code == 201


def test_a_crash_gives_its_reason_and_neither_ranks_nor_uses_quota(lab, release, monkeypatch):
    def crash(*arguments, **options):
        raise RuntimeError("words for admins")

    boards.configure(lab.admin, release, {"daily_quota": 1})
    run_jobs()
    monkeypatch.setattr(scoring, "score", crash)
    entry = scored(lab.researcher, release)
    answer, page = fetch(lab.researcher, entry.pk), browser(lab.researcher)
    assert (answer.json()["state"], answer.json()["scores"]) == ("failed", None)
    for text in (answer.text, page.get(f"/submissions/{entry.pk}/").text):
        assert "failed several times" in text
        assert "words for admins" not in text
    assert ranks(lab.researcher, release) == [BASELINE]
    assert upload(lab.researcher, release).status_code == 201


def test_a_cancelled_submission_is_never_scored_and_a_scored_one_cannot_be_cancelled(lab, release):
    boards.configure(lab.admin, release, {"daily_quota": 1})
    pk = upload(lab.researcher, release).json()["id"]
    assert api(lab.researcher).post(f"/api/v1/submissions/{pk}/cancel/").status_code == 200
    entry = scored(lab.researcher, release, brittle)
    assert fetch(lab.researcher, pk).json()["state"] == "cancelled"
    assert codes(api(lab.admin).post(f"/api/v1/submissions/{entry.pk}/cancel/")) == ["finished"]
    assert ranks(lab.researcher, release) == [(1, "brittle"), BASELINE]


def test_uploads_are_throttled_even_when_refused(lab, release, monkeypatch):
    monkeypatch.setattr(throttling, "UPLOADS", throttling.Rate("uploads", limit=1, minutes=60))
    assert upload(lab.researcher, release, file=file_of(["One line."])).status_code == 400
    assert codes(upload(lab.researcher, release)) == ["throttled"]


def test_the_quota_and_the_one_baseline_hold_under_concurrent_uploads(
    transactional_db, monkeypatch
):
    lab = Lab()
    release = make_release(lab.project)
    counted, together = submitting.quota_left, Barrier(6)

    def count_slowly(actor, board):
        board.daily_quota = 2
        left = counted(actor, board)
        with connections["default"].cursor() as cursor:
            if cursor.db.vendor == "postgresql":
                cursor.execute("SELECT pg_sleep(0.1)")
        return left

    def send(_):
        try:
            together.wait()
            return upload(lab.researcher, release).status_code
        finally:
            connections.close_all()

    monkeypatch.setattr(submitting, "quota_left", count_slowly)
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(send, range(6))) == [201, 201, 429, 429, 429, 429]
    assert release.submissions.filter(owner=None).count() == 1


def test_the_owner_gets_the_predictions_back_and_a_rival_does_not(lab, release, rival):
    url = f"/api/v1/submissions/{scored(lab.researcher, release, brittle).pk}/predictions/"
    assert api(lab.researcher).get(url).text.splitlines() == lines_of(brittle)
    assert api(rival).get(url).status_code == 403
