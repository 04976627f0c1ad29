"""The tabs, the folded settings, and the words that replace codes."""

import re

import pytest
from django.template import Context, Template
from django.utils.html import strip_tags

from spanlock_server.projects.services import SETTINGS
from spanlock_server.web.error_types import error_type
from spanlock_server.web.navigation import tabs
from spanlock_server.workflow.models import Stage
from tests.server.lab import browser
from tests.server.pages import OpenForm


def test_tabs_show_the_open_page_its_group_and_the_work_that_waits(lab):
    lab.add_case()
    lab.project.cases.update(stage=Stage.FLAGGED)
    found = tabs(lab.admin, "/projects/lab/people/7/")
    assert [it.label for it in found] == [
        "Lab",
        "Data",
        "Team",
        "Releases",
        "Settings",
        "Guidelines",
    ]
    (group,) = (it for it in found if it.is_current)
    assert [it.label for it in group.pages if it.is_current] == ["People"]
    assert [it.count for it in found[0].waiting] == [1]
    assert [it.label for it in tabs(lab.annotator, "/")] == ["Lab", "Annotate", "Guidelines"]


def test_a_folded_group_names_its_changed_settings_and_opens_on_an_error(lab):
    lab.configure(gold_share=10, max_edits=6, allow_delete=False)
    form = OpenForm(browser(lab.admin), "/projects/lab/settings/", "name")
    assert set(SETTINGS) <= set(form.values)
    page = form.save(lease_minutes=0).text
    assert re.findall(r'<details class="card" open>\s*<summary>\s*(.+)', page) == ["Time limits"]
    assert re.findall(r"(\d+) changed from the default", page) == ["2"]
    assert re.findall(r"The default is (\w+)", page) == ["on", "4"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("M:PRON", "missing pronoun"),
        ("R:VERB:SVA", "subject–verb agreement"),
        ("DET", "article or determiner"),
        ("ArtOrDet", "ArtOrDet"),
    ],
)
def test_an_error_type_is_named_in_words(code, words):
    assert error_type(code) == words


def test_a_case_and_the_overview_show_words_for_codes(lab):
    case, admin = lab.complete_case(), browser(lab.admin)
    page = admin.get(f"/projects/lab/cases/{case.pk}/").text
    assert "missing article or determiner" in page
    assert "Opened for annotation by lab-annotator" in strip_tags(page)
    assert not re.search("SVA|DET|NOUN", page + admin.get("/projects/lab/").text)


@pytest.mark.parametrize("tag", ["sentence text", "sentence text edits=edits", "written text"])
def test_a_closing_mark_stays_on_the_line_of_its_word(tag):
    text = "I saw <b> ( here ) ."
    template = "{% with edits=text|changed_to:after %}{% " + tag + " %}{% endwith %}"
    html = Template(template).render(Context({"text": text, "after": "I saw <b> ( it ) ."}))
    assert re.findall('<span class="unbroken"> </span>(.)', html) == [")", "."]
    assert "<b>" not in html
