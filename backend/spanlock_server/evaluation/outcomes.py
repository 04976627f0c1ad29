"""A submission case by case, and two submissions against each other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db.models import Count, Exists, OuterRef, QuerySet

from spanlock.reporting.markup import Table
from spanlock.scoring import CaseResult
from spanlock.scoring.resampling import Comparison, compare_tallies
from spanlock.scoring.results import SampleResult
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.evaluation import splits
from spanlock_server.evaluation.models import Analysis, Outcome, Submission
from spanlock_server.evaluation.ranking import variant_notes
from spanlock_server.evaluation.reports import SETTINGS, analyse
from spanlock_server.evaluation.selectors import PUBLISHED, scored_on, why_no_scores
from spanlock_server.projects.models import Member
from spanlock_server.releases.models import Release
from spanlock_server.releases.selectors import sees_targets

_ANY = "[^]/]*"
MOST_CASES_IN_A_REQUEST = 2_000


@dataclass(frozen=True, slots=True)
class Filter:
    """A case matches if one of its variants meets all the conditions. Values are bucket labels."""

    unstable: bool = False
    action: str = ""
    distance: str = ""
    error_type: str = ""
    subset: str = ""
    frequency: str = ""
    part_of_speech: str = ""
    split: str = ""


def outcomes(actor: Member, submission: Submission, wanted: Filter) -> QuerySet[Outcome]:
    """The only way to the result for a single case."""
    _require_targets(actor, submission.release)
    split = splits.chosen(submission.release, wanted.split)
    _require_explained(actor, submission, split)
    found = submission.outcomes.filter(split=split)
    marks = ["unstable" * wanted.unstable, wanted.action, wanted.distance, wanted.frequency]
    patterns = [re.escape(mark) or _ANY for mark in marks]
    tag = wanted.part_of_speech
    patterns.append(f"{_ANY},{re.escape(tag)}," if tag else _ANY)
    while patterns and patterns[-1] == _ANY:
        patterns.pop()
    if patterns:
        found = found.filter(variants__regex=rf"\[{'/'.join(patterns)}" + ("" if tag else "[]/]"))
    if wanted.subset:
        found = found.filter(subset=wanted.subset)
    if wanted.error_type:
        found = found.filter(error_types__contains=f"[{wanted.error_type}]")
    return found


def differing(found: QuerySet[Outcome], other: Submission) -> QuerySet[Outcome]:
    """Those of `found` on whose case `other` gives another output for some sentence."""
    same = other.outcomes.filter(number=OuterRef("number"), digest=OuterRef("digest"))
    return found.filter(~Exists(same))


def hardest(
    actor: Member, release: Release, split: str
) -> tuple[list[Submission], list[tuple[int, int]]]:
    """The published systems; and each case's number with how many it breaks, the most first."""
    _require_targets(actor, release)
    ready = release.submissions.filter(PUBLISHED, scored_on(split), is_explained=True)
    entries = list(ready.exclude(owner=None))
    unstable = Outcome.objects.filter(
        submission__in=entries, split=split, variants__contains="[unstable"
    )
    counted = unstable.values_list("number").annotate(n=Count("*")).order_by("-n", "number")
    return entries, list(counted)


class Breakage(NamedTuple):
    """A case. `variants` are those that break a system: each numbered, with the systems' names."""

    result: CaseResult
    broken: int
    variants: list[tuple[int, SampleResult, list[str]]]


def breakages(entries: Sequence[Submission], numbers: Sequence[int]) -> list[Breakage]:
    """The cases with these `numbers`, of those that `hardest` gave with the `entries`."""
    names = {entry.pk: entry.name for entry in entries}
    results: dict[int, list[tuple[str, CaseResult]]] = {number: [] for number in numbers}
    for outcome in Outcome.objects.filter(submission__in=entries, number__in=numbers):
        results[outcome.number].append((names[outcome.submission_id], outcome.result))
    found = []
    for named in filter(None, results.values()):
        first = named[0][1]
        variants = [
            (at + 1, variant, sorted(name for name, it in named if it.variants[at].changes))
            for at, variant in enumerate(first.variants)
        ]
        broken = sum(not result.is_consistent for _, result in named)
        found.append(Breakage(first, broken, [it for it in variants if it[2]]))
    return found


def by_number(
    actor: Member, submission: Submission, split: str, numbers: list[int]
) -> dict[int, Outcome]:
    """The submission's outcomes for the cases with these `numbers`."""
    found = outcomes(actor, submission, Filter(split=split)).filter(number__in=numbers)
    return {outcome.number: outcome for outcome in found}


def paired_test(actor: Member, first: Submission, second: Submission, split: str) -> Comparison:
    """Each figure of the second against the first. These are aggregates, which anyone may see."""
    if first.release_id != second.release_id:
        raise RefusedError("other_release", "You can compare only submissions to the same release.")
    _require_explained(actor, first, split)
    _require_explained(actor, second, split)
    if first.scores and second.scores and first.scores["signature"] != second.scores["signature"]:
        detail = (
            "The two submissions were scored with different signatures (scoring rules or tools)."
            " Ask an admin to rescore them."
        )
        raise ConflictError("other_signature", detail)
    return _paired_test(first, second, split, first.scored_at, second.scored_at)


@lru_cache(maxsize=64)
def _paired_test(
    first: Submission, second: Submission, split: str, *scored_at: datetime | None
) -> Comparison:
    """Kept, since each page of cases shows it again. Rescoring changes `scored_at` in the key."""
    one, two = (_analysis(entry, split) for entry in (first, second))
    if not (one and two):
        raise ConflictError(
            "not_ready", "These submissions are being updated after an upgrade. Try again shortly."
        )
    names = ("the first", "the second")
    tested = compare_tallies(one.tallies, two.tallies, SETTINGS.beta, names=names)
    notes = variant_notes(entry.scores_on(split) for entry in (first, second))
    tested.warnings = (*notes, *tested.warnings)
    return tested


def to_fix(actor: Member, submission: Submission, split: str) -> list[Table]:
    """The tables of what to fix. They quote single cases, so not everyone gets them."""
    if not (submission.is_explained and sees_targets(actor, submission.release)):
        return []
    analysis = _analysis(submission, splits.chosen(submission.release, split))
    return analysis.fix_tables if analysis else []


def _analysis(submission: Submission, split: str) -> Analysis | None:
    """A job adds it to an earlier version's submission. Until then, only a small one has it."""
    if stored := submission.analyses.filter(split=split).first():
        return stored
    is_small = submission.outcomes.filter(split=split).count() <= MOST_CASES_IN_A_REQUEST
    return analyse(submission, split) if is_small else None


def _require_targets(actor: Member, release: Release) -> None:
    if not sees_targets(actor, release):
        raise PermissionDenied(
            "This release hides its targets, so you cannot see individual cases."
        )


def _require_explained(actor: Member, submission: Submission, split: str) -> None:
    if why := why_no_scores(actor, submission, split):
        raise ConflictError("no_scores", why)
    if not submission.is_explained:
        detail = (
            f"The cases of “{submission}” are not ready yet. They appear shortly after its score."
        )
        raise ConflictError("not_ready", detail)
