import csv
import io
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from spanlock.cases import Pair
from spanlock_server.projects.models import Role
from spanlock_server.reminders.selectors import waiting
from spanlock_server.web import pages
from spanlock_server.workflow.models import Assignment
from spanlock_server.workflow.selectors import mix
from spanlock_server.workflow.selectors.progress import progress
from spanlock_server.workflow.services import staffing
from tests.server.lab import PAIR, api, browser, swaps


@pytest.fixture
def stats(lab):
    """One case adjudicated, one complete in its second round, and two to do."""
    lab.adjudicated_case()
    lab.add_case()
    lab.annotate()
    lab.review(reject=[0])
    lab.annotate(swaps(["cat"]))
    lab.review()
    lab.add_cases(PAIR, Pair("A plain one .", "A plain one ."))
    return api(lab.admin).get("/api/v1/projects/lab/stats/").json()


def test_progress_and_acceptance_are_counted(stats):
    assert (stats["cases"], stats["complete"], stats["stages"]["open"], stats["pace"]) == (
        4,
        2,
        2,
        2,
    )
    assert stats["expected_finish"] == str(timezone.localdate() + timedelta(days=1))
    assert {key: share["rate"] for key, share in stats["rounds"].items()} == {"1": 0.9, "2": 1}
    volumes = [
        (row["annotations"], row["reviews"], row["adjudications"]) for row in stats["people"]
    ]
    assert volumes == [(3, 0, 0), (0, 0, 0), (0, 3, 0), (0, 3, 0), (0, 0, 1)]
    assert stats["mix"]["action"] == {"replace": 10, "insert": 0, "delete": 0, "surround": 0}


def test_the_pace_is_over_the_days_since_work_began_and_at_most_seven(lab):
    lab.complete_case()
    for days_ago, pace in ((3, 1 / 4), (30, 1 / 7)):
        began = timezone.now() - timedelta(days=days_ago)
        Assignment.objects.filter(kind="annotation").update(touched_at=began)
        assert progress(lab.project).pace == pace


def test_agreement_is_over_blind_verdicts_and_explains_what_is_undefined(stats):
    # Eleven variants: nine pass twice, one is split, and one fails twice. So 19 ayes and 3 noes.
    correctness, faithfulness = stats["agreement"].values()
    assert correctness["raw"] == pytest.approx(10 / 11)
    assert correctness["alpha"] == pytest.approx(1 - 21 / (19 * 3))
    assert faithfulness["alpha"] is None
    assert "Every verdict is the same" in faithfulness["undefined"]
    assert [pair["reviewers"] for pair in stats["pairs"]] == [["lab-reviewer1", "lab-reviewer2"]]


def test_a_name_stays_text_in_a_spreadsheet(lab, stats):
    lab.annotator.user.username = "+SUM"
    lab.annotator.user.save()
    text = browser(lab.admin).get("/projects/lab/tables/people.csv").content.decode("utf-8-sig")
    first = next(csv.DictReader(io.StringIO(text)))
    assert (first["name"], first["annotations"], first["acceptance"]) == ("'+SUM", "3", "0.9091")


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("q=PLAIN", 1),
        ("q=%25", 0),
        ("stage=complete", 2),
        ("only=adjudicated", 1),
        ("only=error-free", 1),
    ],
)
def test_the_browser_filters_cases(lab, stats, query, count):
    assert api(lab.admin).get(f"/api/v1/projects/lab/cases/?{query}").json()["count"] == count


def test_a_history_has_every_revision_verdict_and_event(lab):
    case = lab.adjudicated_case()
    history = api(lab.admin).get(f"/api/v1/cases/{case.pk}/").json()
    first = history["rounds"][0]["variants"][0]
    assert [verdict["kind"] for verdict in first["verdicts"]] == [
        "review",
        "review",
        "adjudication",
    ]
    verbs = [event["verb"] for event in history["events"]]
    assert verbs[:3] == ["annotation.leased", "annotation.submitted", "check.passed"]
    assert verbs[-1] == "case.completed"


