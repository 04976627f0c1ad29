"""An import that turns out wrong after work on it has begun."""

from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.releases import services as releases
from spanlock_server.releases.selectors import cases
from spanlock_server.workflow.models import Activity, Case
from spanlock_server.workflow.services import curating, leases
from tests.server.files import SOUND, imported
from tests.server.lab import NOUNS, PAIR, api, browser, codes, run_jobs

TABLE = "source\ttarget\n" + "".join(
    f"{PAIR.source}\t{PAIR.target}\n".replace("brother", noun) for noun in NOUNS[:8]
)


def released_names(lab, name):
    release = releases.freeze(lab.admin, name=name)
    run_jobs()
    release.refresh_from_db()
    return [(case.subset, case.id) for case in cases(release)]


def test_an_undo_deletes_the_untouched_cases_and_says_why_each_other_stays(lab):
    pk = imported(lab, TABLE, "wrong.tsv")["id"]
    submitted = lab.annotate()
    opened = leases.take_next(lab.annotator, Activity.ANNOTATION)
    held = leases.take_next(lab.annotator2, Activity.ANNOTATION)
    api(lab.annotator).post(f"/api/v1/annotations/{opened.pk}/skip/")
    commented, changed = Case.objects.order_by("-pk")[:2]
    curating.comment(lab.admin, commented, "Odd.")
    curating.retire(lab.admin, changed, "Odd.")
    page = browser(lab.admin).get(f"/projects/lab/corpora/{pk}/undo/").text
    assert "Delete 3 untouched cases" in page
    assert "It is reserved for someone" in page

    route = f"/api/v1/corpora/{pk}/undo/"
    planned, done = api(lab.admin).get(route).json(), api(lab.admin).post(route).json()
    assert planned == done
    assert {group["code"]: group["cases"] for group in done["kept"]} == {
        "submitted": [submitted.pk],
        "held": [held.case_id],
        "opened": [opened.case_id],
        "commented": [commented.pk],
        "changed": [changed.pk],
    }
    counts = (Case.with_staged.count(), Original.objects.count(), Corpus.objects.get().case_count)
    assert (done["untouched"], *counts) == (3, 5, 5, 5)
    assert api(lab.admin).post(route).json()["untouched"] == 0
    assert imported(lab, TABLE, "right.tsv")["case_count"] == 3


def test_a_case_taken_after_the_page_was_opened_stays(lab):
    pk = imported(lab, TABLE, "wrong.tsv")["id"]
    held = leases.take_next(lab.annotator, Activity.ANNOTATION)
    path = f"/projects/lab/corpora/{pk}/discard/"
    page = browser(lab.admin).post(path, {"undo": ""}, follow=True).text
    assert "Deleted 7 untouched cases, and kept 1." in page
    assert "Imported 8 cases" in page
    assert Case.objects.get().pk == held.case_id


def test_a_new_name_is_the_subset_and_a_released_case_keeps_its_id(lab):
    route = f"/api/v1/corpora/{imported(lab, SOUND, 'typo.txt', variants='accepted')['id']}/"
    assert api(lab.admin).patch(route, {"name": "essays"}, "json").json()["name"] == "essays"
    assert released_names(lab, "First") == [("essays", "essays-1")]
    assert api(lab.admin).patch(route, {"name": "letters"}, "json").json()["name"] == "letters"
    assert released_names(lab, "Second") == [("letters", "essays-1")]
    assert codes(api(lab.admin).patch(route, {"name": "x", "size": 1}, "json")) == [
        "already_started"
    ]
