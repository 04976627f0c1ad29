"""Searching cases, and acting on many at once."""

import pytest

from spanlock_server.workflow.models import Assignment, Case, Stage
from spanlock_server.workflow.services import bulk, curating
from tests.server.lab import PAIR, Lab, api, browser, codes

LIST = "/projects/lab/cases/"
BULK = "/api/v1/projects/lab/cases/bulk/"


def found(lab, **query):
    return [case["id"] for case in api(lab.admin).get(f"/api/v1{LIST}", query).json()["results"]]


def stages():
    return list(Case.objects.order_by("pk").values_list("stage", flat=True))


def test_search_finds_a_variants_words_and_a_number_with_or_without_its_sign(lab):
    written, other = lab.add_cases(PAIR, PAIR)
    lab.annotate()
    assert found(lab, q="Old Teacher.") == found(lab, q="old")[:1] == [written.pk]
    assert found(lab, q=other.pk) == found(lab, q=f"#{other.pk}") == [other.pk]


def test_all_found_means_every_page_of_the_filter_and_no_other_case(lab):
    wrong, _ = lab.add_cases(*[PAIR] * 52), lab.add_case()
    path, admin = f"{LIST}?corpus={wrong[0].original.corpus_id}", browser(lab.admin)
    page = admin.post(path, {"action": "retire", "all": 52, "reason": "Wrong file."}, follow=True)
    assert "Retired 52 cases." in page.text
    assert stages() == [Stage.RETIRED] * 52 + [Stage.OPEN]
    admin.post(path, {"action": "reopen", "cases": [wrong[0].pk]})
    assert stages()[:2] == [Stage.OPEN, Stage.RETIRED]


@pytest.mark.parametrize(
    ("query", "body", "message"),
    [
        ("", {"all": 1, "reason": "Odd."}, "now match 2 cases, not 1"),
        ("?corpus=0", {"all": 2, "reason": "Odd."}, "now match 0 cases, not 2"),
        ("", {"all": 2}, "Give a reason for retiring them."),
        ("", {"reason": "Odd."}, "Choose at least one case."),
        ("", {"cases": ["x", "9" * 30], "reason": "Odd."}, "Nothing was changed."),
    ],
)
def test_a_stale_or_incomplete_request_changes_nothing(lab, query, body, message):
    lab.add_cases(PAIR, PAIR)
    assert message in browser(lab.admin).post(LIST + query, {"action": "retire", **body}).text
    assert stages() == [Stage.OPEN] * 2


def test_cases_that_refuse_are_skipped_with_the_cause_and_the_rest_are_done(lab):
    free, retired = lab.add_cases(PAIR, PAIR)
    curating.retire(lab.admin, retired, "Odd.")
    pks = [free.pk, retired.pk, Lab("other").add_case().pk]
    body = {"action": "reassign", "cases": pks, "member": lab.annotator2.pk}
    outcome = api(lab.admin).post(BULK, body, "json").json()
    assert outcome["done"] == [free.pk]
    assert [item["code"] for item in outcome["skipped"]] == ["no_work", "not_found"]
    assert Assignment.objects.values_list("case", "member").get() == (free.pk, lab.annotator2.pk)


def test_too_many_cases_are_refused(lab):
    body = {"action": "reopen", "cases": list(range(bulk.MOST_CASES + 1))}
    assert codes(api(lab.admin).post(BULK, body, "json")) == ["max_length"]
