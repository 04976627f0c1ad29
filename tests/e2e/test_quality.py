"""A reviewer who passes everything, in the browser, with a real worker."""

from playwright.sync_api import expect

from spanlock.review import FIRST_REVIEWS
from tests.e2e.editing import expect_judging, press, row
from tests.e2e.projects import Project, all_pass, numbered
from tests.e2e.visitors import serious_faults

CASES = 9  # The first planted fault comes in the sixth review at the earliest, the ninth at latest.
SETTINGS = {"gold_share": 10, "gold_minimum": 1, "reviewers_per_variant": 1}


def test_passing_everything_ends_in_a_pause_that_the_admin_sees_and_lifts(embedded_server, visit):
    project = Project(embedded_server, numbered(CASES), **SETTINGS)
    for _ in range(CASES):
        project.annotate()
    project.wait_for("review", CASES)
    for _ in range(FIRST_REVIEWS):
        work = project.take("reviewer1", "review")
        project.hand_in("reviewer1", "review", work, all_pass(work))
    home = f"/projects/{project.slug}/"
    reviewer = visit(embedded_server, "reviewer1", f"{home}review/")
    expect_judging(reviewer)
    for _ in range(CASES):
        with reviewer.expect_response("**/submit/") as answer:
            press(reviewer, "F8", "Control+Enter")
        if not (work := answer.value.json().get("next")):
            break
        expect(row(reviewer, 1)).to_contain_text(work["variants"][0]["target"])
        expect_judging(reviewer)
    expect(reviewer.locator("main")).to_contain_text("Your work here is paused")

    admin = visit(embedded_server, "admin", home)
    admin.locator(".notice", has_text="paused for mistakes").get_by_role("link").click()
    misses = admin.locator(".revision")
    expect(misses).to_have_count(1)
    expect(misses.first).to_contain_text("Their verdict: passed")
    assert serious_faults(admin) == []
    admin.get_by_role("button", name="Let reviewer1 continue").click()
    expect(admin.locator("main")).to_contain_text("can work again")
    expect(misses).to_have_count(1)
    reviewer.reload()
    expect_judging(reviewer)
