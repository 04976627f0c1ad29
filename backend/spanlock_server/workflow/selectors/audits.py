"""What people's blind reviews of a random sample say of the variants that a model passed."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from spanlock.sampling_error import Estimate
from spanlock_server.projects.models import Project
from spanlock_server.workflow.models import Screening, Status, Variant


@dataclass(frozen=True, slots=True)
class Audit:
    """Counts of variants. `accepted` ones were accepted on the model's word alone.

    `waiting` are drawn and not yet decided. People must decide `more_needed` more, counting those,
    to reach the project's `audit_margin`, or to have decided all that the model passed.
    `share_needed` is the share that would draw as many.
    """

    accepted: int
    rejected: int
    unread: int
    waiting: int
    estimate: Estimate
    more_needed: int

    @property
    def needs_all(self) -> bool:
        """Whether the variants are so few that no sample of them reaches the margin."""
        return self.more_needed == self.accepted + self.waiting

    @property
    def share_needed(self) -> int:
        drawn = self.estimate.judged + self.waiting
        wanted = max(self.estimate.judged + self.more_needed, drawn)
        return min(-(-100 * wanted // max(self.accepted + drawn, 1)), 100)

    @property
    def in_words(self) -> str:
        estimate = self.estimate
        if estimate.share is None:
            return "Not known yet, because people have reviewed none of them"
        low, high = estimate.interval
        return (
            f"{estimate.share:.1%} (95% interval {low:.1%} to {high:.1%}): people rejected"
            f" {estimate.faulty:,} of a random {estimate.judged:,} that a model had passed"
        )


def audit(project: Project, variants: QuerySet[Variant]) -> Audit | None:
    """The audit of some of the project's `variants`, or None if no model has judged any."""
    if not project.members.machines().exists():
        return None
    groups = variants.exclude(screening="").order_by().values_list("screening", "status")
    counts = Counter({(how, status): n for how, status, n in groups.annotate(n=Count("*"))})
    if not counts:
        return None
    faulty = counts[Screening.SAMPLED, Status.RETURNED]
    estimate = Estimate(faulty, faulty + counts[Screening.SAMPLED, Status.ACCEPTED])
    accepted = counts[Screening.ACCEPTED, Status.ACCEPTED]
    waiting = sum(counts[Screening.SAMPLED, it] for it in (Status.REVIEW, Status.DISPUTED))
    return Audit(
        accepted=accepted,
        rejected=counts[Screening.REJECTED, Status.RETURNED],
        unread=sum(n for (how, _), n in counts.items() if how == Screening.UNREAD),
        waiting=waiting,
        estimate=estimate,
        more_needed=min(estimate.more_needed(project.audit_margin / 100), accepted + waiting),
    )
