"""`serve` makes an empty database from the models. The tests' own comes from the migrations."""

import inspect
import json

from tests.services.server import Server


def tables():
    """Each table's columns and constraints, without the names that Django makes up."""
    from django.db import connection  # noqa: PLC0415 - this also runs in another process

    look, found = connection.introspection, {}
    with connection.cursor() as cursor:
        # Django's migrations give this unused table a wider key than its own model does.
        for table in set(look.table_names(cursor)) - {"auth_group_permissions"}:
            columns = look.get_table_description(cursor, table)
            rules = look.get_constraints(cursor, table).values()
            kinds = "columns", "primary_key", "unique", "foreign_key", "check", "index"
            found[table] = sorted(
                [str((it.name, it.type_code, it.null_ok, it.default)) for it in columns]
                + [str([it[kind] for kind in kinds]) for it in rules]
            )
    return found


def test_a_new_database_is_the_one_that_the_migrations_make(db, postgres, tmp_path):
    script = f"""
import json
from spanlock_server.operations import schema
{inspect.getsource(tables)}
schema.create_if_empty()
assert not schema.advice()
print(json.dumps(tables()))
"""
    made = Server(tmp_path, DATABASE_URL=postgres.new_database()).python(script)
    assert json.loads(made) == tables()
