"""The tutorial, from its own text. It needs a server without accounts, so it runs first.

Each step takes the page's bold labels and its `code` in order. One more or one fewer fails.
"""

import re
import subprocess

from playwright.sync_api import expect

from tests.e2e.editing import expect_judging, press, replace, row
from tests.manual.pages import TUTORIAL, blocks
from tests.manual.running import STRICT, check_output


class Step:
    def __init__(self, section):
        heading, _, text = section.partition("\n")
        self.blocks = [block for block in blocks(TUTORIAL) if block.heading == heading]
        self.table = [line for line in text.splitlines() if line.startswith("| ")][1:]
        self.text = " ".join(re.sub(r"(?ms)^```.*?^```|^\|[^\n]*", "", text).split())
        self.labels = re.findall(r"\*\*(.+?)\*\*", self.text)
        self.code = re.findall(r"`(.+?)`", self.text)

    def says(self, pattern):
        return re.search(pattern, self.text)[1]


def click(page, *names):
    for name in names:
        button, link = (page.get_by_role(it, name=name, exact=True) for it in ("button", "link"))
        button.or_(link).first.click()


def keys(text):
    return text.replace("Ctrl ", "Control+")


def sign_up(page, username, button):
    page.get_by_label("Username").fill(username)
    for name in ("password1", "password2"):
        page.locator(f"[name={name}]").fill("seven tall lanterns")
    click(page, button)


def create_project(step, page):
    new, alone, team, create, settings, variants, test, save, _, people, role, save_role = (
        step.labels
    )
    name, username = step.code
    click(page, new)
    page.get_by_role("textbox", name="Name", exact=True).fill(name)
    for size in (alone, team):
        page.get_by_role("radio", name=re.compile(rf"^{size}\b")).check()
    click(page, create, settings)
    page.get_by_label(variants).fill(step.says(r"\*\* to (\d+)"))
    page.get_by_label(test).uncheck()
    click(page, save, people)
    page.get_by_role("main").get_by_role("link", name=username).click()
    page.get_by_label(role).check()
    click(page, save_role)


def import_corpus(step, page, folder):
    corpora, upload, _, start = step.labels
    (corpus,), (name, error) = step.blocks, step.code
    (folder / name).write_text(corpus.text)
    click(page, corpora)
    page.set_input_files("[name=file]", folder / name)
    click(page, upload)
    shown = r"\s*→?\s*".join(error.split(" → "))
    expect(page.get_by_role("main")).to_contain_text(re.compile(shown))
    click(page, start)
    expect(page.get_by_role("main")).to_contain_text(step.says(r'wait for "(.+?)"'))


def write_variants(step, page):
    (annotate, skip), (_, submit) = step.labels, step.code
    click(page, annotate, skip)
    for line in step.table:
        original, *variants = line.strip("| ").split(" | ")
        expect(row(page, 1)).to_contain_text(re.compile(".*".join(original.split())))
        for number, variant in enumerate(variants, 1):
            replace(page, number, *re.findall(r"`(.+?)`", variant))
        press(page, keys(submit))
    expect(page.locator("#empty")).to_be_visible()


def review(step, page, visit):
    people, invite, role, make, join, work = step.labels
    _, pass_all, submit = step.code
    click(page, people)
    page.locator("form", has_text=invite).get_by_label(role).check()
    click(page, make)
    reviewer = visit(page.locator("input[readonly]").input_value())
    sign_up(reviewer, "reviewer", join)
    click(reviewer, work)
    return reviewer, [keys(pass_all), keys(submit)]


def freeze(step, page, folder):
    releases, prepare, confirm = step.labels
    _, name = step.code
    click(page, releases, prepare)
    expect(page.get_by_role("main")).to_contain_text(step.says(r"says that (.+?)\."))
    click(page, confirm)
    with page.expect_download() as started:
        click(page, name)
    started.value.save_as(folder / name)


def score(step, folder, settings):
    corrector, commands, output = step.blocks
    (folder / step.code[0]).write_text(corrector.text)
    shell = ["bash", "-c", STRICT + commands.text]
    done = subprocess.run(shell, cwd=folder, env=settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    check_output(output, done.stdout)
    figures = re.findall(r"\d+\.\d\d", step.text)
    assert [figure for figure in figures if figure not in done.stdout] == []
    assert re.search("Strict.*" + step.says("strict CRS of ([0-9.]+)"), done.stdout)
    return figures


def submit(step, page, folder, figures):
    start, upload = step.labels
    click(page, start)
    page.set_input_files("[name=file]", folder / step.code[0])
    page.get_by_role("textbox", name="Name", exact=True).fill("Two rules")
    click(page, upload)
    for figure in figures:
        expect(page.get_by_role("main")).to_contain_text(figure)
    page.get_by_role("link", name="Leaderboard of").click()
    expect(page.get_by_role("rowheader")).to_contain_text(["Two rules", "Identity baseline"])


def test_a_reader_gets_from_an_empty_folder_to_the_leaderboard(server, settings, visit):
    sections = re.split(r"(?m)^## ", TUTORIAL.read_text(encoding="utf-8"))
    steps = [Step(section) for section in sections if section[0].isdigit()]
    starting, creating, importing, writing, reviewing, freezing, scoring, submitting = steps
    assert sum(len(step.blocks) for step in steps) == len(list(blocks(TUTORIAL))) == 5

    link = re.search(r"http\S+/setup/\S+", server.log.read_text())[0]
    page = visit(server, None, link, practises=True)
    sign_up(page, *starting.code, *starting.labels)
    expect(visit(server, None, link).get_by_text("already has an admin")).to_be_visible()
    create_project(creating, page)
    import_corpus(importing, page, server.folder)
    write_variants(writing, page)

    reviewer, verdict = review(reviewing, page, lambda link: visit(server, None, link))
    for line in writing.table:
        expect(reviewer.get_by_role("main")).to_contain_text(re.findall(r"`(.+?)`", line)[1])
        expect_judging(reviewer)
        press(reviewer, *verdict)
    expect(reviewer.locator("#empty")).to_be_visible()

    freeze(freezing, page, server.folder)
    submit(submitting, page, server.folder, score(scoring, server.folder, settings))
    assert (server.folder / submitting.code[1]).is_dir()
