"""Words for the stored codes that an admin's pages show. A code without words is shown as it is."""

from spanlock.checks import title
from spanlock_server.audit.models import Event

_EVENTS = {
    "annotation.leased": "Opened for annotation",
    "review.leased": "Opened for review",
    "adjudication.leased": "Opened for adjudication",
    "annotation.expired": "The time limit for annotation ended",
    "review.expired": "The time limit for review ended",
    "adjudication.expired": "The time limit for adjudication ended",
    "annotation.unskipped": "Skip undone",
    "review.unskipped": "Skip undone",
    "adjudication.unskipped": "Skip undone",
    "audit.drawn": "Chosen for the audit",
    "case.drafted": "Drafts written",
    "case.out_of_rounds": "The annotator has no attempts left",
    "case.refilled": "Rejected drafts replaced",
    "case.relocked": "Locked errors updated",
    "check.failed": "Automatic check failed",
    "check.passed": "Automatic check passed",
    "disputed.returned": "Disputed variants returned",
    "gold.added": "Gold variants chosen",
    "gold.removed": "Gold variants removed",
    "review.waived": "Accepted without review",
    "work.freed": "Reservation ended",
    "work.recalled": "Work sent back",
}
_EVENT_DETAILS = {"member": "person", "number": "round"}
_DRAFT_OUTCOMES = {
    "kept": "Not rejected",
    "not_a_rewrite": "The reply was not a variant of the sentence",
    "too_long": "The prompt was too long for the model",
    "refused": "The model refused to answer",
    "truncated": "The reply was cut off",
    "empty": "The reply was empty",
}


def event_title(event: Event) -> str:
    """What happened to a case, in words that “by NAME” can follow."""
    return _EVENTS.get(event.verb) or str(event).capitalize()


def event_details(event: Event) -> list[str]:
    """The values that were recorded with an event, each as “name: value”."""
    details = []
    for key, value in event.data.items():
        if value:
            shown = ", ".join(map(str, value)) if isinstance(value, list) else value
            details.append(f"{_EVENT_DETAILS.get(key, key.replace('_', ' '))}: {shown}")
    return details


def draft_outcome(code: str) -> str:
    """What became of a writer model's draft: a check rejected it, or something else did."""
    return _DRAFT_OUTCOMES.get(code) or title(code)
