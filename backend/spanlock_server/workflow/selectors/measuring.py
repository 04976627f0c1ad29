"""What admins see of quality control: each reviewer's accuracy, and the items that they missed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from spanlock_server.projects.models import Member, Project, Role
from spanlock_server.workflow import accuracy
from spanlock_server.workflow.models import (
    Case,
    FaultVerdict,
    PlantedFault,
    Status,
    Variant,
    Verdict,
)
from spanlock_server.workflow.selectors import rejections
from spanlock_server.workflow.selectors.quality import Share
from spanlock_server.workflow.services import gold

MISSES_SHOWN = 50

_PASSES = Q(correct=True, faithful=True)


@dataclass(frozen=True, slots=True)
class Miss:
    """A wrong verdict on a planted error or a gold variant. `expected` says why it is wrong."""

    at: datetime
    case: Case
    shown: PlantedFault | Variant
    verdict: FaultVerdict | Verdict
    is_planted: bool
    expected: str


@dataclass(frozen=True, slots=True)
class Reviewer:
    """Their whole record. `misses` has the latest, newest first.

    `rejections` has their latest on real variants if they reject nearly all, and is else empty.
    """

    member: Member
    caught: Share
    passed: Share
    misses: list[Miss]
    gold_left: int
    rejections: list[Verdict]


@dataclass(frozen=True, slots=True)
class Report:
    """`no_gold` and `no_faults` say why no reviewer is being given any, or are empty."""

    reviewers: list[Reviewer]
    gold_cases: int
    no_gold: str
    faults: int
    no_faults: str


def reviewers(actor: Member) -> list[Member]:
    """Whom quality control measures, for an admin: first those whom a notice is about."""
    actor.require(Role.ADMIN)
    people = actor.project.members.filter(
        (Q(is_reviewer=True) & ~Q(state=Member.State.REMOVED)) | ~Q(pauses=[])
    )
    strict = rejections.frequent(actor.project)
    return sorted(
        people.select_related("user"), key=lambda it: (not it.pause_reason, it.pk not in strict)
    )


def report(actor: Member, members: Sequence[Member]) -> Report:
    """The quality control of the actor's project, for an admin. `members` are of `reviewers`."""
    actor.require(Role.ADMIN)
    project = actor.project
    measured = shares([member.pk for member in members])
    rejected = rejections.frequent(project)
    verdicts = Verdict.objects.select_related("variant__case__original").order_by("-pk")
    gold_cases, records = _gold_cases(project).count(), []
    for member in members:
        is_faultless = all(share.part == share.whole for share in measured[member.pk])
        theirs = rejected.get(member.pk)
        records.append(
            Reviewer(
                member,
                *measured[member.pk],
                misses=[] if is_faultless else misses(member),
                gold_left=_gold_left(member).count() if gold_cases else 0,
                rejections=list(verdicts.filter(pk__in=theirs)) if theirs else [],
            )
        )
    faults = _faults(project).count()
    return Report(records, gold_cases, no_gold(project), faults, no_faults(project))


def shares(members: Collection[int]) -> dict[int, tuple[Share, Share]]:
    """For each of `members`, given by id, the bad variants caught and the good ones passed."""
    return {
        pk: (_share(measured.caught), _share(measured.passed))
        for pk, measured in accuracy.by_member(members).items()
    }


def _share(results: Sequence[bool]) -> Share:
    return Share(sum(results), len(results))


def misses(member: Member) -> list[Miss]:
    """The latest wrong verdicts on planted errors and gold variants, newest first."""
    faults = accuracy.on_faults([member.pk]).filter(_PASSES)
    faults = faults.select_related("fault", "assignment__case__original").order_by("-pk")
    found = [
        _miss(item, item.fault, f"{item.fault.get_kind_display()}. {item.fault.detail}")
        for item in faults[:MISSES_SHOWN]
    ]
    is_good = Q(variant__status=Status.ACCEPTED)
    wrong = accuracy.on_gold([member.pk]).filter((is_good & ~_PASSES) | (~is_good & _PASSES))
    wrong = wrong.select_related("variant", "assignment__case__original").order_by("-pk")
    found += [_miss(item, item.variant, _outcome(item.variant)) for item in wrong[:MISSES_SHOWN]]
    return sorted(found, key=lambda miss: miss.at, reverse=True)[:MISSES_SHOWN]


def _miss(verdict: FaultVerdict | Verdict, shown: PlantedFault | Variant, expected: str) -> Miss:
    given, is_planted = verdict.assignment, isinstance(shown, PlantedFault)
    return Miss(given.touched_at, given.case, shown, verdict, is_planted, expected)


def _outcome(variant: Variant) -> str:
    if variant.status == Status.ACCEPTED:
        return "This variant is known to be good."
    last = variant.verdicts.filter(~_PASSES, assignment__is_gold=False).last()
    reason = variant.reason or (last.comment if last else "no reason was given")
    return f"This variant is known to be bad: {reason}"


def _gold_cases(project: Project) -> QuerySet[Case]:
    return project.cases.filter(_is_gold())


def _gold_left(member: Member) -> QuerySet[Case]:
    return gold.unseen_cases(member).filter(_is_gold())


def _is_gold() -> Q:
    """Read from the index of gold rounds, and not from all the project's cases."""
    return Q(pk__in=Case.objects.filter(gold_round__gt=0).values("pk"))


def _faults(project: Project) -> QuerySet[PlantedFault]:
    """Read from the faults, which are far fewer than the variants."""
    return PlantedFault.objects.filter(Exists(project.variants.filter(pk=OuterRef("variant"))))


def no_faults(project: Project) -> str:
    """Why no reviewer of the project can meet a planted error, unless `no_gold` says it."""
    if not project.gold_share:
        return ""
    if not project.plants_faults:
        return (
            "Planted errors are turned off. To test reviewers without gold cases, turn on “Test "
            "reviewers with planted errors” in the settings."
        )
    if _faults(project).exists():
        return ""
    return (
        "There are no planted errors yet. Spanlock makes one when a case enters review, if it "
        "finds an error that fits the sentence."
    )


def no_gold(project: Project) -> str:
    """Why no reviewer of the project is being given gold, if that is so."""
    if not project.gold_share:
        return "Reviewers are not tested: planted errors and gold cases are off in the settings."
    team = project.members.with_role(Role.REVIEWER)
    if _gold_cases(project).exists() and any(_gold_left(it).exists() for it in team):
        return ""
    annotators = project.members.with_role(Role.ANNOTATOR)
    see_each_case = project.reviewers_per_variant + (
        not annotators.filter(is_reviewer=False).exists()
    )
    if (
        team.count() > see_each_case
        or project.review_share < 100
        or any(gold.unseen_cases(reviewer).exists() for reviewer in team.iterator())
    ):
        return (
            "No gold case is waiting for a reviewer. To make one, open a complete case that some "
            "reviewer has not seen, and choose its gold variants."
        )
    return (
        "This team is too small for gold cases, because every reviewer already sees every case. "
        "So “Good variants passed” is not measured. The overview still warns you if a reviewer "
        "rejects nearly everything."
    )
