from datetime import timedelta

import pytest
from django.utils import timezone

from spanlock.edits import Edit
from spanlock_server.errors import ConflictError
from spanlock_server.jobs.models import Job
from spanlock_server.projects.models import Member
from spanlock_server.workflow.models import Activity, Case, Stage, Status
from spanlock_server.workflow.selectors.attention import notices
from spanlock_server.workflow.services import correcting, curating, gold, leases, staffing
from tests.server.lab import NOUNS, api, browser, codes, run_jobs, swaps


def act(lab, case, action, **body):
    response = api(lab.admin).post(f"/api/v1/cases/{case.pk}/{action}/", body, "json")
    run_jobs()
    case.refresh_from_db()
    return response


def flagged(lab):
    case = lab.add_case()
    leases.flag(lab.annotator, leases.take_next(lab.annotator, Activity.ANNOTATION).pk, "Wrong.")
    return case


def test_correcting_a_flagged_target_locks_it_anew_and_reopens_it(lab):
    case = flagged(lab)
    assert [notice.code for notice in notices(lab.admin)] == ["flagged"]
    act(lab, case, "target", target="My brother went to the library with his old friend.")
    assert case.stage == Stage.OPEN
    assert [lock.correction for lock in case.original.locks] == ["went", "the"]
    assert notices(lab.admin) == []


@pytest.mark.parametrize("is_returned", [False, True])
def test_reopening_a_flagged_case_needs_a_reply_which_reaches_whoever_flagged_it(lab, is_returned):
    case, admin = lab.add_case(), browser(lab.admin)
    if is_returned:
        lab.annotate()
        lab.review(reject=[0])
    leases.flag(lab.annotator, leases.take_next(lab.annotator, Activity.ANNOTATION).pk, "Wrong.")
    url = f"/projects/lab/cases/{case.pk}/"
    assert "This field is required" in admin.post(url, {"do": "reopen"}).text
    many = admin.post("/projects/lab/cases/", {"action": "reopen", "cases": [case.pk]})
    assert "Write a reply" in many.text
    assert codes(act(lab, case, "reopen")) == ["reason_required"]
    assert case.stage == Stage.FLAGGED
    admin.post(url, {"do": "reopen", "reopen-reason": "The target is right."})
    told = [
        api(who).get("/api/v1/projects/lab/standing/").json()["handed_on"]
        for who in (lab.annotator, lab.annotator2)
    ]
    assert "replied: “The target is right.”" in told[0][0]["detail"]
    assert told[1] == []


def test_new_locks_send_clear_variants_to_review_again_and_drop_the_rest(lab):
    case = lab.add_case()
    lab.annotate([(Edit(7, 8, "new"),), *swaps(NOUNS[:4])])
    lab.review()
    act(lab, case, "target", target="My brother goes to the library with his oldest friend .")
    again = case.variants.filter(status=Status.REVIEW)
    assert [variant.slot for variant in again] == [1, 2, 3, 4]
    assert all("oldest" in variant.target for variant in again)
    assert not case.variants.filter(status=Status.ACCEPTED).exists()
    assert lab.review().stage == Stage.OPEN
    lab.annotate(swaps(["cat"]), by=lab.annotator2)
    assert lab.review().stage == Stage.COMPLETE


def test_a_retired_case_is_taken_from_its_reviewers_and_reopens_where_it_was(lab):
    case = lab.add_case()
    lab.annotate()
    lab.judge(lab.reviewers[0])
    held = leases.take_next(lab.reviewers[1], Activity.REVIEW)
    act(lab, case, "retire", reason="Not English.")
    response = api(lab.reviewers[1]).post(
        f"/api/v1/reviews/{held.pk}/submit/", {"verdicts": []}, "json"
    )
    assert codes(response) == ["lease_lost"]
    act(lab, case, "reopen")
    assert (case.stage, case.places_left) == (Stage.REVIEW, 1)


def test_a_correction_does_not_bring_a_retired_case_back(lab):
    case = lab.add_case()
    act(lab, case, "retire", reason="Personal data.")
    assert codes(act(lab, case, "target", target="Another .")) == ["retired"]
    assert (case.stage, case.note) == (Stage.RETIRED, "Personal data.")


def test_retiring_waits_for_a_correction_unless_its_job_has_failed(lab):
    case = lab.add_case()
    correcting.correct_target(lab.admin, case, "Another .")
    with pytest.raises(ConflictError, match="being updated"):
        curating.retire(lab.admin, case, "Odd.")
    Job.objects.update(state=Job.State.FAILED)
    act(lab, case, "retire", reason="Odd.")
    assert case.stage == Stage.RETIRED


