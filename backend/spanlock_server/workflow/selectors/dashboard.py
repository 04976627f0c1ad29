"""Everything on the admin's dashboard, gathered once for the page, the CSV files and the API."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from django.db.models import Exists, OuterRef, Q, QuerySet

from spanlock.agreement import Agreement
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow.models import Assignment
from spanlock_server.workflow.selectors import (
    attention,
    audits,
    measuring,
    mix,
    progress,
    published,
    quality,
)


@dataclass(frozen=True, slots=True)
class ReviewerPair:
    reviewers: list[Member]
    correctness: Agreement
    faithfulness: Agreement


@dataclass(frozen=True, slots=True)
class Dashboard:
    progress: progress.Progress
    notices: list[attention.Notice]
    rounds: dict[int, quality.Share]
    agreement: dict[str, Agreement]
    pairs: list[ReviewerPair]
    pair_count: int
    people: list[quality.Contribution]
    mix: dict[str, dict[str, int]]
    error_types: dict[str, int]
    audit: audits.Audit | None


def workforce(actor: Member) -> QuerySet[Member]:
    """The people who annotate or review, or have done so, for an admin."""
    actor.require(Role.ADMIN)
    has_worked = Exists(Assignment.objects.filter(member=OuterRef("pk"), seconds__gt=0))
    people = actor.project.members.people().select_related("user")
    return people.filter(Q(is_annotator=True) | Q(is_reviewer=True) | has_worked)


def dashboard(
    actor: Member, people: Iterable[Member] | None = None, most_pairs: int | None = None
) -> Dashboard:
    """The figures of the project of `actor`, who must be an admin.

    A page lists only some `people` of the `workforce`, and at most `most_pairs` of reviewers.
    """
    actor.require(Role.ADMIN)
    project = actor.project
    accepted = quality.acceptance(published.variants(project))
    agreements = quality.agreements(published.variants(project), most_pairs)
    records = quality.contributions(workforce(actor) if people is None else people, accepted)
    measured = measuring.shares([record.member.pk for record in records])
    for record in records:
        record.caught, record.passed = measured[record.member.pk]
    pairs = agreements.by_pair
    paired = project.members.filter(number__in=set(chain(*pairs))).select_related("user")
    numbered = {member.number: member for member in paired}
    return Dashboard(
        progress=progress.progress(project),
        notices=attention.notices(actor),
        rounds=accepted.by_round,
        agreement=agreements.overall,
        pairs=[
            ReviewerPair([numbered[number] for number in pair], **pairs[pair]) for pair in pairs
        ],
        pair_count=agreements.pair_count,
        people=records,
        mix=mix.mix(project),
        error_types=mix.error_types(project),
        audit=audits.audit(project, published.variants(project)),
    )
