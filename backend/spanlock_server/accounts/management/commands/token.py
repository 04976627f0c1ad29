from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from spanlock_server.accounts.services import create_token, find_user


class Command(BaseCommand):
    help = "Print a new API token for an account."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        self.stdout.write(create_token(find_user(username)))
