"""Load the demo project, once. Its jobs run here, through their real handlers."""

from collections.abc import Callable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from spanlock.cases import Origin
from spanlock.errors import SpanlockError
from spanlock.files.inputs import InputFile
from spanlock_server.accounts.models import User
from spanlock_server.assistance import systems
from spanlock_server.assistance.models import Assistant
from spanlock_server.assistance.services import dispatching, drafting, naming
from spanlock_server.demo import toy
from spanlock_server.demo.script import Line, Scene, scenes
from spanlock_server.evaluation.services import submitting
from spanlock_server.importing import services as corpora
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.running import run_job
from spanlock_server.projects import services as projects
from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.releases import services as releases
from spanlock_server.releases.selectors import cases
from spanlock_server.workflow.inputs import VariantInput, VerdictInput
from spanlock_server.workflow.models import Activity, Assignment, Destination, Stage
from spanlock_server.workflow.services import annotating, curating, judging, leases

PEOPLE = {
    "annotator1": Role.ANNOTATOR,
    "annotator2": Role.ANNOTATOR,
    "reviewer1": Role.REVIEWER,
    "reviewer2": Role.REVIEWER,
    "reviewer3": Role.REVIEWER,
    "researcher": Role.RESEARCHER,
}
DESCRIPTION = "The sentences, variants and reviews here are model-written demo data."
COMPLETE = 26
DRAFTED = 4


def demo_accounts() -> QuerySet[User]:
    """The accounts that came with the demo, the admin first."""
    return User.objects.filter(is_demo=True).order_by("pk")


@transaction.atomic
def load_demo(say: Callable[[str], object]) -> None:
    """Create the demo project unless it exists. `say` is given a line for the operator."""
    if Project.objects.filter(is_demo=True).exists():
        return
    taken = User.objects.filter(username__in=["admin", *PEOPLE]).first()
    if clash := taken or Project.objects.filter(slug="demo").first():
        raise SpanlockError(
            f"The demo needs the name “{clash}”, which is already in use. Start the server without "
            "--demo, or set SPANLOCK_DATA_DIR to a separate folder for the demo."
        )
    say("Loading the demo. This happens only once.")
    app.loader.import_default_modules()
    Demo().play(scenes())


class Demo:
    def __init__(self) -> None:
        owner = User.objects.create_user("admin", is_demo=True, can_create_projects=True)
        # No planted faults: visitors share these accounts, and one could get them all paused.
        self.admin = projects.create_project(
            owner, name="Demo", slug="demo", description=DESCRIPTION, is_demo=True, gold_share=0
        )
        *people, self.researcher = (
            projects.add_member(
                self.admin, User.objects.create_user(name, is_demo=True), [role], is_qualified=True
            )
            for name, role in PEOPLE.items()
        )
        self.annotators, self.reviewers = people[:2], people[2:]

    def play(self, script: Sequence[Scene]) -> None:
        self.import_corpus(script)
        for number, scene in enumerate(script[:COMPLETE]):
            self.complete(scene, number)
        self.release()

        # The rest stop short, so that there are cases at every stage.
        first, second = self.annotators
        returned, disputed, *in_review = (scene for scene in script[COMPLETE:] if scene.variants)
        self.annotate(second, returned.variants)
        for scene in (disputed, *in_review):
            self.annotate(first, scene.variants)
        leases.flag(
            first, _take(first, Activity.ANNOTATION).pk, "Should it be “what I was studying”?"
        )
        unwanted = _take(first, Activity.ANNOTATION).case
        curating.retire(self.admin, unwanted, "Retired to show what that looks like.")
        _take(second, Activity.ANNOTATION)
        for scene in (returned, disputed):
            self.review(self.reviewers[:2], scene.variants)
        self.add_models()

    def add_models(self) -> None:
        """Some of the open cases get drafts, and all get feedback from a toy system."""
        naming.name(self.admin, Assistant.Role.WRITER, submitting.Model(systems.RULES))
        naming.name(self.admin, Assistant.Role.TARGET, submitting.Model("toy"))
        drafting.ask_for_drafts(self.admin, Destination.EDITOR, DRAFTED)
        dispatching.dispatch(self.admin.project_id)
        self.run_jobs()

    def import_corpus(self, script: Sequence[Scene]) -> None:
        sides = {
            "sources.txt": [scene.original.source for scene in script],
            "targets.txt": [scene.original.target for scene in script],
        }
        files = [_text_file(name, lines) for name, lines in sides.items()]
        corpora.import_files(self.admin, files, "Model-written sentences")
        self.run_jobs()

    def complete(self, scene: Scene, number: int) -> None:
        author = self.annotators[number % 2]
        *reviewers, adjudicator = self.reviewers[number % 3 :] + self.reviewers[: number % 3]
        wanted = self.admin.project.variants_per_case
        for variants in filter(None, (scene.variants[:wanted], scene.variants[wanted:])):
            self.annotate(author, variants)
            self.review(reviewers, variants)
        if self.admin.project.cases.filter(stage=Stage.ADJUDICATION).exists():
            work = _take(adjudicator, Activity.ADJUDICATION)
            reason = "It adds no error, and the locked error needs the same correction."
            verdicts = [
                VerdictInput(item.pk, True, True, reason) for item in judging.to_judge(work)
            ]
            judging.submit(adjudicator, Activity.ADJUDICATION, work.pk, verdicts)

    def annotate(self, author: Member, variants: Sequence[Line]) -> None:
        written = [VariantInput(line.edits, origin=Origin.MODEL) for line in variants]
        annotating.submit(author, _take(author, Activity.ANNOTATION).pk, written)
        self.run_jobs()

    def review(self, reviewers: Sequence[Member], variants: Sequence[Line]) -> None:
        for reviewer in reviewers:
            work, verdicts = _take(reviewer, Activity.REVIEW), []
            for variant, line in zip(judging.to_judge(work), variants, strict=True):
                fails = "" if line.is_doubt and reviewer != reviewers[0] else line.fails
                answers = (fails != "correct", fails != "faithful")
                verdicts.append(VerdictInput(variant.pk, *answers, line.reason if fails else ""))
            judging.submit(reviewer, Activity.REVIEW, work.pk, verdicts)

    def release(self) -> None:
        release = releases.freeze(self.admin, name="Demo", version="1.0")
        self.run_jobs()
        release.refresh_from_db()
        for window in (1, 3):
            entry = submitting.Listing(
                name=f"Memoriser, window {window}",
                description=(
                    "A toy system that has memorised most of the originals' corrections. It makes "
                    f"one only if no word within {window} of the error has changed."
                ),
            )
            predictions = toy.predict(list(cases(release)), window)
            submitting.submit_file(
                self.researcher, release, entry, _text_file("out.txt", predictions)
            )
        self.run_jobs()

    def run_jobs(self) -> None:
        jobs = self.admin.project.jobs.order_by("pk")
        while job := jobs.filter(state=Job.State.QUEUED).first():
            run_job(job.pk)
        if job := jobs.filter(state=Job.State.FAILED).first():
            raise SpanlockError(f"The demo's {job.kind} job failed: {job.cause or job.error}")


def _take(member: Member, kind: Activity) -> Assignment:
    assignment = leases.take_next(member, kind)
    if assignment is None:
        raise SpanlockError(f"The demo expected {kind} work for {member}, and found none.")
    return assignment


def _text_file(name: str, lines: Sequence[str]) -> InputFile:
    return InputFile.from_bytes(name, "".join(f"{line}\n" for line in lines).encode())
