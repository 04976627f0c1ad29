from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections, transaction
from django.db.transaction import TransactionManagementError
from django.http import Http404

from spanlock_server.compiling import Compiled
from spanlock_server.projects.models import Member, Role
from tests.server.lab import Lab


def members(slug, role, number=None):
    rows = Member.objects.with_role(role).filter(project__slug=slug).select_related("user")
    return rows if number is None else rows.filter(number__gte=number)


def test_rows_are_those_of_the_plain_queryset(lab):
    compiled = Compiled(members)
    calls = [("lab", role, number) for role in Role for number in (None, 1, 3, 99)]
    found = [compiled(*call) for call in calls]
    assert found == [list(members(*call)) for call in calls]
    assert len({tuple(rows) for rows in found}) > 3


def test_a_query_is_built_once_for_each_shape(lab):
    built = []
    compiled = Compiled(lambda *args, **kwargs: built.append(1) or members(*args, **kwargs))
    for number in range(5):
        compiled(f"slug {number}", Role.ADMIN, number=number)
    assert len(built) == 1
    compiled("lab", Role.ADMIN, number=None)
    compiled("lab", Role.REVIEWER, number=1)
    assert len(built) == 3


def test_each_call_reads_afresh_in_one_query(lab, django_assert_num_queries):
    compiled = Compiled(members)
    before = compiled.get("lab", Role.ADMIN)
    Member.objects.update(pause_reason="Away")
    with django_assert_num_queries(1):
        after = compiled.get("lab", Role.ADMIN)
        assert after.user.username == before.user.username
    assert (before.pause_reason, after.pause_reason) == ("", "Away")


@pytest.mark.parametrize("slug", ["' OR ''='", "%s", "%", "lab'--"])
def test_text_stays_a_value(lab, slug):
    compiled = Compiled(members)
    assert compiled.first(slug, Role.ADMIN) is None
    with pytest.raises(Http404):
        compiled.get(slug, Role.ADMIN)


def test_an_argument_that_would_be_compiled_in_is_refused(lab):
    with pytest.raises(TypeError, match="cannot take a Member"):
        Compiled(lambda member: Member.objects.filter(pk=member.pk))(lab.admin)


def test_locking_needs_a_transaction_every_time(transactional_db):
    pk = Lab().admin.pk
    locked = Compiled(lambda pk: Member.objects.select_for_update().filter(pk=pk))
    with transaction.atomic():
        assert locked.get(pk).pk == pk
    with pytest.raises(TransactionManagementError):
        locked(pk)


def test_threads_keep_to_their_own_values_and_connections(transactional_db):
    Lab()
    pks = list(Member.objects.values_list("pk", flat=True))
    by_pk = Compiled(lambda pk: Member.objects.filter(pk=pk))

    def fetch(pk):
        try:
            return {by_pk.get(pk).pk for _ in range(30)}
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(pks)) as pool:
        assert list(pool.map(fetch, pks)) == [{pk} for pk in pks]
