"""What the commands that make a release share."""

from argparse import ArgumentParser, BooleanOptionalAction
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from spanlock_server.errors import RefusedError
from spanlock_server.projects.management.base import ProjectCommand, finish
from spanlock_server.projects.models import Member
from spanlock_server.releases import selectors, services
from spanlock_server.releases.models import Release
from spanlock_server.releases.secrecy import IfGivenAway


class ReleaseCommand(ProjectCommand):
    """Prints the new release's id, alone on standard output."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--name", help="default: the name of the project or of the file, or RobustGEC")
        add("--release-version", dest="version", help="default: 1.0, then 2.0 and so on")
        add(
            "--splits",
            metavar="TRAIN/DEV/TEST",
            default="",
            help="the sizes of train, dev and test, such as 80/10/10",
        )
        add("--seed", type=int, default=0, help="the random seed for the splits")
        hiding = (
            "hide the targets from researchers; freeze_release does so by default if an earlier"
            " release hides them"
        )
        add("--hide-targets", dest="hides_targets", action=BooleanOptionalAction, help=hiding)
        add(
            "--if-given-away",
            choices=IfGivenAway.values,
            default="",
            help="what to do if the release would reveal hidden targets",
        )
        for name in ("description", "license", "terms", "citation"):
            add(f"--{name}", help="for the dataset card")

    def act(self, actor: Member, /, **options: Any) -> None:
        details = {
            name: options[name] for name in services.DETAILS if options[name] not in (None, "")
        }
        details["splits"] = services.parse_splits(options["splits"], options["seed"])
        details["if_given_away"] = options["if_given_away"]
        try:
            release = self.ask(actor, details, options)
        except ValidationError as error:
            faults = (f"{name}: {said[0]}" for name, said in error.message_dict.items())
            raise CommandError(" ".join(faults)) from error
        except RefusedError as error:
            if error.code != "given_away":
                raise
            raise CommandError(f"{error} Give --if-given-away hide, leave_out or keep.") from error
        finish(release.job, "Freezing", undo=lambda: services.discard(actor, release))
        release.refresh_from_db()
        self.stderr.write(f"{release}: {release.case_count:,} cases, SHA-256 {release.checksum}")
        if known := selectors.given_away(actor, release):
            self.stderr.write(f"Warning: {known.warning}")
        self.stdout.write(str(release.pk))

    def ask(self, actor: Member, details: dict[str, Any], options: dict[str, Any]) -> Release:
        raise NotImplementedError
