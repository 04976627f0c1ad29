"""Words beside a locked gap show the target without a click. All sentences are model-written."""

import re

from playwright.sync_api import expect

from tests.e2e.editing import expect_judging, open_editor, press, replace, row
from tests.e2e.projects import Project, all_pass
from tests.e2e.visitors import serious_faults

# The widths at which a comma or a full stop stands at the left edge of its sentence.
STRANDED_MARKS = """() =>
    [...document.querySelectorAll(".sentence, .target bdi")].flatMap((box) => {
    const [found, range] = [[], new Range()];
    box.style.display = "block";
    for (let width = 120; width < 520; width += 2) {
        box.style.width = `${width}px`;
        const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
            if (!/^[.,]$/.test(texts.currentNode.data)) continue;
            range.selectNode(texts.currentNode);
            const indent = range.getBoundingClientRect().x - box.getBoundingClientRect().x;
            if (indent < 10) found.push(`${width}: ${box.textContent}`);
        }
    }
    return found;
})"""


def test_an_author_sees_the_target_of_words_beside_a_gap(embedded_server, visit):
    page = open_editor(visit, Project(embedded_server))
    replace(page, 1, "library", "new library")
    replace(page, 2, "friend", "uncle")
    replace(page, 3, "library", "big the library")
    target = row(page, 1).locator(".target")
    expect(target).to_be_visible()
    expect(target).to_have_text(
        "Corrected sentence: My brother goes to the new library with his old friend ."
    )
    expect(target.locator("u")).to_have_text(["new library"])
    expect(target.locator("mark")).to_have_text(["goes", "the"])
    expect(row(page, 1)).to_contain_text("Next to a missing word:")
    expect(row(page, 2).locator(".target")).to_be_hidden()
    expect(row(page, 3)).to_contain_text("adding “the” here would correct it")
    assert serious_faults(page) == []


def test_judges_see_the_target_of_whichever_reference_has_the_gap(embedded_server, visit):
    project = Project(embedded_server, [], language="zh", variants_per_case=2)
    line = "1\t我妹妹也唱这首哥。\t我妹妹也唱这首歌。\t我妹妹也会唱这首歌。\n"
    project.admin.ok("POST", f"{project.path}corpora/", files={"file": ("MuCGEC.txt", line)})
    project.wait_for("open")
    page = open_editor(visit, project)
    replace(page, 1, "也", "也能")
    replace(page, 2, "我", "他")
    expect(
        row(page, 1).get_by_text("Corrected sentence (reference 2): 我妹妹也能会唱这首歌。")
    ).to_be_visible()
    press(page, "Control+Enter")
    project.wait_for("review")

    def expect_targets(username, place):
        page = visit(embedded_server, username, f"/{project.path}{place}/")
        target = row(page, 1).locator(".target.to-read")
        expect(target).to_be_visible()
        expect(target).to_have_text("Corrected sentence (reference 2): 我妹妹也能会唱这首歌。")
        expect(target.locator("mark")).to_have_text(["会", "歌"])
        expect(
            row(page, 1).get_by_text("Corrected sentence (reference 1): 我妹妹也能唱这首歌。")
        ).to_be_visible()
        expect(page.get_by_text("Reference 2: 我妹妹也会唱")).to_be_visible()
        expect(page.get_by_text("Next to a missing word:")).to_have_count(1)

    expect_targets("reviewer1", "review")
    for reviewer in ("reviewer1", "reviewer2"):
        work = project.take(reviewer, "review")
        body = all_pass(work)
        body["verdicts"][0].update(correct=reviewer == "reviewer1", comment="Two verbs.")
        project.hand_in(reviewer, "review", work, body)
    expect_targets("reviewer3", "adjudicate")


def test_no_closing_mark_begins_a_line_at_any_width(embedded_server, visit):
    pair = ("Yes , my old friend said that he go .", "Yes , my old friend said that he goes .")
    project = Project(embedded_server, [pair], variants_per_case=1)
    page = open_editor(visit, project)
    expect(page.locator("#original .type")).to_have_text("subject–verb agreement")
    replace(page, 1, "friend", "friend , Ann ,")
    press(page, "Alt+t")
    assert page.evaluate(STRANDED_MARKS) == []
    press(page, "Control+Enter")
    project.wait_for("review")
    page = visit(embedded_server, "reviewer1", f"/{project.path}review/")
    expect_judging(page)
    assert page.evaluate(STRANDED_MARKS) == []


def test_a_planted_fault_beside_a_gap_looks_like_the_real_variant(embedded_server, visit):
    cases = 9  # A fault comes in the ninth review at the latest.
    pairs = [(f"Tom met boy on day {n} .", f"Tom met a boy on day {n} .") for n in range(cases)]
    settings = {"gold_share": 10, "variants_per_case": 1, "reviewers_per_variant": 1}
    project = Project(embedded_server, pairs, **settings)
    written = {"variants": [{"edits": [{"start": 2, "end": 3, "text": "girl"}]}]}
    for _ in range(cases):
        project.hand_in(
            "annotator1", "annotation", project.take("annotator1", "annotation"), written
        )
    project.wait_for("review", cases)
    markup = {}
    while len(markup) < 2:
        work = project.take("reviewer1", "review")
        word = work["variants"][0]["edits"][0]["text"]
        if word not in markup:
            page = visit(embedded_server, "reviewer1", f"/{project.path}review/")
            expect(row(page, 1).locator(".target.to-read u")).to_have_text(word)
            markup[word] = re.sub(rf"{word}|\d", "", row(page, 1).inner_html())
        project.hand_in("reviewer1", "review", work, all_pass(work))
    assert markup["boys"] == markup["girl"]
