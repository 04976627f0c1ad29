"""The editor with an input method, and from right to left. All sentences are model-written."""

from playwright.sync_api import expect

from tests.e2e.editing import (
    compose,
    expect_inserted,
    open_editor,
    press,
    press_on_layout,
    row,
    word,
)
from tests.e2e.projects import Project


def test_chinese_is_typed_through_an_input_method(embedded_server, visit):
    pair = ("我的朋友在New York很高心。", "我的朋友在New York很高兴。")
    page = open_editor(visit, Project(embedded_server, [pair], language="zh"))
    expect(page.locator("#original")).to_contain_text("我的朋友在New York很高")
    selected = page.locator(".word.selected")
    press(page, "/")
    compose(page, ["h", "hen"], "很")
    expect(selected).to_have_text("很")
    compose(page, ["、"], "、", code="Slash")
    compose(page, ["p", "peng you"], "朋友")
    expect(selected).to_have_text("朋")
    press(page, "Shift+ArrowRight")
    compose(page, ["l", "lao", "lao shi"], "老师")
    press(page, "Enter")
    expect_inserted(page, 1, "老师")
    expect(row(page, 1).locator(".target")).to_have_text(
        "Corrected sentence: 我的老师在New York很高兴。"
    )


def test_a_ukrainian_keyboard_has_the_shortcuts_and_keeps_an_apostrophe(embedded_server, visit):
    pair = ("Ми бачимо під’їзд біля школа .", "Ми бачимо під’їзд біля школи .")
    project = Project(embedded_server, [pair], language="uk", variants_per_case=1)
    page = open_editor(visit, project)
    word(page, 1, "під’їзд").click()
    press(page, "F2", "End")
    page.keyboard.type("и\n")
    press_on_layout(page, "Control", "я", "KeyZ")
    expect_inserted(page, 1)
    press_on_layout(page, "Control", "н", "KeyY")
    expect_inserted(page, 1, "під’їзди")
    press_on_layout(page, "Alt", "е", "KeyT")
    expect(row(page, 1).locator(".target")).to_be_visible()
    press(page, "Control+Enter")
    project.wait_for("review")
    (variant,) = project.take("reviewer1", "review")["variants"]
    assert variant["source"] == "Ми бачимо під’їзди біля школа ."


def test_the_left_arrow_goes_onwards_in_arabic(embedded_server, visit):
    pair = ("ذهب البنت إلى المدرسة اليوم .", "ذهبت البنت إلى المدرسة اليوم .")
    page = open_editor(visit, Project(embedded_server, [pair], language="ar"))
    # In one step, since the words are redrawn when the checks answer.
    places = page.evaluate(
        """() => [...document.querySelector(".variant").querySelectorAll(".word")]
            .map((word) => [word.textContent, word.getBoundingClientRect().x])"""
    )
    girl, school = (dict(places)[text] for text in ("البنت", "المدرسة"))
    assert girl > school
    word(page, 1, "البنت").click()
    press(page, "ArrowLeft", "ArrowLeft")
    expect(page.locator(".word.selected")).to_have_text("المدرسة")
