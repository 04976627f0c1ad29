import pytest
from django.utils import timezone

from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow.models import Activity, Stage
from spanlock_server.workflow.selectors.dashboard import dashboard
from spanlock_server.workflow.services import gold, leases, staffing
from tests.server.lab import NOUNS, PAIR, api, browser, codes, run_jobs, swaps
from tests.server.pages import OpenForm

NEXT = "/api/v1/projects/lab/reviews/next/"


@pytest.fixture
def item(lab):
    """A gold item, which every review draws while real work is waiting."""
    case = lab.adjudicated_case()
    gold.set_gold(lab.admin, case, is_gold=True)
    lab.add_case()
    lab.annotate()
    type(lab.project).objects.update(gold_share=100, gold_minimum=5)
    return case


@pytest.fixture
def newcomer(lab):
    return lab.person("newcomer", Role.REVIEWER)


def test_without_chosen_variants_only_an_adjudicated_round_can_be_gold(lab):
    response = api(lab.admin).post(
        f"/api/v1/cases/{lab.complete_case().pk}/gold/", {"is_gold": True}
    )
    assert codes(response) == ["not_adjudicated"]


def test_a_gold_item_looks_like_any_review_and_spares_those_who_know_it(lab, item, newcomer):
    hidden, real = (api(member).post(NEXT).json() for member in (newcomer, lab.reviewers[0]))
    assert [variant["id"] for variant in hidden["variants"]] == [
        variant.pk for variant in item.variants.all()
    ]
    assert hidden["variants"] != real["variants"]
    assert (set(hidden), set(hidden["variants"][0])) == (set(real), set(real["variants"][0]))


def test_gold_verdicts_count_for_accuracy_and_for_nothing_else(lab, item, newcomer):
    before = dashboard(lab.admin)
    assert lab.judge(newcomer, reject=[4]).stage == Stage.COMPLETE
    after = dashboard(lab.admin)
    assert after.people[-1].gold.rate == 4 / 5
    assert (after.agreement, after.pairs, after.rounds) == (
        before.agreement,
        before.pairs,
        before.rounds,
    )
    assert not leases.take_next(newcomer, Activity.REVIEW).is_gold


def test_a_gold_item_outlasts_its_lease_as_any_review_does(lab, item, newcomer):
    work = api(newcomer).post(NEXT).json()
    item.assignments.update(leased_until=timezone.now())
    leases.reclaim_expired()
    verdicts = [{"variant": it["id"], "correct": True, "faithful": True} for it in work["variants"]]
    api(newcomer).post(f"/api/v1/reviews/{work['id']}/submit/", {"verdicts": verdicts}, "json")
    assert item.assignments.get(is_gold=True).gold_judged == 5


def test_low_accuracy_pauses_a_reviewer_until_the_admin_resumes_them(lab, item, newcomer):
    lab.judge(newcomer, reject=[1, 2])
    assert codes(api(newcomer).post(NEXT)) == ["paused"]
    assert [notice.code for notice in dashboard(lab.admin).notices] == ["paused"]
    staffing.change_member(lab.admin, newcomer, state=Member.State.ACTIVE)
    assert api(newcomer).post(NEXT).status_code == 200


def mark(lab, case, variants, is_gold=True):
    body = {"is_gold": is_gold, "variants": [variant.pk for variant in variants]}
    return api(lab.admin).post(f"/api/v1/cases/{case.pk}/gold/", body, "json")


def quality(lab):
    return api(lab.admin).get("/api/v1/projects/lab/quality/").json()


def test_any_settled_variant_can_be_gold_and_only_those_marked_are_scored(lab, newcomer):
    lab.add_case()
    case = lab.annotate()
    assert codes(mark(lab, case, case.variants.all()[:1])) == ["not_settled"]
    lab.review(reject=[0])
    bad, good = case.variants.all()[:2]
    assert mark(lab, case, [bad, good]).json()["is_gold"]
    lab.annotate(swaps(NOUNS[5:6]))
    lab.review()
    lab.add_case()
    lab.annotate()
    type(lab.project).objects.update(gold_share=100)

    assert len(api(newcomer).post(NEXT).json()["variants"]) == 5
    lab.judge(newcomer, reject=[1, 2])
    theirs = quality(lab)["reviewers"][-1]
    assert (theirs["caught"], theirs["passed"]) == ({"part": 0, "whole": 1, "rate": 0},) * 2
    assert {(miss["source"], miss["expected"]) for miss in theirs["misses"]} == {
        (bad.source, "This variant is known to be bad: Note on 0."),
        (good.source, "This variant is known to be good."),
    }
    assert mark(lab, case, [bad], is_gold=False).json()["is_gold"]
    assert not mark(lab, case, [good], is_gold=False).json()["is_gold"]


def test_a_case_marked_before_variants_could_be_is_gold_in_its_whole_round(lab, item, newcomer):
    item.variants.update(is_gold=False)
    lab.judge(newcomer)
    assert quality(lab)["reviewers"][-1]["passed"]["whole"] == 5


def test_correcting_the_target_unmarks_the_gold(lab, item):
    api(lab.admin).post(
        f"/api/v1/cases/{item.pk}/target/", {"target": PAIR.target.replace("goes", "went")}
    )
    run_jobs()
    assert (quality(lab)["gold_cases"], item.variants.filter(is_gold=True).count()) == (0, 0)


def test_the_pages_say_when_a_team_can_get_no_gold(lab):
    case = lab.complete_case()
    lab.configure(gold_share=10)
    admin, path = browser(lab.admin), f"/projects/lab/cases/{case.pk}/"
    assert "No gold case is waiting" in quality(lab)["no_gold"]
    assert "Every reviewer has seen this case" not in admin.get(path).text
    OpenForm(admin, path, "gold-variants").save(
        do="gold", **{"gold-variants": [case.variants.last().pk]}
    )
    assert quality(lab)["no_gold"] == ""

    staffing.change_member(lab.admin, lab.reviewers[2], state=Member.State.REMOVED)
    assert "Every reviewer has seen this case" in admin.get(path).text
    for page in ("", "quality/"):
        assert "too small for gold cases" in admin.get(f"/projects/lab/{page}").text
