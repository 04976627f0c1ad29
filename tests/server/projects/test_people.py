import re

import pytest
from django.core import mail
from django.test import Client
from django.utils import timezone

from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import create_token, make_demo_link
from spanlock_server.errors import RefusedError
from spanlock_server.projects import services
from spanlock_server.projects.models import Invitation, Member, Question, Role
from spanlock_server.workflow.models import Activity, Stage, Verdict
from spanlock_server.workflow.services import leases
from tests.server.lab import Lab, api, browser, codes

PASSWORD = "seven tall lanterns"
TEST = "/api/v1/projects/lab/qualification/"
NEXT = "/api/v1/projects/lab/annotations/next/"


def invite(lab, **body):
    body = {"roles": ["annotator"], **body}
    return api(lab.admin).post("/api/v1/projects/lab/invitations/", body, "json").json()["url"]


def sign_up(link, name="newcomer"):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return Client().post(link, form, follow=True)


def change(lab, member, **body):
    return api(lab.admin).patch(f"/api/v1/projects/lab/members/{member.pk}/", body, "json")


def sit(member, wrong):
    asked = [item["id"] for item in api(member).get(TEST).json()["questions"]]
    right = {item.pk: item.answer for item in Question.objects.all()}
    other = {"sound": "incorrect", "incorrect": "sound", "unfaithful": "sound"}
    answers = [
        {"question": pk, "answer": other[right[pk]] if pk in asked[:wrong] else right[pk]}
        for pk in asked
    ]
    return asked, api(member).post(TEST, {"answers": answers}, "json").json()


def test_only_those_allowed_create_projects(lab):
    body = {"name": "Second", "slug": "second"}
    assert api(lab.annotator).post("/api/v1/projects/", body, "json").status_code == 403
    created = api(lab.admin).post("/api/v1/projects/", body, "multipart").json()
    assert (created["variants_per_case"], created["allow_delete"]) == (5, True)
    assert "Faithful" in created["guidelines"]
    assert codes(api(lab.admin).post("/api/v1/projects/", body, "json")) == ["unique"]


@pytest.mark.parametrize(
    "body",
    [
        {"reviewers_per_variant": 0},
        {f"allow_{action}": False for action in ("replace", "insert", "delete")},
    ],
)
def test_impossible_settings_are_refused(lab, body):
    assert api(lab.admin).patch("/api/v1/projects/lab/", body, "json").status_code == 400


def test_an_invitation_works_once_without_a_mail_server(lab):
    link = invite(lab)
    assert "You have joined Lab." in sign_up(link).text
    assert Member.objects.get(user__username="newcomer").roles == [Role.ANNOTATOR]
    assert "has been used" in sign_up(link, "another").text
    assert not User.objects.filter(username="another").exists()


def test_an_invitation_expires_and_is_stored_as_a_hash(lab):
    link = invite(lab)
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    Invitation.objects.update(expires_at=timezone.now())
    assert Client().get(link).status_code == 400


def test_a_weak_password_does_not_use_the_invitation_up(lab):
    link = invite(lab)
    assert (
        "too short"
        in Client().post(link, {"username": "x", "password1": "a", "password2": "a"}).text
    )
    assert "You have joined" in sign_up(link).text


def test_someone_with_an_account_gains_the_invitations_roles(lab):
    browser(lab.researcher).post(invite(lab))
    lab.researcher.refresh_from_db()
    assert lab.researcher.roles == [Role.ANNOTATOR, Role.RESEARCHER]


def test_an_admins_reset_link_sets_a_password_once(lab):
    sign_up(invite(lab))
    member = Member.objects.get(user__username="newcomer")
    page = browser(lab.admin).post(f"/projects/lab/people/{member.pk}/reset-link/")
    link, visitor = page.context["link"], Client()
    visitor.post(
        visitor.get(link).url,
        {"new_password1": "a new long one", "new_password2": "a new long one"},
    )
    assert Client().login(username="newcomer", password="a new long one")
    assert "has been used" in Client().get(link, follow=True).text


def test_an_admin_cannot_reset_an_account_that_reaches_beyond_their_projects(lab):
    sign_up(invite(lab))
    member, other = Member.objects.get(user__username="newcomer"), Lab("other")
    added = services.add_member(other.admin, member.user, [Role.ANNOTATOR])
    for admin, theirs in ((lab.admin, member), (other.admin, added)):
        with pytest.raises(RefusedError, match="cannot reset the password"):
            services.reset_password(admin, theirs)


def reset_link(lab):
    sign_up(invite(lab))
    member = Member.objects.get(user__username="newcomer")
    page = browser(lab.admin).post(f"/projects/lab/people/{member.pk}/reset-link/")
    return member.user, page.context["link"]


@pytest.mark.parametrize("since", ["joined another project", "may create projects", "admin left"])
def test_a_reset_link_ends_when_the_account_is_no_longer_the_admins_to_look_after(lab, since):
    other_admin = lab.person("second", Role.ADMIN)
    user, link = reset_link(lab)
    assert "new_password1" in Client().get(link, follow=True).text
    if since == "joined another project":
        services.add_member(Lab("other").admin, user, [Role.ADMIN])
    elif since == "may create projects":
        User.objects.filter(pk=user.pk).update(can_create_projects=True)
    else:
        services.change_member(other_admin, lab.admin, state=Member.State.REMOVED)
    assert "has been used" in Client().get(link, follow=True).text


