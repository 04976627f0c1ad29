"""ERRANT's spans and corrections without a parse, for pairs where tags provably cannot matter.

Tags reach an edit in two places. The merger reads them only in a run that mixes steps. The aligner
adds between 0 and 0.999 to each substitution, and a path that wins under the tags worst for it,
with its own substitutions dearest and all others cheapest, wins under any tags.
"""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from spanlock.extraction.alignment import LEMMA_COST, MARGIN, POS_COST, Core, Step, runs
from spanlock.locks import Lock

MOST_TAG_COST = LEMMA_COST + POS_COST
# Sentences further apart than this many tokens nearly always have a mixed run.
MOST_DISTANCE = 30


def edits_without_tags(source: Sequence[str], target: Sequence[str]) -> tuple[Lock, ...] | None:
    """The edits, with empty types; or None where only a parse can tell."""
    core = Core.of(source, target)
    if not (core.old and core.new):
        steps = core.trace(None)
    elif len(core.old) == len(core.new) == 1:
        steps = [Step("S", core.offset, core.offset + 1, core.offset, core.offset + 1)]
    else:
        distance = Indel.distance(core.old, core.new)
        if distance > MOST_DISTANCE:
            return None
        steps = core.trace(core.fill(lambda i, j: POS_COST, slack=core.slack(distance)))
    groups = runs(steps)
    if not all(map(_merges_without_tags, groups)):
        return None
    if len(core.old) * len(core.new) > 1 and not _always_wins(core, steps):
        return None
    return tuple(
        Lock(first.start, last.end, " ".join(target[first.target_start : last.target_end]), "")
        for first, last in ((group[0], group[-1]) for group in groups)
    )


def _merges_without_tags(run: Sequence[Step]) -> bool:
    if len(run) == 1:
        # Whether ERRANT sees a longer transposition depends on costs that tags can move.
        return run[0].op != "T" or run[0].end - run[0].start == 2
    return {step.op for step in run} in ({"I"}, {"D"})


def _always_wins(core: Core, steps: Sequence[Step]) -> bool:
    """Each step must win by a margin, since rounding decides ties, and tags the rounding."""
    tolls = {}
    most = 0.0
    for step in steps:
        is_tagged = (
            step.op == "S"
            and core.source[step.start].lower() != core.target[step.target_start].lower()
        )
        cell = step.end - core.offset - 1, step.target_end - core.offset - 1
        tolls[cell] = step.op, MARGIN + is_tagged * MOST_TAG_COST
        most += MARGIN + (2 * is_tagged if step.op == "S" else 1)
    table = core.fill(lambda i, j: 0, slack=core.slack(most), tolls=tolls)
    if core.trace(table) != steps:
        return False
    # ERRANT sees a swap only if the cost changes on its first token.
    swaps = [(s.start - core.offset, s.target_start - core.offset) for s in steps if s.op == "T"]
    margin = MARGIN * (len(steps) + 1)
    return all(table.costs[i + 1][j + 1] > table.costs[i][j] + margin for i, j in swaps)
