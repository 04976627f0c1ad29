"""Fill a project with a campaign's worth of rows. Runs inside the server's installation.

The rows are generated, not worked for: each case has five variants with two verdicts each, by
twenty people. Then come cases that wait for review and for annotation, one in fifty of each.
"""

import json
from datetime import timedelta
from random import Random

from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from spanlock import review
from spanlock.languages import traits
from spanlock.locks import Lock
from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import create_token
from spanlock_server.corpora.models import Corpus, Original
from spanlock_server.projects import services
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow import verdict_summaries
from spanlock_server.workflow.models import (
    Activity,
    Assignment,
    Case,
    Change,
    Round,
    Stage,
    Status,
    Variant,
    Verdict,
)

TAIL = "to the library with his old friend after the lessons have ended on most days of week"
BATCH = 2500


class Campaign:
    def __init__(self) -> None:
        owner = User.objects.create(username="admin", can_create_projects=True)
        self.admin = services.create_project(owner, name="Campaign", slug="campaign")
        self.project = self.admin.project
        self.corpus = Corpus.objects.create(project=self.project, name="Generated")
        self.annotators = self.hire(Role.ANNOTATOR)
        self.reviewers = self.hire(Role.REVIEWER)
        self.random = Random(1)

    def hire(self, role: Role) -> list[Member]:
        users = (User.objects.create(username=f"{role}{number}") for number in range(10))
        return [services.add_member(self.admin, user, [role], is_qualified=True) for user in users]

    @transaction.atomic
    def add(self, count: int, stage: Stage) -> None:
        originals = [self.original() for _ in range(count)]
        cases = [self.case(original, stage) for original in Original.objects.bulk_create(originals)]
        Case.objects.bulk_create(cases)
        if stage is Stage.OPEN:
            return
        rounds = Round.objects.bulk_create(
            Round(
                case=case,
                author=self.random.choice(self.annotators),
                is_closed=not case.places_left,
            )
            for case in cases
        )
        work, variants, verdicts = [], [], []
        for round_ in rounds:
            round_.case.round = round_
            reviewers = self.random.sample(self.reviewers, 2 - round_.case.places_left)
            reviews = [self.done(round_, reviewer, Activity.REVIEW) for reviewer in reviewers]
            work += [self.done(round_, round_.author, Activity.ANNOTATION), *reviews]
            for slot in range(5):
                said = [(item, review.Verdict(*self.answers())) for item in reviews]
                variants.append(self.variant(round_, slot, said))
                verdicts += [
                    Verdict(
                        assignment=item,
                        variant=variants[-1],
                        correct=v.correct,
                        faithful=v.faithful,
                    )
                    for item, v in said
                ]
        Case.objects.bulk_update(cases, ["round"], batch_size=200)
        Assignment.objects.bulk_create(work)
        Variant.objects.bulk_create(variants)
        Verdict.objects.bulk_create(verdicts)
        Change.objects.bulk_create(map(self.change, variants))

    def answers(self) -> tuple[bool, bool]:
        return self.random.random() < 0.93, self.random.random() < 0.95

    def original(self) -> Original:
        tail = f"{TAIL} {self.random.randrange(10**6)} ."
        original = Original(corpus=self.corpus, source=f"He go {tail}", target=f"He goes {tail}")
        original.locks = (Lock(1, 2, "goes", "R:VERB:SVA"),)
        return original

    def case(self, original: Original, stage: Stage) -> Case:
        day = timezone.localdate() - timedelta(days=self.random.randrange(60))
        return Case(
            project=self.project,
            original=original,
            stage=stage,
            places_left={Stage.OPEN: 1, Stage.REVIEW: 2}.get(stage, 0),
            wanted=5,
            completed_on=day if stage is Stage.COMPLETE else None,
        )

    def done(self, round_: Round, member: Member, kind: Activity) -> Assignment:
        return Assignment(
            case=round_.case,
            member=member,
            kind=kind,
            state=Assignment.State.SUBMITTED,
            round=round_ if kind is Activity.REVIEW else None,
            seconds=self.random.randrange(20, 90),
            leased_until=timezone.now(),
        )

    def variant(
        self, round_: Round, slot: int, said: list[tuple[Assignment, review.Verdict]]
    ) -> Variant:
        original = round_.case.original
        return Variant(
            project=self.project,
            case=round_.case,
            round=round_,
            round_number=1,
            slot=slot,
            author=round_.author,
            origin="model-written",
            edits=[{"start": 8, "end": 9, "text": f"friend{slot}"}],
            source=original.source.replace("friend", f"friend{slot}"),
            target=original.target.replace("friend", f"friend{slot}"),
            status=Status.ACCEPTED if said else Status.REVIEW,
            approval="demo" if said else "",
            verdict_summary=verdict_summaries.encode(
                {item.member.number: verdict for item, verdict in said}
            ),
        )

    def change(self, variant: Variant) -> Change:
        return Change(
            project=self.project,
            variant=variant,
            action=self.random.choice(["replace", "insert", "delete"]),
            part_of_speech=self.random.choice(["NOUN", "VERB", "ADJ", "ADV", "PRON", "ADP"]),
            distance=self.random.choice(list(traits.DISTANCES)),
            frequency=self.random.choice(list(traits.FREQUENCIES)),
        )


def fill(complete: int) -> None:
    """Print what the benchmark needs to act as the campaign's people."""
    campaign = Campaign()
    for done in range(0, complete, BATCH):
        campaign.add(min(BATCH, complete - done), Stage.COMPLETE)
    for stage in (Stage.REVIEW, Stage.OPEN):
        campaign.add(complete // 50, stage)
    if connection.vendor == "postgresql":  # What autovacuum does in the weeks of a real campaign.
        connection.cursor().execute("VACUUM ANALYZE")
    browser = Client()
    browser.force_login(campaign.admin.user)
    people = {"annotation": campaign.annotators[0], "review": campaign.reviewers[0]}
    facts = {
        "cookies": {name: cookie.value for name, cookie in browser.cookies.items()},
        "tokens": {kind: create_token(member.user) for kind, member in people.items()},
        "person": campaign.reviewers[0].pk,
        "verdicts": Verdict.objects.count(),
    }
    print(json.dumps(facts))
