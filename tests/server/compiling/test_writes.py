import pytest
from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, transaction
from django.forms import model_to_dict
from django.utils import timezone

from spanlock_server.compiling import insert, update
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.projects.models import Member

TEXTS = ["", "' OR ''='", "%s", "$1", "a\\b", "naïve 😀"]


def jobs(lab):
    now = timezone.now()
    return [
        Job(
            project=lab.admin.project,
            kind="check",
            queue=Queue.CHECKS,
            arguments={"text": text, "none": None},
            error=text,
            done=10**number,
            due_at=now if number % 2 else None,
        )
        for number, text in enumerate(TEXTS)
    ]


def stored(job):
    return model_to_dict(Job.objects.get(pk=job.pk))


def test_rows_are_stored_under_their_own_ids_in_one_query(lab, django_assert_num_queries):
    rows = jobs(lab)
    with django_assert_num_queries(1):
        insert(*rows)
    assert [stored(row) for row in rows] == [model_to_dict(row) for row in rows]


def test_no_rows_take_no_query(db, django_assert_num_queries):
    with django_assert_num_queries(0):
        insert()


def test_an_update_saves_only_the_named_fields_of_its_row(lab):
    first, second, *_ = jobs(lab)
    insert(first, second)
    before = stored(first), stored(second)
    second.due_at, second.result, second.kind = None, {"words": TEXTS}, "unsaved"
    update(second, "due_at", "result")
    assert stored(first) == before[0]
    assert stored(second) == {**before[1], "due_at": None, "result": {"words": TEXTS}}


def test_updating_a_row_that_is_gone_is_an_error(lab):
    with pytest.raises(ObjectDoesNotExist, match="no job 999999"):
        update(Job(pk=999_999), "error")


def test_a_broken_constraint_raises_djangos_error(lab):
    twin = Member(project=lab.admin.project, user=lab.admin.user, number=99)
    with pytest.raises(IntegrityError), transaction.atomic():
        insert(twin)


def test_a_caught_error_still_dooms_its_transaction(lab):
    with transaction.atomic():
        with pytest.raises(IntegrityError):
            insert(Member(project=lab.admin.project, user=lab.admin.user, number=99))
        assert transaction.get_rollback()
