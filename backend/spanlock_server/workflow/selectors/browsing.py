"""Find cases, and tell one case's history. For admins."""

from dataclasses import dataclass
from typing import Any

import django_filters as filters
from django.db.models import Prefetch, Q, QuerySet
from django.shortcuts import get_object_or_404

from spanlock_server.accounts.models import User
from spanlock_server.audit.models import Event
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.selectors import actor_for
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import Assignment, Case, Comment, Kind, Round, Stage, Verdict

MARKS = {
    "stuck": "Nobody is eligible",
    "adjudicated": "Adjudicated",
    "gold": "Gold",
    "error-free": "Without errors",
}


class CaseFilter(filters.FilterSet):  # type: ignore[misc]
    q = filters.CharFilter(method="search", label="Search text, id or #number", max_length=200)
    stage = filters.ChoiceFilter(choices=Stage.choices, empty_label="Any")
    person = filters.ModelChoiceFilter(
        method="worked_on", label="Person", queryset=Member.objects.none(), empty_label="Anyone"
    )
    only = filters.ChoiceFilter(
        method="marked", label="Only", choices=list(MARKS.items()), empty_label="All"
    )
    subset = filters.CharFilter(field_name="original__subset", label="Subset")

    def __init__(self, data: Any, actor: Member) -> None:
        actor.require(Role.ADMIN)
        super().__init__(data, actor.project.cases.select_related("original").order_by("pk"))
        self.project = actor.project
        self.filters["person"].queryset = actor.project.members.select_related("user")

    def search(self, cases: QuerySet[Case], name: str, text: str) -> QuerySet[Case]:
        if text.startswith("#") and text[1:].isdecimal():
            return cases.filter(pk=int(text[1:]))
        return cases.filter(
            Q(original__source__icontains=text)
            | Q(original__target__icontains=text)
            | Q(original__external_id=text)
        )

    def worked_on(self, cases: QuerySet[Case], name: str, member: Member) -> QuerySet[Case]:
        return cases.filter(pk__in=member.assignments.values("case"))

    def marked(self, cases: QuerySet[Case], name: str, mark: str) -> QuerySet[Case]:
        if mark == "stuck":
            first, *rest = (eligibility.stuck(self.project.pk, kind).order_by() for kind in Kind)
            return cases.filter(
                pk__in=first.values("pk").union(*(each.values("pk") for each in rest))
            )
        if mark == "adjudicated":
            decided = Assignment.objects.filter(
                member__project=self.project,
                kind=Kind.ADJUDICATION,
                state=Assignment.State.SUBMITTED,
            )
            return cases.filter(pk__in=decided.values("case"))
        if mark == "gold":
            return cases.exclude(gold_round=None)
        return cases.filter(original__stored_locks=[])


@dataclass(frozen=True, slots=True)
class History:
    case: Case
    rounds: list[Round]
    holders: list[Assignment]
    comments: list[Comment]
    events: list[Event]


def case_for(user: User, pk: int) -> tuple[Member, Case]:
    case = get_object_or_404(Case.objects.select_related("original__corpus"), pk=pk)
    return actor_for(user, case.project_id, Role.ADMIN), case


def history(actor: Member, case: Case) -> History:
    """Everything about a case. An admin who also reviews stays blind to an open round."""
    actor.require(Role.ADMIN)
    verdicts = Verdict.objects.filter(assignment__is_gold=False)
    if actor.is_reviewer and case.stage == Stage.REVIEW:
        verdicts = verdicts.exclude(variant__round=case.round_id)
    rounds = case.rounds.select_related("author__user").prefetch_related(
        Prefetch("variants__verdicts", verdicts.select_related("assignment__member__user"))
    )
    held = case.assignments.filter(state=Assignment.State.HELD).select_related("member__user")
    return History(
        case,
        list(rounds),
        list(held),
        list(case.comments.select_related("author__user")),
        list(case.events.select_related("actor")),
    )
