import pytest
from django.utils import timezone

from spanlock.review import FIRST_REVIEWS
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.workflow import accuracy
from spanlock_server.workflow.models import Case, PlantedFault, Stage, Variant, Verdict
from spanlock_server.workflow.selectors.dashboard import dashboard
from spanlock_server.workflow.services import curating, leases, staffing
from tests.server.lab import api, browser, codes, run_jobs

NEXT = "/api/v1/projects/lab/reviews/next/"


def take(reviewer):
    return api(reviewer).post(NEXT).json()


def is_real(shown):
    return Variant.objects.get(pk=shown["id"]).source == shown["source"]


def submit(reviewer, work, passes=is_real):
    verdicts = [
        {"variant": it["id"], "correct": passes(it), "faithful": True, "comment": "Read it."}
        for it in work["variants"]
    ]
    response = api(reviewer).post(
        f"/api/v1/reviews/{work['id']}/submit/", {"verdicts": verdicts}, "json"
    )
    assert response.status_code == 200, response.json()
    return response.json()


def plant_in_every_review():
    Project.objects.update(gold_share=100)


@pytest.fixture
def case(lab, faults_at_once):
    """A case whose one review holds a planted fault."""
    lab.configure(reviewers_per_variant=1)
    plant_in_every_review()
    lab.add_case()
    return lab.annotate()


def test_a_review_with_a_fault_differs_only_in_the_text_of_one_variant(lab, case):
    lab.configure(reviewers_per_variant=2, gold_share=0)
    plant_in_every_review()
    planted = take(lab.reviewers[0])
    Project.objects.update(gold_share=0)
    plain = take(lab.reviewers[1])
    differing = {key for key in (*planted, *plain) if planted[key] != plain[key]}
    assert differing == {"id", "leased_until", "variants"}
    pairs = zip(planted["variants"], plain["variants"], strict=True)
    ((spoiled, real),) = [(ours, theirs) for ours, theirs in pairs if ours != theirs]
    assert {key for key in spoiled if spoiled[key] != real[key]} == {"source", "target", "edits"}
    assert len(spoiled["edits"]) == len(real["edits"])


def test_the_variant_held_back_is_reviewed_next_and_the_fault_reaches_nothing(lab, case):
    reviewer, fault = lab.reviewers[0], PlantedFault.objects.get()
    first = take(reviewer)
    rejected = next(it["id"] for it in first["variants"] if is_real(it))
    answer = submit(reviewer, first, lambda it: is_real(it) and it["id"] != rejected)
    assert answer == submit(reviewer, first, lambda it: is_real(it) and it["id"] != rejected)
    second = take(reviewer)
    assert [(it["id"], is_real(it)) for it in second["variants"]] == [(fault.variant_id, True)]
    assert (first["follows_fault"], second["follows_fault"]) == (False, True)
    submit(reviewer, second)

    stored = {verdict.variant_id: verdict.correct for verdict in Verdict.objects.all()}
    assert stored == {it["id"]: it["id"] != rejected for it in first["variants"]}
    assert accuracy.by_member([reviewer.pk])[reviewer.pk].caught == (True,)
    returned = api(lab.annotator).post("/api/v1/projects/lab/annotations/next/").json()
    assert [slot["accepted"] for slot in returned["variants"]].count(True) == 4
    assert fault.source not in api(lab.admin).get(f"/api/v1/cases/{case.pk}/").text


def test_a_reviewers_first_reviews_hold_no_fault(lab):
    lab.configure(reviewers_per_variant=1)
    plant_in_every_review()
    for number in range(FIRST_REVIEWS + 1):
        lab.add_case()
        lab.annotate()
        is_complete = lab.judge(lab.reviewers[0]).stage == Stage.COMPLETE
        assert is_complete == (number < FIRST_REVIEWS)


def test_a_project_can_have_gold_without_planted_faults(lab, case):
    Project.objects.update(plants_faults=False)
    assert lab.judge(lab.reviewers[0]).stage == Stage.COMPLETE
    assert "errors are turned off" in browser(lab.admin).get("/projects/lab/quality/").text


