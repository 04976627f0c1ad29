"""The checks on a variant. Refusals stop it; warnings are for people to judge."""

from collections.abc import Sequence
from dataclasses import replace

from spanlock.checks import neutral
from spanlock.checks.registry import Finding, title
from spanlock.checks.rules import Limits, refusals
from spanlock.edits import Edit
from spanlock.languages import ENGLISH, Language
from spanlock.locks import Lock

__all__ = ["Finding", "Limits", "refusals", "title", "warnings"]


def warnings(
    tokens: Sequence[str],
    locks: Sequence[Lock],
    perturbations: Sequence[Sequence[Edit]],
    language: Language = ENGLISH,
) -> list[Finding]:
    """Possible errors that each of `perturbations` introduces, as findings that name their variant.

    `tokens` and `locks` are the original's. Each perturbation must pass `refusals` on its own.
    Threads may call this. The first call loads spaCy and the dictionaries, which takes seconds.
    Other languages than English get only the warnings that need no grammar.
    """
    if not language.is_english:
        return [
            replace(finding, variant=variant)
            for variant, edits in enumerate(perturbations)
            for finding in neutral.find_warnings(tokens, locks, edits, language)
        ]
    from spanlock.checks.grammar import Draft, find_warnings  # noqa: PLC0415 - refusals need no spaCy

    drafts = (Draft(tuple(tokens), tuple(locks), tuple(edits)) for edits in perturbations)
    return [
        replace(finding, variant=variant)
        for variant, findings in enumerate(find_warnings(drafts))
        for finding in findings
    ]
