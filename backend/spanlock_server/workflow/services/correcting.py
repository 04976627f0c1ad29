"""Correct the targets of a case's original, which changes its locks and its variants."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from spanlock.cases import Origin, Pair
from spanlock.edits import Edit
from spanlock.files import limits
from spanlock.locks import Lock, touched, with_marks
from spanlock.perturbations import perturbed
from spanlock_server.errors import ConflictError, RefusedError
from spanlock_server.jobs import services as jobs
from spanlock_server.jobs.models import Queue
from spanlock_server.jobs.running import Run
from spanlock_server.projects.models import Member, Role
from spanlock_server.workflow import rounds
from spanlock_server.workflow.models import LIVE, Case, Round, Stage, Status, Variant
from spanlock_server.workflow.services import flow

RELOCK = jobs.JobType("relock", Queue.CHECKS)
STILL_RELOCKING = "The locked errors of this case are being updated. Try again in a moment."


@dataclass(frozen=True, slots=True)
class Correction:
    """What new targets would do: their locks, and the fate of the case's current variants."""

    target: str
    other_targets: Sequence[str]
    locks: Sequence[Lock]
    reviewed_again: list[Variant]
    rewritten: list[Variant]

    @property
    def summary(self) -> str:
        return _one_line([self.target, *self.other_targets])


def _one_line(targets: Sequence[str]) -> str:
    return " | ".join(targets)


def preview_target(
    actor: Member, case: Case, text: str, others: Sequence[str] | None = None
) -> Correction:
    """What `correct_target` would do with `text` and `others`. Nothing is saved."""
    actor.require(Role.ADMIN)
    pair = _corrected(case, text, others)
    locks = _locks_for(case, pair)
    live = list(case.variants.filter(status__in=LIVE))
    clear = [item for item in live if _can_carry_over(item, pair, locks)]
    rest = [item for item in live if item not in clear]
    return Correction(pair.target, pair.other_targets, locks, clear, rest)


def correct_target(
    actor: Member, case: Case, text: str, others: Sequence[str] | None = None
) -> None:
    """Queue a job that makes `text` the original's target, with new locks and new checks.

    `others` replace its further references, and one that is emptied is dropped. None keeps them.
    """
    actor.require(Role.ADMIN)
    with transaction.atomic():
        case = flow.lock_case(case.pk)
        pair = _corrected(case, text, others)
        flow.suspend(case, Stage.RELOCKING)
        show = case.project.text_language.show
        before, after = (_one_line([*map(show, it.targets)]) for it in (case.original.pair, pair))
        flow.log(case, "target.corrected", actor, before=before, after=after)
        jobs.enqueue(
            RELOCK,
            case.project_id,
            case_id=case.pk,
            target=pair.target,
            other_targets=list(pair.other_targets),
        )


def _tokenized(case: Case, text: str) -> str:
    original, tokenize = case.original, case.project.text_language.tokenize_typed
    # Words that the case has already are left as its corpus tokenised them.
    known = {*original.tokens, *" ".join(original.pair.targets).split()}
    split = original.corpus.splits_hyphens
    return " ".join(
        word if word in known else " ".join(tokenize(word, split_hyphens=split))
        for word in text.split()
    )


def _corrected(case: Case, text: str, others: Sequence[str] | None) -> Pair:
    """The original with these targets, tokenised, if the case can take them."""
    original = case.original
    target, kept = _tokenized(case, text), original.other_targets
    if others is not None:
        # A reference that deletes the whole sentence was empty before, and stays.
        typed = enumerate(_tokenized(case, other) for other in others)
        kept = [other for at, other in typed if other or kept[at : at + 1] == [""]]
    pair = Pair(original.source, target, other_targets=tuple(kept))
    if case.stage == Stage.RELOCKING:
        raise ConflictError("relocking", STILL_RELOCKING)
    if case.stage == Stage.RETIRED:
        raise ConflictError("retired", "This case is retired. Reopen it first.")
    if not target.strip():
        detail = "Write the corrected sentence. To drop the sentence, retire the case."
        raise RefusedError("empty_target", detail, attr="target")
    excesses = [*map(limits.too_long, pair.targets), limits.too_many_references(len(pair.targets))]
    if excess := next(filter(None, excesses), None):
        raise RefusedError("too_long", excess, attr="target")
    if pair == original.pair:
        raise RefusedError("unchanged", "The target is unchanged.", attr="target")
    return pair


def _locks_for(case: Case, pair: Pair) -> tuple[Lock, ...]:
    original = case.original
    (found,) = case.project.text_language.extract([pair])
    marks = [lock for lock in original.locks if not lock.is_corrected]
    return tuple(with_marks(original.tokens, found, marks))


def _can_carry_over(variant: Variant, original: Pair, locks: Sequence[Lock]) -> bool:
    edits = variant.perturbation
    if any(touched(edit, locks) for edit in edits):
        return False
    return not any(map(limits.too_long, perturbed(original, locks, edits).targets))


def relock(run: Run, case_id: int, target: str, other_targets: Sequence[str] = ()) -> None:
    """The job: store the tokenised targets with their locks, and resume the case."""
    case = Case.objects.get(pk=case_id)
    locks = _locks_for(case, Pair(case.original.source, target, other_targets=tuple(other_targets)))
    with run.finishing():
        case = flow.lock_case(case_id)
        if case.stage != Stage.RELOCKING:  # Retired after this job had failed.
            return
        case.original.target = target
        case.original.other_targets = list(other_targets)
        case.original.locks = locks
        case.original.save()
        for draft in case.starting_drafts.values():
            draft.edits = [it for it in draft.edits if not touched(Edit(**it), locks)]
            if not draft.edits:
                draft.origin = Origin.IMPORTED
            draft.save()
        _carry_over(case)
        flow.log(case, "case.relocked")
        flow.resume(case)


def _carry_over(case: Case) -> None:
    """Variants clear of the new locks start a new round, with new targets; the rest are redone."""
    live = list(case.variants.filter(status__in=LIVE))
    original, locks = case.original.pair, case.original.locks
    clear = [item for item in live if _can_carry_over(item, original, locks)]
    rounds.set_status((item for item in live if item not in clear), Status.SUPERSEDED, approval="")
    if case.round:
        rounds.renew(case, Round.Cause.TARGET, clear)
