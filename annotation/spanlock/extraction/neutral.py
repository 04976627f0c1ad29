"""Edits between two sentences in any language, from their tokens alone.

The alignment is ERRANT's, with no lemmas and only two parts of speech: punctuation and the rest.
Real tags never move an edit, so locks are the same whether or not a spaCy pipeline is installed.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from spanlock.extraction.pipeline import importing_spacy
from spanlock.extraction.steps import LEMMA_COST, POS_COST, Core, Step, runs
from spanlock.extraction.table import fill
from spanlock.locks import Lock

# Raise this whenever the same pair would get other edits.
VERSION = 1
# ERRANT's names for the universal tags, where they differ. Tags that say little have none.
_CATEGORIES = {
    "ADP": "PREP",
    "AUX": "VERB",
    "CCONJ": "CONJ",
    "PROPN": "NOUN",
    "SCONJ": "CONJ",
    **dict.fromkeys(["", "INTJ", "NUM", "SPACE", "SYM", "X"], "OTHER"),
}

Tags = tuple[Sequence[str], Sequence[str]]


def align(source: Sequence[str], target: Sequence[str], *, by_character: bool) -> list[Step]:
    """One step for each edit, in order."""
    core = Core.of(source, target)
    old, new = list(map(is_punctuation, core.old)), list(map(is_punctuation, core.new))
    steps = fill(
        core.old, core.new, lambda i, j: LEMMA_COST + POS_COST * (old[i] != new[j]), whole=False
    )
    groups = runs(core.placed(steps))
    if by_character:
        return list(_with_moves(list(map(_merged, groups)), source, target))
    return list(_split(groups, source, target))


def typed(step: Step, source: Sequence[str], target: Sequence[str], tags: Tags | None) -> Lock:
    """The edit, with a type in ERRANT's form: missing, unnecessary, replaced or reordered."""
    old, new = source[step.start : step.end], target[step.target_start : step.target_end]
    operation = "R" if old and new else "U" if old else "M"
    category = "OTHER"
    if all(map(is_punctuation, [*old, *new])):
        category = "PUNCT"
    elif "".join(old).lower() == "".join(new).lower():
        category = "ORTH"
    elif sorted(map(str.lower, old)) == sorted(map(str.lower, new)):
        category = "WO"
    elif tags:
        found = [*tags[0][step.start : step.end], *tags[1][step.target_start : step.target_end]]
        if len(categories := {_CATEGORIES.get(tag, tag) for tag in found}) == 1:
            (category,) = categories
    return Lock(step.start, step.end, " ".join(new), f"{operation}:{category}")


@lru_cache(maxsize=50_000)
def is_punctuation(token: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in token)


def _merged(steps: Sequence[Step]) -> Step:
    first, last = steps[0], steps[-1]
    op = first.op if all(step.op == first.op for step in steps) else "S"
    return Step(op, first.start, last.end, first.target_start, last.target_end)


def _split(
    groups: Sequence[list[Step]], source: Sequence[str], target: Sequence[str]
) -> Iterator[Step]:
    """ERRANT's merger decides, told only which tokens are punctuation."""
    for run in groups:
        if len(run) == 1 or {step.op for step in run} in ({"D"}, {"I"}):
            yield _merged(run)
            continue
        with importing_spacy():
            from spanlock.extraction.merging import merge_untagged  # noqa: PLC0415 - imports spaCy
        yield from merge_untagged(run, source, target, is_punctuation)


def _with_moves(
    edits: Sequence[Step], source: Sequence[str], target: Sequence[str]
) -> Iterator[Step]:
    """Characters that one edit takes out and the next puts back are one edit: a reordering."""
    index = 0
    while index < len(edits):
        pair = edits[index : index + 2]
        old = [token for step in pair for token in source[step.start : step.end]]
        new = [token for step in pair for token in target[step.target_start : step.target_end]]
        is_move = {step.op for step in pair} == {"D", "I"} and old == new
        is_move = is_move and not all(map(is_punctuation, old))
        yield _merged(pair) if is_move else pair[0]
        index += 1 + is_move
