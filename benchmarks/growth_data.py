"""Fill an empty SQLite database with a campaign, for `benchmarks.growth`. Django must be set up.

The rows are generated, not worked for. Each complete case has five accepted variants, judged by a
model and two people, and tried on three systems. One in four also had a variant returned. Crowd
workers, one for every 20 cases, did a part of the work, and a team of twenty did the rest. One
case in fifty more waits for review, and as many for annotation.

In a second project, as many cases wait for review, and one reviewer wrote all but the last.
"""

import json
from collections import defaultdict
from datetime import timedelta
from random import Random
from typing import Any

from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from spanlock import review
from spanlock.files.inputs import InputFile
from spanlock.languages import traits
from spanlock_server.accounts.models import User
from spanlock_server.assistance.models import Assistant, Trial
from spanlock_server.assistance.services import naming
from spanlock_server.audit.models import Event
from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.crowd import services as crowd
from spanlock_server.crowd.models import Ending, Worker
from spanlock_server.evaluation.services import bundling, submitting
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.projects import machines, services
from spanlock_server.projects.management.base import finish
from spanlock_server.projects.models import Member, Role
from spanlock_server.releases import services as releases
from spanlock_server.releases.selectors import cases as released_cases
from spanlock_server.workflow import eligibility, verdict_summaries
from spanlock_server.workflow.models import (
    Activity,
    Assignment,
    Case,
    Change,
    FaultVerdict,
    PlantedFault,
    Round,
    Stage,
    Status,
    Variant,
    Verdict,
)

SLUG, BACKLOG = "campaign", "backlog"
TAIL = "to the library with his old friend after the lessons have ended on most days of week"
WORDS = ("teacher", "neighbour", "brother", "uncle", "cousin", "dog")
# Sentences repeat, so that parsing them takes seconds. `benchmarks.scoring` measures that part.
DISTINCT_SENTENCES = 100
CASES_PER_WORKER = 20
WORKERS_AT_ONCE = 10


class Rows:
    """Collects rows as the database stores them, which is far quicker than making objects."""

    def __init__(self) -> None:
        self.waiting: dict[type[Model], list[dict[str, Any]]] = defaultdict(list)
        self.last_id: dict[type[Model], int] = {}

    def add(self, model: type[Model], **columns: Any) -> int:
        """Return the new row's id. Other columns get their defaults."""
        if model not in self.last_id:
            self.last_id[model] = model._base_manager.count()
        self.last_id[model] += 1
        self.waiting[model].append({"id": self.last_id[model], **columns})
        return self.last_id[model]

    def save(self) -> None:
        for model, rows in self.waiting.items():
            defaults = {
                field.column: field.get_db_prep_save(field.get_default(), connection)
                for field in model._meta.concrete_fields
            }
            names, marks = ", ".join(f'"{it}"' for it in defaults), ", ".join("?" * len(defaults))
            connection.connection.executemany(
                f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({marks})",
                (tuple((defaults | row).values()) for row in rows),
            )
        self.waiting.clear()


