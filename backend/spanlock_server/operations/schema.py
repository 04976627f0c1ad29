"""Whether the database has the tables that this version needs."""

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def create_if_empty() -> None:
    """An older database is left alone, because an older server may be running on it.

    The tables are made from the models, because replaying the migrations takes many seconds.
    So a migration must do nothing that an empty database needs beyond what the models say.
    """
    executor = MigrationExecutor(connection)
    if executor.loader.applied_migrations:
        return
    executor.recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if not model._meta.proxy:
                editor.create_model(model)
        for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes()):
            executor.recorder.record_applied(migration.app_label, migration.name)


def update() -> None:
    create_if_empty()
    if advice():
        call_command("migrate", verbosity=0)


def advice() -> str:
    """What to do about missing tables or columns. Empty if none are missing."""
    executor = MigrationExecutor(connection)
    name = connection.settings_dict["NAME"]
    if not executor.loader.applied_migrations:
        return (
            f"The database {name} is empty. To set it up, run `spanlock-server serve` or "
            "`spanlock-server createsuperuser`. If your data is elsewhere, set SPANLOCK_DATA_DIR "
            "or DATABASE_URL."
        )
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return (
            f"The database {name} is from an earlier version of Spanlock. To upgrade it, stop the "
            "server, then run `spanlock-server serve` or `spanlock-server migrate`."
        )
    return ""
