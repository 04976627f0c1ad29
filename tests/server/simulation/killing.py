"""A process dies in the middle of its work, as the database sees it."""

from contextlib import contextmanager, suppress

from django.db import connection, transaction


class Killed(BaseException):
    pass


@contextmanager
def killed_after(inserts):
    """Store that many rows. Then no query arrives any more, and open transactions roll back.

    With None, nothing happens. What it yields is true once the process is dead.
    """
    deaths = []

    def execute(run, sql, *rest):
        nonlocal inserts
        if inserts is not None and sql.startswith("INSERT"):
            inserts -= 1
        if inserts is not None and inserts < 0 and not sql.startswith(("ROLLBACK", "RELEASE")):
            deaths.append(sql)
            raise Killed
        return run(sql, *rest)

    with suppress(Killed), connection.execute_wrapper(execute):
        yield deaths
    if deaths:  # A lone statement that died must not spoil the transaction around the test.
        transaction.set_rollback(False)
