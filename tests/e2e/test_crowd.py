"""A study in the browser, with a stand-in for the platform on loopback."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
from playwright.sync_api import expect

from tests.e2e.editing import expect_inserted, expect_saved, press, replace
from tests.e2e.projects import Project, numbered


class Platform(BaseHTTPRequestHandler):
    """`/start/ID` sends a worker to the study. Any other address is where they come back to."""

    def do_GET(self):
        starts, id = self.path.startswith("/start/"), self.path.rpartition("/")[2]
        self.send_response(302 if starts else 200)
        link = self.server.link.replace("{{%PROLIFIC_PID%}}", id)
        self.send_header("Location", re.sub(r"\{\{%\w+%\}\}", f"x{id}", link))
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def platform():
    with ThreadingHTTPServer(("127.0.0.1", 0), Platform, bind_and_activate=False) as server:
        server.request_queue_size = 128
        server.server_bind()
        server.server_activate()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def publish(project, platform, places, cases=2):
    body = {"name": "Rewriting", "role": "annotator", "places": places, "cases_per_person": cases}
    body["return_url"] = f"{platform.url}/complete?cc={{code}}"
    study = project.admin.ok("POST", f"{project.path}studies/", json=body)
    platform.link = study["platform_link"]
    return study


def test_a_worker_goes_from_the_platform_to_the_code_and_back(embedded_server, visit, platform):
    project = Project(embedded_server, numbered(3), variants_per_case=1)
    study = publish(project, platform, 1)
    page = visit(embedded_server, None, f"{platform.url}/start/5f1a")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Continue to the test").click()
    answers = embedded_server.python(
        "from spanlock_server.projects.models import Question\n"
        f"for it in Question.objects.filter(project__slug='{project.slug}'):"
        " print(it.pk, it.answer)"
    )
    for pk, answer in map(str.split, answers.splitlines()):
        for choice in page.locator(f"input[name='{pk}'][value='{answer}']").all():
            choice.check()
    page.keyboard.type("I am not sure\n")
    page.get_by_role("button", name="Submit").focus()
    page.keyboard.type("at all\n")
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("link", name="Go to your work").click()
    expect(page.locator("#title")).to_have_text("Case 1 of 2")
    replace(page, 1, "friend", "teacher")
    expect_saved(page)

    context = page.context
    page.close()
    page = context.new_page()
    page.goto(f"{platform.url}/start/5f1a")
    expect_inserted(page, 1, "teacher")
    press(page, "Control+Enter")
    expect(page.locator("#title")).to_have_text("Case 2 of 2")
    replace(page, 1, "friend", "cousin")
    press(page, "Control+Enter")
    page.get_by_role("link", name="Return to the platform").click()
    expect(page).to_have_url(f"{platform.url}/complete?cc={study['code_completed']}")


def test_a_worker_with_a_chinese_browser_goes_from_consent_to_a_submitted_case(
    embedded_server, visit, platform
):
    project = Project(embedded_server, variants_per_case=1, requires_qualification=False)
    study = publish(project, platform, 1, cases=1)
    page = visit(
        embedded_server, None, f"{platform.url}/start/5f1d", practises=True, locale="zh-CN"
    )

    def english():
        """The words on the page that are no key's name and no part of a learner's sentence."""
        shown = page.evaluate(
            """() => {
                const copy = document.body.cloneNode(true);
                const others = "[lang], kbd, noscript, script, .prose, #code";
                for (const element of copy.querySelectorAll(others)) element.remove();
                return copy.textContent;
            }"""
        )
        return set(re.findall("[A-Za-z]{3,}", shown)) - {"Spanlock", "Rewriting", "Mac"}

    expect(page.locator("#terms")).to_contain_text("总共约 6 分钟")
    assert english() == set()
    page.get_by_role("button", name="我同意").click()
    expect(page.get_by_role("heading", name="要写什么")).to_be_visible()
    page.get_by_role("button", name="开始").click()
    expect(page.locator("#how p:visible")).to_contain_text("替换")
    page.get_by_role("button", name="跳过练习").click()
    expect(page.locator("#title")).to_contain_text("第 1 题")
    assert english() == set()
    replace(page, 1, "friend", "teacher")
    press(page, "Control+Enter")
    expect(page.locator("#code")).to_have_text(study["code_completed"])
    assert english() == set()
    project.wait_for("review")


def test_closing_a_study_takes_a_worker_in_the_editor_to_a_code(embedded_server, visit, platform):
    project = Project(embedded_server, variants_per_case=1, requires_qualification=False)
    study = publish(project, platform, 1)
    page = visit(embedded_server, None, f"{platform.url}/start/5f1b")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Begin").click()
    expect(page.locator("#title")).to_have_text("Case 1 of 2")
    project.admin.ok("PATCH", f"{project.path}studies/{study['id']}/", json={"state": "closed"})
    replace(page, 1, "friend", "teacher")
    expect(page.locator("#code")).to_have_text(study["code_no_work"])


def test_a_worker_who_is_let_back_in_skips_a_case_for_good(embedded_server, visit, platform):
    project = Project(embedded_server, numbered(2), requires_qualification=False)
    study = publish(project, platform, 1, cases=5)
    visit(embedded_server, None, f"{platform.url}/start/5f1c").get_by_text("I agree").click()
    admin = visit(embedded_server, "admin", f"/{project.path}studies/{study['id']}/")
    admin.get_by_role("link", name="Make a sign-in link").click()
    admin.get_by_role("button", name="Create the link").click()
    page = visit(embedded_server, None, admin.locator("#link").input_value())
    page.get_by_role("button", name="Continue in this browser").click()
    page.get_by_role("button", name="Begin").click()
    expect(page.locator("#title")).to_have_text("Case 1 of 5")
    page.locator("#skip").click()
    expect(page.locator("#happened")).to_have_text(
        "You skipped the previous case. Someone else will get it."
    )


def test_fifty_workers_who_arrive_at_once_take_exactly_thirty_places(either_server, platform):
    project = Project(either_server)
    study, together = publish(project, platform, 30), threading.Barrier(50)

    def arrive(number):
        with requests.Session() as session:
            session.trust_env = False
            page = session.get(f"{platform.url}/start/w{number}")
            body = {"csrfmiddlewaretoken": session.cookies["spanlock_csrf"], "consent": "yes"}
            together.wait(60)
            return session.post(page.url, body).status_code

    with ThreadPoolExecutor(50) as pool:
        assert sorted(pool.map(arrive, range(50))) == [200] * 30 + [409] * 20
    workers = project.admin.ok("GET", f"{project.path}studies/{study['id']}/workers/")["workers"]
    assert len({worker["id"] for worker in workers}) == 30
