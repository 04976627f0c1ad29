from django.template.loader import render_to_string

from spanlock.errors import Problem


def test_a_page_names_fields_and_not_flags():
    details = ["Choose one with --sheet.", "Leave it out with --header-line 3.", "It has --no."]
    problems = [Problem("any", detail, "a.xlsx") for detail in details]
    page = render_to_string("corpora/problems.html", {"problems": problems})
    assert "Choose one with the field “Sheet”." in page
    assert "with the field “Line of the header” set to 3." in page
    assert "It has --no." in page
