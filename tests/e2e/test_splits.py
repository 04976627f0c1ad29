"""From a test split's inputs to its tables, in a browser, while the leaderboard polls."""

import subprocess
import sys
import threading

from playwright.sync_api import expect

from tests.e2e.test_model_runs import SET_UP, set_up, submit
from tests.e2e.test_researcher import written
from tests.server.evaluation.bench import SPLIT_CASES, lines_of, memoriser
from tests.server.evaluation.endpoint import Endpoint, mend
from tests.services.server import Server

WITH_SPLITS = SET_UP.replace("import make_release", "import SPLIT_CASES, make_release").replace(
    "make_release(lab.project)", "make_release(lab.project, SPLIT_CASES)"
)


def test_a_test_split_is_ranked_and_ticks_outlast_the_poll(visit, tmp_path):
    released = threading.Event()
    with Endpoint() as slow, Server(tmp_path, SPANLOCK_ENDPOINT_HOSTS=slow.origin) as server:
        slow.answer = lambda *request: released.wait(300) and mend(*request)
        release = set_up(server, WITH_SPLITS)
        page = visit(server, "researcher", f"/releases/{release}/submit/")
        page.get_by_role("link", name="Downloads").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="test-input.txt").click()
        sources = download.value.path().read_text()
        mended = sources.replace(" go ", " goes ").splitlines()
        page.get_by_role("link", name="Submit a system").click()
        page.get_by_label("Name").fill("Verbs")
        page.get_by_label("Predictions", exact=True).set_input_files(
            written(tmp_path / "a.txt", mended)
        )
        page.get_by_role("button", name="Upload and score").click()
        expect(page.get_by_role("link", name="Compare")).to_be_visible()
        expect(page.get_by_text("7 cases, 35 variants")).to_be_visible()

        page.goto("/tokens/")
        page.get_by_role("button", name="Create a token").click()
        token = page.get_by_label("Copy your new token").input_value()
        command = [sys.executable, "-c", "from spanlock.cli.main import main; main()", "submit"]
        command += [written(tmp_path / "Memoriser.txt", lines_of(memoriser, SPLIT_CASES))]
        settings = {"SPANLOCK_SERVER": server.url, "SPANLOCK_TOKEN": token, "no_proxy": "*"}
        printed = subprocess.check_output(
            [*command, f"--release={release}"], env=server.env | settings, text=True
        )
        assert printed.split()[:5] == ["Split", "test", "F0.5,", "original", "66.67"]

        submit(page, release, "Slow", slow)
        expect(page.get_by_text("Running the model: 0 of 42")).to_be_visible()
        page.get_by_role("link", name="Leaderboard of").click()
        expect(page.get_by_role("rowheader")).to_contain_text(["Verbs", "Memoriser", "Identity"])
        page.get_by_label("Include Memoriser").uncheck()
        page.get_by_label("Include Identity baseline").check()
        released.set()
        expect(page.get_by_label("Include Slow")).not_to_be_checked()
        expect(page.get_by_label("Include Identity baseline")).to_be_focused()
        page.get_by_role("button", name="Tables and figures").click()
        expect(page.get_by_role("link", name="Download", exact=True)).to_be_visible()
        expect(page.locator("#bundle li")).to_have_text(["Verbs", "Identity baseline"])

        page.get_by_role("link", name="Leaderboard", exact=True).click()
        page.get_by_role("link", name="train, 4 cases").click()
        page.get_by_role("link", name="Memoriser").click()
        page.get_by_role("link", name="Cases", exact=True).click()
        page.get_by_role("button", name="Filter").click()
        expect(page.get_by_role("article")).to_have_count(4)
