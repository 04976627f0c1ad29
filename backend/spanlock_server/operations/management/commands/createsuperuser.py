from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from spanlock_server.operations import schema


class Command(createsuperuser.Command):
    """Django's command, which here also works before the first `serve`."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        schema.create_if_empty()
        return super().execute(*args, **options)
