"""Studies, from a worker's first visit to their pay, and sending work back."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.test import Client
from django.utils import timezone

from spanlock.edits import Edit
from spanlock_server.accounts.models import User
from spanlock_server.crowd.models import Study, Worker
from spanlock_server.releases import services as releases
from spanlock_server.releases.selectors import cases
from spanlock_server.workflow.models import Activity, Assignment, Case, Stage, Status
from spanlock_server.workflow.services import leases, upgrading
from tests.e2e.projects import all_pass, five_variants
from tests.server.crowd.visitors import PROJECT, STEP, Visitor, make
from tests.server.lab import PAIR, api, browser, codes, run_jobs
from tests.server.pages import OpenForm


def test_a_worker_gets_the_code_after_their_last_case_and_no_case_beyond(lab):
    lab.add_cases(*[PAIR] * 3)
    study = make(lab)
    assert study["platform_link"].endswith(
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    worker = Visitor(study)
    assert worker.codes(study) == []
    assert worker.join().annotate()["progress"] == "Case 1 of 2"
    assert worker.codes(study) == []
    work = worker.take().json()
    assert codes(worker.send(f"annotations/{work['id']}/skip/")) == ["no_skips"]
    assert codes(worker.take(headers={"Spanlock-Model": "m"})) == ["people_only"]
    assert worker.annotate()["progress"] == "Case 2 of 2"
    assert worker.take().status_code == 204
    assert worker.codes(study) == worker.codes(study) == ["code_completed"]
    back = f"https://app.prolific.com/submissions/complete?cc={study['code_completed']}"
    assert back in worker.get("/projects/lab/annotate/", follow=True).text


def test_the_link_with_someone_s_id_opens_nothing_and_makes_no_account_past_the_places(lab):
    lab.add_case()
    study = make(lab)
    first, accounts = Visitor(study).join(), User.objects.count()
    for id in ("5f1a", "{{%PROLIFIC_PID%}}", "=1+1", ""):
        other = Visitor(study, id)
        assert other.post(other.link, {"consent": "yes"}).status_code in (400, 409)
        assert (other.take().status_code, other.codes(study)) == (401, [])
    first.post(first.link.replace("5f1a", "again"), {"consent": "yes"})
    assert User.objects.count() == accounts

    namesake, late = Visitor(study, lab.admin.user.username).join(), Visitor(study, "late")
    assert namesake.get("/projects/lab/settings/").status_code == 403
    assert "full" in late.post(late.link, {"consent": "yes"}).text
    assert User.objects.count() == accounts + 1


@pytest.mark.parametrize(
    ("fields", "told", "untold"),
    [
        ({}, ["About 15 minutes", "No amount is given"], ["0.00", "bonus", "currency"]),
        (
            {"minutes_per_case": "2.5", "reward": "3", "bonus": "0.05", "currency": "GBP"},
            ["About 10 minutes", "You get 3.00 GBP if", "a bonus of 0.05 GBP"],
            ["No amount", "currency"],
        ),
        (
            {"role": "reviewer", "tests": True, "reward": "3", "bonus": "0.05"},
            ["About 15 minutes", "You get 3.00 if", "currency that the platform shows"],
            ["bonus"],
        ),
    ],
)
def test_consent_states_the_time_and_only_the_pay_that_can_be_earned(lab, fields, told, untold):
    visitor = Visitor(make(lab, consent="Our own text.", **fields))
    page = visitor.get(visitor.link).text
    assert [text for text in told + untold if text in page] == told


def test_the_form_for_a_new_study_needs_no_time_or_pay(lab):
    form = OpenForm(browser(lab.admin), "/projects/lab/studies/", "places")
    form.save(name="Pilot", places=1, cases_per_person=1, reward="", bonus="0.10")
    assert Study.objects.values_list("reward", "bonus").get() == (0, Decimal("0.10"))


def test_places_cannot_be_lowered_under_those_taken_or_shown_as_fewer(lab):
    lab.add_case()
    study = make(lab, places=3)
    for id in "ab":
        Visitor(study, id).join()
    route = f"{PROJECT}studies/{study['id']}/"
    assert codes(api(lab.admin).patch(route, {"places": 1}, "json")) == ["invalid"]
    assert api(lab.admin).patch(route, {"places": 2}, "json").status_code == 200
    Study.objects.update(places=1)  # As when someone who had left comes back.
    page = browser(lab.admin).get("/projects/lab/studies/").text
    assert ("All 1 (2 people take part)" in page, "2 of 1" in page) == (True, False)


def test_declining_failing_and_running_out_of_work_each_have_their_code(lab):
    lab.add_case()
    study = make(lab, tests=True, id_parameter="workerId")
    decliner, failer, idle = (Visitor(study, id, "workerId") for id in "abc")
    page = decliner.post(decliner.link, {"consent": "no"}).text
    assert (study["code_declined"] in page, "prolific" in page) == (True, False)
    assert not Worker.objects.exists()

    failer.join()
    for _ in range(2):
        questions = failer.get(STEP, follow=True).context["form"].questions
        wrong = {it.pk: "sound" if it.answer != "sound" else "incorrect" for it in questions}
        failer.post("/projects/lab/test/", wrong)
    assert failer.codes(study) == ["code_failed"]

    lab.configure(requires_qualification=False)
    idle.join().annotate()
    assert idle.codes(study) == ["code_no_work"]


def test_a_pause_stops_arrivals_and_closing_ends_everyone_s_work(lab):
    lab.add_case()
    study = make(lab)
    worker, path = Visitor(study).join(), f"{PROJECT}studies/{study['id']}/"
    api(lab.admin).patch(path, {"state": "paused"})
    assert "paused" in Client().get(Visitor(study, "new").link).text
    assert worker.take().status_code == 200
    api(lab.admin).patch(path, {"state": "closed"})
    assert (worker.codes(study), Case.objects.get().stage) == (["code_no_work"], Stage.OPEN)


def test_returned_variants_go_to_someone_else_and_no_id_enters_a_release(lab):
    lab.add_case()
    worker = Visitor(make(lab)).join()
    worker.annotate()
    assert lab.review(reject=[0]).stage == Stage.OPEN
    assert worker.take().status_code == 204
    lab.annotate([(Edit(7, 8, "new"),)])
    lab.review()
    release = releases.freeze(lab.admin, name="Lab", version="1.0")
    run_jobs()
    release.refresh_from_db()
    assert [it.provenance.author for it in next(iter(cases(release))).variants[:2]] == [
        "P002",
        "P008",
    ]
    assert "5f1a" not in str([release.card, *release.cases.values_list("line")])


def test_a_reviewer_waits_for_a_case_that_is_being_checked(lab):
    lab.add_case()
    study = make(lab, role="reviewer")
    work = api(lab.annotator).post(f"{PROJECT}annotations/next/").json()
    api(lab.annotator).post(f"/api/v1/annotations/{work['id']}/submit/", five_variants(), "json")
    worker = Visitor(study).join()
    assert (worker.get(STEP)["Refresh"], worker.codes(study)) == ("3", [])
    run_jobs()
    assert worker.get(STEP)["Location"] == "/projects/lab/review/"


def test_a_crowd_reviewer_reviews_their_share_and_never_adjudicates(lab):
    lab.add_cases(PAIR, PAIR)
    lab.annotate()
    lab.judge(lab.reviewers[0], reject=[0])
    lab.judge(lab.reviewers[1])
    lab.annotate()
    study = make(lab, role="reviewer", cases_per_person=1)
    worker = Visitor(study).join()
    assert worker.take("adjudication").status_code == 204
    work = worker.take("review").json()
    worker.send(f"reviews/{work['id']}/submit/", all_pass(work))
    assert worker.codes(study) == ["code_completed"]


def test_the_admin_gets_the_hourly_pay_the_approvals_and_the_bonuses(lab):
    lab.add_cases(PAIR, PAIR)
    study = make(lab, cases_per_person=1, reward="1.50", bonus="0.05")
    done = Visitor(study).join()
    done.annotate()
    done.get(STEP)
    Visitor(study, "quitter").join()
    lab.review(reject=[0])
    Assignment.objects.update(seconds=300)
    Worker.objects.update(joined_at=timezone.now() - timedelta(minutes=10))
    client, path = api(lab.admin), f"{PROJECT}studies/{study['id']}/"
    found = client.get(f"{path}workers/").json()
    assert found["hourly_active"] == "18.00"
    assert Decimal(found["hourly_overall"]) == pytest.approx(9, abs=Decimal("0.5"))
    assert found["workers"][0]["acceptance"] == {"part": 4, "whole": 5, "rate": 0.8}
    assert client.get(f"{path}approvals.csv").getvalue() == b"5f1a\n"
    assert client.get(f"{path}bonuses.csv").getvalue() == b"5f1a,0.20\n"
    for bonus, owed in (("0.01", b"5f1a,0.20\n"), ("0.10", b"5f1a,0.40\n")):
        client.patch(path, {"bonus": bonus})  # Consent promised 0.05.
        assert client.get(f"{path}bonuses.csv").getvalue() == owed


@pytest.mark.parametrize(
    "fields", [{"return_url": "javascript:go()"}, {"code_failed": "A", "code_declined": "A"}]
)
def test_a_study_with_a_bad_address_or_one_code_twice_is_refused(lab, fields):
    assert "errors" in make(lab, **fields)
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    ("who", "to", "stage"),
    [
        ("annotator", "review", Stage.REVIEW),
        ("annotator", "pool", Stage.OPEN),
        (0, "pool", Stage.REVIEW),
    ],
)
def test_one_person_s_work_goes_back_and_can_be_finished(lab, who, to, stage):
    case, member = lab.complete_case(), lab.annotator if who else lab.reviewers[0]
    release = releases.freeze(lab.admin, name="Lab", version="1.0")
    run_jobs()
    before = list(cases(release))
    answer = api(lab.admin).post(f"{PROJECT}members/{member.pk}/recall/", {"to": to})
    assert api(lab.admin).get(f"{PROJECT}releases/preview/").json()["cases"] == 0
    run_jobs()
    assert (answer.json(), Case.objects.get().stage) == ({"cases": 1}, stage)
    if stage == Stage.OPEN:
        assert leases.take_next(member, Activity.ANNOTATION) is None
        lab.annotate(by=lab.annotator2)
    if who:
        lab.judge(lab.reviewers[1])
    assert lab.judge(lab.reviewers[2]).stage == Stage.COMPLETE
    assert case.variants.filter(status=Status.SUPERSEDED).count() == 5
    assert list(cases(release)) == before
    page = browser(lab.admin).get(f"/projects/lab/cases/{case.pk}/").text
    assert ("Sent back by an admin" in page, "After a new target" in page) == (bool(who), False)


def second_account(lab, id):
    """A worker writes a case. Then `id` joins a study for reviewers."""
    lab.configure(reviewers_per_variant=1)
    lab.add_case()
    writing = make(lab, cases_per_person=1, bonus="0.10")
    Visitor(writing).join().annotate()
    return writing, Visitor(make(lab, role="reviewer"), id).join()


@pytest.mark.parametrize(("id", "gets_it"), [("5f1a", False), ("5F1A", False), ("other", True)])
def test_one_platform_id_is_one_person_in_all_studies(lab, id, gets_it):
    _, reviewer = second_account(lab, id)
    answer = reviewer.take("review")
    assert (answer.status_code == 200) == gets_it
    assert Case.objects.get().places_left == (not gets_it)


def test_stored_verdicts_on_a_worker_s_own_variants_stop_counting_and_earn_nothing(lab):
    writing, reviewer = second_account(lab, "other")
    work = reviewer.take("review").json()
    reviewer.send(f"reviews/{work['id']}/submit/", all_pass(work))
    bonuses = f"{PROJECT}studies/{writing['id']}/bonuses.csv"
    assert api(lab.admin).get(bonuses).getvalue() == b"5f1a,0.50\n"
    Worker.objects.update(platform_id="5f1a")
    upgrading.apply_rules(lab.project)
    assert api(lab.admin).get(bonuses).getvalue() == b""
    run_jobs()
    assert Case.objects.get().stage == Stage.REVIEW


def test_a_worker_who_failed_in_one_study_cannot_join_another(lab):
    lab.add_case()
    Visitor(make(lab)).join()
    Worker.objects.update(ending="failed")
    visitor = Visitor(make(lab))
    assert "another study" in visitor.post(visitor.link, {"consent": "yes"}).text
    assert Worker.objects.count() == 1


def test_the_overview_knows_of_an_open_study_and_of_workers_who_have_finished(lab):
    lab.add_cases(*[PAIR] * 3)
    lab.project.members.update(is_annotator=False)
    study = make(lab)
    worker = Visitor(study).join()
    worker.annotate()
    worker.annotate()
    assert worker.codes(study) == ["code_completed"]
    overview = browser(lab.admin).get("/projects/lab/").text
    assert "Nobody can annotate 1 case. New workers can take this work" in overview
    people = browser(lab.admin).get("/projects/lab/people/").text
    assert "No longer in the study" in people
    assert ">Removed<" not in people
