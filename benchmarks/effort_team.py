"""The three campaigns of `benchmarks.effort`, which runs this in Django."""

import json
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from spanlock.files.inputs import InputFile
from spanlock.formats import reading
from spanlock.formats.corpus.sentences import Sentence
from spanlock.languages import ENGLISH
from spanlock.review import is_drawn
from spanlock.synthetic.recipes import Recipe
from spanlock_server.accounts.models import User
from spanlock_server.assistance.models import Assistant
from spanlock_server.assistance.services import dispatching, drafting, naming
from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.evaluation.services.submitting import Model
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job
from spanlock_server.jobs.running import run_job
from spanlock_server.projects import services
from spanlock_server.projects.models import Role
from spanlock_server.workflow.inputs import VariantInput, VerdictInput
from spanlock_server.workflow.models import (
    Activity,
    Case,
    Destination,
    PlantedFault,
    Screening,
    Stage,
    Status,
)
from spanlock_server.workflow.selectors.audits import audit
from spanlock_server.workflow.services import annotating, judging, leases

# In percent: the faults of people and of drafts; and what the model catches, and wrongly rejects.
BY_HAND, IN_DRAFTS = 3, 15
CATCHES, CATCHES_PLANTED, WRONGLY_REJECTS = 60, 95, 3
# Sentences are taken if the rules know this many variants, so that rejected ones can be replaced.
RICH = 14


def is_faulty(source: str, share: int) -> bool:
    return is_drawn(f"faulty {''.join(source.split())}", share)


class Judge:
    def correct(self, questions: Sequence[str], /) -> list[str]:
        latest = PlantedFault.objects.filter(variant__status=Status.REVIEW)
        planted = set(map(ENGLISH.detokenize, latest.values_list("source", flat=True)))
        answers = []
        for source in (json.loads(question)["variant_source"] for question in questions):
            chance = CATCHES if is_faulty(source, IN_DRAFTS) else WRONGLY_REJECTS
            rejects = is_drawn(f"judge {source}", CATCHES_PLANTED if source in planted else chance)
            answers.append(f"Correct: {not rejects}\nFaithful: yes\nReason: Simulated.")
        return answers


class Campaign:
    def __init__(self, slug: str, sentences: Sequence[Sentence], faults: int, **settings: object):
        owner = User.objects.create(username=slug, can_create_projects=True)
        self.admin = services.create_project(owner, 2, name=slug, slug=slug, **settings)
        self.annotator, self.reviewer = (
            services.add_member(
                self.admin,
                User.objects.create(username=f"{slug}-{role}"),
                [role],
                is_qualified=True,
            )
            for role in (Role.ANNOTATOR, Role.REVIEWER)
        )
        self.project, self.faults, self.written, self.verdicts = self.admin.project, faults, 0, 0
        self.ideas = {sentence.source: sentence.variants for sentence in sentences}
        corpus = Corpus.objects.create(project=self.project, name="BEA-19")
        for sentence in sentences:
            original = Original(corpus=corpus, source=sentence.source, target=sentence.target)
            original.locks = sentence.locks or ()
            original.save()
            Case.objects.create(project=self.project, original=original)

    def with_drafts(self) -> "Campaign":
        naming.name(self.admin, Assistant.Role.WRITER, Model("rules"))
        drafting.ask_for_drafts(self.admin, Destination.REVIEW)
        return self

    def with_judge(self) -> "Campaign":
        naming.name(self.admin, Assistant.Role.REVIEWER, Model("judge"))
        return self

    def finish(self, name: str) -> float:
        while self._machines() or self._review() or self._write():
            pass
        complete = self.project.cases.filter(stage=Stage.COMPLETE).count()
        each = (self.written + self.verdicts) / complete
        print(f"| {name} | {complete} | {self.written} | {self.verdicts} | {each:.2f} |")
        return each

    def _machines(self) -> bool:
        dispatching.dispatch()
        queued = list(Job.objects.filter(state=Job.State.QUEUED))
        for job in queued:
            run_job(job.pk)
        return bool(queued)

    def _review(self) -> bool:
        if not (work := leases.take_next(self.reviewer, Activity.REVIEW)):
            return False
        answers = []
        for shown in judging.to_judge(work):
            is_planted = work.fault is not None and work.fault.source == shown.source
            passes = not (is_planted or is_faulty(shown.source, self.faults))
            answers.append(VerdictInput(shown.pk, passes, True, "Simulated."))
        judging.submit(self.reviewer, Activity.REVIEW, work.pk, answers)
        self.verdicts += len(answers)
        return True

    def _write(self) -> bool:
        if not (work := leases.take_next(self.annotator, Activity.ANNOTATION)):
            return False
        had = work.case.variants
        used = set(had.values_list("source", flat=True))
        needed = work.case.wanted - had.filter(status=Status.ACCEPTED).count()
        fresh = [it for it in self.ideas[work.case.original.source] if it.source not in used]
        if len(fresh) < needed:
            leases.skip(self.annotator, Activity.ANNOTATION, work.pk)
        else:
            variants = [VariantInput(it.perturbation) for it in fresh[:needed]]
            annotating.submit(self.annotator, work.pk, variants)
            self.written += needed
        return True


def run(corpus: str, size: int) -> None:
    app.loader.import_default_modules()
    read = reading.read([InputFile.from_path(Path(corpus))])
    distinct = {it.source: it for it in read if it.source != it.target}
    made = Recipe(count=RICH).make(distinct.values())
    sentences = list(islice((it for it in made if len(it.variants) == RICH), size))
    print("| Way | Cases | Variants written | Verdicts | Decisions a case |")
    by_hand = Campaign("hand", sentences, BY_HAND).finish("By hand")
    Campaign("drafts", sentences, IN_DRAFTS).with_drafts().finish("Drafts, and a reviewer")
    last = Campaign("audit", sentences, IN_DRAFTS, accepts_model_passes=True)
    audited = last.with_drafts().with_judge().finish("Drafts, model review and an audit")
    print(f"The last takes {audited / by_hand:.1%} of the first.")

    unseen = last.project.variants.filter(screening=Screening.ACCEPTED)
    truth = sum(is_faulty(it.source, IN_DRAFTS) for it in unseen) / len(unseen)
    print(f"Faulty among those that only the model saw: {truth:.1%}.")
    print(f"The audit says: {audit(last.project, last.project.variants.all()).in_words}.")
