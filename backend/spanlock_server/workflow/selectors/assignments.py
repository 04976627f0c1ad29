"""What a person is shown of their assignments. This is where review is kept blind."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from django.db.models import Prefetch, prefetch_related_objects
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from spanlock import tokens
from spanlock.cases import MACHINES
from spanlock.checks.rules import edits_differ_details
from spanlock_server.accounts.models import User
from spanlock_server.errors import ConflictError
from spanlock_server.projects.models import Member
from spanlock_server.projects.selectors import actor_for
from spanlock_server.workflow import quotas, spares
from spanlock_server.workflow.models import Activity, Assignment, Case, Status, Variant, Verdict
from spanlock_server.workflow.services.judging import to_judge
from spanlock_server.workflow.translating import shown_warning, translated

Json = dict[str, Any]

# Built once, since every request for work starts with one of them.
_ASSIGNEES = Member.objects.exclude(model_kind=Member.Kind.REVIEWER)
_WITH_CASE = Assignment.objects.select_related("case__original__corpus", "case__project").defer(
    "case__original__corpus__report"
)


def unfinished(actor: Member, kind: Activity, pk: int) -> Assignment:
    """The actor's assignment `pk`, of the activity `kind`, if it can still be worked on."""
    assignment = get_object_or_404(_WITH_CASE, pk=pk, member=actor, kind=kind)
    if assignment.state not in (Assignment.State.HELD, Assignment.State.EXPIRED):
        raise ConflictError("lease_lost", _("This case is no longer reserved for you."))
    return assignment


def holds_any(actor: Member, kind: Activity) -> bool:
    """Whether the actor has a lease on work of this `kind`."""
    return actor.assignments.filter(kind=kind, state=Assignment.State.HELD).exists()


def taker(user: User, kind: Activity, slug: str) -> Member:
    """As `actor_in`, but without reading the project, since taking work reads it under a lock."""
    actor = get_object_or_404(Member, user=user, model_kind="", project__slug=slug)
    actor.require(kind.role)
    return actor


def assignee(user: User, kind: Activity, pk: int) -> Member:
    """The member that assignment `pk` belongs to. A 404 unless that is `user`, or their model."""
    actor = get_object_or_404(_ASSIGNEES, user=user, assignments=pk, assignments__kind=kind)
    if actor.is_model:
        actor_for(user, actor.project_id).require_active(kind.role)
    actor.require(kind.role)
    return actor


def describe(assignment: Assignment) -> Json:
    """Everything that the editor needs for an assignment, as the API sends it."""
    original, language = assignment.case.original, assignment.case.project.text_language
    details = {
        Activity.ANNOTATION: _annotation,
        Activity.REVIEW: _review,
        Activity.ADJUDICATION: _adjudication,
    }
    return {
        "id": assignment.pk,
        "progress": quotas.progress(assignment.member),
        "language": {
            "code": language.code,
            "direction": language.direction,
            "unwritten_space": language.unwritten_space,
        },
        "tokens": original.tokens,
        "locks": [lock.as_dict() for lock in original.locks],
        "source": original.source,
        "target": original.target,
        "other_targets": original.other_targets,
        "leased_until": assignment.leased_until,
        "draft": assignment.draft,
        "version": assignment.version,
        **details[Activity(assignment.kind)](assignment),
    }


def _annotation(assignment: Assignment) -> Json:
    case, project = assignment.case, assignment.case.project
    slots = [{"edits": [], "accepted": False, "reasons": []} for _slot in range(case.wanted or 0)]
    for number, slot in enumerate(slots):
        if draft := case.starting_drafts.get(number):
            slot.update(edits=draft.edits, reasons=[draft.reason] if draft.reason else [])
            slot["synthetic"] = draft.origin in MACHINES
    if assignment.round_id:
        for variant in case.variants.order_by("pk").prefetch_related(_real_verdicts()):
            is_accepted = variant.status == Status.ACCEPTED
            # Another author's rejected variants are not offered: these would pass as one's own.
            is_theirs = variant.author_id == assignment.member_id
            if is_accepted or is_theirs:
                slots[variant.slot] = {
                    "edits": variant.edits,
                    "assisted": variant.assisted,
                    "accepted": is_accepted,
                    "reasons": [] if is_accepted else _reasons(case, variant),
                }
            elif variant.status == Status.RETURNED and variant.reason:  # An admin's.
                slots[variant.slot] = {"edits": [], "accepted": False, "reasons": [variant.reason]}
    return {
        "case": case.pk,
        "round": assignment.round_number,
        "is_return": assignment.is_return,
        "variants": slots,
        "spares": [draft.edits for draft in spares.usable(case, case.spares)],
        "rules": {
            "actions": sorted(project.actions),
            "max_edits": project.max_edits,
            "max_changed_tokens": project.max_changed_tokens,
            "rounds": project.max_rounds,
            "suggestions": project.suggestions,
            "targets": project.against,
            "token_pattern": tokens.keeping_whole(
                project.text_language.token_pattern(case.original.corpus.splits_hyphens),
                case.original.tokens,
            ),
        },
    }


