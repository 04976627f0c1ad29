from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from spanlock.formats import robustgec
from spanlock_server.projects.management.base import input_file
from spanlock_server.projects.models import Member
from spanlock_server.releases import services
from spanlock_server.releases.management.base import ReleaseCommand
from spanlock_server.releases.models import Clean, Release


class Command(ReleaseCommand):
    help = "Load the released RobustGEC as a release of three subsets, and print its id."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            help=f"a clone or a zip of {robustgec.REPOSITORY}; default: download it",
        )
        parser.add_argument(
            "--clean",
            choices=[Clean.FINDINGS.value, Clean.REFUSALS.value],
            default=Clean.NONE,
            help="leave out the variants with any finding of the audit, or only with a refusal",
        )

    def ask(self, actor: Member, details: dict[str, Any], options: dict[str, Any]) -> Release:
        self.stderr.write(robustgec.TERMS)
        path = options["path"]
        if path and path.is_dir():
            file = services.as_file("cases.jsonl", robustgec.load(path, robustgec.RELEASED))
        else:
            file = path and input_file(path)
        return services.load_robustgec(actor, file, options["clean"], **details)
