import pytest

from spanlock_server.accounts.models import User
from spanlock_server.projects.checklist import checklist
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.workflow.models import Activity, Stage, Status
from spanlock_server.workflow.selectors.attention import notices
from spanlock_server.workflow.services import correcting, judging, leases, staffing
from tests.server.lab import NOUNS, PAIR, api, browser, codes, run_jobs, swaps

BOTH = (Role.ANNOTATOR, Role.REVIEWER)


def team(lab, *roles, **settings):
    """A project of one person for each set of `roles`. The first is the admin."""
    lab.project.members.exclude(pk=lab.admin.pk).update(state=Member.State.REMOVED)
    lab.configure(**{"reviewers_per_variant": 1, **settings})
    first = [Role.ADMIN, *roles[0]]
    admin = staffing.change_member(lab.admin, lab.admin, roles=first, is_qualified=True)
    return [admin, *(lab.person(name, *its) for name, its in zip("bcd", roles[1:], strict=False))]


def offered(lab):
    (notice,) = notices(lab.admin)
    return [remedy.text for remedy in notice.remedies]


def shared_case(lab, a, b):
    """A case whose first variant `b` wrote, after rejecting three of `a`'s."""
    lab.add_case()
    lab.annotate(by=a)
    for noun in NOUNS[5:7]:
        lab.judge(b, reject=[0])
        lab.annotate(swaps([noun]), by=a)
    lab.judge(b, reject=[0])
    lab.annotate(swaps(["cat"]), by=b)
    assert leases.take_next(b, Activity.REVIEW) is None
    return lab.judge(a)


def test_two_people_finish_a_case_that_both_wrote_for(lab):
    assert shared_case(lab, *team(lab, BOTH, BOTH)).stage == Stage.COMPLETE


def test_a_review_holds_only_the_variants_that_its_reviewer_did_not_write(lab):
    a, b = team(lab, BOTH, BOTH)
    case = shared_case(lab, a, b)
    correcting.correct_target(lab.admin, case, PAIR.target.replace("goes", "went"))
    run_jobs()
    for member, slots in ((a, [0]), (b, [1, 2, 3, 4])):
        review = leases.take_next(member, Activity.REVIEW)
        assert [variant.slot for variant in judging.to_judge(review)] == slots
        case = lab.judge(member, reject=[0])
    assert case.stage == Stage.RETURNED
    assert case.assignments.get(state="held").member == b


def test_the_only_reviewer_is_not_handed_a_case_to_write(lab):
    a, b = team(lab, BOTH, [Role.ANNOTATOR], max_rounds=1)
    case = lab.add_case()
    assert leases.take_next(a, Activity.ANNOTATION) is None
    for page in ("", "annotate/"):
        assert "too few other people to review" in browser(a).get(f"/projects/lab/{page}").text
    lab.annotate(by=b)
    lab.judge(a, reject=[0])
    assert leases.take_next(a, Activity.ANNOTATION) is None
    assert offered(lab)[:2] == ["Reassign the case to lab-b", "Give lab-b the reviewer role"]
    response = api(a).post(f"/api/v1/cases/{case.pk}/reassign/", {"member": a.pk}, "json")
    assert codes(response) == ["not_eligible"]


def test_raising_the_rounds_frees_a_case_that_ran_out_but_not_one_that_was_skipped(lab):
    a, b = team(lab, [Role.REVIEWER], [Role.ANNOTATOR], max_rounds=1)
    ran_out, skipped = lab.add_cases(PAIR, PAIR)
    lab.annotate(by=b)
    lab.judge(a, reject=[0])
    leases.skip(b, Activity.ANNOTATION, leases.take_next(b, Activity.ANNOTATION).pk)
    assert notices(a)[0].cases == [ran_out.pk, skipped.pk]
    lab.configure(max_rounds=2)
    assert notices(a)[0].cases == [skipped.pk]
    assert leases.take_next(b, Activity.ANNOTATION).round_number == 2
    lab.annotate(swaps(["cat"]), by=b)
    assert lab.judge(a).stage == Stage.COMPLETE


