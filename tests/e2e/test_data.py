"""An admin takes sentences in and a release out, in the browser, with a real worker."""

from playwright.sync_api import expect

from tests.e2e.projects import Project, all_pass
from tests.server.files import FAULTY_M2, FLAWED, SOUND


def choose(page, label, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label(label, exact=True).set_input_files(file)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_an_admin_previews_imports_freezes_and_downloads(embedded_server, visit):
    home = f"/{Project(embedded_server, pairs=()).path}"
    page = visit(embedded_server, "admin", f"{home}corpora/")

    def sees(text):
        expect(page.get_by_text(text).first).to_be_visible()
        page.wait_for_load_state()

    choose(page, "File", "paper.pdf", "%PDF-1.7")
    press(page, "Upload and preview")
    sees("a PDF document")
    choose(page, "File", "essays.m2", FAULTY_M2)
    press(page, "Upload and preview")
    sees("essays.m2, line 12")
    page.get_by_label("Leave out sentences that cannot be read").check()
    page.get_by_label("Minimum errors per sentence").fill("1")
    press(page, "Update the preview")
    sees("Left out by the error filter")
    press(page, "Import")
    sees("Imported 2 cases")

    page.get_by_role("link", name="Import another corpus").click()
    choose(page, "File", "para.txt", SOUND + FLAWED)
    press(page, "Upload and preview")
    page.get_by_label("Variants that pass the checks").select_option("accepted")
    press(page, "Import")
    sees("Failed a check, sent to annotators")

    page.get_by_role("link", name="Releases").click()
    page.get_by_role("link", name="Load a benchmark").click()
    sees("terms of their own")
    page.go_back()
    page.get_by_role("link", name="Freeze a release").click()
    sees("Not complete: to annotate")
    page.get_by_label("Splits", exact=True).fill("0/0/1")
    press(page, "Freeze")
    sees("Frozen from this project")
    with page.expect_download() as download:
        page.get_by_role("link", name="para.txt", exact=True).click()
    assert download.value.path().read_text() == SOUND
    page.get_by_role("link", name="Releases").click()
    sees("export the whole project")


def test_a_double_click_or_a_reload_posts_a_form_once(embedded_server, visit):
    project = Project(embedded_server, pairs=())
    page = visit(embedded_server, "admin", f"/{project.path}corpora/")
    choose(page, "File", "para.txt", SOUND)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.get_by_role("button", name="Upload and preview").dblclick(delay=20)
    expect(page.get_by_label("Variants that pass the checks")).to_be_visible()
    assert len(posts) == 1

    page.goto(f"/{project.path}people/")
    page.locator("#invite_roles").get_by_label("Annotator").check()
    press(page, "Make invitation link")
    expect(page.get_by_label("It will not be shown again")).to_be_visible()
    page.wait_for_load_state()
    page.reload()
    assert len(posts) == 2


def test_a_double_click_adds_one_comment(embedded_server, visit):
    project = Project(embedded_server)
    project.annotate()
    project.wait_for("review")
    for reviewer, is_correct in [("reviewer1", True), ("reviewer2", False)]:
        work = project.take(reviewer, "review")
        body = all_pass(work)
        body["verdicts"][0]["correct"] = is_correct
        project.hand_in(reviewer, "review", work, body)
    page = visit(embedded_server, "reviewer3", f"/{project.path}adjudicate/")
    page.fill("#comment-form [name=text]", "Doubtful.")
    posts = []
    page.on("request", lambda request: request.url.endswith("/comments/") and posts.append(request))
    page.locator("#comment-form button").dblclick()
    expect(page.locator("#comments")).to_contain_text("Doubtful.")
    assert len(posts) == 1
    expect(page.locator("#comment-form[aria-busy]")).to_have_count(0)


def test_an_import_is_undone_from_its_page(embedded_server, visit):
    project = Project(embedded_server, pairs=())
    files = [("file", ("para.txt", SOUND))]
    corpus = project.admin.ok("POST", f"{project.path}corpora/", files=files)
    page = visit(embedded_server, "admin", f"/{project.path}corpora/{corpus['id']}/")
    page.get_by_text("Undo this import").click()
    press(page, "Delete 1 case")
    expect(page.get_by_text("was deleted")).to_be_visible()
    assert not any(project.stages().values())
