import pytest
from playwright.sync_api import expect

from tests.e2e.editing import (
    CLIPBOARD,
    expect_inserted,
    open_as_newcomer,
    open_editor,
    paste,
    press,
    replace,
    row,
    word,
)
from tests.e2e.projects import SOURCE, TARGET, Project, numbered
from tests.e2e.visitors import SCREEN, serious_faults


@pytest.fixture
def project(embedded_server):
    return Project(embedded_server, numbered(2))


@pytest.fixture
def page(visit, project):
    return open_editor(visit, project, permissions=CLIPBOARD)


def test_five_variants_by_keyboard_alone_lead_to_the_next_case_without_a_load(page, project):
    page.evaluate("window.isSamePage = true")
    first = page.locator("#title").text_content()
    press(page, "ArrowRight")
    page.keyboard.type("cousin\n")
    press(page, "Shift+Space")
    page.keyboard.type("well-known\n")
    press(page, "End", *["ArrowLeft"] * 3, "Delete", "Enter", "Shift+ArrowRight")
    page.keyboard.type("wife's dog\n")
    press(page, "ArrowLeft", "F2")
    page.keyboard.type("oops")
    press(page, "Escape", "Delete", "Control+z", "Control+y", "Control+Delete", "Home")
    page.keyboard.type("Her")
    press(page, "Control+Enter")
    expect(page.locator("#title")).not_to_have_text(first)
    assert page.evaluate("window.isSamePage")
    project.wait_for("review")
    assert [item["source"] for item in project.take("reviewer1", "review")["variants"]] == [
        "My cousin go to library with his old friend . 0",
        "My well - known brother go to library with his old friend . 0",
        "My brother go to library with his friend . 0",
        "My brother go to library with his wife 's dog . 0",
        "Her brother go to library with his old friend . 0",
    ]


def test_a_newcomer_practises_once_and_takes_no_case_meanwhile(visit, embedded_server):
    project = Project(embedded_server, pairs=())
    page = open_as_newcomer(visit, project, practises=True)
    sent = []
    page.on("request", lambda request: "/api/" in request.url and sent.append(request.url))
    step = page.locator("#how p:visible")
    expect(step).to_contain_text("click “bus”, type “train”")
    assert serious_faults(page) == []
    press(page, "Control+Enter", "Alt+k", "Alt+l")
    replace(page, 1, "bus", "train")
    expect(step).to_contain_text("Insert a word")
    word(page, 2, "My").click()
    page.keyboard.type(" little\n")
    expect(step).to_contain_text("Delete a word")
    word(page, 3, "big").click()
    press(page, "Backspace")
    expect(step).to_contain_text("Step 4 of 4")
    word(page, 1, "go").click()
    expect(step).to_contain_text("Well done")
    assert sent == []
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#empty")).to_be_visible()

    project.admin.ok("PATCH", project.path, json={"allow_insert": False, "language": "zh"})
    press(page, "F1")
    page.get_by_role("link", name="Open the practice case").click()
    expect(step).to_contain_text("Step 1 of 3")
    replace(page, 1, "我", "他")
    expect(step).to_contain_text("In variant 2, click “大”")
    page.get_by_role("button", name="Skip the practice").click()
    expect(page.locator("#empty")).to_be_visible()


def test_a_slash_and_a_letter_jump_to_a_word(page):
    page.keyboard.type("/fdog\n/m//Our\n")
    expect(page.locator(".variant del")).to_have_text(["friend", "My"])


def test_the_mouse_selects_deletes_inserts_undoes_and_resets(page):
    word(page, 2, "with").hover()
    page.mouse.down()
    word(page, 2, "friend").hover()
    page.mouse.up()
    page.get_by_role("button", name="Delete").click()
    expect(row(page, 2).locator("del")).to_have_text("with his old friend")
    page.get_by_role("button", name="More").click()
    page.get_by_role("button", name="Show corrected sentences").click()
    expect(row(page, 2).locator(".target")).to_have_text(
        "Corrected sentence: My brother goes to the library . 0"
    )
    for button, deletions in (("Undo", 0), ("Redo", 1), ("Reset", 0)):
        page.get_by_role("button", name=button).click()
        expect(row(page, 2).locator("del")).to_have_count(deletions)
    row(page, 3).locator(".space[data-start='1']").click()
    page.keyboard.type("big\n")
    expect_inserted(page, 3, "big")


@pytest.mark.parametrize(("steps", "why"), [(2, "“go” is locked"), (4, "This gap is locked")])
def test_trying_a_lock_says_why_not_in_place_and_to_screen_readers(page, steps, why):
    press(page, *["ArrowRight"] * steps, "x")
    expect(row(page, 1)).to_contain_text(why)
    expect(page.locator("#alert")).to_contain_text(why)
    expect(row(page, 1).locator("input")).to_have_value("")


