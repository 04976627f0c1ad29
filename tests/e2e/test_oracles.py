"""Seeded random work in Chromium, beside a plain model of what the screen should read.

`tests/javascript` runs thousands of such sequences on the reducers. These few add the real keys,
mouse, clipboard, server and database. SPANLOCK_TEST_SEQUENCES asks for more.
"""

import os
from random import Random

from playwright.sync_api import expect

from tests.e2e.editing import CLIPBOARD, compose, expect_judging, open_editor, paste, press, row
from tests.e2e.projects import Project, numbered
from tests.sentences import m2_blocks

SEQUENCES = int(os.environ.get("SPANLOCK_TEST_SEQUENCES", "4"))
PROSE = ["Cousin is odd", "fine", "a pact", " 2 words, 4 times?", "Ця фраза дивна", "ça va"]
TYPED = {"useful": ["useful"], "the": ["the"], "aunt's, to": ["aunt", "'s", ",", "to"]}

# For each variant, what each drawn word reads as, and whether it is locked or selected.
READ_EDITOR = """() => [...document.querySelectorAll(".variant")].map((row) =>
    [...row.querySelectorAll(".word")].map((word) => {
        const copy = word.cloneNode(true);
        for (const unread of copy.querySelectorAll("del, .hidden")) unread.remove();
        const [isLocked, isSelected] = [".lock", ".selected"].map((kind) => word.matches(kind));
        return { words: copy.textContent.split(" ").filter(Boolean), isLocked, isSelected };
    }))"""
READ_VERDICTS = """() => [...document.querySelectorAll(".variant")].map((row) => [
    ...[...row.querySelectorAll("[role=radiogroup]")].map(
        (group) => group.querySelector(":checked")?.parentNode.matches(".yes") ?? null),
    row.querySelector(".reason").value])"""


def words_of(cells):
    return [word.replace("’", "'") for cell in cells for word in cell["words"]]


class Annotator:
    """Does one random thing at a time in variant 1, and keeps the words that it should read."""

    def __init__(self, page, random):
        self.page, self.random = page, random
        self.original = self.words = words_of(self.cells())
        self.past = []

    def cells(self):
        return self.page.evaluate(READ_EDITOR)[0]

    def step(self):
        self.random.choice([self.click, self.drag, self.keys, self.space, self.paste, self.back])()
        assert words_of(self.cells()) == self.words

    def become(self, words):
        if words != self.words:
            self.past.append(self.words)
        self.words = words

    def type_over(self, start, end, is_refused=False):
        """Type in place of the cells from `start` to `end`."""
        cells, (text, tokens) = self.cells(), self.random.choice(list(TYPED.items()))
        is_refused = is_refused or any(cell["isLocked"] for cell in cells[start:end])
        self.page.keyboard.type(text[0] if is_refused else text)
        assert ("Not allowed" in row(self.page, 1).text_content()) == is_refused
        if not is_refused:
            self.become(words_of(cells[:start]) + tokens + words_of(cells[end:]))
        press(self.page, "ArrowUp")

    def point(self, index):
        row(self.page, 1).locator(".word").nth(index).hover(position={"x": 3, "y": 8})

    def click(self):
        index = self.random.randrange(len(self.cells()))
        self.point(index)
        self.page.mouse.down()
        self.page.mouse.up()
        self.type_over(index, index + 1)

    def drag(self):
        start = self.random.randrange(len(self.cells()) - 1)
        self.point(start)
        self.page.mouse.down()
        self.point(start + 1)
        self.page.mouse.up()
        self.type_over(start, start + 2)

    def selected(self):
        chosen = [index for index, cell in enumerate(self.cells()) if cell["isSelected"]]
        return chosen[0], chosen[-1] + 1

    def keys(self):
        keys = ["ArrowLeft", "ArrowRight", "Shift+ArrowRight", "Home", "End", "Control+ArrowRight"]
        press(self.page, *self.random.choices(keys, k=3))
        self.type_over(*self.selected())

    def space(self):
        press(self.page, "Escape")
        at = self.selected()[1]
        beside = self.cells()[at - 1 : at + 1]
        press(self.page, "Space")
        self.type_over(at, at, any(cell["isLocked"] and not cell["words"] for cell in beside))

    def paste(self):
        self.become([*self.original[:-1], "indeed", self.original[-1]])
        paste(self.page, " ".join(self.words))
        self.page.wait_for_function(
            "() => /indeed|Not allowed/.test(document.querySelector('.variant').textContent)"
        )
        if "Not allowed" in row(self.page, 1).text_content():  # The sentence ends in a lock.
            self.words = self.past.pop()

    def back(self):
        if self.past and self.random.random() < 0.7:
            press(self.page, "Control+z")
            self.words = self.past.pop()
        else:
            self.page.reload()
            expect(row(self.page, 1).locator("input")).to_be_attached()
            row(self.page, 1).locator(".index").click()
            self.past = []


