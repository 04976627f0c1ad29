"""Bring the scores that an earlier version stored up to date, once.

A migration queues the job for a database or a backup, and a restore for a project's export.
"""

from typing import Any

from django.db.models import Q, QuerySet

from spanlock.scoring.provenance import provenance_notes
from spanlock.scoring.report import build_report
from spanlock_server.evaluation import selectors, splits
from spanlock_server.evaluation.models import Analysis, Outcome, Submission
from spanlock_server.evaluation.reports import SETTINGS, analyse
from spanlock_server.evaluation.services import scoring
from spanlock_server.jobs.models import Job, Queue
from spanlock_server.jobs.running import Run
from spanlock_server.jobs.services import JobType, enqueue
from spanlock_server.releases.models import Release

UPGRADE = JobType("upgrade_scores", Queue.BULK)
ROWS_A_TURN = 100
INDEXED = ("subset", "variants", "digest")
DERIVED = ("active_p_crs", "active_variants", "causes", "flips", "breakdowns")


def ask(project_id: int) -> None:
    """Queue the job, if the project has such scores and it does not wait already."""
    if Job.objects.filter(project=project_id, kind=UPGRADE.name, state__in=Job.PENDING).exists():
        return
    if any(find(project_id).exists() for find in (_pooled, _without_causes, _without_analysis)):
        enqueue(UPGRADE, project_id)


def upgrade_scores(run: Run) -> None:
    """What is new follows from each case's stored edits. Only intervals of zero width move."""
    pooled = _pooled(run.job.project_id)
    lacking = _without_causes(run.job.project_id).exclude(pk__in=pooled)
    waiting = list(lacking.values_list("pk", flat=True))
    for done, pk in enumerate(waiting):
        run.progress(done, len(waiting))
        if (submission := lacking.filter(pk=pk).first()) and (scores := _completed(submission)):
            _index_anew(run, submission)
            with run.step():
                # A score that was made again meanwhile has its causes, and so is left alone.
                lacking.filter(pk=pk).update(scores=scores)
    unanalysed = _without_analysis(run.job.project_id).exclude(pk__in=pooled)
    for submission in unanalysed:
        _add_analyses(run, submission, unanalysed)
    with run.finishing():
        for submission in pooled.order_by("-is_published", "pk"):
            scoring.start_again(submission)


def _pooled(project_id: int) -> QuerySet[Submission]:
    """Those scored on all cases of a release that has a test split."""
    releases = [it for it in Release.objects.filter(project=project_id) if splits.sizes(it)]
    scored = Submission.objects.filter(release__in=releases, scored_at__isnull=False)
    return scored.exclude(selectors.scored_on(splits.TEST))


def _without_causes(project_id: int) -> QuerySet[Submission]:
    lacks = Q(scores__has_key="crs") & ~Q(scores__has_key="causes")
    return Submission.objects.filter(lacks, release__project=project_id, is_explained=True)


def _without_analysis(project_id: int) -> QuerySet[Submission]:
    explained = Submission.objects.filter(release__project=project_id, is_explained=True)
    return explained.exclude(pk__in=Analysis.objects.values("submission"))


def _add_analyses(run: Run, submission: Submission, unanalysed: QuerySet[Submission]) -> None:
    scored_on = (splits.chosen(submission.release), *submission.other_scores)
    analyses = [analyse(submission, split) for split in scored_on]
    with run.step():
        # If it was scored again meanwhile, these are out of date.
        unchanged = unanalysed.filter(pk=submission.pk, scored_at=submission.scored_at)
        if unchanged.select_for_update(of=["self"]).exists():
            Analysis.objects.bulk_create(analyses, ignore_conflicts=True)


def _index_anew(run: Run, submission: Submission) -> None:
    """Earlier versions' outcomes lack some of the columns that the explorer filters by."""
    fresh = []
    for old in submission.outcomes.filter(digest=""):
        fresh.append(Outcome.of(submission, old.split, old.number, old.result))
        fresh[-1].pk = old.pk
    for start in range(0, len(fresh), ROWS_A_TURN):
        with run.step():
            Outcome.objects.bulk_update(fresh[start : start + ROWS_A_TURN], INDEXED)


def _completed(submission: Submission) -> dict[str, Any] | None:
    scores: dict[str, Any] | None = submission.scores
    results = [outcome.result for outcome in submission.outcomes.all()]
    if not scores or len(results) != scores["cases"]:
        return None  # It is being scored again.
    notes = provenance_notes(splits.cases(submission.release, submission.answered_split).values())
    fresh = build_report(results, SETTINGS, **scores["bootstrap"]).as_dict()
    subsets = [(old, fresh["subsets"].get(name, {})) for name, old in scores["subsets"].items()]
    for old, new in [(scores, fresh), *subsets]:
        old.update({name: new[name] for name in DERIVED if name in new})
        wide = {name: ends for name, ends in old["intervals"].items() if ends[0] < ends[1]}
        old["intervals"] = new.get("intervals", {}) | wide
    return scores | {"warnings": [*notes, *scores["warnings"]]}
