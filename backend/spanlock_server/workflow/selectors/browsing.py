"""Find cases, and tell one case's history. For admins."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import django_filters as filters
from django.db.models import Prefetch, Q, QuerySet
from django.shortcuts import get_object_or_404

from spanlock_server.accounts.models import User
from spanlock_server.audit.models import Event
from spanlock_server.corpora.models import Corpus
from spanlock_server.lengths import SHORT_TEXT
from spanlock_server.projects.models import Member, Role
from spanlock_server.projects.selectors import actor_for, own_team
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import (
    Activity,
    Assignment,
    Case,
    Comment,
    Draft,
    Round,
    Stage,
    Status,
    Variant,
    Verdict,
)

CONDITIONS = {
    "stuck": "Nobody can take the case",
    "sent-back": "Sent back for review",
    "adjudicated": "Adjudicated",
    "gold": "Gold cases",
    "error-free": "Without errors",
    "drafts": "With drafts",
}
SENT_BACK = Q(
    round__cause__in=Round.SENT_BACK, stage__in=(Stage.CHECKING, Stage.REVIEW, Stage.ADJUDICATION)
)


class CaseFilter(filters.FilterSet):  # type: ignore[misc]
    q = filters.CharFilter(
        method="search", label="Search by text, ID or case number", max_length=SHORT_TEXT
    )
    stage = filters.ChoiceFilter(choices=Stage.choices, empty_label="Any")
    person = filters.ModelChoiceFilter(
        method="worked_on",
        label="Worked on by",
        queryset=Member.objects.none(),
        empty_label="Anyone",
    )
    only = filters.ChoiceFilter(
        method="with_condition",
        label="Show only",
        choices=list(CONDITIONS.items()),
        empty_label="All cases",
    )
    corpus = filters.ModelChoiceFilter(
        "original__corpus", label="Corpus", queryset=Corpus.objects.none(), empty_label="Any"
    )
    subset = filters.CharFilter(method="in_subset", label="Subset")

    def __init__(self, data: Any, actor: Member) -> None:
        actor.require(Role.ADMIN)
        super().__init__(data, actor.project.cases.order_by("pk"))
        self.actor, self.project = actor, actor.project
        self.filters["person"].queryset = actor.project.members.select_related("user")
        self.filters["corpus"].queryset = actor.project.corpora.filter(is_preview=False)

    def form_to_show(self) -> Any:
        """Its list of people leaves out crowd workers, whose own pages link to their cases."""
        self.is_valid()
        chosen = self.form.cleaned_data.get("person")
        self.form.fields["person"].queryset = own_team(self.actor, also=chosen)
        return self.form

    def search(self, cases: QuerySet[Case], name: str, text: str) -> QuerySet[Case]:
        if text.startswith("#") and text[1:].isdecimal():
            return cases.filter(pk=int(text[1:]))
        matches = Q(original__external_id=text)
        if text.isdecimal():
            matches |= Q(pk=int(text))
        subset, _, number = text.rpartition("-")
        if number.isdecimal() and len(number) < 10:  # The id that a release gives it.
            matches |= self._subset(subset) & Q(original__external_id="", original__number=number)
        tokenize = self.project.text_language.tokenize_typed
        spaced = (" ".join(tokenize(text, split_hyphens=split)) for split in (True, False))
        in_variant = Q()
        for words in {text, *filter(None, spaced)}:
            matches |= Q(original__source__icontains=words) | Q(original__target__icontains=words)
            in_variant |= Q(source__icontains=words) | Q(target__icontains=words)
        variants = self.project.variants.filter(in_variant)
        return cases.filter(matches | Q(pk__in=variants.values("case")))

    def in_subset(self, cases: QuerySet[Case], name: str, subset: str) -> QuerySet[Case]:
        return cases.filter(self._subset(subset))

    def _subset(self, name: str) -> Q:
        namesakes = self.project.corpora.filter(name=name)
        return Q(original__subset=name) | Q(original__subset="", original__corpus__in=namesakes)

    def worked_on(self, cases: QuerySet[Case], name: str, member: Member) -> QuerySet[Case]:
        return cases.filter(pk__in=member.assignments.values("case"))

    def with_condition(self, cases: QuerySet[Case], name: str, condition: str) -> QuerySet[Case]:
        if condition == "stuck":
            first, *rest = (eligibility.stuck(self.project, kind).order_by() for kind in Activity)
            return cases.filter(
                pk__in=first.values("pk").union(*(each.values("pk") for each in rest))
            )
        if condition == "adjudicated":
            decided = Assignment.objects.filter(
                member__project=self.project,
                kind=Activity.ADJUDICATION,
                state=Assignment.State.SUBMITTED,
            )
            return cases.filter(pk__in=decided.values("case"))
        if condition == "sent-back":
            return cases.filter(SENT_BACK)
        if condition == "drafts":
            return cases.filter(pk__in=Draft.objects.exclude(slot=None).values("case"))
        if condition == "gold":
            return cases.exclude(gold_round=None)
        return cases.filter(original__stored_locks=[])


@dataclass(frozen=True, slots=True)
class History:
    case: Case
    drafts: list[Draft]
    rounds: list[Round]
    holders: list[Assignment]
    comments: list[Comment]
    events: list[Event]


def case_for(user: User, pk: int) -> tuple[Member, Case]:
    """The user as an admin of the project of case `pk`, and the case. Otherwise 403 or 404."""
    case = get_object_or_404(Case.objects.select_related("original__corpus"), pk=pk)
    return actor_for(user, case.project_id, Role.ADMIN), case


def history(actor: Member, case: Case) -> History:
    """Everything about a case. An admin who also reviews stays blind to an open round."""
    actor.require(Role.ADMIN)
    verdicts = Verdict.objects.filter(assignment__is_gold=False)
    if actor.is_reviewer and case.stage == Stage.REVIEW:
        verdicts = verdicts.exclude(variant__round=case.round_id)
    rounds = case.rounds.select_related("author__user").prefetch_related(
        "variants__author__user",
        Prefetch("variants__verdicts", verdicts.select_related("assignment__member__user")),
    )
    held = case.assignments.filter(state=Assignment.State.HELD).select_related("member__user")
    return History(
        case,
        [draft for draft in case.starting_drafts.values() if draft.edits or draft.reason],
        list(rounds),
        list(held),
        list(case.comments.select_related("author__user")),
        list(case.events.select_related("actor")),
    )


def matching_ids(search: CaseFilter) -> QuerySet[Case, int]:
    """Page these, because sorting whole rows to find a page takes far longer."""
    ids: QuerySet[Case, int] = search.qs.values_list("pk", flat=True)
    return ids


def cases_by_id(ids: Iterable[int]) -> QuerySet[Case]:
    """The cases of one page of `matching_ids`."""
    return Case.objects.filter(pk__in=ids).select_related("original").order_by("pk")


def accepted_variants(case: Case) -> QuerySet[Variant]:
    """The variants that an admin can send back when reopening the case."""
    return case.variants.filter(status=Status.ACCEPTED)


def holders(case: Case) -> QuerySet[Member]:
    """The members for whom the case is reserved, the longest idle first."""
    members = Member.objects.filter(
        assignments__case=case, assignments__state=Assignment.State.HELD
    )
    return members.select_related("user").order_by("assignments__touched_at")
