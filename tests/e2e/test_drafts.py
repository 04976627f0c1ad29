"""Each way of losing a draft, tried."""

import pytest
from playwright.sync_api import expect

from tests.e2e.editing import (
    PASSWORD,
    expect_inserted,
    expect_judging,
    expect_saved,
    open_as_newcomer,
    open_editor,
    press,
    replace,
    word,
)
from tests.e2e.projects import Project


@pytest.fixture
def project(embedded_server):
    return Project(embedded_server)


@pytest.fixture
def page(visit, project):
    return open_editor(visit, project)


def saved_words(project):
    draft = project.take("annotator1", "annotation")["draft"]
    return [edit["text"] for variant in draft for edit in variant["edits"]]


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    expect(tab.locator(".variant")).to_have_count(5)
    return tab


def test_a_reload_keeps_even_a_word_half_typed(page):
    word(page, 1, "friend").click()
    page.keyboard.type("neighb")
    page.reload()
    expect_inserted(page, 1, "neighb")


def test_a_tab_closed_before_the_server_heard_of_it_loses_nothing(page, project):
    context, url = page.context, page.url
    page.route("**/draft/", lambda route: route.abort())
    replace(page, 1, "friend", "aunt")
    page.close()
    page = context.new_page()
    page.goto(url)
    expect_inserted(page, 1, "aunt")
    expect_saved(page)
    assert saved_words(project) == ["aunt"]


def test_another_device_gets_the_draft(page, visit, project):
    replace(page, 1, "friend", "aunt")
    expect_saved(page)
    expect_inserted(open_editor(visit, project), 1, "aunt")


def test_work_goes_on_through_a_dropped_connection(page, project):
    page.context.set_offline(True)
    replace(page, 1, "friend", "aunt")
    expect(page.locator("#trouble")).to_contain_text("cannot be reached")
    replace(page, 2, "friend", "dog")
    page.context.set_offline(False)
    expect_saved(page)
    expect(page.locator("#trouble")).to_be_hidden()
    assert saved_words(project) == ["aunt", "dog"]


def test_a_save_whose_answer_is_lost_is_no_conflict(page, project):
    page.route("**/draft/", lambda route: (route.fetch(), route.abort()), times=1)
    replace(page, 1, "friend", "aunt")
    expect(page.locator("#trouble")).to_be_visible()
    replace(page, 2, "friend", "dog")
    expect_saved(page)
    assert saved_words(project) == ["aunt", "dog"]


def test_an_expired_sign_in_loses_nothing(visit, project):
    page = open_as_newcomer(visit, project)
    expect(page.locator(".variant")).to_have_count(5)
    page.context.clear_cookies(name="spanlock_session")
    replace(page, 1, "friend", "aunt")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Sign in again").click()
    opened.value.fill("[name=username]", project.slug)
    opened.value.fill("[name=password]", PASSWORD)
    press(opened.value, "Enter")
    expect_saved(page)
    assert page.evaluate("localStorage.length") == 0


def test_a_restarted_server_loses_nothing(page, project):
    replace(page, 1, "friend", "aunt")
    expect_saved(page)
    project.server.stop()
    try:
        replace(page, 2, "friend", "dog")
        expect(page.locator("#saved")).to_have_text("Draft saved in this browser only")
    finally:
        project.server.start()
    expect_saved(page)
    assert saved_words(project) == ["aunt", "dog"]


@pytest.mark.parametrize(
    ("choice", "kept"), [("Use the other draft", "aunt"), ("Keep this draft", "dog")]
)
def test_two_tabs_do_not_overwrite_each_other_silently(page, project, choice, kept):
    tab = another_tab(page)
    replace(page, 1, "friend", "aunt")
    expect_saved(page)
    replace(tab, 1, "friend", "dog")
    expect(tab.locator("#conflict")).to_contain_text("newer draft")
    assert saved_words(project) == ["aunt"]
    tab.get_by_role("button", name=choice).click()
    expect_saved(tab)
    expect_inserted(tab, 1, kept)
    assert saved_words(project) == [kept]


def test_what_is_typed_after_clicking_no_is_the_reason_and_no_shortcut(visit, project):
    project.annotate()
    project.wait_for("review")
    page = visit(project.server, "reviewer1", f"/{project.path}review/")
    page.get_by_role("button", name="Pass all").click()
    no = page.get_by_label("Variant 2 is correct").get_by_label("No")
    page.get_by_label("Variant 2 is correct").get_by_text("No", exact=True).click()
    page.keyboard.type("typo\nhere")
    expect(page.get_by_label("Reason for variant 2")).to_have_value("typo here")
    expect(no).to_be_checked()


def test_a_reviewers_draft_survives_a_reload(visit, project):
    project.annotate()
    project.wait_for("review")
    page = visit(project.server, "reviewer1", f"/{project.path}review/")
    expect_judging(page)
    press(page, "ArrowDown", "Shift+F2")
    page.keyboard.type("The cue is gone")
    page.reload()
    expect(page.get_by_label("Reason for variant 2")).to_have_value("The cue is gone")
    expect(page.get_by_label("Variant 2 is faithful").get_by_label("No")).to_be_checked()
