from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.urls import reverse

from spanlock_server.accounts import first_admin
from spanlock_server.operations import schema


class Command(BaseCommand):
    help = "Print a link that creates the first admin. It works once, and expires after a day."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port",
            type=int,
            default=8000,
            help="the port of a local server; default: %(default)s",
        )

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        schema.create_if_empty()
        address = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
        self.stdout.write(address + reverse("setup", args=[first_admin.make_link()]))
