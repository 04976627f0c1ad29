"""The work on one case, read in two plain queries. `flow` works out the rest from it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from spanlock import review
from spanlock_server.workflow.eligibility import TAKEN, UNDECIDED, mark
from spanlock_server.workflow.models import LIVE, Activity, Assignment, Case, Status, Variant
from spanlock_server.workflow.stages import Facts


class Turn(NamedTuple):
    """An assignment, after the `number` and `model_kind` of its member."""

    number: int
    model_kind: str
    pk: int
    member_id: int
    kind: str
    state: str
    round_id: int | None
    is_return: bool
    is_gold: bool
    is_trusted: bool
    excludes_member: bool


@dataclass(slots=True)
class LiveVariant:
    pk: int
    status: str
    round_id: int
    round_number: int
    author_id: int | None
    verdicts: dict[Turn, review.Verdict] = field(default_factory=dict)

    @property
    def by_people(self) -> dict[int, review.Verdict]:
        """The verdicts that decide it, by the number of the member who gave each."""
        given = self.verdicts.items()
        return {turn.number: it for turn, it in given if not (turn.is_gold or turn.model_kind)}

    def is_new_to(self, member_id: int) -> bool:
        """Whether the member has neither written nor judged it."""
        return member_id not in (self.author_id, *(turn.member_id for turn in self.verdicts))


_TURNS = Assignment.objects.values_list("member__number", "member__model_kind", *Turn._fields[2:])
_VARIANTS = (
    Variant.objects.filter(status__in=LIVE)
    .order_by()
    .values_list(
        *("pk", "status", "round", "round_number", "author"),
        *("verdicts__assignment", "verdicts__correct", "verdicts__faithful"),
    )
)


class CaseWork:
    """All the assignments of a locked case, and its live variants with their verdicts."""

    def __init__(self, case: Case) -> None:
        self._case = case
        turns = {turn.pk: turn for turn in map(Turn._make, _TURNS.filter(case=case.pk))}
        variants: dict[int, LiveVariant] = {}
        rows = _VARIANTS.filter(case=case.pk) if case.round_id else ()
        for pk, *fields, assignment_id, correct, faithful in rows:
            variant = variants.setdefault(pk, LiveVariant(pk, *fields))
            if assignment_id:
                variant.verdicts[turns[assignment_id]] = review.Verdict(correct, faithful)
        self.turns, self.variants = list(turns.values()), list(variants.values())

    @property
    def in_review(self) -> list[LiveVariant]:
        return [variant for variant in self.variants if variant.status == Status.REVIEW]

    def missing_verdicts(self, variant: LiveVariant) -> int:
        """How many more people must judge it."""
        return max(self._case.project.reviewers_per_variant - len(variant.by_people), 0)

    @property
    def facts(self) -> Facts:
        held = [it for it in self.turns if it.state == Assignment.State.HELD and not it.is_gold]
        return Facts(
            self._case.wanted,
            statuses=[variant.status for variant in self.variants if variant.status in LIVE],
            missing_verdicts=[self.missing_verdicts(variant) for variant in self.in_review],
            holders=len(held),
            is_returned=any(turn.is_return for turn in held),
        )

    def closed_to(self, kind: Activity) -> str:
        """The marks of the members who have had a part in the case, and so may not take it.

        It is stored so that "Next" can pass over thousands of such cases without a look at each
        one's history. It need not name them all, since `eligibility` judges the cases that remain.
        """
        marks = {mark(turn) for turn in self.turns if self._rules_out(turn, kind)}
        return "".join(sorted(marks))

    def _rules_out(self, turn: Turn, kind: Activity) -> bool:
        if turn.kind == kind and turn.excludes_member:
            return True
        if kind is Activity.ANNOTATION:
            return False
        round_id = self._case.round_id
        if (turn.kind, turn.round_id) == (kind, round_id) and turn.state in TAKEN:
            return True
        return not any(
            variant.is_new_to(turn.member_id)
            for variant in self.variants
            if (variant.round_id, variant.status) == (round_id, UNDECIDED[kind])
        )
