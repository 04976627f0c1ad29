from spanlock_server.projects.models import Member
from spanlock_server.workflow.selectors.attention import notices
from spanlock_server.workflow.services import staffing
from tests.server.lab import PAIR, api, browser


def noticed(lab):
    return [notice.summary for notice in notices(lab.admin) if notice.code == "rejects_most"]


def test_an_admin_is_shown_who_rejects_everything_once_the_rounds_are_decided(lab):
    strict, lenient, _ = lab.reviewers
    for _ in lab.add_cases(*[PAIR] * 4):
        lab.annotate()
        lab.judge(strict, reject=range(5))
    for _ in range(4):
        assert noticed(lab) == []
        lab.judge(lenient)

    (summary,) = noticed(lab)
    assert summary.startswith(f"{strict} recently rejected")
    reviewers = api(lab.admin).get("/api/v1/projects/lab/quality/").json()["reviewers"]
    assert [len(reviewer["rejections"]) for reviewer in reviewers] == [20, 0, 0]
    assert "Not correct: Note on 4." in browser(lab.admin).get("/projects/lab/quality/").text

    for state in (Member.State.PAUSED, Member.State.ACTIVE):
        staffing.change_member(lab.admin, strict, state=state)
        assert noticed(lab) == []