def test_a_fault_stays_through_a_reload_a_skip_taken_back_and_a_lapsed_lease(lab, case):
    reviewer = lab.reviewers[0]
    first = take(reviewer)
    assert not all(map(is_real, first["variants"]))
    Project.objects.update(gold_share=0)  # So a new draw would give none.
    assert take(reviewer)["variants"] == first["variants"]
    for action in ("skip", "unskip"):
        assert api(reviewer).post(f"/api/v1/reviews/{first['id']}/{action}/").status_code < 300
    assert take(reviewer)["variants"] == first["variants"]
    case.assignments.update(leased_until=timezone.now())
    leases.reclaim_expired()
    assert take(reviewer)["variants"] == first["variants"]


def test_a_missed_fault_stays_missed_whatever_the_reviewer_does_next(lab, case):
    reviewer = lab.reviewers[0]
    first = take(reviewer)
    submit(reviewer, first, lambda _: True)
    second, client = take(reviewer), api(reviewer)
    verdicts = [
        {"variant": it["id"], "correct": is_real(it), "faithful": True, "comment": "Seen now."}
        for it in first["variants"]
    ]

    def post(work, action):
        return client.post(
            f"/api/v1/reviews/{work['id']}/{action}/", {"verdicts": verdicts}, "json"
        )

    assert codes(post(first, "submit")) == codes(post(first, "skip")) == ["already_submitted"]
    assert codes(post(second, "submit")) == ["wrong_variants"]
    assert post(second, "skip").status_code < 300
    curating.reassign(lab.admin, case, reviewer)
    anew = take(reviewer)
    assert [is_real(it) for it in anew["variants"]] == [True] * 5
    submit(reviewer, anew)
    assert accuracy.by_member([reviewer.pk])[reviewer.pk].caught == (False,)


def test_a_second_review_that_lapses_leaves_the_whole_round_to_another(lab, case):
    submit(lab.reviewers[0], take(lab.reviewers[0]))
    case.assignments.update(leased_until=timezone.now())
    leases.reclaim_expired()
    Project.objects.update(gold_share=0)
    assert lab.judge(lab.reviewers[1]).stage == Stage.COMPLETE
    assert Verdict.objects.filter(assignment__member=lab.reviewers[1]).count() == 5


def test_a_round_that_came_to_review_without_a_fault_gets_one_from_a_job(lab, faults_at_once):
    lab.configure(reviewers_per_variant=1)
    for _ in range(2):
        lab.add_case()
        lab.annotate()
    plant_in_every_review()
    first = take(lab.reviewers[0])
    assert all(map(is_real, first["variants"]))
    run_jobs()
    submit(lab.reviewers[0], first)
    assert not all(map(is_real, take(lab.reviewers[0])["variants"]))


def test_in_a_team_of_two_passing_everything_ends_in_a_pause_that_the_admin_can_lift(lab):
    default = Project._meta.get_field("gold_share").default
    lab.configure(reviewers_per_variant=1, gold_share=default)
    for member in (*lab.reviewers, lab.annotator2):
        staffing.change_member(lab.admin, member, state=Member.State.REMOVED)
    careless = lab.person("careless", Role.ANNOTATOR, Role.REVIEWER)
    for _ in range(25):
        if not Case.objects.filter(stage=Stage.REVIEW).exists():
            lab.add_case()
            lab.annotate()
        if (response := api(careless).post(NEXT)).status_code != 200:
            break
        submit(careless, response.json(), lambda _: True)
    assert codes(response) == ["paused"]
    careless.refresh_from_db()
    assert careless.pause_reason == "Bad variants caught: 0 of 4."
    assert "paused" in [notice.code for notice in dashboard(lab.admin).notices]
    missed = api(lab.admin).get("/api/v1/projects/lab/quality/").json()["reviewers"][0]["misses"]
    faults = PlantedFault.objects.filter(verdicts__isnull=False).order_by("-pk")
    assert [miss["source"] for miss in missed] == [fault.source for fault in faults]
    assert faults[0].detail in missed[0]["expected"]
    run_jobs()
    assert set(Case.objects.values_list("stage", flat=True)) == {Stage.REVIEW}

    browser(lab.admin).post(f"/projects/lab/people/{careless.pk}/resume/")
    assert accuracy.by_member([careless.pk])[careless.pk].caught == (False,) * 4
    while (response := api(careless).post(NEXT)).status_code == 200:
        submit(careless, response.json(), is_real)
    assert set(Case.objects.values_list("stage", flat=True)) == {Stage.COMPLETE}
