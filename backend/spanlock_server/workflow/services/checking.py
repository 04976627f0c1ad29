"""The job between a submit and its review: does ERRANT still find the original's edits?"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from spanlock import checks, review
from spanlock.cases import Approval
from spanlock.checks.rules import edits_differ
from spanlock.extraction import parse
from spanlock.languages import Language, traits
from spanlock.messages import _
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.running import Run
from spanlock_server.projects.models import Project, Role
from spanlock_server.workflow.models import (
    Activity,
    Case,
    Change,
    PlantedFault,
    Round,
    Status,
    Variant,
)
from spanlock_server.workflow.rounds import CHECK, set_status
from spanlock_server.workflow.services import flow, planting
from spanlock_server.workflow.translating import stored_warning

# A worker that is behind takes this many rounds at a time, which halves the cost of each.
ROUNDS_AT_ONCE = 20


def rejected_before(case: Case, sources: Sequence[str]) -> list[checks.Finding]:
    """A warning for each of the variants' `sources` that reviewers have rejected on this case."""
    return _repeated(_rejected([case.pk])[case.pk], sources)


def _rejected(case_ids: Collection[int]) -> Mapping[int, set[str]]:
    """The sources of each case's rejected variants."""
    found = defaultdict(set)
    returned = Variant.objects.filter(case__in=case_ids, status=Status.RETURNED)
    for case_id, source in returned.values_list("case", "source"):
        found[case_id].add(source)
    return found


def _repeated(rejected: Collection[str], sources: Sequence[str]) -> list[checks.Finding]:
    detail = _("The same variant has already been rejected on this case.")
    return [
        checks.Finding("rejected_before", detail, index)
        for index, source in enumerate(sources)
        if source in rejected
    ]


def check_soon(round_: Round) -> None:
    """Queue the check of a new round. It starts once this transaction commits."""
    jobs.enqueue(CHECK, round_.case.project_id, round_id=round_.pk)


@dataclass(frozen=True, slots=True, eq=False)
class _Checked:
    """What the check found in a round, with one refusal or None, and traits, for each variant."""

    round: Round
    variants: Sequence[Variant]
    refusals: Sequence[checks.Finding | None]
    traits: Sequence[Sequence[traits.Traits]]
    faults: Sequence[PlantedFault]


def check_rounds(run: Run, **arguments: Any) -> None:
    """The job: check each round's variants, store their warnings, and move the cases on.

    Its arguments are `round_id`, and `needs_review` for a round that was sent back. Parsing is
    slow, so it is done before the cases are locked.
    """
    asked = [arguments, *(job.arguments for job in run.others)]
    forced = {job["round_id"] for job in asked if job.get("needs_review")}
    project = Project.objects.get(pk=run.job.project_id)
    rounds = Round.objects.select_related("author", "case__original").in_bulk(
        job["round_id"] for job in asked
    )
    waiting: dict[Round, list[Variant]] = defaultdict(list)
    for variant in Variant.objects.filter(round__in=rounds, status=Status.CHECKING):
        rounds[variant.round_id].case.project = project
        waiting[rounds[variant.round_id]].append(variant)
    results = list(_checked(waiting, project.text_language))

    with run.finishing():
        mine = Case.objects.filter(pk__in=[round_.case_id for round_ in waiting])
        cases = {case.pk: case for case in flow.locking(mine.order_by("pk"))}
        # An admin may have given a case new locks meanwhile.
        still = Variant.objects.filter(round__in=waiting, status=Status.CHECKING)
        open_rounds = set(still.values_list("round", flat=True))
        results = [result for result in results if result.round.pk in open_rounds]
        project.refresh_from_db()
        for result in results:
            result.round.case = cases[result.round.case_id]
            result.round.case.project = project
        _store(results, forced)


