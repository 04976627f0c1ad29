"""Each reviewer's verdicts on variants whose right verdict is known: gold, and planted faults.

The record is never erased. Only the rule that pauses someone starts anew after it has paused them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from heapq import merge
from typing import Any

from django.db.models import Q, QuerySet, Value

from spanlock.review import Accuracy
from spanlock_server.projects import identity
from spanlock_server.projects.models import Member
from spanlock_server.workflow import trust
from spanlock_server.workflow.models import Assignment, FaultVerdict, Status, Verdict


def on_faults(members: Collection[int]) -> QuerySet[FaultVerdict]:
    """The verdicts of `members`, given by id, on planted faults."""
    return FaultVerdict.objects.filter(assignment__is_gold=True, assignment__member__in=members)


def on_gold(members: Collection[int]) -> QuerySet[Verdict]:
    """The verdicts of `members`, given by id, on gold variants whose outcome still stands."""
    return Verdict.objects.filter(
        assignment__is_gold=True,
        assignment__member__in=members,
        variant__status__in=(Status.ACCEPTED, Status.RETURNED),
    )


def by_member(members: Collection[int]) -> dict[int, Accuracy]:
    """The whole record of each of `members`, given by id."""
    results = defaultdict(list)
    for member, result in _results(members, Q()):
        results[member].append(result)
    return {pk: Accuracy.of(results[pk]) for pk in members}


def since_last_pause(member: Member) -> Accuracy:
    """The record on which the person is paused or not, under all their accounts."""
    results = _results(identity.accounts(member), Q(assignment__is_trusted=True))
    return Accuracy.of(result for _, result in results)


def latest_miss(member: Member) -> Assignment | None:
    """The person's latest test, if they made a mistake in it."""
    test = trust.judgements(identity.accounts(member)).filter(is_gold=True).order_by("pk").last()
    return test if test and test.gold_right < test.gold_judged else None


def _results(members: Collection[int], wanted: Q) -> Iterator[tuple[int, tuple[bool, bool]]]:
    """Oldest first: the member, whether the variant is valid, and whether they passed it."""
    fields = "assignment", "assignment__member", "correct", "faithful"
    planted = on_faults(members).filter(wanted).annotate(status=Value(Status.RETURNED.value))
    faults = planted.order_by("assignment").values_list(*fields, "status")
    gold = on_gold(members).filter(wanted).order_by("assignment", "pk")
    rows: Iterable[tuple[Any, ...]] = merge(
        gold.values_list(*fields, "variant__status"), faults, key=lambda row: row[0]
    )
    for _, member, correct, faithful, status in rows:
        yield member, (status == Status.ACCEPTED, correct and faithful)