def test_pasting_derives_the_edits_or_names_the_broken_lock(page):
    paste(page, "My aunt go to library with his friend’s dog. 0")
    expect_inserted(page, 1, "aunt", "'s dog")
    press(page, "Enter")
    paste(page, "My brother go to the library with his old friend. 0")
    expect(row(page, 2)).to_contain_text("adding “the” here would correct it")
    paste(page, "My brother goes to library with his old friend. 0")
    expect(row(page, 2)).to_contain_text("“go” is locked")
    press(page, "Control+z", "Home")
    paste(page, "Our little")
    press(page, "Enter")
    expect_inserted(page, 2, "Our little")


def test_input_methods_accents_and_emoji_work(page):
    session = page.context.new_cdp_session(page)
    for text in ("t", "to", "とう"):
        caret = {"selectionStart": len(text), "selectionEnd": len(text)}
        session.send("Input.imeSetComposition", {"text": text, **caret})
    session.send("Input.insertText", {"text": "東京"})
    page.keyboard.insert_text(" cafe\u0301 👍🏽")
    press(page, "Enter")
    expect_inserted(page, 1, "東京 café 👍🏽")


def test_keys_reach_the_editor_after_a_click_beside_it(page):
    word(page, 1, "friend").click()
    page.keyboard.type("aunt")
    press(page, "ArrowLeft", "Enter", "ArrowUp")
    expect_inserted(page, 1, "aunt")
    page.locator("#title").click()
    press(page, "ControlOrMeta+z")
    expect(row(page, 1).locator("ins, del")).to_have_count(0)
    page.locator("#title").click()
    page.keyboard.type("dog")
    press(page, "Enter")
    expect_inserted(page, 1, "dog")


def test_in_a_narrow_window_nothing_covers_or_widens_what_is_typed(page):
    page.set_viewport_size({"width": 600, "height": 500})
    press(page, *["ArrowDown"] * 4)
    page.keyboard.insert_text("long" * 100)
    on_top = """input => {
        const { x, y, width, height } = input.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === input;
    }"""
    assert row(page, 5).locator("input").evaluate(on_top)
    assert page.evaluate("document.documentElement.scrollWidth") == 600


def test_a_warning_appears_while_working_and_can_be_overridden(page, project):
    for number, noun in enumerate(["techer", "aunt", "dog", "cat", "boss"], start=1):
        replace(page, number, "friend", noun)
    expect(row(page, 1)).to_contain_text("Warning:")
    assert serious_faults(page) == []
    page.get_by_role("button", name="Submit anyway").click()
    project.wait_for("review")


def test_a_refused_submit_shows_each_reason_and_keeps_the_work(page):
    replace(page, 1, "friend", "aunt")
    replace(page, 2, "friend", "aunt")
    press(page, "Control+Enter")
    expect(row(page, 2)).to_contain_text("the same as variant 1")
    expect(row(page, 5)).to_contain_text("the same as the original")
    expect(page.locator("#alert")).to_contain_text("Not submitted")
    expect_inserted(page, 1, "aunt")


def test_flagging_and_skipping_lead_on_to_the_empty_page(page, project):
    first = page.locator("#title").text_content()
    press(page, "Alt+l")
    page.keyboard.type("The target is wrong.\n")
    expect(page.locator("#title")).not_to_have_text(first)
    press(page, "Alt+k")
    expect(page.locator("#empty")).to_be_visible()
    assert project.stages()["flagged"] == 1


def test_a_typical_sentence_fits_the_screen_and_a_very_long_one_stays_usable(
    visit, embedded_server
):
    clause = " and then they talk about the weather"
    pairs = [(SOURCE[:-2] + clause * n, TARGET[:-2] + clause * n) for n in (4, 32)]
    page = open_editor(visit, Project(embedded_server, pairs))
    assert page.evaluate("document.documentElement.scrollHeight") <= SCREEN["height"]
    press(page, "Alt+k")
    expect(row(page, 1).locator(".word")).to_have_count(234)
    press(page, "End")
    page.keyboard.type("news\n")
    expect(row(page, 1).locator("ins")).to_be_in_viewport()
    expect(row(page, 2).locator(".selected")).to_be_in_viewport()
    expect(page.locator("#submit")).to_be_in_viewport()


def test_markup_in_a_sentence_stays_text(visit, embedded_server):
    page = open_editor(visit, Project(embedded_server, [(f"<b> {SOURCE}", f"<b> {TARGET}")]))
    expect(page.locator("#original")).to_contain_text("<")
    expect(page.locator("#work b")).to_have_count(0)
