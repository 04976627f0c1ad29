"""Requests at the same instant, on PostgreSQL and on SQLite."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.e2e.projects import Project, all_pass, five_variants, numbered
from tests.services.server import Api

HIRE = """
import json
from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import create_token
names = [f"racer{number}" for number in range(8)]
print(json.dumps({n: create_token(User.objects.get_or_create(username=n)[0]) for n in names}))
"""


def at_once(*calls):
    barrier = threading.Barrier(len(calls))

    def run(call):
        barrier.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


@pytest.fixture(scope="module", params=["full_server", "embedded_server"])
def racers(request):
    server = request.getfixturevalue(request.param)
    return server, json.loads(server.python(HIRE))


def crew(racers, cases):
    server, tokens = racers
    project = Project(server, numbered(cases))
    for name in tokens:
        member = {"username": name, "roles": ["annotator", "reviewer"], "is_qualified": True}
        project.admin.ok("POST", f"{project.path}members/", json=member)
    return project, [Api(server.url, token) for token in tokens.values()]


def posts(clients, url, **options):
    return at_once(*(lambda client=client: client.post(url, **options) for client in clients))


def test_no_case_is_handed_out_twice_and_none_is_withheld(racers):
    project, clients = crew(racers, 5)
    answers = posts(clients, f"{project.path}annotations/next/")
    assert sorted(answer.status_code for answer in answers) == [200] * 5 + [204] * 3
    assert len({answer.json()["case"] for answer in answers if answer.content}) == 5


def test_one_person_in_many_tabs_gets_one_case_and_submits_it_once(racers):
    project, _ = crew(racers, 5)
    tabs = [project.server.api("annotator1") for _ in range(6)]
    (pk,) = {answer.json()["id"] for answer in posts(tabs, f"{project.path}annotations/next/")}
    case = project.take("annotator1", "annotation")["case"]
    answers = posts(tabs, f"annotations/{pk}/submit/", json=five_variants())
    assert {answer.status_code for answer in answers} == {200}
    assert len(project.admin.ok("GET", f"cases/{case}/")["rounds"]) == 1


def test_of_two_drafts_from_one_version_one_wins(racers):
    project, _ = crew(racers, 1)
    url = f"annotations/{project.take('annotator1', 'annotation')['id']}/draft/"
    saves = (
        lambda draft=draft, tab=project.server.api("annotator1"): tab.put(  # noqa: B008
            url, json={"draft": [draft], "version": 0}
        )
        for draft in five_variants()["variants"]
    )
    assert sorted(answer.status_code for answer in at_once(*saves)) == [200] + [409] * 4


def test_a_crowd_gives_each_case_exactly_two_reviews_and_loses_no_verdict(racers):
    project, clients = crew(racers, 6)
    for _ in range(6):
        project.annotate()
    project.wait_for("review", 6)

    def review_all(client):
        done = 0
        while work := client.ok("POST", f"{project.path}reviews/next/"):
            client.ok("POST", f"reviews/{work['id']}/submit/", json=all_pass(work))
            done += 1
        return done

    assert sum(at_once(*(lambda client=client: review_all(client) for client in clients))) == 12
    stats = project.admin.ok("GET", f"{project.path}stats/")
    assert (stats["complete"], stats["agreement"]["correctness"]["variants"]) == (6, 30)
