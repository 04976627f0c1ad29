"""What an admin can do for cases that nobody may take. Only actions that free a case are listed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, islice

from django.template.defaultfilters import pluralize
from django.utils.text import capfirst, get_text_list

from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import Activity, Assignment, Case, Variant, Verdict

# Of the people who could help with a case: how many are considered, and how many ways are listed.
MAX_HELPERS, MAX_REMEDIES = 8, 3


class Do(StrEnum):
    """One change that an admin can make."""

    GIVE_ROLE = "give_role"
    QUALIFY = "qualify"
    RESUME = "resume"
    REASSIGN = "reassign"
    INVITE = "invite"
    FEWER_REVIEWERS = "fewer_reviewers"
    STOP_REVIEWING = "stop_reviewing"
    ACCEPT_UNREVIEWED = "accept_unreviewed"
    RETURN_DISPUTED = "return_disputed"


@dataclass(frozen=True, slots=True)
class Step:
    """`number` is that of the people to invite, or of the reviewers per variant."""

    do: Do
    member: Member | None = None
    role: Role | None = None
    number: int = 0

    def describe(self, actor: Member) -> str:
        who = "yourself" if self.member == actor else self.member
        people = f"{self.number} more {self.role}{pluralize(self.number)}"
        return {
            Do.GIVE_ROLE: f"give {who} the {self.role} role",
            Do.QUALIFY: f"mark {who} as qualified",
            Do.RESUME: f"let {who} continue",
            Do.REASSIGN: f"reassign the case to {who}",
            Do.INVITE: f"invite {people}",
            Do.FEWER_REVIEWERS: f"set “Reviewers per variant” to {self.number}",
            Do.STOP_REVIEWING: "set “Share of cases reviewed” to 0, to work without review",
            Do.ACCEPT_UNREVIEWED: "accept the variants without review",
            Do.RETURN_DISPUTED: "return the disputed variants to their author",
        }[self.do]


Steps = tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Remedy:
    """Taking all the `steps` frees each of the `cases`, which are given by id."""

    text: str
    steps: Steps
    cases: list[int]


def remedies(actor: Member, kind: Activity, cases: Sequence[Case]) -> list[Remedy]:
    """The ways to free `cases`, which nobody may take for the activity `kind`."""
    team = list(
        actor.project.members.current().filter(quota=None).select_related("user", "project")
    )
    exclusions = Assignment.objects.filter(case__in=cases, kind=kind, excludes_member=True)
    excluded = set(exclusions.values_list("case", "member"))
    kept = eligibility.kept_for_review(actor.project)
    undecided = _undecided(cases, kind) if kind is not Activity.ANNOTATION else {}
    freed: dict[Steps, list[int]] = defaultdict(list)
    for case in cases:
        needs = {
            item: _needs(item, kind, is_excluded=(case.pk, item.pk) in excluded) for item in team
        }
        if kind is Activity.ANNOTATION:
            ways = _for_annotation(actor, needs, kept)
        else:
            ways = _for_judging(actor, needs, kind, undecided[case.pk])
        for steps in ways:
            freed[steps].append(case.pk)
    return [
        Remedy(capfirst(get_text_list([it.describe(actor) for it in steps], "and")), steps, ids)
        for steps, ids in freed.items()
    ]


def _undecided(cases: Sequence[Case], kind: Activity) -> dict[int, dict[Variant, set[int]]]:
    """By case, the variants that wait, each with the people who reviewed it or are doing so."""
    variants = list(Variant.objects.filter(case__in=cases, status=eligibility.UNDECIDED[kind]))
    people = Assignment.objects.filter(case__in=cases, is_gold=False, member__model_kind="")
    verdicts = Verdict.objects.filter(variant__in=variants, assignment__in=people)
    given = list(verdicts.values_list("variant", "assignment__member"))
    held = list(people.filter(state=Assignment.State.HELD).values_list("case", "member"))
    by_case: dict[int, dict[Variant, set[int]]] = defaultdict(dict)
    for item in variants:
        judges = {member for variant, member in given if variant == item.pk}
        judges |= {member for case, member in held if case == item.case_id}
        by_case[item.case_id][item] = judges - {item.author_id}
    return by_case


def _needs(member: Member, kind: Activity, *, is_excluded: bool) -> Steps:
    """What must change before a member can take a case."""
    lacks = {
        Step(Do.GIVE_ROLE, member, kind.role): kind.role not in member.roles,
        Step(Do.QUALIFY, member): member.project.requires_qualification and not member.is_qualified,
        Step(Do.RESUME, member): member.state == Member.State.PAUSED,
        Step(Do.REASSIGN, member): is_excluded,
    }
    return tuple(step for step, is_needed in lacks.items() if is_needed)


def _for_annotation(
    actor: Member, needs: dict[Member, Steps], kept: Sequence[Member]
) -> Iterator[Steps]:
    reviewers = actor.project.reviewers_per_variant
    free = [steps for member, steps in needs.items() if member not in kept and steps]
    yield from sorted(free, key=len)[:MAX_REMEDIES]
    if any(not needs.get(member, True) for member in kept):  # They only lack someone to review.
        if len(kept) == reviewers:
            others = [member for member in needs if member not in kept]
            for member in others[:MAX_REMEDIES]:
                yield _needs(member, Activity.REVIEW, is_excluded=False)
        if len(kept) == reviewers > 1:
            yield (Step(Do.FEWER_REVIEWERS, number=reviewers - 1),)
        if len(kept) == 1:
            yield (Step(Do.STOP_REVIEWING),)
        yield (Step(Do.INVITE, role=Role.REVIEWER, number=reviewers + 1 - len(kept)),)
    yield (Step(Do.INVITE, role=Role.ANNOTATOR, number=1),)


def _for_judging(
    actor: Member, needs: dict[Member, Steps], kind: Activity, judges: dict[Variant, set[int]]
) -> Iterator[Steps]:
    variants = list(judges)
    if not variants:  # Decided since the case was read.
        return
    wanted = actor.project.reviewers_per_variant
    missing = {
        item: max(wanted - len(judges[item]), 1) if kind is Activity.REVIEW else 1
        for item in variants
    }

    def may_judge(member: Member, variant: Variant) -> bool:
        return member.pk != variant.author_id and member.pk not in judges[variant]

    def are_enough(group: Sequence[Member]) -> bool:
        return all(sum(may_judge(it, item) for it in group) >= missing[item] for item in variants)

    helpers = [it for it in needs if needs[it] and any(may_judge(it, item) for item in variants)]
    helpers.sort(key=lambda member: len(needs[member]))
    for group in _smallest(helpers[:MAX_HELPERS], are_enough):
        yield tuple(step for member in group for step in needs[member])
    if kind is Activity.ADJUDICATION:
        yield (Step(Do.RETURN_DISPUTED),)
    elif fewest := min(map(len, judges.values())):
        yield (Step(Do.FEWER_REVIEWERS, number=fewest),)
    elif not any(item.needs_review or judges[item] or item.verdicts.exists() for item in variants):
        yield (Step(Do.ACCEPT_UNREVIEWED),)
        if actor.project.review_share and len(needs) == 1:
            yield (Step(Do.STOP_REVIEWING),)
    yield (Step(Do.INVITE, role=Role.REVIEWER, number=max(missing.values())),)


def _smallest(
    people: Sequence[Member], are_enough: Callable[[Sequence[Member]], bool]
) -> list[tuple[Member, ...]]:
    """A few of the smallest groups of `people` that `are_enough`."""
    for size in range(1, len(people) + 1):
        if groups := list(islice(filter(are_enough, combinations(people, size)), MAX_REMEDIES)):
            return groups
    return []
