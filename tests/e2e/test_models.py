"""Drafts, spares and live feedback in the browser, with a real worker and the demo's toy system."""

from playwright.sync_api import expect

from tests.e2e.editing import open_editor, press, row
from tests.e2e.projects import Project


def test_an_admin_presses_draft_and_an_annotator_swaps_one_for_a_spare(embedded_server, visit):
    project = Project(embedded_server)
    admin = visit(embedded_server, "admin", f"/{project.path}models/")
    admin.get_by_role("link", name="Add a writer model").click()
    admin.get_by_role("button", name="Save").click()
    admin.get_by_role("button", name="Write drafts").click()
    expect(admin.locator("#drafting")).to_contain_text("Every case already has drafts")

    page = open_editor(visit, project)
    expect(page.locator(".note", has_text="A program wrote it")).to_have_count(5)
    target = row(page, 1).locator(".target")
    before = target.text_content()
    press(page, "Alt+n")
    expect(target).not_to_have_text(before)
    shown = target.text_content()
    press(page, "Control+Enter")
    project.wait_for("review")
    (case,) = project.admin.ok("GET", f"{project.path}cases/")["results"]
    stored = project.stored(case["id"])[0]
    assert (f"Corrected sentence: {stored['target']}", stored["origin"]) == (shown, "synthetic")


def test_the_demo_shows_drafts_and_what_its_system_under_test_makes_of_them(full_server, visit):
    page = visit(full_server, "annotator1", "/projects/demo/annotate/")
    expect(page.locator(".note", has_text="A program wrote it")).to_have_count(5)
    expect(page.locator(".note", has_text="toy")).to_have_count(5)
    row(page, 1).locator(".word.lock ~ .word").first.click()
    page.keyboard.type("something")
    press(page, "Enter")
    expect(row(page, 1).locator(".note.breaks")).to_contain_text("vanished")
