from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from spanlock_server.importing.management.arguments import add_options
from spanlock_server.importing.recipes import SECTIONS, reading_from
from spanlock_server.projects.management.base import input_file
from spanlock_server.projects.models import Member
from spanlock_server.releases import services
from spanlock_server.releases.management.base import ReleaseCommand
from spanlock_server.releases.models import Release


class Command(ReleaseCommand):
    help = "Load a benchmark unchanged as a release of a project, and print its id."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("path", type=Path, help="a para.txt, JSONL, a table, a zip or a folder")
        add_options(parser, "Reading", SECTIONS["Reading"])

    def ask(self, actor: Member, details: dict[str, Any], options: dict[str, Any]) -> Release:
        path = options["path"]
        details.setdefault("name", path.resolve().stem)
        given = path if path.is_dir() else input_file(path)
        return services.load(actor, given, reading_from(options), **details)
