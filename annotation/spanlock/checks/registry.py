"""Every check, under a code that never changes, and what a check reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from spanlock.edits import Span
from spanlock.messages import _


class Level(StrEnum):
    """A refusal stops a variant. A warning is a doubt, which people decide."""

    REFUSAL = "refusal"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Check:
    """`title` names the check on pages, and `summary` explains it in the manual."""

    code: str
    level: Level
    title: str
    summary: str


_REFUSALS = {
    "touches_lock": (
        _("Changed a locked error"),
        "An edit changes a locked word, covers a locked gap, or adds its missing word.",
    ),
    "unchanged": (_("Same as the original"), "The variant is the same as the original."),
    "duplicate": (
        _("Same as another variant"),
        "The variant is the same as an earlier one of its case.",
    ),
    "wrong_count": (
        _("Wrong number of variants"),
        "There are more or fewer variants than the project asks for.",
    ),
    "overlapping_edits": (_("Two edits overlap"), "Two edits share a word or a gap."),
    "out_of_range": (
        _("Edit outside the sentence"),
        "An edit lies outside the sentence, or ends before it starts.",
    ),
    "invalid_text": (
        _("Invalid character"),
        "An edit's text contains a control character or broken Unicode.",
    ),
    "too_much_change": (
        _("Too many changes"),
        "The variant has more edits, or changes more tokens, than is allowed.",
    ),
    "action_not_allowed": (
        _("Kind of edit not allowed"),
        "The project does not allow this kind of edit.",
    ),
    "empty_source": (_("Empty sentence"), "Nothing is left of the sentence."),
    "edits_differ": (
        _("Corrections differ from the original's"),
        "ERRANT finds other edits in the variant than in the original.",
    ),
    "wrong_target": (
        _("Target does not match the source"),
        "In a file: the target is not the source with the original's corrections.",
    ),
}

_WARNINGS = {
    "misspelling": (
        _("Possible spelling mistake"),
        "A new word is not in the dictionary, or looks like a misspelling of the old one.",
    ),
    "a_an": (
        _("Wrong choice of “a” or “an”"),
        "`a` or `an` no longer suits the sound that follows.",
    ),
    "agreement": (
        _("Words do not agree"),
        "A subject and its verb, or a determiner and its noun, no longer agree.",
    ),
    "verb_form": (
        _("Wrong verb form or tense"),
        "A verb is not in the form or the tense that the sentence needs.",
    ),
    "word_form": (
        _("Wrong word form"),
        "Another word is in the wrong form: an adjective for an adverb, `me` for `I`.",
    ),
    "article": (
        _("Missing or extra article"),
        "A noun has lost the determiner that it needs, or has one that it cannot take.",
    ),
    "preposition": (
        _("Changed or added a preposition"),
        "A preposition was replaced or added, and the words around it are unchanged.",
    ),
    "missing_word": (
        _("Deleted a necessary word"),
        "A word that others depend on was deleted, such as a subject, a verb or `to`.",
    ),
    "doubled_word": (
        _("Repeated word"),
        "A word or a punctuation mark now appears twice in a row.",
    ),
    "lost_capital": (
        _("Missing capital letter"),
        "The first word, `I` or a name has lost its capital.",
    ),
    "stray_capital": (
        _("Unnecessary capital letter"),
        "A common word has a capital in the middle of the sentence.",
    ),
    "lost_full_stop": (
        _("Missing punctuation at the end"),
        "A sentence has lost its closing punctuation.",
    ),
    "comma": (
        _("Missing or extra comma"),
        "A comma was deleted between unchanged words, or is in a place where none can be.",
    ),
    "unbalanced_quote": (
        _("Unmatched quotation mark or bracket"),
        "A quotation mark or a bracket is opened and not closed, or closed and not opened.",
    ),
    "lock_cue": (
        _("Changed a word that a locked error depends on"),
        "A word that a locked error depends on has changed.",
    ),
    "rejected_before": (
        _("Already rejected once"),
        "In a project: the same variant has already been rejected on this case.",
    ),
    "stray_quote": (
        _("Extra quotation mark"),
        "In a file: a source or a target contains `‘’` or `’’`.",
    ),
    "empty_target": (_("Empty target"), "In a file: a target is empty."),
}

CHECKS: Mapping[str, Check] = {
    code: Check(code, level, *texts)
    for level, checks in ((Level.REFUSAL, _REFUSALS), (Level.WARNING, _WARNINGS))
    for code, texts in checks.items()
}


def title(code: str) -> str:
    """What a page calls the check with this `code`. Any other code is returned as it is."""
    return CHECKS[code].title if code in CHECKS else code


@dataclass(frozen=True, slots=True)
class Finding:
    """What a check found, in words for the annotator.

    `code` names the check, as in `CHECKS`.
    `detail` is a `Message`, which the server can translate, unless only an audit finds it.
    `variant` counts from 0, and is None for a finding about the whole case. `span` is in the
    original's token positions, like the edits and the locks.
    """

    code: str
    detail: str
    variant: int | None = None
    span: Span | None = None

    @property
    def level(self) -> Level:
        return CHECKS[self.code].level
