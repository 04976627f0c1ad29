from argparse import ArgumentParser
from typing import Any

from spanlock_server.projects.models import Member
from spanlock_server.releases import candidates, services
from spanlock_server.releases.management.base import ReleaseCommand
from spanlock_server.releases.models import Release
from spanlock_server.releases.secrecy import IfGivenAway


class Command(ReleaseCommand):
    help = "Freeze a project's complete cases as a release, and print its id."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--subset", dest="subsets", action="append", default=[], help="default: all")
        add(
            "--preview",
            action="store_true",
            help="only show which cases would be left out, and why",
        )

    def act(self, actor: Member, /, **options: Any) -> None:
        project, scope = actor.project, candidates.Scope.of(actor.project, options["subsets"])
        hides = options["hides_targets"]
        hides = services.hides_by_default(project) if hides is None else hides
        if options["if_given_away"] == IfGivenAway.LEAVE_OUT:
            scope = candidates.not_given_away(scope, is_hidden=hides)
        preview = candidates.preview(scope)
        out = self.stdout if options["preview"] else self.stderr
        out.write(f"{preview.cases:>9,}  Included")
        for item in preview.left_out:
            out.write(f"{item.cases:>9,}  Left out. {item.reason}")
        out.write(preview.known_errors)
        if not options["preview"]:
            super().act(actor, **options)
        elif known := candidates.given_away(scope, is_hidden=hides):
            out.write(f"{known.warning} Use --if-given-away to say what to do about them.")

    def ask(self, actor: Member, details: dict[str, Any], options: dict[str, Any]) -> Release:
        details.setdefault("name", actor.project.name)
        return services.freeze(actor, subsets=options["subsets"], **details)
