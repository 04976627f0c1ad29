"""axe-core on every page, in light and in dark.

The pages come from `routes.PAGES` and the URL configuration, so a new one cannot be forgotten.
"""

import json
import re
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import resolve
from playwright.sync_api import expect

from spanlock.scoring import render_html, score
from spanlock_server.web.urls import urlpatterns
from tests.e2e.visitors import serious_faults
from tests.server.evaluation.bench import CASES, brittle, lines_of
from tests.server.evaluation.endpoint import Endpoint
from tests.server.routes import PAGES
from tests.services.programs import ROOT
from tests.services.server import Server

BUILD = f"""
import json, sys
sys.path.append({str(ROOT)!r})
from tests.e2e.states import build
print(json.dumps(build()))
"""
# These routes send a file or a part of a page, or they act and then redirect.
NO_PAGE = {
    *("export-project", "javascript-catalog", "release-file", "submission-status", "table"),
    *("cancel-import", "cancel-submission", "demo-sign-in", "discard-corpus", "discard-release"),
    *("dismiss-job", "grant-attempt", "publish-submission", "rescore", "resume", "retry-job"),
    *("resume-submission", "revoke-invitation", "revoke-token", "set_language", "sign-out"),
    *("stop-drafting", "try-model"),
}
# States that `World` does not show, by who sees them.
STATES = {
    "admin": [
        "/projects/lab/",
        "/projects/lab/releases/{release}/",
        "/projects/lab/corpora/{faulty_corpus}/",
        "/projects/lab/corpora/{running_import}/",
        "/projects/lab/corpora/{imported_corpus}/",
        "/projects/lab/corpora/{imported_corpus}/undo/",
        "/projects/lab/releases/{running_release}/",
        "/projects/lab/releases/{hidden_release}/",
        "/projects/lab/models/new/reviewer/",
        "/projects/lab/models/new/writer/",
    ],
    "researcher": [
        "/projects/lab/",
        "/releases/{split_release}/leaderboard/?figures=all",
        "/releases/{split_release}/leaderboard/hardest/",
        "/releases/{split_release}/leaderboard/bundle/",
        "/submissions/{running_entry}/",
        "/submissions/{failed_entry}/",
        "/submissions/{brittle}/",
        "/submissions/{brittle}/cases/",
        "/submissions/{brittle}/compare/?other={memoriser}",
    ],
    "annotator": ["/projects/lab/"],
    "new admin": ["/projects/filled/"],
    "candidate": ["/projects/filled/"],
}


class Tour:
    """Checks pages, and remembers their faults and their routes."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.sessions, self.objects = {}, {}
        self.faults, self.routes = [], set()

    def open(self, person, path, status=200):
        self.page.context.clear_cookies()
        if person != "stranger":
            cookie = {"name": settings.SESSION_COOKIE_NAME, "value": self.sessions[person]}
            self.page.context.add_cookies([{**cookie, "url": self.server.url}])
        assert self.page.goto(path.format(**self.objects)).status == status, (person, path)

    def check(self):
        """After a redirect, only the page that is shown counts as checked."""
        self.faults += serious_faults(self.page)
        self.routes.add(route_of(self.page.url))

    def submit(self, button):
        """Press the button of a form, and check the page that follows."""
        with self.page.expect_navigation() as answer:
            self.page.locator(button).first.click()
        self.check()
        self.routes.add(route_of(answer.value.url))  # After a POST, a script changes `page.url`.


def route_of(url):
    return resolve(urlsplit(url).path).url_name


def route_names(patterns):
    for it in patterns:
        yield from route_names(it.url_patterns) if hasattr(it, "url_patterns") else [it.name]


def check_work(tour):
    for person, path in [
        ("annotator", "annotate"),
        ("reviewer", "review"),
        ("reviewer", "adjudicate"),
    ]:
        tour.open(person, f"/projects/lab/{path}/")
        expect(tour.page.locator(".variant.active")).to_be_visible()
        tour.check()
        for dialog in tour.page.locator("dialog").all():
            dialog.evaluate("it => it.showModal()")
            tour.check()
            dialog.evaluate("it => it.close()")


def check_a_workers_way(tour):
    tour.open("stranger", "/studies/{new_study_link}/?PROLIFIC_PID=new")
    tour.check()
    tour.submit("button[value=yes]")
    tour.submit("main button.primary")
    for question in tour.page.locator("#test fieldset").all():
        question.get_by_role("radio").first.check()
    tour.submit("#test button")
    tour.open("stranger", "/studies/{new_study_link}/?PROLIFIC_PID=other")
    tour.submit("button[value=no]")
    tour.open("stranger", "/studies/{study_link}/{readmission}/?PROLIFIC_PID=first")
    tour.check()


def check_answers_to_forms(tour):
    for person, path, button in [
        ("admin", "/projects/lab/people/{member}/", "form[action$='/reset-link/'] button"),
        ("admin", "/projects/lab/releases/{hidden_release}/", ".card [action$='/hide/'] button"),
        ("researcher", "/tokens/", "main button.primary"),
    ]:
        tour.open(person, path)
        tour.submit(button)
    tour.open("stranger", "/sign-in/")
    tour.page.locator("[name=username]").fill("nobody")
    tour.page.locator("[name=password]").fill("wrong")
    tour.submit("main button.primary")


def check_other_routes(tour):
    for methods, path, people in PAGES:
        if "GET" in methods and route_of(path.format(**tour.objects)) not in tour.routes | NO_PAGE:
            tour.open(next((it for it in ("stranger", "admin") if it in people), min(people)), path)
            tour.check()


def check_api_reference(tour):
    tour.open("stranger", "/api/v1/docs/")
    tour.page.locator(".opblock-post .opblock-summary-control").first.click()
    expect(tour.page.locator(".responses-table")).to_be_visible()
    tour.check()


def check_error_pages(tour):
    for path, status in [("/nowhere/", 404), ("/new-project/", 403), ("/sign-in/used/", 400)]:
        tour.open("annotator", path, status)
        tour.faults += serious_faults(tour.page)


def test_no_page_has_a_serious_fault(visit, tmp_path):
    with Endpoint() as allowed, Server(tmp_path, SPANLOCK_ENDPOINT_HOSTS=allowed.origin) as server:
        first_link = re.search(r"/setup/\S+", server.log.read_text())[0]
        tour = Tour(visit(server, None, first_link, practises=True), server)
        tour.check()
        tour.sessions, tour.objects = json.loads(server.python(BUILD))
        for person, paths in STATES.items():
            for path in paths:
                tour.open(person, path)
                tour.check()
        check_work(tour)
        check_a_workers_way(tour)
        check_other_routes(tour)
        check_answers_to_forms(tour)
        check_error_pages(tour)
        check_api_reference(tour)
    assert tour.faults == []
    assert tour.routes == {*route_names(urlpatterns), "docs"} - NO_PAGE


def test_the_html_report_has_no_serious_fault(chromium):
    report = score(CASES, lines_of(brittle), explain=True)
    with chromium.new_page() as page:
        page.set_content(render_html(report, "Brittle"))
        expect(page.get_by_role("article")).to_have_count(6)
        assert serious_faults(page) == []
