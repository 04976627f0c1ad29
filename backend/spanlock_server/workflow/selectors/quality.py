"""Acceptance, agreement, and each person's contribution."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

from django.db.models import Count, Q, QuerySet, Sum

from spanlock import agreement
from spanlock.agreement import Agreement, Answers
from spanlock.cases import Approval
from spanlock_server.projects.models import Member
from spanlock_server.workflow import verdict_summaries
from spanlock_server.workflow.models import LIVE, Activity, Assignment, Round, Status, Variant
from spanlock_server.workflow.selectors import published

QUESTIONS = {"correctness": "correct", "faithfulness": "faithful"}


@dataclass(slots=True)
class Share:
    part: int = 0
    whole: int = 0

    @property
    def rate(self) -> float | None:
        return self.part / self.whole if self.whole else None


@dataclass(slots=True)
class Contribution:
    """What one person has done. `acceptance` counts their variants that people have decided."""

    member: Member
    annotations: int = 0
    reviews: int = 0
    adjudications: int = 0
    seconds: int = 0
    acceptance: Share = field(default_factory=Share)
    gold: Share = field(default_factory=Share)
    caught: Share = field(default_factory=Share)
    passed: Share = field(default_factory=Share)


@dataclass(frozen=True, slots=True)
class Acceptance:
    by_round: dict[int, Share]
    by_author: dict[int | None, Share]


@dataclass(frozen=True, slots=True)
class Agreements:
    """By question. `by_pair` has the first of `pair_count` pairs of reviewers, by member number."""

    overall: dict[str, Agreement]
    by_pair: dict[tuple[int, int], dict[str, Agreement]]
    pair_count: int


def acceptance(variants: QuerySet[Variant]) -> Acceptance:
    """Of those `variants` that people have decided, the share that they accepted.

    A case that was sent back is left out until people have decided it again. Only its rejected
    variants would count otherwise.
    """
    is_undecided = Q(status__in=LIVE) & ~Q(
        approval__in=(Approval.REVIEWED, Approval.ADJUDICATED, Approval.DEMO)
    )
    rounds = Round.objects.filter(cause__in=Round.SENT_BACK)
    if rounds.exists():
        sent_back = Variant.objects.filter(is_undecided, round__in=rounds)
        variants = variants.exclude(case__in=sent_back.values("case"))
    by_round: dict[int, Share] = defaultdict(Share)
    by_author: dict[int | None, Share] = defaultdict(Share)
    groups = variants.order_by().values_list("author", "round_number", "status", "approval")
    for author, number, status, approval, count in groups.annotate(n=Count("*")):
        by_people = approval not in (Approval.UNREVIEWED, Approval.MODEL)
        if status in (Status.ACCEPTED, Status.RETURNED) and by_people:
            for share in (by_round[number], by_author[author]):
                share.whole += count
                share.part += count * (status == Status.ACCEPTED)
    return Acceptance(dict(sorted(by_round.items())), dict(by_author))


def agreements(variants: QuerySet[Variant], most_pairs: int | None = None) -> Agreements:
    """Over the blind verdicts of finished reviews: none on a gold item, and no adjudicator's.

    A variant that a corrected target superseded is reviewed again, and only that review counts.
    A gold case's first verdicts do count: leaving out disputed cases would inflate agreement.
    """
    summaries = variants.exclude(status=Status.SUPERSEDED).order_by().values_list("verdict_summary")
    by_answers: dict[tuple[str, ...], int] = defaultdict(int)
    shared: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for summary, count in summaries.annotate(n=Count("*")):
        who, said = verdict_summaries.apart(summary)
        by_answers[said] += count
        for two in combinations(who, 2):
            shared[two][summary] = count
    pairs = sorted((int(one), int(other)) for one, other in shared)[:most_pairs]
    theirs = {it: n for one, other in pairs for it, n in shared[str(one), str(other)].items()}
    anonymous = {" ".join(f"0:{it}" for it in said): n for said, n in by_answers.items()}
    kappas = {name: agreement.cohen_kappas(tally) for name, tally in _tallies(theirs).items()}
    return Agreements(
        {name: agreement.krippendorff_alpha(tally) for name, tally in _tallies(anonymous).items()},
        {pair: {name: kappas[name][pair] for name in QUESTIONS} for pair in pairs},
        len(shared),
    )


def _tallies(summaries: Mapping[str, int]) -> dict[str, Counter[Answers]]:
    """For each question, from the number of variants with each verdict summary."""
    tallies: dict[str, Counter[Answers]] = {question: Counter() for question in QUESTIONS}
    for summary, count in summaries.items():
        by_question = zip(*map(_answers, summary.split()), strict=True)
        for tally, answers in zip(tallies.values(), by_question, strict=False):
            tally[answers] += count
    return tallies


@cache
def _answers(entry: str) -> Answers:
    """For each question, the reviewer and their answer, from one entry of a verdict summary."""
    [(who, said)] = verdict_summaries.decode(entry).items()
    return tuple((who, getattr(said, answer)) for answer in QUESTIONS.values())


def contributions(members: Iterable[Member], accepted: Acceptance) -> list[Contribution]:
    """What each of `members` has done. `accepted` is the `acceptance` of their variants."""
    by_pk = {
        member.pk: Contribution(member, acceptance=accepted.by_author.get(member.pk, Share()))
        for member in members
    }
    theirs = Assignment.objects.filter(member__in=list(by_pk))
    totals = theirs.values_list("member", "kind", "state").annotate(
        n=Count("*"), time=Sum("seconds"), right=Sum("gold_right"), judged=Sum("gold_judged")
    )
    for pk, kind, state, count, seconds, right, judged in totals:
        record = by_pk[pk]
        record.seconds += seconds
        record.gold.part += right
        record.gold.whole += judged
        if state == Assignment.State.SUBMITTED:
            setattr(record, f"{Activity(kind)}s", count)
    return list(by_pk.values())


def own_contribution(actor: Member) -> Contribution:
    """What the actor has done in their project."""
    accepted = acceptance(published.variants(actor.project).filter(author=actor))
    return contributions([actor], accepted)[0]
