"""Nothing that is typed is lost or changed, and the page says what happened."""

import pytest
from playwright.sync_api import expect

from tests.e2e.editing import (
    CLIPBOARD,
    expect_inserted,
    expect_judging,
    expect_saved,
    open_editor,
    paste,
    press,
    replace,
    row,
    word,
)
from tests.e2e.projects import NOUNS, SOURCE, TARGET, Project, numbered
from tests.e2e.visitors import serious_faults
from tests.services.programs import eventually


@pytest.fixture
def project(embedded_server):
    return Project(embedded_server, numbered(3))


@pytest.fixture
def page(visit, project):
    return open_editor(visit, project, permissions=CLIPBOARD)


def case_number(page):
    return int(page.locator("#title").text_content().removeprefix("Case #"))


def write_five(page):
    for number, noun in enumerate(NOUNS, start=1):
        replace(page, number, "friend", noun)


def test_words_beside_a_gap_are_refused_only_if_they_fill_it(page, project):
    case = case_number(page)
    write_five(page)
    replace(page, 1, "library", "a museum")
    expect(row(page, 1)).to_contain_text("Refused: The missing “the” is a locked error")
    press(page, "Control+Enter")
    expect(page.locator("#happened")).to_contain_text("Not submitted")
    replace(page, 1, "library", "big library")
    press(page, "Control+Enter")
    expect(page.locator("#happened")).to_have_text(f"You submitted case #{case}.")
    assert "goes to the big library with" in project.stored(case)[0]["target"]


def test_typing_is_neither_a_command_nor_cut_off(page):
    press(page, "/")
    word(page, 1, "friend").click()
    page.keyboard.type("things\n")
    expect_inserted(page, 1, "things")
    paste(page, "many words " * 60)
    press(page, "Enter")
    expect_inserted(page, 2, ("many words " * 60).strip())
    paste(page, "x" * 2001)
    expect(row(page, 3)).to_contain_text("2001 characters")


def test_the_editor_is_frozen_while_a_submit_is_on_its_way(page, project):
    case, held = case_number(page), []
    page.route("**/submit/", lambda route: held.append(route))
    write_five(page)
    press(page, "Control+Enter")
    eventually(lambda: page.wait_for_timeout(20) or held, what="the submit")
    expect(page.locator("#sending")).to_be_visible()
    word(page, 1, "teacher").click(force=True)
    page.keyboard.type("late\n")
    expect(page.locator(".variant ins")).to_have_text(NOUNS)
    held[0].continue_()
    expect(page.locator("#happened")).to_contain_text("You submitted")
    expect(row(page, 1).locator("input")).to_be_focused()
    assert [item["edits"][0]["text"] for item in project.stored(case)] == NOUNS


def test_without_a_network_the_page_says_what_was_not_sent_until_it_is_back(page, project):
    first = case_number(page)
    page.set_viewport_size({"width": 900, "height": 300})
    write_five(page)
    page.route("**/api/**", lambda route: route.abort())
    page.locator("#submit").click()
    expect(page.locator("#trouble")).to_contain_text("Not submitted. The server cannot be reached")
    expect(page.locator("#trouble")).to_be_in_viewport()
    press(page, "Alt+l")
    page.keyboard.type("The target is wrong.\n")
    expect(page.locator("#flag-error")).to_contain_text("Not flagged")
    expect(page.locator("#flag-reason")).to_have_value("The target is wrong.")
    page.unroute("**/api/**")
    expect(page.locator("#trouble")).to_be_hidden()
    press(page, "Enter")
    expect(page.locator("#happened")).to_contain_text(f"You flagged case #{first}")
    assert project.stages()["flagged"] == 1

    press(page, "Alt+l")
    expect(page.locator("#flag-reason")).to_have_value("")
    page.keyboard.type("Never mind")
    press(page, "Escape", "Alt+k")
    expect(page.locator("#happened")).to_contain_text("You skipped")
    press(page, "Alt+l")
    expect(page.locator("#flag-reason")).to_have_value("")


def test_a_held_key_or_a_double_click_skips_once(page):
    first = case_number(page)
    page.keyboard.down("Alt")
    page.keyboard.down("k")
    expect(page.locator("#title")).to_have_text(f"Case #{first + 1}")
    for _ in range(5):
        page.keyboard.down("k")
    page.keyboard.up("k")
    page.keyboard.up("Alt")
    page.locator("#skip").dblclick(delay=150)
    expect(page.locator("#happened")).to_contain_text(f"You skipped case #{first + 1}")
    expect(page.locator("#title")).to_have_text(f"Case #{first + 2}")
    press(page, "Alt+k")
    expect(page.locator("#empty")).to_be_visible()
    expect(page.locator("#title")).to_have_text("Annotation")


