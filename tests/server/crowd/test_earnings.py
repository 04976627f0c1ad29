"""A worker who pauses, loses a reply or leaves still gets what they earned."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone
from knox.models import AuthToken

from spanlock_server.crowd.models import Worker
from spanlock_server.errors import RefusedError
from spanlock_server.workflow.models import Activity
from spanlock_server.workflow.selectors.attention import notices
from spanlock_server.workflow.services import leases, staffing
from tests.e2e.projects import five_variants
from tests.server.crowd.visitors import PROJECT, STEP, Visitor, make
from tests.server.lab import PAIR, api, browser, codes, run_jobs

AGREE = {"consent": "yes"}


@pytest.fixture
def wait(time_machine):
    time_machine.move_to(timezone.now())

    def wait(**span):
        time_machine.shift(timedelta(**span))
        leases.reclaim_expired()

    return wait


def report(lab, study, name="workers/"):
    answer = api(lab.admin).get(f"{PROJECT}studies/{study['id']}/{name}")
    return answer.json()["workers"] if name == "workers/" else answer.getvalue().decode()


def link_back(lab, study):
    member = Worker.objects.get().member_id
    path = f"{PROJECT}studies/{study['id']}/workers/{member}/link/"
    return api(lab.admin).post(path).json()["url"]


@pytest.mark.parametrize("is_taken", [True, False])
def test_a_case_whose_lease_ran_out_does_not_count(lab, wait, is_taken):
    lab.add_cases(*[PAIR] * 7)
    study = make(lab, cases_per_person=5)
    worker = Visitor(study).join()
    worker.annotate()
    worker.annotate()
    lapsed = worker.take().json()["case"]
    wait(minutes=61)
    if is_taken:
        lab.annotate()
    rest = [worker.annotate() for _ in range(3)]
    assert [it["progress"] for it in rest] == ["Case 3 of 5", "Case 4 of 5", "Case 5 of 5"]
    assert (rest[0]["case"] != lapsed) == is_taken
    assert (worker.take().status_code, worker.codes(study)) == (204, ["code_completed"])


def test_an_old_tab_adds_no_case_beyond_the_quota(lab, wait):
    lab.add_cases(PAIR, PAIR)
    worker = Visitor(make(lab, cases_per_person=1)).join()
    old = worker.take().json()
    wait(minutes=61)
    colleague = leases.take_next(lab.annotator, Activity.ANNOTATION)
    assert worker.take().json()["case"] != old["case"]
    leases.skip(lab.annotator, Activity.ANNOTATION, colleague.pk)
    assert codes(worker.send(f"annotations/{old['id']}/submit/", five_variants())) == ["lease_lost"]


def test_a_reviewer_waits_for_a_model_reviewer_and_keeps_their_place(lab, wait):
    lab.configure(reviewers_per_variant=1)
    lab.add_case()
    model = staffing.name_reviewer(lab.admin, "judge")
    lab.annotate()
    study = make(lab, role="reviewer", places=1)
    worker, late = Visitor(study).join(), Visitor(study, "late")
    assert worker.get(STEP)["Refresh"] == "3"
    leases.take_next(model, Activity.REVIEW)
    wait(minutes=50)
    assert worker.get(STEP)["Refresh"] == "3"
    lab.judge(model)
    wait(minutes=50)
    assert "full" in late.get(late.link).text
    assert worker.get(STEP)["Location"] == "/projects/lab/review/"


@pytest.mark.parametrize("method", ["post", "get"])
def test_the_same_browser_goes_on_after_a_lost_reply_and_no_other_does(lab, method):
    lab.add_case()
    study = make(lab, places=1)
    worker, other = Visitor(study), Visitor(study)
    worker.get(worker.link)
    other.get(other.link)
    worker.lose_reply(worker.post, worker.link, AGREE)
    assert worker.take().status_code == 401
    assert other.post(other.link, AGREE).status_code == 409
    assert getattr(worker, method)(worker.link)["Location"] == STEP
    assert (worker.take().status_code, other.take().status_code) == (200, 401)
    assert Worker.objects.count() == 1


def test_an_admin_s_link_moves_the_account_to_one_other_browser(lab):
    lab.add_cases(PAIR, PAIR)
    study = make(lab)
    first, second, third = (Visitor(study) for _ in range(3))
    first.get(first.link)
    first.join().annotate()
    replaced, link = link_back(lab, study), link_back(lab, study)
    assert "has been used" in second.post(replaced).text
    assert "Continue in this browser" in third.get(link).text
    second.get(link)
    second.lose_reply(second.post, link)
    assert second.post(link)["Location"] == STEP
    assert second.annotate()["progress"] == "Case 2 of 2"
    assert "has been used" in third.post(link).text
    assert [it.codes(study) for it in (first, second, third)] == [[], ["code_completed"], []]


def test_a_link_back_in_expires(lab, wait):
    study = make(lab)
    Visitor(study).join()
    link = link_back(lab, study)
    wait(days=3)
    assert Visitor(study).post(link).status_code == 400


@pytest.mark.parametrize("way", ["skip", "flag"])
def test_a_worker_who_left_one_case_and_never_saw_their_code_is_paid(lab, way):
    lab.configure(review_share=0)
    lab.add_cases(*[PAIR] * 5)
    study = make(lab, cases_per_person=5, bonus="0.10")
    worker = Visitor(study).join()
    worker.send(f"annotations/{worker.take().json()['id']}/{way}/", {"reason": "It is odd."})
    for _ in range(4):
        assert report(lab, study, "approvals.csv") == ""
        worker.annotate()
    assert report(lab, study, "approvals.csv") == "5f1a\n"
    assert report(lab, study, "bonuses.csv") == "5f1a,2.00\n"
    (row,) = report(lab, study)
    assert (row["ending"], row["cases"], row["done"]) == ("completed", 4, 5)


def test_a_recalled_worker_is_marked_in_each_of_their_studies(lab):
    lab.add_case()
    first, second = make(lab), make(lab)
    Visitor(first).join().annotate()
    for id in ("5F1A", "other"):
        Visitor(second, id).join()
    api(lab.admin).post(
        f"{PROJECT}members/{report(lab, first)[0]['member']}/recall/", {"to": "pool"}
    )
    run_jobs()
    assert [it["is_recalled"] for it in report(lab, second)] == [True, False]
    assert "Work sent back<" in browser(lab.admin).get(f"/projects/lab/studies/{first['id']}/").text


def test_the_place_of_someone_who_left_is_free_and_they_can_still_finish(lab, wait):
    lab.add_cases(*[PAIR] * 4)
    study = make(lab, places=1)
    leaver, replacement, third = (Visitor(study, id) for id in "abc")
    leaver.join()
    wait(minutes=50)
    leaver.annotate()
    wait(minutes=50)
    assert "full" in replacement.get(replacement.link).text
    wait(minutes=11)
    assert [it["has_left"] for it in report(lab, study)] == [True]
    replacement.join().annotate()
    replacement.annotate()
    wait(days=1)
    assert "full" in third.get(third.link).text
    leaver.annotate()
    assert leaver.codes(study) == replacement.codes(study) == ["code_completed"]


def test_someone_who_got_no_case_holds_no_place_but_one_link_makes_few_accounts(lab, wait):
    study = make(lab, places=1)
    got = [Visitor(study, f"w{number}").join().codes(study) for number in range(6)]
    assert got == [["code_no_work"]] * 5 + [[]]
    wait(minutes=61)
    assert Visitor(study).join().codes(study) == ["code_no_work"]


def test_a_worker_gets_no_token_and_no_setting(lab):
    lab.add_case()
    worker = Visitor(make(lab, role="reviewer")).join()
    assert (worker.get("/tokens/").status_code, worker.post("/tokens/").status_code) == (403, 403)
    with pytest.raises(RefusedError, match="crowd worker"):
        call_command("token", Worker.objects.get().member.user.username)
    assert not AuthToken.objects.exists()
    assert set(worker.get(PROJECT).json()) == {
        "slug",
        "name",
        "description",
        "language",
        "guidelines",
    }
    assert worker.patch(PROJECT, {}, "application/json").status_code == 403
    assert "gold_share" in api(lab.annotator).get(PROJECT).json()


def test_the_dashboard_counts_neither_a_worker_who_left_nor_a_model_as_a_reviewer(lab, wait):
    lab.add_case()
    model = staffing.name_reviewer(lab.admin, "judge")
    lab.annotate()
    lab.judge(model)
    lab.judge(lab.reviewers[0])
    for member in lab.reviewers:
        staffing.change_member(lab.admin, member, state="removed")
    Visitor(make(lab, role="reviewer")).join()
    assert notices(lab.admin) == []
    wait(minutes=61)
    (notice,) = notices(lab.admin)
    assert [it.text for it in notice.remedies[-2:]] == [
        "Set “Reviewers per variant” to 1",
        "Invite 1 more reviewer",
    ]
