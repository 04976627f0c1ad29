"""A model's run in a browser, with a real server and worker, and endpoints on loopback."""

import itertools
import json
import threading

from playwright.sync_api import expect

from tests.server.evaluation.endpoint import Endpoint, mend
from tests.services.programs import ROOT
from tests.services.server import Server

KEY = "sk-for-the-tests-0123456789"
SET_UP = f"""
import json, sys
sys.path.append({str(ROOT)!r})
from spanlock_server.accounts.services import make_demo_link
from tests.server.evaluation.bench import make_release
from tests.server.lab import Lab
lab, links = Lab(), {{}}
for name, member in [("admin", lab.admin), ("researcher", lab.researcher)]:
    member.user.is_demo = True
    links[name] = f"/sign-in/{{make_demo_link(member.user)}}/"
print(json.dumps([make_release(lab.project).pk, links]))
"""


def set_up(server, script=SET_UP):
    """Give the server its people and a release, and return the release's id."""
    release, paths = json.loads(server.python(script))
    server.sign_in_links = {name: server.url + path for name, path in paths.items()}
    return release


def submit(page, release, name, endpoint):
    page.goto(f"/releases/{release}/submit/model/")
    page.get_by_label("Model", exact=True).fill("openai:tiny")
    page.get_by_label("Endpoint").fill(endpoint.origin)
    page.get_by_label("API key").fill(KEY)
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Run and score").click()


def test_a_run_passes_a_silent_one_fails_and_resumes(visit, tmp_path):
    ended, numbers = threading.Event(), itertools.count()
    with Endpoint() as hanging, Endpoint() as paid:
        hanging.answer = lambda *request: ended.wait(300) and mend(*request)
        paid.answer = lambda *request: (
            mend(*request) if next(numbers) < 55 else (402, {"error": "No credits."}, {})
        )
        hosts = f"{hanging.origin},{paid.origin}"
        with Server(tmp_path, SPANLOCK_ENDPOINT_HOSTS=hosts) as server:
            release = set_up(server)
            first, page = visit(server, "admin"), visit(server, "researcher")
            submit(first, release, "Hanging", hanging)
            expect(first.get_by_text("Running the model: 0 of 72")).to_be_visible()
            submit(page, release, "Paid", paid)
            expect(page.get_by_text("55 of 72 answers are saved")).to_be_visible()

            first.context.clear_cookies()
            expect(first.get_by_role("button", name="Sign in")).to_be_visible()
            assert "/sign-in/?next=/submissions/" in first.url
            assert len(hanging.requests) == 1
            ended.set()

            paid.answer, paid.requests = mend, []
            page.get_by_label("API key").fill(KEY)
            page.get_by_role("button", name="Resume").click()
            expect(page.get_by_text("Published", exact=True)).to_be_visible()
            assert len(paid.requests) == 17

            page.set_viewport_size({"width": 375, "height": 700})
            page.goto(f"/releases/{release}/leaderboard/")
            expect(page.get_by_role("rowheader", name="Paid")).to_be_visible()
            assert page.locator(".standings").bounding_box()["width"] <= 375
