from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created


class Operations(AppConfig):
    name = "spanlock_server.operations"

    def ready(self) -> None:
        connection_created.connect(turn_off_jit)


def turn_off_jit(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """In a large project, PostgreSQL would take seconds to compile a query of milliseconds.

    It is not an option of the connection, because poolers refuse those.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET jit = off")