def test_skipping_a_draft_asks_first_and_can_be_taken_back(page):
    first = case_number(page)
    replace(page, 1, "friend", "aunt")
    press(page, "Alt+k")
    assert serious_faults(page) == []
    press(page, "Enter")
    expect(row(page, 2).locator("input")).to_be_focused()
    press(page, "Alt+k")
    page.get_by_role("button", name="Skip anyway").click()
    expect(page.locator("#title")).to_have_text(f"Case #{first + 1}")
    page.get_by_role("button", name="Take it back").click()
    expect(page.locator("#title")).to_have_text(f"Case #{first}")
    expect_inserted(page, 1, "aunt")


def test_a_click_that_moves_a_little_selects_one_word_however_the_rows_shift(
    visit, embedded_server
):
    clause = " and then they talk about the weather" * 12
    project = Project(embedded_server, [(SOURCE[:-2] + clause, TARGET[:-2] + clause)])
    page = open_editor(visit, project)
    for number, text in ((2, "library"), (2, "weather"), (3, "brother")):
        press(page, "Home", "Space")
        # In one step, since the words are drawn anew when the server's checks answer.
        box = row(page, number).evaluate(
            """(row, text) => [...row.querySelectorAll(".word")]
                .find((word) => word.textContent === text).getBoundingClientRect().toJSON()""",
            text,
        )
        page.mouse.move(box["x"] + 3, box["y"] + 8)
        page.mouse.down()
        page.mouse.move(box["x"] + 4, box["y"] + 9)
        page.mouse.up()
        expect(row(page, number).locator(".selected")).to_have_text([text])


def test_an_empty_page_goes_on_looking_for_work(visit, embedded_server):
    project = Project(embedded_server, pairs=())
    page = visit(project.server, "annotator1", "/")
    page.clock.install()
    page.goto(f"/{project.path}annotate/")
    expect(page.locator("#empty")).to_be_visible()
    for _ in range(45):
        with page.expect_request_finished(lambda request: request.url.endswith("/next/")):
            page.wait_for_timeout(30)
            page.clock.fast_forward(3000)


def test_whoever_loses_a_case_to_a_colleague_is_told_until_they_dismiss_it(page, project):
    case = case_number(page)
    members = project.admin.ok("GET", f"{project.path}members/")["results"]
    (colleague,) = (member["id"] for member in members if member["username"] == "annotator2")
    project.admin.ok("POST", f"cases/{case}/reassign/", json={"member": colleague})
    replace(page, 1, "friend", "aunt")
    expect(page.locator("#trouble")).to_contain_text(f"Case #{case} was given to someone else")
    page.reload()
    expect(page.locator("#handed-on")).to_contain_text(f"Case #{case} was given to someone else")
    page.get_by_role("button", name="Dismiss").click()
    page.reload()
    expect(page.locator("#standing")).to_contain_text("submitted")
    expect(page.locator("#handed-on")).to_be_hidden()


def test_an_adjudicators_comment_outlasts_a_reload_and_stays_on_its_own_case(visit, project):
    project.dispute(2)
    page = visit(project.server, "reviewer3", f"/{project.path}adjudicate/")
    expect(page.locator(".variant .index")).to_have_text(["2", "4"])
    page.locator("#comment").fill("A close call.")
    page.reload()
    expect(page.locator("#comment")).to_have_value("A close call.")
    expect_judging(page)
    press(page, "Shift+F8")
    page.keyboard.type("fine as it is")
    row(page, 2).get_by_role("button", name="Agree").last.click()
    press(page, "F2")
    expect(page.get_by_label("Reason for variant 4")).to_have_value("")
    page.keyboard.type("an error")
    press(page, "Control+Enter")
    expect(page.locator("#happened")).to_have_text("You submitted the previous case.")
    expect(page.locator("#comment")).to_have_value("")
    cases = project.admin.ok("GET", f"{project.path}cases/")["results"]
    first, second = (
        project.admin.ok("GET", f"cases/{pk}/") for pk in sorted(case["id"] for case in cases)[:2]
    )
    assert [item["text"] for item in first["comments"] + second["comments"]] == ["A close call."]
    assert first["comments"]
    decisions = [variant["verdicts"][-1] for variant in first["rounds"][0]["variants"][1::2]]
    assert [(item["correct"], item["faithful"], item["comment"]) for item in decisions] == [
        (True, True, "fine as it is"),
        (False, True, "an error"),
    ]


def test_a_submit_whose_answer_was_lost_is_not_denied_afterwards(page):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    write_five(page)
    expect_saved(page)
    page.route("**/submit/", lose_the_answer)
    press(page, "Control+Enter")
    expect(page.locator("#happened")).to_contain_text("The connection is back")
    replace(page, 1, "teacher", "aunt")
    expect(page.locator("#trouble")).to_contain_text("You have already submitted")
    expect(page.locator("#happened")).to_be_hidden()


def test_the_reason_for_refusing_verdicts_goes_once_they_are_given(visit, project):
    project.annotate()
    project.wait_for("review")
    page = visit(project.server, "reviewer1", f"/{project.path}review/")
    expect_judging(page)
    press(page, "Control+Enter")
    expect(page.locator("#happened")).to_contain_text("Answer both questions")
    press(page, "F8")
    expect(page.locator("#happened")).to_be_hidden()
