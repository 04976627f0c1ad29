"""Who has earned the reward, and who holds one of a study's places."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Max, QuerySet, Sum
from django.utils import timezone

from spanlock_server.crowd.models import Ending, Study, Worker
from spanlock_server.projects.models import Member
from spanlock_server.workflow import quotas
from spanlock_server.workflow.models import Assignment

HOUR = timedelta(hours=1)
# Places become free again, so this is what limits the accounts that one link can make.
HOURLY_JOINS_PER_PLACE = 5


@dataclass(frozen=True, slots=True)
class Stay:
    """A worker's time in a study. With `is_silent`, they have done nothing for a while.

    `seconds` is their active time on cases.
    """

    worker: Worker
    tally: quotas.Tally
    seconds: int
    is_silent: bool

    @property
    def ending(self) -> str:
        """Someone who has done their cases has finished, even if they never saw their code."""
        is_done = self.tally.done >= (self.worker.member.quota or 0)
        return self.worker.ending or (Ending.COMPLETED if is_done else "")

    @property
    def is_approved(self) -> bool:
        """Running out of work is not their fault."""
        ran_out = self.ending == Ending.NO_WORK and self.tally.submitted > 0
        return self.ending == Ending.COMPLETED or ran_out

    @property
    def has_left(self) -> bool:
        is_removed = self.worker.member.state == Member.State.REMOVED
        return not self.ending and (self.is_silent or is_removed)

    @property
    def label(self) -> str:
        if self.ending:
            return str(Ending(self.ending).label)
        return "Left" if self.has_left else "Working"

    @property
    def holds_place(self) -> bool:
        """A platform sends someone new for everyone who leaves, or ends without pay."""
        return self.is_approved or not (self.ending or self.has_left)


def stays(study: Study, workers: QuerySet[Worker]) -> list[Stay]:
    """Those of `workers`, who are the study's."""
    members = Member.objects.filter(pk__in=workers.values("member"))
    tallies = quotas.tallies(members)
    work = Assignment.objects.filter(member__in=members).values_list("member")
    totals = {pk: rest for pk, *rest in work.annotate(Sum("seconds"), Max("touched_at"))}
    since, found = quotas.left_before(study.project), []
    for worker in workers.select_related("member").defer("consent").order_by("pk"):
        seconds, worked_at = totals.get(worker.member_id, (0, None))
        last_seen = max(filter(None, (worker.joined_at, worker.seen_at, worked_at)))
        tally = tallies.get(worker.member_id, quotas.Tally())
        found.append(Stay(worker, tally, seconds, is_silent=last_seen <= since))
    return found


def taken(study: Study) -> int:
    """How many places are held. Work is read only for those whose ending does not decide it."""
    completed = study.workers.filter(ending=Ending.COMPLETED).count()
    others = stays(study, study.workers.filter(ending__in=("", Ending.NO_WORK)))
    return completed + sum(stay.holds_place for stay in others)


def is_full(study: Study) -> bool:
    if study.workers.count() < study.places:
        return False
    lately = study.workers.filter(joined_at__gt=timezone.now() - HOUR).count()
    return lately >= study.places * HOURLY_JOINS_PER_PLACE or taken(study) >= study.places
