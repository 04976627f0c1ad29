"""The job between a submit and its review: does ERRANT still find the original's edits?"""

from dataclasses import asdict
from typing import Any

from spanlock import checks, review, traits
from spanlock.cases import Approval, Pair
from spanlock.extraction import extract
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Queue
from spanlock_server.jobs.running import Run
from spanlock_server.workflow.models import Case, Change, Kind, Round, Status, Variant
from spanlock_server.workflow.services import flow

CHECK = jobs.Kind("check", Queue.CHECKS)


def as_json(finding: checks.Finding) -> dict[str, Any]:
    return {**asdict(finding), "level": finding.level}


def check_soon(round_: Round) -> None:
    jobs.enqueue(CHECK, round_.case.project_id, round_id=round_.pk)


def check_round(run: Run, round_id: int) -> None:
    round_ = Round.objects.select_related("case__original", "author").get(pk=round_id)
    unchecked = round_.variants.filter(status=Status.CHECKING)
    variants = list(unchecked)
    tokens, locks = round_.case.original.tokens, round_.case.original.locks
    edits = [variant.perturbation for variant in variants]
    found = extract(Pair(variant.source, variant.target) for variant in variants)
    refusals = [checks.edits_differ(locks, *pair) for pair in zip(edits, found, strict=True)]
    warnings = checks.warnings(tokens, locks, edits)
    described = traits.describe(tokens, locks, edits)

    with run.finishing():
        case = flow.lock_case(round_.case_id)
        if not unchecked.exists():  # An admin gave the case new locks meanwhile.
            return
        is_refused = any(refusals)
        # The author mends a refused variant at once, so that reviewers see the case whole.
        rest = Status.SUPERSEDED if is_refused and flow.can_go_back(round_) else _next(case)
        changes = []
        for index, variant in enumerate(variants):
            variant.warnings = [_stored(doubt) for doubt in warnings if doubt.variant == index]
            if refusal := refusals[index]:
                variant.status, variant.reason = Status.REFUSED, refusal.detail
                continue
            variant.status = rest
            variant.approval = Approval.UNREVIEWED if rest is Status.ACCEPTED else ""
            if rest is not Status.SUPERSEDED:
                changes += [_change(variant, item) for item in described[index]]
        Variant.objects.bulk_update(variants, ["status", "approval", "reason", "warnings"])
        Change.objects.bulk_create(changes)
        flow.log(case, "check.failed" if is_refused else "check.passed")
        flow.advance(case)


def _next(case: Case) -> Status:
    """Where sound variants go. A case that has been reviewed once is reviewed to the end."""
    is_reviewed = (
        review.is_drawn(f"review {case.pk}", case.project.review_share)
        or case.assignments.filter(kind=Kind.REVIEW).exists()
    )
    return Status.REVIEW if is_reviewed else Status.ACCEPTED


def _stored(warning: checks.Finding) -> dict[str, str]:
    return {"code": warning.code, "detail": warning.detail}


def _change(variant: Variant, described: traits.Traits) -> Change:
    return Change(project_id=variant.project_id, variant=variant, **asdict(described))
