"""The checks on a variant. Refusals stop it; warnings are for people to judge."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spanlock.checks import neutral
from spanlock.checks.registry import Finding, title
from spanlock.checks.rules import Limits, refusals
from spanlock.edits import Edit
from spanlock.extraction.pipeline import importing_spacy
from spanlock.languages import ENGLISH, Language
from spanlock.locks import Lock

__all__ = ["Finding", "Limits", "refusals", "title", "warnings", "warnings_of_each"]


def warnings(
    tokens: Sequence[str],
    locks: Sequence[Lock],
    perturbations: Sequence[Sequence[Edit]],
    language: Language = ENGLISH,
) -> list[Finding]:
    """Possible errors that each of `perturbations` introduces, as findings that name their variant.

    `tokens`, `locks` and `language` are the original's. Each perturbation must pass `refusals` on
    its own. Threads may call this. The first call loads spaCy and the dictionaries, which takes
    seconds.
    """
    found = warnings_of_each(((tokens, locks, edits) for edits in perturbations), language)
    return [replace(it, variant=variant) for variant, some in enumerate(found) for it in some]


def warnings_of_each(
    variants: Iterable[tuple[Sequence[str], Sequence[Lock], Sequence[Edit]]], language: Language
) -> Iterator[Sequence[Finding]]:
    """The warnings for each of `variants`: an original's tokens and locks, and edits of it.

    Other languages than English get only the warnings that need no grammar.
    """
    if not language.is_english:
        return (neutral.find_warnings(*variant, language) for variant in variants)
    with importing_spacy():  # Only now, since refusals need no spaCy.
        from spanlock.checks.grammar import Draft, find_warnings  # noqa: PLC0415

    return find_warnings(
        Draft(tuple(tokens), tuple(locks), tuple(edits)) for tokens, locks, edits in variants
    )
