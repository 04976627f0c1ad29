"""ERRANT's alignment of two sentences, step for step and tie for tie, in far less time.

ERRANT fills a table of costs in which equal tokens always match, a deletion or an insertion costs
1, a substitution less than 2, and a transposition of k + 1 tokens k. Most pairs need only a
`search` of a few cells of it, and the others a band of the `table`.
"""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel

from spanlock.extraction.search import Search
from spanlock.extraction.steps import LEMMA_COST, POS_COST, Core, Step
from spanlock.extraction.table import fill

OPEN_POS_COST = 0.25
OPEN_POS = frozenset({"ADJ", "ADV", "NOUN", "VERB"})
# Between sentences further apart than this many tokens, a search is slower than the table.
MOST_SEARCHED = 40
# A case's variants follow each other, and often have one core.
RECENT_CORES = 8

# The lemma and the part of speech of each token.
Tags = tuple[tuple[str, str], ...]


def align(core: Core, old_tags: Tags, new_tags: Tags) -> list[Step]:
    """ERRANT's steps, given the tags of the core."""
    return core.placed(_steps(core.old, core.new, old_tags, new_tags))


@lru_cache(maxsize=RECENT_CORES)
def _steps(old: Sequence[str], new: Sequence[str], old_tags: Tags, new_tags: Tags) -> list[Step]:
    def tag_cost(i: int, j: int) -> float:
        (old_lemma, old_pos), (new_lemma, new_pos) = old_tags[i], new_tags[j]
        cost = 0 if old_lemma == new_lemma else LEMMA_COST
        if old_pos == new_pos:
            return cost
        return cost + (OPEN_POS_COST if old_pos in OPEN_POS and new_pos in OPEN_POS else POS_COST)

    distance = Indel.distance(old, new)
    if distance <= MOST_SEARCHED:
        if (steps := Search(old, new, tag_cost).steps()) is not None:
            return steps
    elif distance < min(len(old), len(new)):
        steps = fill(old, new, tag_cost, whole=False)
        if all(step.op != "T" for step in steps):
            return steps
    return fill(old, new, tag_cost, whole=True)