def test_a_reset_revokes_the_accounts_tokens_and_no_others(lab):
    (user, link), visitor = reset_link(lab), Client()
    bearers = [{"Authorization": f"Bearer {create_token(who)}"} for who in (user, lab.admin.user)]
    form = {"new_password1": "a new long one", "new_password2": "a new long one"}
    assert "tokens no longer work" in visitor.post(visitor.get(link).url, form, follow=True).text
    answers = [Client().get("/api/v1/projects/", headers=bearer) for bearer in bearers]
    assert [answer.status_code for answer in answers] == [401, 200]


@pytest.mark.parametrize("body", [{"state": "removed"}, {"roles": ["annotator"]}])
def test_an_admins_invitations_end_with_their_office(lab, body):
    leaver = lab.person("leaver", Role.ADMIN)
    theirs, others = (services.invite(admin, [Role.ADMIN]) for admin in (leaver, lab.admin))
    change(lab, leaver, is_qualified=False)
    assert Invitation.find(theirs)
    change(lab, leaver, **body)
    assert (Invitation.find(theirs), bool(Invitation.find(others))) == (None, True)


def test_a_reset_link_comes_by_mail_where_there_is_a_mail_server(db):
    User.objects.create_user("someone", "someone@example.org", PASSWORD)
    Client().post("/forgot-password/", {"email": "someone@example.org"})
    link = re.search(r"http\S+", mail.outbox[0].body)[0]
    assert "new_password1" in Client().get(link, follow=True).text


def test_guessing_a_password_is_throttled(db):
    User.objects.create_user("someone", password=PASSWORD)
    tries = [
        Client().post("/sign-in/", {"username": "someone", "password": "no"}) for _ in range(11)
    ]
    assert [response.status_code for response in tries[-2:]] == [200, 429]


def test_a_demo_link_works_once_and_never_in_production(db, settings):
    user = User.objects.create_user("demo", is_demo=True)
    first, second = (f"/sign-in/{make_demo_link(user)}/" for _ in "12")
    assert [Client().get(first).status_code for _ in "12"] == [302, 400]
    settings.PUBLIC_URL = "https://spanlock.example.org"
    assert Client().get(second).status_code == 400
    with pytest.raises(RefusedError):
        make_demo_link(user)


@pytest.mark.parametrize(("state", "status"), [("paused", 403), ("removed", 404)])
def test_pausing_and_removal_withdraw_disallowed_and_keep_history(lab, state, status):
    lab.complete_case()
    lab.add_case()
    case, leaver = lab.annotate(), lab.reviewers[0]
    leases.take_next(leaver, Activity.REVIEW)
    change(lab, leaver, state=state)
    case.refresh_from_db()
    assert case.places_left == 2
    assert Verdict.objects.filter(assignment__member=leaver).count() == 5
    assert api(leaver).post("/api/v1/projects/lab/reviews/next/").status_code == status


def test_a_removed_person_is_told_why_by_pages_and_by_the_editors_routes(lab):
    lab.add_case()
    held = leases.take_next(lab.annotator, Activity.ANNOTATION)
    change(lab, lab.annotator, state="removed")
    draft = {"version": 0, "draft": []}
    saved = api(lab.annotator).put(f"/api/v1/annotations/{held.pk}/draft/", draft, "json")
    assert codes(saved) == codes(api(lab.annotator).post(NEXT)) == ["removed"]
    page = browser(lab.annotator).get("/projects/lab/annotate/")
    assert (page.status_code, saved.status_code) == (404, 404)
    assert "An admin has removed you from the project “Lab”" in page.text


def test_work_is_not_returned_to_someone_who_has_left(lab):
    lab.add_case()
    lab.annotate()
    change(lab, lab.annotator, roles=["researcher"])
    assert lab.review(reject=[0]).stage == Stage.OPEN


def test_the_last_admin_cannot_leave(lab):
    assert codes(change(lab, lab.admin, state="removed")) == ["last_admin"]


def test_no_work_is_reserved_before_the_test_is_passed(lab):
    case, learner = lab.add_case(), lab.person("learner", Role.ANNOTATOR, is_qualified=False)
    assert codes(api(learner).post(NEXT)) == ["not_qualified"]
    assert not case.assignments.exists()
    assert "answer" not in api(learner).get(TEST).text
    first, failed = sit(learner, wrong=2)
    assert not failed["is_qualified"]
    assert all(mark["explanation"] for mark in failed["marks"])
    second, passed = sit(learner, wrong=1)
    assert passed["is_qualified"]
    assert not set(first) & set(second)
    assert api(learner).post(NEXT).status_code == 200


def test_after_two_failures_only_the_admin_can_qualify_someone(lab):
    learner = lab.person("learner", Role.ANNOTATOR, is_qualified=False)
    sit(learner, wrong=6)
    sit(learner, wrong=6)
    assert api(learner).get(TEST).json()["questions"] == []
    change(lab, learner, is_qualified=True)
    assert api(learner).post(NEXT).status_code == 204


def test_a_question_that_spacing_takes_over_its_limit_is_refused_on_its_form(lab):
    texts = dict.fromkeys(["source", "target", "variant"], "Yes, no, " * 54)
    before, form = Question.objects.count(), {"answer": "sound", "explanation": "Long.", **texts}
    assert "at most 500" in browser(lab.admin).post("/projects/lab/questions/", form).text
    assert Question.objects.count() == before


def test_markup_in_guidelines_stays_text(lab):
    lab.configure(
        guidelines="**Bold** <script>x</script> [a](javascript:x) ![b](https://example.org/b.png)"
    )
    text = browser(lab.annotator).get("/projects/lab/guidelines/").text
    assert "<strong>Bold</strong> &lt;script&gt;" in text
    assert 'href="javascript' not in text
    assert 'src="https' not in text
