"""What an admin waits for costs by the work that is open, and not by the work that is finished."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from spanlock_server.assistance.models import Assistant
from spanlock_server.reminders.selectors import waiting
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import Activity, Assignment, Round, Variant
from spanlock_server.workflow.selectors import attention, quality
from spanlock_server.workflow.services import leases
from tests.server.lab import PAIR, browser


def sqlite_steps(action):
    """How many instructions SQLite ran, which follows the rows that it read."""
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        action()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return len(steps)


def repeat(rows, **changes):
    copies = [{**row, "id": None, **changes} for row in rows.values()] * 200
    rows.model.objects.bulk_create(rows.model(**copy) for copy in copies)


def test_the_tabs_and_the_search_for_stuck_cases_read_no_finished_work(lab):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL reads a small table whole.")
    done = lab.complete_case()
    lab.add_cases(PAIR, PAIR)
    lab.annotate()

    def look():
        waiting(lab.admin)
        for kind in Activity:
            list(eligibility.stuck(lab.project, kind))

    before = sqlite_steps(look)
    repeat(Assignment.objects.filter(case=done), round_id=None)
    repeat(Round.objects.filter(case=done))
    repeat(Variant.objects.filter(case=done), status="returned")
    assert sqlite_steps(look) < before + 100


def test_stuck_cases_are_searched_for_only_when_a_case_has_met_every_worker(lab):
    lab.add_cases(PAIR, PAIR)
    lab.annotate()
    lab.judge(lab.reviewers[0])
    found = []
    for annotator in (lab.annotator, lab.annotator2):
        held = leases.take_next(annotator, Activity.ANNOTATION)
        leases.skip(annotator, Activity.ANNOTATION, held.pk)
        found.append(attention.kinds_at_risk(lab.project))
    assert found == [[], [Activity.ANNOTATION]]

    lab.project.members.filter(pk__in=[it.pk for it in lab.reviewers[1:]]).update(state="paused")
    notices = [notice.code for notice in attention.notices(lab.admin)]
    assert notices == ["no_one_for_annotation", "no_one_for_review"]


def test_the_first_pairs_of_reviewers_agree_as_they_do_among_all(lab):
    lab.complete_case()
    summaries = ["4:11 5:10 6:11", "4:01 5:01", "5:11 6:01", "4:11 5:11 6:11", "4:11 10:00"]
    for slot, summary in enumerate(summaries):
        Variant.objects.filter(slot=slot).update(verdict_summary=summary)
    whole, first = (quality.agreements(Variant.objects.all(), most) for most in (None, 2))
    variants = {pair: found["correctness"].variants for pair, found in whole.by_pair.items()}
    assert list(variants.items()) == [((4, 5), 3), ((4, 6), 2), ((4, 10), 1), ((5, 6), 3)]
    assert first.by_pair == {pair: whole.by_pair[pair] for pair in [(4, 5), (4, 6)]}
    assert (first.pair_count, first.overall["correctness"].raw) == (4, pytest.approx(7 / 9))


def test_the_status_of_the_models_is_refreshed_without_reading_any_work(lab):
    Assistant.objects.create(project=lab.project, role="writer", name="rules", system="rules")
    client = browser(lab.admin)
    with CaptureQueriesContext(connection) as queries:
        page = client.get("/projects/lab/models/", headers={"HX-Trigger": "health"}).text
    assert 'id="health"' in page
    assert "rules" in page
    assert not [query for query in queries if 'FROM "workflow_' in query["sql"]]


def test_postgresql_compiles_no_query(db):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has no such setting.")
    with connection.cursor() as cursor:
        cursor.execute("SHOW jit")
        assert cursor.fetchone() == ("off",)