def test_an_admin_who_reviews_stays_blind_to_an_open_round(lab):
    staffing.change_member(lab.admin, lab.admin, roles=[Role.ADMIN, Role.REVIEWER])
    lab.add_case()
    lab.annotate()
    case = lab.judge(lab.reviewers[0], reject=[0])
    assert "Note on" not in api(lab.admin).get(f"/api/v1/cases/{case.pk}/").text


def test_the_hint_names_what_the_project_lacks(lab, stats, monkeypatch):
    monkeypatch.setattr(mix, "ENOUGH_TO_TELL", 10)
    mix.cache.clear()
    hint = api(lab.annotator).get("/api/v1/projects/lab/standing/").json()["hint"]
    assert hint == "The project needs more deletions (0% of edits so far)."


def test_a_new_project_shows_its_next_steps_and_no_alarm(lab):
    admin = browser(lab.admin)
    assert "their corrections</a>" in admin.get("/projects/lab/").text
    lab.project.members.exclude(pk=lab.admin.pk).update(state="removed")
    lab.add_cases(PAIR, PAIR)
    page = admin.get("/projects/lab/").text
    assert "2 cases are ready for annotation. Next, add annotators" in page
    for noise in ("Nobody can", "Agreement", "Expected finish", "per round"):
        assert noise not in page
    assert waiting(lab.admin) == []
    assert "attention" not in admin.get("/").text


def test_someone_who_has_yet_to_take_the_test_is_an_alarm_only_without_attempts(lab):
    lab.project.members.filter(is_reviewer=True).update(is_qualified=False)
    lab.add_case()
    lab.annotate()
    page = browser(lab.admin).get("/projects/lab/").text
    assert "passes the qualification test: lab-reviewer1" in page
    assert ("Nobody can" in page, waiting(lab.admin)) == (False, [])
    lab.project.members.update(attempts_allowed=0)
    assert "Nobody can review 1 case" in browser(lab.admin).get("/projects/lab/").text
    assert [item.count for item in waiting(lab.admin)] == [1]


@pytest.mark.parametrize(
    "url",
    [
        "/",
        "/projects/lab/",
        "/projects/lab/cases/",
        "/projects/lab/people/",
        "/projects/lab/quality/",
        "/api/v1/projects/lab/cases/",
        "/api/v1/projects/lab/members/",
        "/api/v1/projects/lab/stats/",
    ],
)
def test_a_list_makes_no_more_queries_when_it_is_longer(lab, url):
    page, counts = browser(lab.admin), []
    for number in range(2):
        lab.adjudicated_case()
        lab.person(f"another{number}", Role.REVIEWER)
        with CaptureQueriesContext(connection) as queries:
            assert page.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[1] <= counts[0]


@pytest.mark.parametrize("url", ["", "people/", "quality/"])
def test_people_are_paged_and_the_file_has_them_all(lab, stats, monkeypatch, url):
    monkeypatch.setattr(pages, "PAGE_SIZE", 2)
    page, (first, *_, last) = browser(lab.admin), lab.reviewers
    links = [f'/people/{member.pk}/"' for member in (first, last)]
    texts = [page.get(f"/projects/lab/{url}?page={number}").text for number in range(1, 10)]
    assert links[1] not in texts[0]
    assert all(link in "".join(texts) for link in links)
    assert f'"{last}",' in page.get("/projects/lab/tables/people.csv").getvalue().decode()


def test_a_negative_figure_stays_a_number_in_a_spreadsheet(lab):
    lab.add_case()
    lab.annotate()
    lab.judge(lab.reviewers[0], reject=[0])
    lab.judge(lab.reviewers[1], reject=[1])
    for name, column, expected in [("agreement", 1, -0.125), ("pairs", 3, -0.25)]:
        text = (
            browser(lab.admin).get(f"/projects/lab/tables/{name}.csv").content.decode("utf-8-sig")
        )
        rows = list(csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC))
        assert rows[1][column] == expected
