from datetime import timedelta

import pytest
from django.utils import timezone

from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Role
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import Activity, Assignment, Case, Stage
from spanlock_server.workflow.services import leases
from tests.server.lab import NOUNS, api, codes

NEXT = "/api/v1/projects/lab/annotations/next/"


def draft(word):
    return [{"edits": [{"start": 8, "end": 9, "text": word}], "assisted": False}]


def expire():
    Assignment.objects.update(leased_until=timezone.now() - timedelta(seconds=1))
    leases.reclaim_expired()


@pytest.fixture
def case(lab):
    return lab.add_case()


@pytest.fixture
def act(lab, case):
    """`act(action, **body)` on the annotation that the annotator holds."""
    client = api(lab.annotator)
    pk = client.post(NEXT).json()["id"]

    def act(action, **body):
        send = client.put if action == "draft" else client.post
        return send(f"/api/v1/annotations/{pk}/{action}/", body, "json")

    return act


def test_a_draft_comes_back_with_the_work(lab, act):
    assert act("draft", draft=draft("cat"), version=0).json()["version"] == 1
    work = api(lab.annotator).post(NEXT).json()
    assert (work["draft"], work["version"]) == (draft("cat"), 1)


def test_a_stale_save_or_submit_gets_409_and_the_newer_draft(act):
    act("draft", draft=draft("cat"), version=0)
    for response in (
        act("draft", draft=draft("dog"), version=0),
        act("submit", variants=[], version=0),
    ):
        assert response.status_code == 409
        (error,) = response.json()["errors"]
        assert (error["code"], error["draft"], error["version"]) == ("stale_draft", draft("cat"), 1)


def test_a_save_whose_answer_was_lost_can_be_repeated(act):
    assert [act("draft", draft=draft("cat"), version=0).json()["version"] for _ in "12"] == [1, 1]


def test_a_lease_that_stands_is_not_reclaimed(lab, act):
    leases.reclaim_expired()
    assert api(lab.annotator2).post(NEXT).status_code == 204


def test_an_expired_lease_goes_to_another_and_the_draft_is_kept(lab, act):
    act("draft", draft=draft("cat"), version=0)
    expire()
    assert api(lab.annotator2).post(NEXT).json()["draft"] is None
    assert codes(act("draft", draft=draft("dog"), version=1)) == ["lease_lost"]
    expire()
    assert api(lab.annotator).post(NEXT).json()["draft"] == draft("cat")


def test_an_expired_lease_is_taken_up_again_if_nobody_came(lab, act):
    expire()
    assert act("draft", draft=draft("cat"), version=0).status_code == 200
    assert api(lab.annotator2).post(NEXT).status_code == 204


def test_returned_work_that_nobody_takes_up_goes_to_the_pool(lab, case):
    lab.annotate()
    lab.review(reject=[0])
    expire()
    assert leases.take_next(lab.annotator2, Activity.ANNOTATION).case == case


def test_a_skipped_case_goes_to_others_only(lab, act):
    assert [act("skip").status_code for _ in "12"] == [204, 204]
    assert api(lab.annotator).post(NEXT).status_code == 204
    assert api(lab.annotator2).post(NEXT).status_code == 200


def test_a_flagged_case_waits_for_the_admin(lab, case, act):
    assert act("flag", reason=" ").status_code == 400
    assert act("flag", reason="The target is wrong.").status_code == 204
    case.refresh_from_db()
    assert (case.stage, case.note) == (Stage.FLAGGED, "The target is wrong.")
    assert api(lab.annotator2).post(NEXT).status_code == 204


def test_a_break_does_not_count_as_active_time(act):
    for version, seconds in enumerate([30, 3000]):
        Assignment.objects.update(touched_at=timezone.now() - timedelta(seconds=seconds))
        act("draft", draft=draft(str(version)), version=version)
    assert Assignment.objects.get().seconds == pytest.approx(30 + leases.IDLE_SECONDS, abs=5)


def submit_for_more(client, pk):
    variants = [draft(noun)[0] for noun in NOUNS[:5]]
    body = {"variants": variants, "next": True}
    response = client.post(f"/api/v1/annotations/{pk}/submit/", body, "json")
    assert response.status_code == 200
    return response.json()


def test_a_submit_answers_with_the_next_case_and_a_repeat_takes_no_other(lab):
    _, second, third = (lab.add_case() for _ in range(3))
    client = api(lab.annotator)
    pk = client.post(NEXT).json()["id"]
    work, again = (submit_for_more(client, pk)["next"] for _ in range(2))
    assert work["case"] == second.pk
    for other in (again, client.post(NEXT).json()):
        assert other | {"leased_until": 0} == work | {"leased_until": 0}
    last = submit_for_more(client, work["id"])["next"]
    assert last["case"] == third.pk
    assert submit_for_more(client, last["id"])["next"] is None


def test_a_submit_succeeds_even_if_the_next_case_is_refused(lab, case):
    client = api(lab.annotator)
    pk = client.post(NEXT).json()["id"]
    lab.configure(requires_qualification=True)
    projects.change_member(lab.admin, lab.annotator, is_qualified=False)
    answer = submit_for_more(client, pk)
    assert answer["state"] == "submitted"
    assert "next" not in answer
    assert codes(client.post(NEXT)) == ["not_qualified"]


def test_a_waiting_case_names_those_who_may_not_take_it(lab, case):
    author, reviewer = eligibility.mark(lab.annotator), eligibility.mark(lab.reviewers[0])
    case = lab.annotate()
    assert (case.closed_to, case.is_untouched) == (author, True)
    case = lab.judge(lab.reviewers[0])
    assert (case.closed_to, case.is_untouched) == (author + reviewer, False)


def test_a_case_names_exactly_those_whom_the_rules_keep_from_it(lab, case):
    def closed_to(kind):
        case.refresh_from_db()
        stored = case.closed_to
        Case.objects.update(closed_to="")
        team = lab.project.members.all()
        assert stored == "".join(
            eligibility.mark(it) for it in team if not eligibility.pool(it, kind)
        )
        return len(stored.split())

    skipper = lab.person("skipper", Role.ANNOTATOR)
    leases.skip(skipper, Activity.ANNOTATION, leases.take_next(skipper, Activity.ANNOTATION).pk)
    assert closed_to(Activity.ANNOTATION) == 1
    lab.annotate()
    assert closed_to(Activity.REVIEW) == 1
    lab.judge(lab.reviewers[0], reject=[0])
    assert closed_to(Activity.REVIEW) == 2
    lab.judge(lab.reviewers[1])
    assert closed_to(Activity.ADJUDICATION) == 3
    lab.configure(max_rounds=1)
    lab.judge(lab.reviewers[2], reject=[0], kind=Activity.ADJUDICATION)
    assert closed_to(Activity.ANNOTATION) == 2
