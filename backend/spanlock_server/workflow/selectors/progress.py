"""How far a project has come, and when it should be done."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, Min
from django.utils import timezone

from spanlock_server.projects.models import Project
from spanlock_server.workflow.models import Assignment, Stage, Status

PACE_DAYS = 7
HISTORY_DAYS = 28


@dataclass(frozen=True, slots=True)
class Progress:
    """`pace` is in cases per day over the last `pace_days` days, today included."""

    stages: dict[str, int]
    completed_by_day: dict[date, int]
    pace: float
    pace_days: int
    today: date

    @property
    def cases(self) -> int:
        return sum(self.stages.values()) - self.stages[Stage.RETIRED]

    @property
    def complete(self) -> int:
        return self.stages[Stage.COMPLETE]

    @property
    def expected_finish(self) -> date | None:
        if not self.pace or self.complete == self.cases:
            return None
        days = math.ceil(round((self.cases - self.complete) / self.pace, 6))
        return self.today + timedelta(days=min(days, (date.max - self.today).days))


def progress(project: Project) -> Progress:
    """The project's cases by stage, and those completed on each recent day."""
    stages = dict.fromkeys(Stage.values, 0)
    completed: dict[date, int] = defaultdict(int)
    for stage, day, count in project.cases.values_list("stage", "completed_on").annotate(
        n=Count("*")
    ):
        stages[stage] += count
        if day and stage == Stage.COMPLETE:
            completed[day] = count
    for day, count in _imported_complete(project):
        completed[day] -= count
    completed = {day: count for day, count in completed.items() if count > 0}
    today = timezone.localdate()
    days = [today - timedelta(days=back) for back in reversed(range(HISTORY_DAYS))]
    pace_days = _days_of_work(project, min(completed, default=today), today)
    pace = sum(completed.get(day, 0) for day in days[-pace_days:]) / pace_days
    return Progress(stages, {day: completed.get(day, 0) for day in days}, pace, pace_days, today)


def _days_of_work(project: Project, first_completed: date, today: date) -> int:
    """The days since work began, up to `PACE_DAYS`. Earlier days say nothing of the pace."""
    began = min(first_completed, today)
    if (today - began).days + 1 < PACE_DAYS:  # Otherwise there is no need to read all the work.
        work = Assignment.objects.filter(member__project=project, state=Assignment.State.SUBMITTED)
        if first := work.aggregate(first=Min("touched_at"))["first"]:
            began = min(began, timezone.localdate(first))
    return min((today - began).days + 1, PACE_DAYS)


def _imported_complete(project: Project) -> list[tuple[date, int]]:
    """By day, the cases that were complete as they came in. They say nothing of the pace."""
    corpora = list(project.corpora.filter(report__variants__has_key=Status.ACCEPTED).only("pk"))
    complete = project.cases.filter(stage=Stage.COMPLETE)
    unworked = complete.filter(original__corpus__in=corpora, assignments=None)
    days = unworked.values_list("completed_on").annotate(n=Count("*"))
    return [(day, count) for day, count in days if day]
