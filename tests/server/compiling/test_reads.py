import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, connections, transaction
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
        compiled.get_or_404(slug, Role.ADMIN)


@pytest.mark.parametrize("reason", ["' OR ''='", "%s", "100%", "$1", "a\\b"])
def test_a_constant_stays_a_value(lab, reason):
    Member.objects.filter(pk=lab.admin.pk).update(pause_reason=reason)
    compiled = Compiled(lambda least: Member.objects.filter(pause_reason=reason, pk__gte=least))
    assert compiled(0) == [lab.admin]


def test_a_missing_row_is_named(lab):
    with pytest.raises(Member.DoesNotExist, match="No member matches"):
        Compiled(members).get("elsewhere", Role.ADMIN)


def test_postgresql_plans_a_query_once_and_prepares_no_other(lab):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite does not list its prepared statements.")
    compiled = Compiled(lambda name: Member.objects.filter(user__username=name, number__lt=7771))
    for number in range(20):
        compiled(f"user {number}")
        list(Member.objects.filter(number__lt=7772))
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement, generic_plans, custom_plans FROM pg_prepared_statements")
        [(generic, custom)] = [plans for sql, *plans in cursor if "< 777" in sql]
    assert generic + custom == 20
    assert generic > custom


def test_the_text_of_other_queries_is_not_kept(lab):
    Compiled(members)("lab", Role.ADMIN)
    tracemalloc.start()
    for number in range(30):
        Member.objects.filter(pause_reason=f"{number}{'x' * 1_000_000}").exists()
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 10_000_000


def test_a_query_outlives_its_connection(transactional_db):
    admin = Lab().admin
    compiled = Compiled(members)
    assert compiled("lab", Role.ADMIN) == [admin]
    connection.close()
    assert compiled("lab", Role.ADMIN) == [admin]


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
