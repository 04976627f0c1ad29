"""One case through the whole loop, in the browser, with a real worker.

The tutorial's test takes the short way through it on SQLite.
"""

import json
import re

from playwright.sync_api import expect

from tests.e2e.editing import expect_judging, press, replace, row
from tests.e2e.projects import NOUNS, SOURCE, STAFF

M2 = f"""S {SOURCE}
A 2 3|||R:VERB:SVA|||goes|||REQUIRED|||-NONE-|||0
A 4 4|||M:DET|||the|||REQUIRED|||-NONE-|||0
"""
HOME = "/projects/the-loop/"


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def download(page, name):
    with page.expect_download() as started:
        click(page, name, "link")
    return started.value.path().read_text(encoding="utf-8")


def set_up(admin):
    click(admin, "New project", "link")
    admin.get_by_label("Name", exact=True).fill("The loop")
    admin.get_by_label("Four or more").check()
    click(admin, "Create project")
    click(admin, "Settings", "link")
    group = admin.locator("summary", has_text="Time limits")
    minutes = admin.get_by_label("Time limit per case")
    group.press("Enter")
    minutes.fill("-1")
    group.press("Enter")
    click(admin, "Save settings")
    expect(admin.locator("main")).to_contain_text("Nothing was saved")
    minutes.fill("90")  # Its group has opened, for the error.
    press(admin, "Enter")
    expect(group).to_contain_text("1 changed from the default")
    click(admin, "Team", "link")
    for username, role in STAFF.items():
        form = admin.locator("form", has_text="Add someone who has an account")
        form.get_by_label("Username").fill(username)
        form.get_by_label(role.title()).check()
        form.get_by_label("Qualified").check()
        click(admin, "Add to project")
    click(admin, "Data", "link")
    admin.set_input_files("[name=file]", text_file("one.m2", M2))
    click(admin, "Upload and preview")
    click(admin, "Import")


def judge(page, *keys):
    """Wait for work, press these keys or type these reasons, and submit."""
    expect_judging(page)
    for key in keys:
        (page.keyboard.type if " " in key else page.keyboard.press)(key)
    press(page, "Control+Enter")
    expect(page.locator("#empty")).to_be_visible()


def test_a_case_goes_from_import_to_the_leaderboard(visit, full_server):
    def page_of(username, path):
        return visit(full_server, username, HOME + path)

    admin = visit(full_server, "admin")
    set_up(admin)

    annotator = page_of("annotator1", "annotate/")
    expect(annotator.locator("#original .lock")).to_contain_text(["goes", "the"])
    for number, noun in enumerate(NOUNS, start=1):
        replace(annotator, number, "friend", noun)
    press(annotator, "Control+Enter")
    expect(annotator.locator("#empty")).to_be_visible()

    # Both reviewers reject the first variant, and only one of them the second.
    first, second = (page_of(name, "review/") for name in ("reviewer1", "reviewer2"))
    judge(first, "F2", "Choose another noun.", "ArrowDown", "Shift+F2", "I doubt it.", "F8")
    judge(second, "Not this noun.", "F2", "F8")

    adjudicator = page_of("reviewer3", "adjudicate/")
    expect(adjudicator.locator(".given")).to_contain_text("I doubt it.")
    expect(adjudicator.locator(".variant .index")).to_have_text(["2"])
    judge(adjudicator, "Shift+F8", "The errors are unchanged.")

    expect(row(annotator, 1)).to_contain_text("Choose another noun.")
    expect(annotator.locator(".variant.accepted")).to_have_count(4)
    annotator.keyboard.type("aunt")
    press(annotator, "Control+Enter")
    for reviewer in (first, second):
        reviewer.reload()
        judge(reviewer, "F8")

    admin.goto(HOME + "releases/")
    click(admin, "Freeze a release", "link")
    admin.get_by_role("button", name=re.compile("Freeze")).click()
    assert download(admin, "para.txt").splitlines()[2:4] == [
        "A1-S My brother go to library with his old aunt .",
        "A1-T My brother goes to the library with his old aunt .",
    ]
    variants = json.loads(download(admin, "cases.jsonl"))["variants"]
    stories = [(item["provenance"]["round"], item["provenance"]["approval"]) for item in variants]
    assert stories == [(2, "reviewed"), (1, "adjudicated"), *[(1, "reviewed")] * 3]

    researcher = page_of("researcher", "")
    click(researcher, "The loop 1.0", "link")
    inputs = download(researcher, "input.txt").splitlines()
    # Right on the verb but for the last variant, and never on the article.
    predictions = [line.replace(" go ", " goes ") for line in inputs[:5]] + inputs[5:]
    click(researcher, "Submit a system", "link")
    researcher.set_input_files("[name=file]", text_file("out.txt", "\n".join(predictions)))
    researcher.get_by_label("Name").fill("Verbs only")
    press(researcher, "Enter")
    expect(researcher.locator(".figures")).to_contain_text("83.33")
    researcher.get_by_role("link", name="Leaderboard of").click()
    entry = researcher.get_by_role("row", name="Verbs only")
    expect(entry).to_contain_text(re.compile(r"83\.33.*80\.00", re.DOTALL))