def test_reassigning_lifts_a_skip_for_good(lab):
    case = lab.add_case()
    leases.skip(
        lab.annotator, Activity.ANNOTATION, leases.take_next(lab.annotator, Activity.ANNOTATION).pk
    )
    act(lab, case, "reassign", member=lab.annotator.pk)
    case.assignments.update(leased_until=timezone.now())
    leases.reclaim_expired()
    assert leases.take_next(lab.annotator, Activity.ANNOTATION).case == case


def test_reopening_a_complete_case_redoes_the_chosen_variants(lab):
    case = lab.complete_case()
    assert codes(act(lab, case, "reopen")) == ["nothing_to_redo"]
    act(lab, case, "reopen", variants=[case.variants.first().pk], reason="Odd.")
    work = api(lab.annotator).post("/api/v1/projects/lab/annotations/next/").json()
    assert [slot["reasons"] for slot in work["variants"]] == [["Odd."], [], [], [], []]


def test_reassigning_moves_the_lease_but_never_to_someone_partial(lab):
    case = lab.add_case()
    leases.take_next(lab.annotator, Activity.ANNOTATION)
    act(lab, case, "reassign", member=lab.annotator2.pk)
    assert leases.take_next(lab.annotator, Activity.ANNOTATION) is None
    lab.annotate(by=lab.annotator2)
    lab.judge(lab.reviewers[0])
    assert codes(act(lab, case, "reassign", member=lab.reviewers[0].pk)) == ["not_eligible"]


def test_the_admin_is_told_when_nobody_can_adjudicate(lab):
    staffing.change_member(lab.admin, lab.reviewers[2], state=Member.State.PAUSED)
    case = lab.add_case()
    lab.annotate()
    lab.judge(lab.reviewers[0], reject=[0])
    assert notices(lab.admin) == []
    lab.judge(lab.reviewers[1])
    assert [(notice.code, notice.count) for notice in notices(lab.admin)] == [
        ("no_one_for_adjudication", 1)
    ]
    stuck = api(lab.admin).get("/api/v1/projects/lab/cases/?only=stuck").json()["results"]
    assert [item["id"] for item in stuck] == [case.pk]


def test_the_admin_is_told_when_every_annotator_has_skipped_a_case(lab):
    lab.add_case()
    for member in (lab.annotator, lab.annotator2):
        assert notices(lab.admin) == []
        leases.skip(member, Activity.ANNOTATION, leases.take_next(member, Activity.ANNOTATION).pk)
    assert [notice.code for notice in notices(lab.admin)] == ["no_one_for_annotation"]


def test_the_cases_page_performs_a_remedy_and_shows_a_refusal_in_place(lab):
    case = flagged(lab)
    page, url = browser(lab.admin), f"/projects/lab/cases/{case.pk}/"
    refused = page.post(url, {"do": "target", "target-target": case.original.target})
    assert "The target is unchanged." in refused.text
    assert (
        "Retired: Spam."
        in page.post(url, {"do": "retire", "retire-reason": "Spam."}, follow=True).text
    )


def next_annotation(member):
    return api(member).post("/api/v1/projects/lab/annotations/next/").json()


def test_a_reopened_case_waits_for_its_author(lab):
    case = lab.complete_case()
    act(lab, case, "reopen", variants=[case.variants.first().pk], reason="Odd.")
    assert case.stage == Stage.RETURNED
    assert leases.take_next(lab.annotator2, Activity.ANNOTATION) is None
    assert next_annotation(lab.annotator)["round"] == 2


def test_whoever_takes_over_a_reopened_case_sees_the_reason(lab):
    case = lab.complete_case()
    staffing.change_member(lab.admin, lab.annotator, state=Member.State.REMOVED)
    act(lab, case, "reopen", variants=[case.variants.first().pk], reason="Odd.")
    first = next_annotation(lab.annotator2)["variants"][0]
    assert (first["edits"], first["reasons"]) == ([], ["Odd."])


@pytest.mark.parametrize(
    ("action", "body"),
    [
        ("reopen", {"reason": "It is fine."}),
        ("target", {"target": "My brother went to the library with his old friend."}),
    ],
)
def test_a_returned_case_that_was_flagged_goes_back_to_its_author(lab, action, body):
    case = lab.add_case()
    lab.annotate()
    lab.review(reject=[0])
    leases.flag(lab.annotator, next_annotation(lab.annotator)["id"], "Wrong.")
    act(lab, case, action, **body)
    if case.stage == Stage.REVIEW:
        case = lab.review()
    assert case.stage == Stage.RETURNED
    work = next_annotation(lab.annotator)
    assert (work["round"], work["variants"][0]["reasons"]) == (2, ["Not correct: Note on 0."])