def _checked(waiting: Mapping[Round, Sequence[Variant]], language: Language) -> Iterator[_Checked]:
    originals = [(round_.case.original, variants) for round_, variants in waiting.items()]
    if language.is_english:
        # The warnings read every target. Parsed together, they are quicker, and are remembered.
        targets = [original.target for original, _variants in originals]
        targets += [variant.target for _original, variants in originals for variant in variants]
        list(parse(map(str.split, targets)))
    described = traits.describe_all(
        [(it.tokens, it.locks, [v.perturbation for v in variants]) for it, variants in originals],
        language,
    )
    found = language.extract(
        (it.pair for _original, variants in originals for it in variants), typed=False
    )
    rejected = _rejected([round_.case_id for round_ in waiting])
    for (round_, variants), its_traits in zip(waiting.items(), described, strict=True):
        case, edits = round_.case, [variant.perturbation for variant in variants]
        tokens, locks = case.original.tokens, case.original.locks
        refusals = [edits_differ(locks, it, next(found), language=language) for it in edits]
        warnings = checks.warnings(tokens, locks, edits, language)
        warnings += _repeated(rejected[case.pk], [variant.source for variant in variants])
        for index, variant in enumerate(variants):
            variant.warnings = [stored_warning(it) for it in warnings if it.variant == index]
        valid = [it for it, refusal in zip(variants, refusals, strict=True) if not refusal]
        yield _Checked(round_, variants, refusals, its_traits, planting.make(case, valid))


def _store(results: Sequence[_Checked], forced: Collection[int]) -> None:
    """The rounds' cases are locked. Those whose ids are `forced` go to review without a draw."""
    by_status: dict[Status, list[Variant]] = defaultdict(list)
    changes: list[Change] = []
    reviewed = []
    for result in results:
        round_, is_refused = result.round, any(result.refusals)
        # The author fixes a refused variant at once, so that reviewers see the case whole.
        rest = (
            Status.SUPERSEDED
            if is_refused and flow.can_return_to_author(round_)
            else _status_after_check(round_.case, result.variants, round_.pk in forced)
        )
        for variant, refusal, described in zip(
            result.variants, result.refusals, result.traits, strict=True
        ):
            if refusal:
                set_status([variant], Status.REFUSED, approval="", reason=refusal.detail)
                continue
            by_status[rest].append(variant)
            if rest is not Status.SUPERSEDED:
                changes += [_change(variant, item) for item in described]
        if rest is Status.REVIEW and not all(result.refusals):
            reviewed.append(result)
    flow.log_each(
        (it.round.case, "check.failed" if any(it.refusals) else "check.passed") for it in results
    )
    for status, variants in by_status.items():
        approval = Approval.UNREVIEWED if status is Status.ACCEPTED else ""
        set_status(variants, status, approval=approval)
    warned = [variant for result in results for variant in result.variants if variant.warnings]
    Variant.objects.bulk_update(warned, ["warnings"])
    Change.objects.bulk_create(changes)
    planting.store([fault for result in reviewed for fault in result.faults])
    fresh = [result for result in reviewed if result.round.pk not in forced]
    flow.advance_to_review([result.round for result in fresh])
    for result in results:
        if result not in fresh:
            flow.advance(result.round.case)


def _status_after_check(case: Case, variants: Sequence[Variant], needs_review: bool) -> Status:
    """Where valid variants go."""
    is_reviewed = (
        needs_review
        or review.is_drawn(f"review {case.pk}", case.project.review_share)
        or any(item.needs_review for item in variants)
        or _stays_in_review(case, variants)
    )
    return Status.REVIEW if is_reviewed else Status.ACCEPTED


def _stays_in_review(case: Case, variants: Sequence[Variant]) -> bool:
    """A case that has been reviewed once is reviewed to the end, unless its author works alone."""
    if not case.assignments.filter(kind=Activity.REVIEW).exists():
        return False
    authors = {item.author_id for item in variants}
    reviewers = case.project.members.with_role(Role.REVIEWER).values_list("pk", flat=True)
    return bool(case.project.review_share) or any(authors != {pk} for pk in reviewers)


def _change(variant: Variant, described: traits.Traits) -> Change:
    return Change(project_id=variant.project_id, variant=variant, **asdict(described))
