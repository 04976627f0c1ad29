"""A verdict counts only while its reviewer is trusted."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from spanlock_server.projects import machines
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.workflow import accuracy
from spanlock_server.workflow.inputs import VerdictInput
from spanlock_server.workflow.models import Activity, Assignment, Case, Stage, Status
from spanlock_server.workflow.services import (
    curating,
    judging,
    leases,
    pausing,
    recalling,
    staffing,
    upgrading,
)
from spanlock_server.workflow.stages import Facts, stage_of
from tests.server.files import SOUND, download, imported, released
from tests.server.lab import NOUNS, api, browser, codes, run_jobs, swaps

PROJECT, FREEZE = "/api/v1/projects/lab/", "/projects/lab/releases/new/"


def pass_everything(member):
    """Review carelessly until there is no work, or a pause."""
    while Member.objects.get(pk=member.pk).state == "active":
        run_jobs()
        if not (assignment := leases.take_next(member, Activity.REVIEW)):
            return
        passes = [VerdictInput(it.pk, True, True, "") for it in judging.to_judge(assignment)]
        judging.submit(member, Activity.REVIEW, assignment.pk, passes)


@pytest.fixture
def pause(lab, faults_at_once):
    """Has a reviewer miss faults on further cases until they are paused. No job has run after."""

    def pause(member):
        held = list(Case.objects.filter(places_left__gt=0).values_list("pk", "places_left"))
        Case.objects.update(places_left=0)
        Project.objects.update(gold_share=100)
        extra = [(lab.add_case(), lab.annotate())[0] for _ in range(4)]
        pass_everything(member)
        assert Member.objects.get(pk=member.pk).pause_reason == "Bad variants caught: 0 of 4."
        Project.objects.update(gold_share=0)
        for case in extra:
            curating.retire(lab.admin, case, "It has done its job.")
        for pk, places_left in held:
            Case.objects.filter(pk=pk).update(places_left=places_left)

    return pause


def preview(lab):
    return api(lab.admin).get(f"{PROJECT}releases/preview/").json()


def stage(case):
    case.refresh_from_db()
    return case.stage, case.places_left


def test_a_pause_sends_back_even_released_cases_and_keeps_the_other_verdict(lab, pause):
    case, (careless, careful, third) = lab.complete_case(), lab.reviewers
    release = released(lab)
    before = download(lab.admin, release, "cases.jsonl")
    pause(careless)
    assert preview(lab)["cases"] == 0
    assert "sent_back" in [item["code"] for item in preview(lab)["left_out"]]
    run_jobs()
    assert stage(case) == (Stage.REVIEW, 1)
    assert leases.take_next(careful, Activity.REVIEW) is None
    assert lab.judge(third, reject=[0]).stage == Stage.ADJUDICATION
    assert download(lab.admin, release, "cases.jsonl") == before
    admin = browser(lab.admin)
    assert "1 of its cases went back" in admin.get(f"/projects/lab/releases/{release['id']}/").text
    assert "verdicts no longer count" in admin.get(f"/projects/lab/cases/{case.pk}/").text
    assert f"/people/{careless.pk}/recall/" in admin.get("/projects/lab/quality/").text


@pytest.mark.parametrize(("who", "after"), [(0, Stage.COMPLETE), (2, Stage.ADJUDICATION)])
def test_an_adjudication_stands_as_long_as_its_adjudicator_is_trusted(lab, pause, who, after):
    lab.add_case()
    lab.annotate()
    lab.judge(lab.reviewers[0])
    lab.judge(lab.reviewers[1], reject=range(5))
    case = lab.judge(lab.reviewers[2], kind=Activity.ADJUDICATION)
    pause(lab.reviewers[who])
    run_jobs()
    assert stage(case)[0] == after


def test_a_verdict_in_an_open_round_stops_counting(lab, pause):
    lab.add_case()
    lab.annotate()
    case = lab.judge(lab.reviewers[0])
    held = leases.take_next(lab.reviewers[1], Activity.REVIEW)
    pause(lab.reviewers[0])
    run_jobs()
    assert Assignment.objects.get(pk=held.pk).state == "held"
    lab.judge(lab.reviewers[1])
    run_jobs()
    assert stage(case) == (Stage.REVIEW, 1)


def test_an_author_keeps_a_returned_case_and_its_accepted_variants_go_back_later(lab, pause):
    lab.add_case()
    lab.annotate(by=lab.annotator2)
    case = lab.review(reject=[0])
    pause(lab.reviewers[0])
    run_jobs()
    assert stage(case)[0] == Stage.RETURNED
    lab.annotate(swaps(NOUNS[5:6]), by=lab.annotator2)
    lab.judge(lab.reviewers[1])
    lab.judge(lab.reviewers[2])
    run_jobs()
    assert case.variants.filter(status=Status.REVIEW).count() == 4


def test_a_retired_case_goes_back_too(lab, pause):
    case = lab.complete_case()
    curating.retire(lab.admin, case, "Not now.")
    pause(lab.reviewers[0])
    run_jobs()
    curating.reopen(lab.admin, case)
    run_jobs()
    assert stage(case) == (Stage.REVIEW, 1)


def test_what_an_admin_accepts_on_purpose_is_not_labelled_reviewed(lab, pause):
    case = lab.complete_case()
    pause(lab.reviewers[0])
    run_jobs()
    body = {"action": "accept", "cases": [case.pk]}
    assert api(lab.admin).post(f"{PROJECT}cases/bulk/", body, "json").json()["done"] == [case.pk]
    assert preview(lab)["approvals"] == {"unreviewed": 5}


def test_no_change_of_state_erases_the_record(lab, pause):
    careless = lab.reviewers[0]
    pause(careless)
    pausing.resume(lab.admin, careless)
    for state in ("paused", "active", "removed"):
        staffing.change_member(lab.admin, careless, state=state)
    projects.add_member(lab.admin, careless.user, [Role.REVIEWER])
    reviewers = api(lab.admin).get(f"{PROJECT}quality/").json()["reviewers"]
    (shown,) = [it for it in reviewers if it["member"] == careless.pk]
    assert (shown["caught"]["part"], shown["caught"]["whole"], len(shown["misses"])) == (0, 4, 4)
    assert [it["reason"] for it in shown["pauses"]] == ["Bad variants caught: 0 of 4."]
    assert accuracy.since_last_pause(careless).caught == ()


def test_a_resumed_reviewer_who_is_still_careless_gets_nothing_accepted(lab, pause):
    lab.complete_case()
    pause(careless := lab.reviewers[0])
    pausing.resume(lab.admin, careless)
    Project.objects.update(gold_share=10)
    pass_everything(careless)
    careless.refresh_from_db()
    assert (careless.state, len(careless.pauses), preview(lab)["cases"]) == ("paused", 2, 0)


def test_a_manual_pause_does_not_restart_the_count(lab, faults_at_once):
    Project.objects.update(gold_share=100)
    lab.add_case()
    lab.annotate()
    lab.judge(reviewer := lab.reviewers[0])
    for state in ("paused", "active"):
        staffing.change_member(lab.admin, reviewer, state=state)
    assert accuracy.since_last_pause(reviewer).caught == (False,)


@pytest.mark.parametrize("is_imported", [False, True], ids=["written", "imported"])
def test_ten_cases_are_enough_to_pause_a_careless_sole_reviewer(lab, is_imported):
    lab.configure(reviewers_per_variant=1, gold_share=10)
    for number in range(10):
        if is_imported:
            imported(lab, SOUND.replace("old", f"{number + 4}th"), "para.txt", variants="review")
        else:
            lab.add_case()
            lab.annotate()
    pass_everything(lab.reviewers[0])
    assert codes(api(lab.reviewers[0]).post(f"{PROJECT}reviews/next/")) == ["paused"]
    assert preview(lab)["cases"] == 0


def test_the_freeze_page_and_the_card_say_how_the_reviewers_did(lab, faults_at_once):
    lab.complete_case()
    assert "were not tested on known errors" in browser(lab.admin).get(FREEZE).text
    Project.objects.update(gold_share=100)
    lab.add_case()
    lab.annotate()
    lab.judge(lab.reviewers[0])
    said = "The reviewers caught 0 of 1 known errors. 1 of the 2 reviewers was not tested."
    assert said in browser(lab.admin).get(FREEZE).text
    facts = lab.project.releases.get(pk=released(lab)["id"]).card["facts"]
    assert (facts["Known errors"], facts["Known errors caught by P004"]) == (said, "0 of 1")


def test_a_pause_that_an_earlier_version_forgot_is_applied(lab, pause):
    case, careless = lab.complete_case(), lab.reviewers[0]
    pause(careless)
    pausing.resume(lab.admin, careless)
    Member.objects.update(pauses=[])
    Assignment.objects.update(is_trusted=True)
    run_jobs()
    later = lab.complete_case()
    assert stage(case)[0] == Stage.COMPLETE
    upgrading.apply_rules(lab.project)
    run_jobs()
    assert (stage(case)[0], stage(later)[0]) == (Stage.REVIEW, Stage.COMPLETE)
    assert len(Member.objects.get(pk=careless.pk).pauses) == 1


def test_sending_work_back_costs_the_request_no_query_for_a_case(lab):
    for _ in range(6):
        lab.complete_case()
    with CaptureQueriesContext(connection) as queries:
        assert recalling.recall(lab.admin, lab.annotator, recalling.Back.REVIEW) == 6
    assert len(queries) <= 12


def test_a_person_s_own_model_does_not_review_what_they_wrote(lab):
    both = lab.person("both", Role.ANNOTATOR, Role.REVIEWER)
    lab.add_case()
    lab.annotate(by=both)
    assert leases.take_next(machines.client(both, "mine"), Activity.REVIEW) is None
    assert leases.take_next(machines.client(lab.reviewers[0], "theirs"), Activity.REVIEW)


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (Facts(None), (Stage.OPEN, 1)),
        (Facts(2, ["accepted"]), (Stage.OPEN, 1)),
        (Facts(2, holders=1), (Stage.ANNOTATING, 0)),
        (Facts(2, ["accepted"], holders=1, is_returned=True), (Stage.RETURNED, 0)),
        (Facts(2, ["review", "checking"], [2]), (Stage.CHECKING, 0)),
        (Facts(2, ["review", "review"], [3, 2], holders=1), (Stage.REVIEW, 1)),
        (Facts(2, ["review", "disputed"], [1], holders=2), (Stage.REVIEW, 0)),
        (Facts(2, ["accepted", "disputed"]), (Stage.ADJUDICATION, 1)),
        (Facts(2, ["accepted", "accepted"]), (Stage.COMPLETE, 0)),
    ],
)
def test_the_stage_follows_from_the_facts(facts, expected):
    assert stage_of(facts) == expected