class Campaign:
    def __init__(self, complete: int) -> None:
        owner = User.objects.create(username="admin", is_superuser=True, email="admin@example.org")
        self.admin = services.create_project(owner, name="Campaign", slug=SLUG)
        self.project = self.admin.project
        self.corpus = Corpus.objects.create(project=self.project, name="Generated")
        self.rows, self.random = Rows(), Random(1)
        self.today = timezone.localdate()
        self.then = connection.ops.adapt_datetimefield_value(timezone.now() - timedelta(days=1))
        roles = (Role.ANNOTATOR, Role.REVIEWER)
        self.team = {role: self.hire(role) for role in roles}
        self.systems = self.name_models()
        self.model = machines.reviewer(self.project.pk)
        self.crowd = {role: self.recruit(role, complete // CASES_PER_WORKER // 2) for role in roles}
        self.project.members.update(active_since=timezone.now() - timedelta(days=2))

    def hire(self, role: Role) -> list[Member]:
        names = (f"{role}{number}" for number in range(10))
        users = (User.objects.create(username=it, email=f"{it}@example.org") for it in names)
        return [services.add_member(self.admin, user, [role], is_qualified=True) for user in users]

    def name_models(self) -> list[int]:
        """Return the ids of the systems under test."""
        naming.name(self.admin, Assistant.Role.WRITER, submitting.Model("rules"))
        naming.name(self.admin, Assistant.Role.REVIEWER, submitting.Model("first"))
        models = map(submitting.Model, ("first", "second", "third"))
        named = [naming.name(self.admin, Assistant.Role.TARGET, model).pk for model in models]
        Job.objects.update(state=Job.State.DONE, due_at=None)
        return named

    def recruit(self, role: Role, count: int) -> list[Member]:
        study = crowd.create_study(
            self.admin, name=role.label, role=role, places=count, cases_per_person=CASES_PER_WORKER
        )
        first, joined = self.project.members.count() + 1, timezone.now() - timedelta(days=2)
        users = User.objects.bulk_create(User(username=f"worker-{first + n}") for n in range(count))
        terms = {f"is_{role}": True, "quota": CASES_PER_WORKER}
        members = Member.objects.bulk_create(
            Member(project=self.project, user=user, number=number, is_qualified=True, **terms)
            for number, user in enumerate(users, first)
        )
        stay = {"joined_at": joined, "ended_at": timezone.now(), "ending": Ending.COMPLETED}
        Worker.objects.bulk_create(
            Worker(study=study, member=it, platform_id=f"id{it.pk}", consent=study.consent, **stay)
            for it in members
        )
        return members

    def people(self, role: Role, count: int, turn: int) -> list[Member]:
        """Who has this turn: crowd workers, a few at a time, and after them the team."""
        start = turn * count // (CASES_PER_WORKER * WORKERS_AT_ONCE) * WORKERS_AT_ONCE
        present = self.crowd[role][start : start + WORKERS_AT_ONCE]
        return self.random.sample(present if len(present) >= count else self.team[role], count)

    def add_case(self, turn: int, stage: Stage) -> None:
        tail = f"{TAIL} {turn % DISTINCT_SENTENCES} ."
        original = self.rows.add(
            Original,
            corpus_id=self.corpus.pk,
            number=turn + 1,
            fingerprint=turn,
            source=f"He go {tail}",
            target=f"He goes {tail}",
            stored_locks='[[1, 2, "goes", "R:VERB:SVA"]]',
        )
        day = self.today - timedelta(days=self.random.randrange(60))
        case = self.rows.add(
            Case,
            project_id=self.project.pk,
            original_id=original,
            stage=stage.value,
            places_left={Stage.OPEN: 1, Stage.REVIEW: 2}.get(stage, 0),
            wanted=5,
            is_corrected=True,
            completed_on=str(day) if stage is Stage.COMPLETE else None,
        )
        if stage is Stage.OPEN:
            return
        [author], reviewers = (
            self.people(Role.ANNOTATOR, 1, turn),
            self.people(Role.REVIEWER, 2, turn),
        )
        if stage is Stage.REVIEW:
            rounds = [dict.fromkeys(range(5), Status.REVIEW)]
        else:
            rounds = [dict.fromkeys(range(5), Status.ACCEPTED)]
            if turn % 4 == 0:
                rounds = [rounds[0] | {4: Status.RETURNED}, {4: Status.ACCEPTED}]
        for number, statuses in enumerate(rounds, 1):
            judges = reviewers if stage is Stage.COMPLETE else []
            round_ = self.add_round(case, tail, number, statuses, author, judges)
        self.rows.waiting[Case][-1]["round_id"] = round_

    def add_round(
        self,
        case: int,
        tail: str,
        number: int,
        statuses: dict[int, Status],
        author: Member,
        reviewers: list[Member],
    ) -> int:
        add, project = self.rows.add, self.project.pk
        made = {"case_id": case, "author_id": author.pk}
        round_ = add(Round, **made, number=number, is_closed=bool(reviewers), created_at=self.then)
        add(Job, project_id=project, kind="check", queue=Queue.CHECKS.value, state="done")
        self.add_work(case, None, author, Activity.ANNOTATION)
        reviews = {it: self.add_work(case, round_, it, Activity.REVIEW) for it in reviewers}
        by_model = self.add_work(case, round_, self.model, Activity.REVIEW)
        for slot, status in statuses.items():
            word, is_good = WORDS[slot + number - 1], status is not Status.RETURNED
            said = {it: review.Verdict(is_good, True) for it in reviewers}
            if reviewers and is_good and self.random.random() < 0.1:  # An adjudicator accepted it.
                said[reviewers[0]] = review.Verdict(slot % 2 == 0, slot % 2 == 1)
            text = {
                "edits": json.dumps([{"start": 8, "end": 9, "text": word}]),
                "source": f"He go {tail}".replace("friend", word),
                "target": f"He goes {tail}".replace("friend", word),
            }
            variant = add(
                Variant,
                **made,
                **text,
                project_id=project,
                round_id=round_,
                round_number=number,
                slot=slot,
                origin="model-written",
                status=status.value,
                screening="sampled",
                approval="demo" if status is Status.ACCEPTED else "",
                verdict_summary=verdict_summaries.encode({it.number: said[it] for it in said}),
            )
            add(Verdict, assignment_id=by_model, variant_id=variant, correct=True, faithful=True)
            for member, verdict in said.items():
                answers = {"correct": verdict.correct, "faithful": verdict.faithful}
                add(Verdict, assignment_id=reviews[member], variant_id=variant, **answers)
            self.add_derived(variant, status)
        if number == 1 and self.random.random() < 0.1:
            self.add_test(
                case, add(PlantedFault, variant_id=variant, kind="new_error", **text), reviewers
            )
        return round_

    def add_work(self, case: int, round_: int | None, by: Any, kind: Activity, **more: Any) -> int:
        about = {"project_id": self.project.pk, "case_id": case, "actor_id": by.user_id}
        self.rows.add(Event, **about, verb=f"{kind.value}.submitted", at=self.then)
        return self.rows.add(
            Assignment,
            case_id=case,
            round_id=round_,
            member_id=by.pk,
            kind=kind.value,
            state="submitted",
            seconds=self.random.randrange(20, 90),
            leased_until=self.then,
            touched_at=self.then,
            **more,
        )

    def add_derived(self, variant: int, status: Status) -> None:
        choice = self.random.choice
        if status is not Status.RETURNED:
            self.rows.add(
                Change,
                project_id=self.project.pk,
                variant_id=variant,
                action=choice(["replace", "insert", "delete"]),
                part_of_speech=choice(["NOUN", "VERB", "ADJ", "ADV", "PRON", "ADP"]),
                distance=choice(list(traits.DISTANCES)),
                frequency=choice(list(traits.FREQUENCIES)),
            )
        if status is Status.ACCEPTED:
            for system in self.systems:
                breaks = self.random.random() < 0.2
                self.rows.add(Trial, assistant_id=system, variant_id=variant, breaks=breaks)

    def add_test(self, case: int, fault: int, reviewers: list[Member]) -> None:
        """The first of the `reviewers` meets a planted `fault`, and misses one in ten."""
        for reviewer in reviewers[:1]:
            is_missed = self.random.random() < 0.1
            result = {"is_gold": True, "gold_judged": 1, "gold_right": int(not is_missed)}
            test = self.add_work(case, None, reviewer, Activity.REVIEW, fault_id=fault, **result)
            answers = {"correct": is_missed, "faithful": True}
            self.rows.add(FaultVerdict, assignment_id=test, fault_id=fault, **answers)


def add_backlog(rows: Rows, count: int) -> None:
    owner = User.objects.create(username="owner", can_create_projects=True)
    admin = services.create_project(owner, name="Backlog", slug=BACKLOG)
    corpus, roles = Corpus.objects.create(project=admin.project), [Role.ANNOTATOR, Role.REVIEWER]
    users = User.objects.filter(username__startswith="reviewer").order_by("pk")
    first, *others = (services.add_member(admin, it, roles, is_qualified=True) for it in users)
    for author in [first] * (count - 1) + others[:1]:
        original = rows.add(Original, corpus_id=corpus.pk, source=TAIL, target=TAIL)
        waits = {"project_id": admin.project_id, "stage": Stage.REVIEW.value, "places_left": 2}
        case = rows.add(
            Case, **waits, original_id=original, wanted=1, closed_to=eligibility.mark(author)
        )
        made = {"case_id": case, "author_id": author.pk}
        rows.waiting[Case][-1]["round_id"] = round_ = rows.add(Round, **made)
        rows.add(
            Variant,
            **made,
            project_id=admin.project_id,
            round_id=round_,
            round_number=1,
            slot=0,
            origin="model-written",
            status=Status.REVIEW.value,
            edits=json.dumps([{"start": 6, "end": 7, "text": WORDS[0]}]),
            source=TAIL.replace("friend", WORDS[0]),
            target=TAIL.replace("friend", WORDS[0]),
        )


@transaction.atomic
def fill(complete: int) -> None:
    """Make the project, its people, its models and its cases."""
    campaign, waiting = Campaign(complete), complete // 50
    stages = [Stage.COMPLETE] * complete + [Stage.REVIEW] * waiting + [Stage.OPEN] * waiting
    for turn, stage in enumerate(stages):
        campaign.add_case(turn, stage)
        if turn % 1000 == 0:
            campaign.rows.save()
    campaign.rows.save()
    Corpus.objects.update(case_count=len(stages))
    add_backlog(campaign.rows, complete)
    campaign.rows.save()


def release_and_score() -> None:
    """Freeze the project, score two systems on it and bundle them, all by the server's own jobs."""
    admin = Member.objects.people().get(user__username="admin")
    release = releases.freeze(admin, name="Campaign")
    finish(release.job, "Freezing", undo=lambda: None)
    release.refresh_from_db()
    samples = [sample for case in released_cases(release) for sample in case.samples]
    entries = []
    for one_in in (5, 7):
        lines = (it.target if at % one_in else it.source for at, it in enumerate(samples))
        file = InputFile.from_bytes("predictions.txt", "".join(f"{it}\n" for it in lines).encode())
        entry = submitting.submit_file(admin, release, submitting.Listing(f"1 in {one_in}"), file)
        finish(entry.job, "Scoring", undo=lambda: None)
        entries.append(entry.pk)
    run_jobs()
    bundling.ask(admin, release, entries)


def run_jobs() -> None:
    """Run those that wait, such as the upgrade of kept data."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        finish(job, job.kind, undo=lambda: None)