def test_reassigning_takes_the_case_from_the_chosen_holder_and_waits(lab):
    first, second, third = lab.reviewers
    case = lab.add_case()
    lab.annotate()
    leases.take_next(first, Activity.REVIEW)
    assert codes(act(lab, case, "reassign", member=third.pk, holder=second.pk)) == ["not_held"]
    form = {"do": "reassign", "reassign-holder": first.pk, "reassign-to": third.pk}
    browser(lab.admin).post(f"/projects/lab/cases/{case.pk}/", form)
    held = case.assignments.get(state="held")
    assert held.member == third
    assert held.leased_until - timezone.now() > timedelta(hours=71)
    assert "An admin has assigned 1 to you." in browser(third).get("/projects/lab/").text


def test_a_reassignment_that_would_change_nothing_is_refused(lab):
    case = lab.add_case()
    assert codes(act(lab, case, "reassign", member=None)) == ["unchanged"]
    leases.take_next(lab.annotator, Activity.ANNOTATION)
    assert codes(act(lab, case, "reassign", member=lab.annotator.pk)) == ["unchanged"]


def test_a_complete_case_is_as_before_once_retired_and_reopened(lab):
    case = lab.adjudicated_case()
    gold.set_gold(lab.admin, case, is_gold=True)
    day = timezone.localdate() - timedelta(days=20)
    Case.objects.update(completed_on=day)
    assert act(lab, case, "retire", reason="Odd.").json()["is_gold"]
    assert act(lab, case, "reopen").json()["is_gold"]
    assert (case.stage, case.completed_on) == (Stage.COMPLETE, day)


@pytest.mark.parametrize(("text", "code"), [(" ", "empty_target"), ("go, " * 501, "too_long")])
def test_a_target_must_be_a_sentence_within_the_limits(lab, text, code):
    case = lab.add_case()
    assert codes(act(lab, case, "target", target=text)) == [code]
    assert case.stage == Stage.OPEN


def test_a_correction_is_previewed_before_it_is_made(lab):
    case = lab.add_case()
    lab.annotate([(Edit(7, 8, "new"),), *swaps(NOUNS[:4])])
    target = case.original.target.replace("old", "oldest")
    found = act(lab, case, "target/preview", target=target).json()
    assert [item["slot"] for item in found["rewritten"]] == [0]
    page, url = browser(lab.admin), f"/projects/lab/cases/{case.pk}/"
    form = {"do": "target", "target-target": target}
    assert "written again: 1" in page.post(url, {**form, "previewed": "Another ."}).text
    assert Case.objects.get().stage == Stage.REVIEW
    page.post(url, {**form, "previewed": target})
    assert Case.objects.get().stage == Stage.RELOCKING


def test_figures_count_a_variant_once_and_leave_out_retired_cases(lab):
    def counted():
        stats = api(lab.admin).get("/api/v1/projects/lab/stats/").json()
        decided = sum(share["whole"] for share in stats["rounds"].values())
        edits = sum(stats["mix"]["action"].values())
        return stats["agreement"]["correctness"]["variants"], decided, edits, stats["pace"]

    case = lab.complete_case()
    act(lab, case, "target", target=case.original.target.replace("goes", "went"))
    lab.review()
    assert counted() == (5, 5, 5, 1)
    act(lab, case, "retire", reason="Odd.")
    assert counted() == (0, 0, 0, 0)


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_draft_keeps_its_variants_when_the_project_asks_for_fewer(lab, is_imported):
    case = lab.add_case()
    draft = [{"edits": [{"start": 8, "end": 9, "text": noun}]} for noun in NOUNS[:5]]
    if is_imported:
        Case.objects.update(has_drafts=True)
        for slot, row in enumerate(draft):
            case.drafts.create(slot=slot, origin="imported", **row)
    else:
        pk = next_annotation(lab.annotator)["id"]
        leases.save_draft(lab.annotator, Activity.ANNOTATION, pk, draft, 0)
        case.assignments.update(leased_until=timezone.now())
        leases.reclaim_expired()
    lab.configure(variants_per_case=3)
    assert len(next_annotation(lab.annotator)["variants"]) == 5
    assert lab.annotate().wanted == 5
