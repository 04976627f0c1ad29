"""The main path in the stock Firefox, through Selenium: Playwright drives only its own build."""

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.e2e.projects import Project
from tests.e2e.visitors import SCREEN, cookies_of
from tests.services.programs import need


class Person:
    def __init__(self, browser):
        self.browser = browser
        # The words are drawn anew whenever the server's checks answer.
        self.wait = WebDriverWait(browser, 60, 0.05, [StaleElementReferenceException])

    def open(self, project, username, place):
        self.browser.get(f"{project.server.url}/healthz")
        for cookie in cookies_of(project.server, username):
            self.browser.add_cookie(cookie)
        self.browser.get(f"{project.server.url}/{project.path}{place}/")
        self.wait.until(lambda it: it.find_element(By.CSS_SELECTOR, ".variant.active input:focus"))

    def click(self, number, word):
        path = f"//li[@data-row={number - 1}]//span[@data-start and text()='{word}']"
        self.wait.until(lambda it: it.find_element(By.XPATH, path).click() is None)

    def type(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def press(self, modifier, key):
        ActionChains(self.browser).key_down(modifier).send_keys(key).key_up(modifier).perform()

    def sees(self, text):
        self.wait.until(lambda it: text in it.find_element(By.ID, "desk").text, f"No “{text}”")


@pytest.fixture
def person():
    options = FirefoxOptions()
    options.binary_location = need("firefox-esr", "firefox")
    options.add_argument("--headless")
    with Firefox(options, FirefoxService(need("geckodriver"))) as browser:
        browser.set_window_size(**SCREEN)
        yield Person(browser)


def test_a_case_is_written_and_reviewed_in_firefox(person, embedded_server):
    project = Project(embedded_server, variants_per_case=3)
    person.open(project, "annotator1", "annotate")
    person.click(1, "go")
    person.sees("“go” is locked")
    person.type("x", "/f", "cousin", Keys.ENTER)
    person.click(2, "My")
    person.type(Keys.SPACE, "big", Keys.ENTER)
    person.click(3, "brother")
    person.type("oops")
    person.press(Keys.CONTROL, "z")
    person.click(3, "old")
    person.type(Keys.DELETE)
    person.press(Keys.CONTROL, Keys.ENTER)
    person.sees("You submitted case")
    project.wait_for("review")

    person.open(project, "reviewer1", "review")
    person.type(Keys.F2, "Cousin is odd here", Keys.DOWN)
    person.press(Keys.SHIFT, Keys.F2)
    person.type("Too big", Keys.F8)
    person.press(Keys.CONTROL, Keys.ENTER)
    person.sees("You submitted the previous case.")

    (case,) = project.admin.ok("GET", f"{project.path}cases/")["results"]
    variants = project.stored(case["id"])
    assert [variant["source"] for variant in variants] == [
        "My brother go to library with his old cousin .",
        "My big brother go to library with his old friend .",
        "My brother go to library with his friend .",
    ]
    verdicts = [verdict for variant in variants for verdict in variant["verdicts"]]
    assert [(it["correct"], it["faithful"], it["comment"]) for it in verdicts] == [
        (False, True, "Cousin is odd here"),
        (True, False, "Too big"),
        (True, True, ""),
    ]
