"""ERRANT's spans and corrections without a parse, for pairs where tags provably cannot matter.

Tags reach an edit in two places. The merger reads them only in a run that mixes steps. The aligner
adds between 0 and 0.999 to each substitution, and a path that wins under the tags worst for it,
with its own substitutions dearest and all others cheapest, wins under any tags.
"""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel

from spanlock.extraction.alignment import RECENT_CORES
from spanlock.extraction.search import Search
from spanlock.extraction.steps import LEMMA_COST, MARGIN, POS_COST, Core, Step, runs
from spanlock.locks import Lock

MOST_TAG_COST = LEMMA_COST + POS_COST
# Sentences further apart than this many tokens nearly always have a mixed run.
MOST_DISTANCE = 16


def edits_without_tags(source: Sequence[str], target: Sequence[str]) -> tuple[Lock, ...] | None:
    """The edits, with empty types; or None where only a parse can tell."""
    core = Core.of(source, target)
    if (steps := _certain_steps(core.old, core.new)) is None:
        return None
    groups = runs(core.placed(steps))
    if not all(map(_merges_without_tags, groups)):
        return None
    return tuple(
        Lock(
            run[0].start,
            run[-1].end,
            " ".join(target[run[0].target_start : run[-1].target_end]),
            "",
        )
        for run in groups
    )


def _merges_without_tags(run: Sequence[Step]) -> bool:
    return len(run) == 1 or {step.op for step in run} in ({"I"}, {"D"})


def _looks_mixed(old: Sequence[str], new: Sequence[str]) -> bool:
    """A quick guess that the search would find a mixed run. A wrong one only costs a parse."""
    start = first = 0
    for block in Indel.editops(old, new).as_matching_blocks():
        taken, given = block.a - start, block.b - first
        if taken * given > 1:
            return True
        start, first = block.a + block.size, block.b + block.size
    return False


@lru_cache(maxsize=RECENT_CORES)
def _certain_steps(old: Sequence[str], new: Sequence[str]) -> list[Step] | None:
    """The steps that a core has under any tags, unless they have a mixed run."""
    if not (old and new):
        return []
    if len(old) == len(new) == 1:
        return [Step("S", 0, 1, 0, 1)]
    if Indel.distance(old, new) > MOST_DISTANCE or _looks_mixed(old, new):
        return None
    steps = Search(old, new, lambda i, j: POS_COST).steps()
    if steps is None or not all(map(_merges_without_tags, runs(steps))):
        return None
    # Each step must win by a margin, since rounding decides ties, and tags the rounding.
    penalties = {}
    for op, start, end, target_start, target_end in steps:
        is_tagged = op == "S" and old[start].lower() != new[target_start].lower()
        penalties[end, target_end] = op, MARGIN + is_tagged * MOST_TAG_COST
    return steps if Search(old, new, lambda i, j: 0, penalties).steps() == steps else None