def test_the_editor_shows_the_model_and_the_database_holds_what_it_showed(visit, embedded_server):
    settings = {"variants_per_case": 1, "max_edits": 20, "max_changed_tokens": 50}
    project = Project(embedded_server, pairs=(), **settings)
    project.import_m2(m2_blocks(max(SEQUENCES - 4, 0)))
    page, api = open_editor(visit, project, permissions=CLIPBOARD), project.server.api("annotator1")
    submitted = 0
    for seed in range(project.stages()["open"] + 1):
        work = project.take("annotator1", "annotation")
        expect(page.locator("#title")).to_have_text(f"Case #{work['case']}")
        expect(row(page, 1).locator("input")).to_be_focused()
        annotator = Annotator(page, Random(seed))
        for _ in range(12):
            annotator.step()
        shown = " ".join(word for cell in annotator.cells() for word in cell["words"])
        # Straight after a reload, the page may learn from a 409 that its own last save arrived.
        with page.expect_response(lambda it: "/submit/" in it.url and it.status != 409) as answer:
            press(page, "Control+Enter")
        if answer.value.ok:
            assert project.stored(work["case"])[0]["source"] == shown
            submitted += 1
        else:
            refusals = [error["detail"] for error in answer.value.json()["errors"]]
            asked = answer.value.request.post_data_json
            checked = api.ok("POST", f"annotations/{work['id']}/check/", json=asked)["findings"]
            assert [item["detail"] for item in checked] == refusals
            expect(row(page, 1).locator(".note.error")).to_contain_text(refusals)
        project.admin.ok("POST", f"cases/{work['case']}/retire/", json={"reason": "Done."})
        page.reload()
    assert submitted


def test_prose_typed_at_any_point_of_focus_neither_submits_nor_flips(visit, embedded_server):
    project = Project(embedded_server, numbered(1))
    project.dispute()
    page = visit(project.server, "reviewer3", f"/{project.path}adjudicate/")
    expect_judging(page)
    compose(page, ["k", "ke yi"], "可以")
    page.keyboard.type(" Cousin is odd here")
    assert page.evaluate(READ_VERDICTS)[0] == [None, None, "可以 Cousin is odd here"]
    press(page, "Shift+F8", "Shift+F2", "F8")
    row(page, 2).get_by_label("Yes").first.click()
    compose(page, ["b", "bu"], "不")
    assert page.evaluate(READ_VERDICTS)[1] == [True, False, "不"]
    sent = []
    page.on("request", lambda request: sent.append(request.url.split("/")[-2]))
    random, typed = Random(0), "可以 Cousin is odd here 不"
    stops = page.locator("#desk :is(a, button, input, textarea, [tabindex]):visible")
    assert stops.count() > 20
    for index in range(stops.count()):
        stops.nth(index).focus()
        text = f"x {random.choice(PROSE)}\n{random.choice(PROSE)}\n"
        page.keyboard.type(text)
        typed += text
        verdicts = page.evaluate(READ_VERDICTS)
        assert [verdict[:2] for verdict in verdicts] == [[True, True], [True, False]]
    assert set(sent) <= {"draft"}
    kept = [page.locator("#comment").input_value(), *(verdict[2] for verdict in verdicts)]
    assert sorted("".join(" ".join(kept).split())) == sorted("".join(typed.split()))

    with page.expect_response("**/submit/"):
        press(page, "Control+Enter")
    (case,) = project.admin.ok("GET", f"{project.path}cases/")["results"]
    stored = [variant["verdicts"][-1] for variant in project.stored(case["id"])[1::2]]
    assert [[item["correct"], item["faithful"], item["comment"]] for item in stored] == [
        [correct, faithful, reason.strip()] for correct, faithful, reason in verdicts
    ]
