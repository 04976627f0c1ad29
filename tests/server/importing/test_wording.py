from django.template.loader import render_to_string

from spanlock.errors import Problem
from spanlock.scoring import score
from spanlock.systems.protocol import ADVICE
from spanlock_server.evaluation.disclosure import without_file_names
from spanlock_server.importing.recipes import for_forms
from tests.server.evaluation.bench import CASES, lines_of, perfect


def test_a_page_names_fields_and_not_flags():
    details = ["Choose one with --sheet.", "Leave it out with --header-line 3.", "It has --no."]
    problems = [Problem("any", detail, "a.xlsx") for detail in details]
    page = render_to_string("corpora/problems.html", {"problems": problems})
    assert "Choose one with the field “Sheet”." in page
    assert "with the field “Header line” set to 3." in page
    assert "It has --no." in page


def test_advice_on_models_and_predictions_names_no_flag():
    assert not any("--" in advice for advice in ADVICE.values())
    column = "Choose one with `--column NAME`."
    assert for_forms(column) == "Choose one with the field “Column”."


def test_other_researchers_see_the_scorers_note_on_raw_text():
    raw = [line.replace(" .", ".") for line in lines_of(perfect, CASES[:1])]
    (note,) = score(CASES[:1], raw, resamples=0).warnings
    assert without_file_names([note]) == [note]
