import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from spanlock.files.writing import write_atomically
from spanlock_server.transfer import backups
from spanlock_server.transfer.full_disk import open_on_a_full_disk


class Command(BaseCommand):
    help = "Write all of the server's data to one file. The server can keep running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a new file, or - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        open_on_a_full_disk()
        if file != "-" and Path(file).exists():
            raise CommandError(f"{file} already exists. Choose a new file name.")
        try:
            if file == "-":  # Streamed: a container may have no room for a draft.
                rows = backups.write(sys.stdout.buffer)
            else:
                with write_atomically(Path(file), gzip=False, private=True) as stream:
                    rows = backups.write(stream)
        except OSError as error:
            raise CommandError(f"Could not write {file}: {error.strerror}.") from error
        self.stderr.write(f"Backed up {rows:,} rows.", style_func=str)