def _reasons(case: Case, variant: Variant) -> list[str]:
    """Why the variant came back: from the check, an admin, or its reviewers."""
    if variant.status == Status.REFUSED:
        # The reason is stored in English, and is one of the few that this case can get.
        known = edits_differ_details(case.original.locks, case.project.text_language)
        return [translated(next((it for it in known if it == variant.reason), variant.reason))]
    if variant.reason:
        return [variant.reason]
    rejections = [verdict for verdict in variant.verdicts.all() if not verdict.value.passes]
    return list(dict.fromkeys(map(_rejection, rejections)))


def _rejection(verdict: Verdict) -> str:
    if verdict.faithful:
        reason = _("Not correct: %(comment)s")
    elif verdict.correct:
        reason = _("Not faithful: %(comment)s")
    else:
        reason = _("Not correct, not faithful: %(comment)s")
    member = verdict.assignment.member
    return (f"{member}: " if member.is_model else "") + reason % {"comment": verdict.comment}


def _review(assignment: Assignment) -> Json:
    """No author, no other verdict, and nothing that tells a gold item from the rest."""
    return {
        "variants": [_variant(variant) for variant in to_judge(assignment)],
        "follows_fault": assignment.earlier_verdicts is not None,
    }


def _adjudication(assignment: Assignment) -> Json:
    case = assignment.case
    earlier = case.variants.filter(round__lt=assignment.round_id).exclude(verdict_summary="")
    return {
        "variants": _with_verdicts(to_judge(assignment)),
        "earlier": _with_verdicts(list(earlier.order_by("round", "slot"))),
        "comments": [
            {"author": str(comment.author), "text": comment.text, "at": comment.at}
            for comment in case.comments.select_related("author__user")
        ],
    }


def _variant(variant: Variant) -> Json:
    return {
        "id": variant.pk,
        "number": variant.number,
        "source": variant.source,
        "target": variant.target,
        "other_targets": variant.other_targets,
        "edits": variant.edits,
        "warnings": [shown_warning(warning) for warning in variant.warnings],
    }


def _with_verdicts(variants: Sequence[Variant]) -> list[Json]:
    prefetch_related_objects(variants, _real_verdicts())
    return [
        {
            **_variant(variant),
            "round": variant.round_number,
            "status": variant.status,
            "verdicts": _unnamed(list(variant.verdicts.all())),
        }
        for variant in variants
    ]


def _unnamed(verdicts: Sequence[Verdict]) -> list[Json]:
    """Adjudicators weigh the reasons, not the people."""
    return [
        {
            "by": _by(verdict, letter),
            "correct": verdict.correct,
            "faithful": verdict.faithful,
            "comment": verdict.comment,
        }
        for letter, verdict in zip(ascii_uppercase, verdicts, strict=False)
    ]


def _by(verdict: Verdict, letter: str) -> str:
    if verdict.assignment.member.is_model:
        return str(verdict.assignment.member)
    if verdict.assignment.kind == Activity.REVIEW:
        return _("Reviewer %(letter)s") % {"letter": letter}
    return _("Adjudicator")


def _real_verdicts() -> "Prefetch[Any]":
    """Verdicts given on gold items are about the reviewer, not the variant."""
    real = Verdict.objects.filter(assignment__is_gold=False).select_related("assignment__member")
    return Prefetch("verdicts", real)
