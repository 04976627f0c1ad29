"""The stage that a case's variants and leases call for. `flow` reads those, and acts on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from spanlock_server.workflow.models import Stage, Status


@dataclass(frozen=True, slots=True)
class Facts:
    """What a case's stage depends on.

    `statuses` are those of its live variants, of which it needs `wanted` accepted ones.
    `missing_verdicts` says for each variant in review how many more people must judge it.
    `holders` have a lease on it, and with `is_returned` that is an author who got it back.
    """

    wanted: int | None
    statuses: Sequence[str] = ()
    missing_verdicts: Sequence[int] = ()
    holders: int = 0
    is_returned: bool = False

    @property
    def is_decided(self) -> bool:
        """Whether no variant waits for a check or a verdict."""
        return all(status == Status.ACCEPTED for status in self.statuses)

    @property
    def is_complete(self) -> bool:
        return self.is_decided and len(self.statuses) == self.wanted


def stage_of(facts: Facts) -> tuple[Stage, int]:
    """The case's stage, and how many more people it needs at that stage."""
    if Status.CHECKING in facts.statuses:
        return Stage.CHECKING, 0
    if Status.REVIEW in facts.statuses:
        # Reviewers pass over their own variants, so some may have more verdicts than others.
        return Stage.REVIEW, max(min(facts.missing_verdicts) - facts.holders, 0)
    if Status.DISPUTED in facts.statuses:
        return Stage.ADJUDICATION, 1 - facts.holders
    if facts.is_complete:
        return Stage.COMPLETE, 0
    if facts.holders:
        return Stage.RETURNED if facts.is_returned else Stage.ANNOTATING, 0
    return Stage.OPEN, 1
