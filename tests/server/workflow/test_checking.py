"""Rounds that wait for their check are checked together."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from spanlock.cases import Pair
from spanlock.edits import Edit
from spanlock.errors import SpanlockError
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.running import handles, run_job
from spanlock_server.projects.models import Role
from spanlock_server.workflow.inputs import VariantInput
from spanlock_server.workflow.models import Activity, Case, Change, Stage, Variant
from spanlock_server.workflow.services import annotating, checking, leases, planting
from tests.server.lab import NOUNS, PAIR, Lab, run_jobs, swaps

CLEAN = PAIR, swaps(NOUNS[:5])
WARNED = PAIR, swaps([*NOUNS[:4], "techer"])
REFUSED = (
    Pair("We saw a the bird in the tall tree .", "We saw a bird in the tall tree ."),
    [*swaps(NOUNS[:4]), (Edit(3, 3, "the"),)],
)


def submit(lab, pair, perturbations):
    """A new case, submitted by someone who has no other. Returns the job of its check."""
    case = lab.add_case(pair)
    author = lab.person(f"author{case.pk}", Role.ANNOTATOR)
    assignment = leases.take_next(author, Activity.ANNOTATION)
    annotating.submit(author, assignment.pk, [VariantInput(edits) for edits in perturbations])
    return Job.objects.latest("pk")


def outcome(lab):
    def rows(model, *fields):
        return list(model.objects.filter(project=lab.project).order_by("pk").values_list(*fields))

    return (
        rows(Case, "stage", "places_left"),
        rows(Variant, "source", "status", "approval", "reason", "warnings"),
        rows(Change, "variant__source", "action", "distance"),
    )


@pytest.mark.parametrize("review_share", [0, 100])
def test_rounds_end_the_same_together_as_alone(lab, review_share):
    alone = Lab("alone")
    for each in (alone, lab):
        each.configure(review_share=review_share)
    for work in (CLEAN, REFUSED, WARNED):
        run_job(submit(alone, *work).pk)
    first, *_ = [submit(lab, *work) for work in (CLEAN, REFUSED, WARNED)]
    run_job(first.pk)
    assert outcome(lab) == outcome(alone)
    passed = (Stage.REVIEW, 2) if review_share else (Stage.COMPLETE, 0)
    assert outcome(lab)[0][::2] == [passed, passed]
    assert outcome(lab)[0][1][0] == Stage.RETURNED


def test_a_run_takes_a_limited_number_of_its_own_projects_rounds(lab, request):
    def take(at_once):
        handles(checking.CHECK, at_once)(checking.check_rounds)

    run_jobs()
    take(2)
    request.addfinalizer(lambda: take(checking.ROUNDS_AT_ONCE))
    jobs = [submit(each, *CLEAN) for each in (lab, Lab("other"), lab, lab)]
    run_job(jobs[0].pk)
    states = [Job.objects.get(pk=job.pk).state for job in jobs]
    assert states == ["done", "queued", "done", "queued"]


@pytest.mark.parametrize("error", [ZeroDivisionError, SpanlockError])
def test_a_round_that_cannot_be_checked_does_not_fail_the_others(lab, monkeypatch, error):
    def make(case, variants):
        if case.original.source != PAIR.source:
            raise error("No good.")
        return []

    monkeypatch.setattr(planting, "make", make)
    jobs = [submit(lab, *work) for work in (CLEAN, REFUSED, WARNED)]
    run_jobs()
    assert [Job.objects.get(pk=job.pk).state for job in jobs] == ["done", "failed", "done"]
    assert [stage for stage, _ in outcome(lab)[0]] == [Stage.REVIEW, Stage.CHECKING, Stage.REVIEW]


def test_each_further_round_costs_no_statement(lab):
    run_jobs()
    counts = []
    for rounds in (2, 5):
        first, *_ = [submit(lab, *CLEAN) for _ in range(rounds)]
        with CaptureQueriesContext(connection) as queries:
            run_job(first.pk)
        counts.append(len(queries))
    assert counts[1] == counts[0]
