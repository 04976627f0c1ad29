from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from spanlock_server.projects.management.base import ProjectCommand, save
from spanlock_server.projects.models import Member
from spanlock_server.releases import files, selectors

NAMES = [file.name for file in files.FILES]


class Command(ProjectCommand):
    help = "Write a release's archive, or one of its files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("output", type=Path)
        add("--release", type=int, metavar="ID", help="default: the latest")
        add(
            "--file",
            choices=NAMES,
            help="default: chosen from the name or the extension of the output file",
        )
        add("--subset", help="write only this subset")
        add("--split", help="write only this split, such as test")

    def act(self, actor: Member, /, **options: Any) -> None:
        ready = selectors.releases(actor).exclude(checksum="")
        release = (ready.filter(pk=options["release"]) if options["release"] else ready).first()
        if release is None:
            known = "; ".join(f"{item.pk} is {item}" for item in ready) or "it has none"
            raise CommandError(f"The project has no such release: {known}.")
        name = options["file"] or _meant(options["output"])
        part = files.Part(release, options["subset"], options["split"])
        save(files.content(actor, part, name), options["output"])


def _meant(output: Path) -> str:
    fitting = [name for name in NAMES if output.name.endswith(name)]
    fitting = fitting or [name for name in NAMES if Path(name).suffix == output.suffix]
    if len(fitting) != 1:
        raise CommandError(f"Say which file with --file: {', '.join(fitting or NAMES)}.")
    return fitting[0]
