"""People at a browser."""

from pathlib import Path

import requests

from tests.services.programs import ROOT, find, missing

SCREEN = {"width": 1366, "height": 768}
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
# axe skips what is folded away.
RUN_AXE = """async (options) => {
  const folded = [...document.querySelectorAll("main details:not([open])")];
  for (const it of folded) it.open = true;
  const found = await axe.run({ ...options, resultTypes: ["violations"] });
  for (const it of folded) it.open = false;
  return found.violations;
}"""

_cookies = {}


def launch(playwright):
    """The headless shell comes first: a full browser spends seconds on each window's toolbar."""
    program = find("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    if not program and not Path(playwright.chromium.executable_path).exists():
        missing("Chromium")
    return playwright.chromium.launch(executable_path=program)


def cookies_of(server, username):
    """A sign-in link works once, so all browsers share the cookies that it gave."""
    key = (server.folder, username)
    if key not in _cookies:
        with requests.Session() as session:
            session.trust_env = False
            session.get(server.sign_in_links[username]).raise_for_status()
        _cookies[key] = [{"name": it.name, "value": it.value} for it in session.cookies]
    return _cookies[key]


class Visitors:
    def __init__(self, browser):
        self.browser = browser
        self.contexts = []
        self.faults = []

    def visit(self, server, username, path="/", practises=False, **options):
        """A page in a browser of its own, signed in by the demo's link; None is a stranger.

        A stranger is new to the editor, and skips its practice case unless `practises` is set.
        """
        context = self.browser.new_context(base_url=server.url, viewport=SCREEN, **options)
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("console", self._note_policy_violation)
        self.contexts.append(context)
        if username:
            cookies = cookies_of(server, username)
            context.add_cookies([{**cookie, "url": server.url} for cookie in cookies])
        page = context.new_page()
        if not username and not practises:
            page.add_locator_handler(page.locator("#leave button"), lambda skip: skip.click())
        page.goto(path)
        return page

    def close(self):
        for context in self.contexts:
            context.close()

    def _note_policy_violation(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)


def serious_faults(page):
    """What axe-core finds on the page in light, and what its colour rules find in dark."""
    if not AXE.exists():
        missing("axe-core")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    faults = []
    for scheme, options in {"dark": {"runOnly": COLOUR_RULES}, "light": {}}.items():
        page.emulate_media(color_scheme=scheme)
        faults += [
            f"{page.url} {scheme} {violation['id']}: {node['html'][:160]}"
            for violation in page.evaluate(RUN_AXE, options)
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"][:3]
        ]
    return faults
