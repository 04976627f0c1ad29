from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from spanlock.errors import Problem
from spanlock.formats import m2
from spanlock_server.corpora.models import Corpus
from spanlock_server.importing import previews, services
from spanlock_server.importing.management.arguments import add_options
from spanlock_server.importing.recipes import SECTIONS, Recipe
from spanlock_server.projects.management.base import ProjectCommand, finish, input_file
from spanlock_server.projects.models import Member


class Command(ProjectCommand):
    help = (
        "Import a corpus into a project. Either all of it is imported or nothing is. Spanlock"
        " guesses the reading options that you do not give. Press Ctrl-C to cancel."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add(
            "files",
            nargs="+",
            type=Path,
            help="for parallel text, give the sources first and then the corrections",
        )
        add("--name", default="", help="default: the name of the file")
        add("--preview", action="store_true", help="show what would be read, and store nothing")

        for title, section in SECTIONS.items():
            add_options(parser, title, section)

    def act(self, actor: Member, /, **options: Any) -> None:
        files, recipe = [*map(input_file, options["files"])], Recipe.from_json(options)
        if options["preview"]:
            recipe = services.in_its_language(actor.project, files, recipe)
            unsaved = Corpus(project=actor.project, options=recipe.to_json())
            self.show(previews.preview_files(unsaved, files))
            return
        corpus = services.import_files(actor, files, options["name"], recipe)
        finish(corpus.job, "Locking", undo=lambda: services.discard(actor, corpus))
        corpus.refresh_from_db()
        self.report(corpus)

    def show(self, preview: previews.CorpusPreview) -> None:
        found = preview.reading
        facts = {**found.options.to_json(), "columns": found.columns or None}
        for name, value in facts.items():
            if value is not None:
                self.stdout.write(f"{name}: {value!r}")
        more = "" if found.is_complete else " checked"
        self.stdout.write(f"sentences: {found.sentence_count:,}{more}")
        if taken := preview.taken:
            self.stdout.write(f"taken: {'about ' * taken.is_estimate}{taken.sentences:,}")
        if found.references > 1:
            self.stdout.write(f"references: up to {found.references}")
        if editable := found.editable:
            about = "about " * editable.is_estimate
            self.stdout.write(f"editable: {about}{editable.tokens:.0%} of the tokens")
        self.stdout.write("")
        for shown in preview.first:
            sentence = shown.sentence
            self.stdout.write(f"# {shown.left_out}\n" if shown.left_out else "", ending="")
            self.stdout.write(m2.format_sample(sentence, sentence.locks or ()))
        for problem in (*found.warnings, *found.faults):
            self.stderr.write(str(problem))
        if not found.can_import:
            raise CommandError(found.refusal or "Fix the faulty sentences, or give --skip-faulty.")

    def report(self, corpus: Corpus) -> None:
        report = corpus.report
        for warning in report["warnings"]:
            self.stderr.write(f"Warning: {Problem(**warning)}")
        if corpus.unlisted_warnings:
            self.stderr.write(f"… and {corpus.unlisted_warnings:,} more like these.")
        self.stdout.write(f"Imported {corpus.case_count:,} of {report['read']:,} sentences.")
        counts = [
            ("Left out by the filters or the sample", report["filtered"]),
            ("Already in the project", report["known"]),
            *(
                (f"Variants: {outcome.lower()}", count)
                for outcome, count in corpus.variant_outcomes
            ),
        ]
        for label, count in counts:
            if count:
                self.stdout.write(f"{count:>9,}  {label}")