def test_someone_who_is_alone_so_far_can_write_for_reviewers_who_join_later(lab):
    (a,) = team(lab, BOTH)
    lab.add_case()
    lab.annotate(by=a)
    assert "Invite 1 more reviewer" in offered(lab)
    assert "Start adjudicating" not in browser(a).get("/projects/lab/").text
    assert lab.judge(lab.person("later", Role.REVIEWER)).stage == Stage.COMPLETE


def test_the_admin_is_offered_the_role_only_if_they_could_then_judge(lab):
    a, b = team(lab, [Role.ANNOTATOR], [Role.ANNOTATOR])
    lab.add_cases(PAIR, PAIR)
    own = lab.annotate(by=a)
    assert not any("yourself" in text for text in offered(lab))
    other = lab.annotate(by=b)
    (notice,) = api(a).get("/api/v1/projects/lab/stats/").json()["notices"]
    actions = {action["text"]: action["cases"] for action in notice["actions"]}
    assert actions["Give yourself the reviewer role"] == [other.pk]
    assert "Give yourself the reviewer role</a>" in browser(a).get("/projects/lab/").text
    assert actions["Give lab-b the reviewer role"] == [own.pk]


def test_a_dispute_that_nobody_can_adjudicate_is_returned_with_the_reasons(lab):
    a, b, c = team(lab, BOTH, BOTH, BOTH, reviewers_per_variant=2)
    case = lab.add_case()
    url = f"/api/v1/cases/{case.pk}/return-disputed/"
    lab.annotate(by=a)
    lab.judge(b, reject=[0])
    assert codes(api(a).post(url)) == ["not_stuck"]
    lab.judge(c)
    assert offered(lab) == [
        "Return the disputed variants to their author",
        "Invite 1 more reviewer",
    ]
    assert api(a).post(url).json()["stage"] == Stage.RETURNED
    work = api(a).post("/api/v1/projects/lab/annotations/next/").json()
    assert work["variants"][0]["reasons"] == ["Not correct: Note on 0."]


def test_a_review_in_progress_counts_towards_what_a_notice_asks_for(lab):
    a, b = team(lab, BOTH, BOTH, reviewers_per_variant=2)
    lab.add_case()
    lab.annotate(by=a)
    leases.take_next(b, Activity.REVIEW)
    assert offered(lab) == ["Set “Reviewers per variant” to 1", "Invite 1 more reviewer"]


def test_someone_left_alone_finishes_without_review(lab):
    a, b = team(lab, BOTH, BOTH)
    case = lab.add_case()
    lab.annotate(by=a)
    lab.judge(b, reject=[0])
    lab.annotate(swaps(["cat"]), by=a)
    staffing.change_member(lab.admin, b, state=Member.State.REMOVED)
    assert "Set “Share of cases reviewed” to 0, to work without review" in offered(lab)
    lab.configure(review_share=0)
    approvals = case.variants.filter(status=Status.ACCEPTED).values_list("approval", flat=True)
    assert list(approvals) == ["unreviewed", *["reviewed"] * 4]


def test_the_checklist_does_not_count_an_author_as_their_own_reviewer(lab):
    team(lab, BOTH)
    assert [step.is_done for step in checklist(lab.project)] == [False, True, False, False, False]
    lab.configure(review_share=0)
    assert not any("review" in step.text for step in checklist(lab.project))


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ({}, (2, 100, True)),
        ({"people": 1}, (1, 0, False)),
        ({"people": 2}, (1, 100, True)),
        ({"people": 4}, (2, 100, True)),
    ],
)
def test_a_new_project_gets_settings_for_its_number_of_people(db, sent, expected):
    user = User.objects.create(username="founder", can_create_projects=True)
    api(user).post("/api/v1/projects/", {"name": "A", "slug": "a", **sent}, "json")
    api(user).post("/api/v1/projects/", {"name": "B", "slug": "b", **sent})
    browser(user).post("/new-project/", {"name": "C", **sent})
    names = "reviewers_per_variant", "review_share", "requires_qualification"
    assert list(Project.objects.values_list(*names)) == [expected] * 3


def test_a_setting_that_is_sent_overrides_the_number_of_people(db):
    user = User.objects.create(username="founder", can_create_projects=True)
    body = {"name": "A", "slug": "a", "people": 3, "reviewers_per_variant": 2}
    assert api(user).post("/api/v1/projects/", body, "json").json()["reviewers_per_variant"] == 2
