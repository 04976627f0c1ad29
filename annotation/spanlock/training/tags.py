"""Corrections as tags: one for the start of the sentence, then one for each word.

A tag makes one change. What is left, such as a second missing word, waits for the next pass.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import zip_longest

from rapidfuzz.distance import Indel

from spanlock.edits import Tokens, diff
from spanlock.training.words import TRANSFORMS

KEEP = "KEEP"
UNKNOWN = "UNKNOWN"  # An error whose tag is outside the vocabulary. It changes nothing.
DELETE = "DELETE"
MERGE = "MERGE"  # Join the word to the next.
APPEND = "APPEND_"
REPLACE = "REPLACE_"

# Words of a longer rewrite are paired in order: the search for the best pairing is quadratic.
LONGEST_SEARCH = 40


def tags_for(source: Sequence[str], target: Sequence[str]) -> list[str]:
    """The tags of one pass from the source toward the target."""
    tags = [KEEP] * (len(source) + 1)
    for edit in diff(source, target):
        words = tuple(source[edit.start : edit.end])
        slot = edit.start
        if len(words) == 2 and "".join(words) == edit.text:
            tags[slot + 1] = MERGE
        elif len(words) == 1 and TRANSFORMS["SPLIT"](words[0]) == edit.text:
            tags[slot + 1] = "SPLIT"
        else:
            for old, new in _paired(words, edit.tokens):
                if old:
                    slot += 1
                    tags[slot] = _change(old, new)
                elif tags[slot] == KEEP:
                    tags[slot] = APPEND + new
    return tags


def apply_tags(source: Sequence[str], tags: Sequence[str]) -> Tokens:
    """The sentence after one pass."""
    text = ""
    for word, tag in zip(("", *source), tags, strict=True):
        if tag.startswith(APPEND):
            word = f"{word} {tag.removeprefix(APPEND)}"
        elif word and tag.startswith(REPLACE):
            word = tag.removeprefix(REPLACE)
        elif word and tag in TRANSFORMS:
            word = TRANSFORMS[tag](word)
        elif tag == DELETE:
            word = ""
        text += word if tag == MERGE else f"{word} "
    return tuple(text.split())


def vocabulary(tagged: Iterable[Sequence[str]], size: int) -> dict[str, int]:
    """KEEP, UNKNOWN and the commonest other tags, `size` at most, each with its count."""
    counts = Counter(tag for tags in tagged for tag in tags)
    kept = counts.pop(KEEP, 0)
    common = dict(counts.most_common(size - 2))
    return {KEEP: kept, UNKNOWN: counts.total() - sum(common.values()), **common}


def _change(old: str, new: str) -> str:
    if not new:
        return DELETE
    if old == new:
        return KEEP
    return next((tag for tag, change in TRANSFORMS.items() if change(old) == new), REPLACE + new)


def _paired(old: Tokens, new: Tokens) -> Iterable[tuple[str, str]]:
    """The words of an edit side by side, like with like. A word with no partner gets ""."""
    if max(len(old), len(new)) > LONGEST_SEARCH:
        return zip_longest(old, new, fillvalue="")

    @cache
    def best(i: int, j: int) -> tuple[float, tuple[tuple[str, str], ...]]:
        options = []
        for down, across in ((1, 1), (1, 0), (0, 1)):
            if i + down <= len(old) and j + across <= len(new):
                pair = old[i] if down else "", new[j] if across else ""
                cost, rest = best(i + down, j + across)
                options.append((cost + _cost(*pair), (pair, *rest)))
        return min(options, key=lambda option: option[0], default=(0, ()))

    return best(0, 0)[1]


def _cost(old: str, new: str) -> float:
    if not old or not new:
        return 1
    is_other_kind = old[-1].isalnum() != new[-1].isalnum()
    return 1.4 * Indel.normalized_distance(old.lower(), new.lower()) + 0.5 * is_other_kind
