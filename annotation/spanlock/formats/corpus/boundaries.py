"""Where the sentences of an essay end, and those of its correction with them."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Indel

from spanlock import extraction

_END = re.compile(
    r"""(?<![.!?…])[.!?…]++["'”’»)\]]*+(?=\s)|[。！？]++[”’」』）]*+|(?<=\S)(?=[^\S\n]*\n)"""
)
_LONE_CLOSERS = re.compile(r"(?: [”»)\]](?!\S))*")
_LONE_QUOTE = re.compile(r' "(?!\S)')
_NEXT = re.compile(r"\s*(\S)")
_PIECE = re.compile(r"[\u3040-\u9fff]|\w+|\S")


def sentence_ends(text: str) -> list[int]:
    """The offset after each sentence of `text`, but for the last. A line break ends a sentence."""
    ends = [0]
    quotes = counted = 0  # Those of this sentence, up to an offset.
    for match in _END.finditer(text):
        if (end := match.end()) <= ends[-1]:
            continue
        quotes, counted = quotes + text.count('"', counted, end), end
        # In tokenised text, closing marks stand apart.
        if quotes % 2 and (quote := _LONE_QUOTE.match(text, end)):
            end = quote.end()
        if closers := _LONE_CLOSERS.match(text, end):
            end = closers.end()
        following = _NEXT.match(text, end)
        if following and ("\n" in following[0] or _ends_sentence(text, end, following[1])):
            ends.append(end)
            quotes, counted = 0, end
    return ends[1:]


def _ends_sentence(text: str, end: int, following: str) -> bool:
    word = text[max(end - 40, 0) : end].split()[-1]
    if not word.endswith((".", "!", "?")) or word.endswith(".."):
        return not following.islower()  # “Stop!” she said.
    if word[-1] != "." or len(word) == 1:
        return True
    # spaCy knows the abbreviations, and leaves their full stops on them.
    return extraction.tokenize(word)[-1] == "." or (word == "I." and following.isupper())


def aligned(source: str, target: str) -> Iterator[tuple[slice, slice]]:
    """The parts of an essay and of its correction that belong together.

    A part is one sentence, or several where the correction joins, splits or removes sentences.
    """
    ours, theirs = list(_PIECE.finditer(source)), list(_PIECE.finditer(target))
    steps = Indel.opcodes([x[0].lower() for x in ours], [x[0].lower() for x in theirs])
    # Where a piece of the source is kept, the gaps on both its sides have places in the target.
    after: dict[int, int] = {}
    before: dict[int, int] = {}
    for step in steps:
        if step.tag == "equal":
            kept = zip(
                range(step.src_start, step.src_end),
                range(step.dest_start, step.dest_end),
                strict=True,
            )
            for here, there in kept:
                after[ours[here].end()] = theirs[there].end()
                if here and there:
                    before[ours[here - 1].end()] = theirs[there - 1].end()
    target_ends = set(sentence_ends(target))
    start = target_start = 0
    for end in sentence_ends(source):
        places = [place for place in (before.get(end), after.get(end)) if place in target_ends]
        if places and places[0] and places[0] > target_start:
            yield slice(start, end), slice(target_start, places[0])
            start, target_start = end, places[0]
    yield slice(start, None), slice(target_start, None)
