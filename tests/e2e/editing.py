"""Short ways to use the editor's page."""

from playwright.sync_api import expect

CLIPBOARD = ["clipboard-read", "clipboard-write"]
PASSWORD = "seven tall lanterns"


def open_editor(visit, project, **options):
    page = visit(project.server, "annotator1", f"/{project.path}annotate/", **options)
    expect(page.locator(".variant.active input")).to_be_focused()
    return page


def open_as_newcomer(visit, project, **options):
    """Sign up under the project's name, and open the editor."""
    invitation = {"roles": ["annotator"], "is_qualified": True}
    link = project.admin.ok("POST", f"{project.path}invitations/", json=invitation)["url"]
    page = visit(project.server, None, link, **options)
    page.fill("[name=username]", project.slug)
    for name in ("password1", "password2"):
        page.fill(f"[name={name}]", PASSWORD)
    press(page, "Enter")
    page.locator("main a[href$='/annotate/']").click()
    return page


def row(page, number):
    return page.locator(".variant").nth(number - 1)


def expect_judging(page):
    """Wait until the keys go to the first variant of a review or an adjudication."""
    expect(row(page, 1).locator(".reason")).to_be_focused()


def compose(page, steps, text, code=""):
    """Type through an input method, which shows each of `steps` and then gives `text`."""
    method = page.context.new_cdp_session(page)
    taken = {"type": "rawKeyDown", "windowsVirtualKeyCode": 229}
    for step in steps:
        method.send("Input.dispatchKeyEvent", {**taken, "key": "Process", "code": code})
        caret = {"selectionStart": len(step), "selectionEnd": len(step)}
        method.send("Input.imeSetComposition", {"text": step, **caret})
    # The space that picks a candidate is the input method's.
    method.send("Input.dispatchKeyEvent", {**taken, "key": " ", "code": code})
    method.send("Input.insertText", {"text": text})


def press_on_layout(page, modifier, key, code):
    """Press the key in the place `code`, on a layout that has the character `key` there."""
    keyboard = page.context.new_cdp_session(page)
    event = {"key": key, "code": code, "modifiers": {"Alt": 1, "Control": 2}[modifier]}
    for kind in ("rawKeyDown", "keyUp"):
        keyboard.send("Input.dispatchKeyEvent", {"type": kind, **event})


def word(page, number, text):
    return row(page, number).locator(".word", has_text=text).first


def replace(page, number, old, new):
    word(page, number, old).click()
    page.keyboard.type(new)
    page.keyboard.press("Enter")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    press(page, "ControlOrMeta+v")


def expect_inserted(page, number, *texts):
    expect(row(page, number).locator("ins")).to_have_text(list(texts))


def expect_saved(page):
    expect(page.locator("#saved")).to_have_text("Draft saved")
